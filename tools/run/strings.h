/* A profile's strings, which its file lists once and refers to by number. */
#ifndef RUN_STRINGS_H
#define RUN_STRINGS_H

#include "common/hash_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RUN_CHECKSUM_SIZE = 16 }; /* of a source file's MD5 */

typedef struct run_string {
    UT_hash_handle hh;
    size_t number; /* in order of first use */
    bool has_checksum;
    uint8_t checksum[RUN_CHECKSUM_SIZE];
    char text[];
} run_string;

/* `text` came from run_intern. */
static inline run_string *run_string_of(const char *text)
{
    return (run_string *)(text - offsetof(run_string, text));
}

#endif
