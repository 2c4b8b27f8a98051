/* The disassembly that people read. Capstone prints it; Zydis prints what Capstone cannot, which
 * is mostly AVX-512. Safe to call from any thread. */
#ifndef COMMON_DISASSEMBLE_H
#define COMMON_DISASSEMBLE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum assembly_syntax { SYNTAX_ATT, SYNTAX_INTEL } assembly_syntax;

enum { DISASSEMBLY_SIZE = 200 };

/* Writes the first instruction of `code`, which lies at `address`, and returns its length. A byte
 * that starts no instruction gives ".byte 0x.." and 1. `size` must not be 0. */
size_t disassemble(const uint8_t *code, size_t size, uint64_t address, assembly_syntax syntax,
                   char text[DISASSEMBLY_SIZE]);

/* Prints each instruction on a line of its own, after `indent`. */
void disassemble_block(FILE *out, const char *indent, const uint8_t *code, size_t size,
                       assembly_syntax syntax);

#endif
