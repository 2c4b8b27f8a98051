/* Machine code as hex text. */
#ifndef COMMON_HEX_H
#define COMMON_HEX_H

#include <stddef.h>
#include <stdint.h>

/* Reads one line's block, as people paste it: "4889c8", "48 89 C8", "0x48, 0x89", "\x48\x89", in
 * quotes or braces, before a comment or further columns. `code` needs room for length / 2 bytes.
 * Returns NULL, or what is wrong. `*size` is 0 for a line with no block: a blank, a comment, a
 * header or an empty first column. */
const char *hex_parse(const char *text, size_t length, uint8_t *code, size_t *size);

/* Writes 2 * size lower-case digits and no NUL, and returns their end. */
char *hex_format(char *text, const uint8_t *code, size_t size);

#endif
