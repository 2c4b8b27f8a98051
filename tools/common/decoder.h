/* The library's description of an instruction, for code that no table is costing yet. */
#ifndef COMMON_DECODER_H
#define COMMON_DECODER_H

#include "x86/cache.h"

/* A decode cache with no table, which the whole process shares. */
bc_cache *shared_decoder(void);

/* Decodes the first instruction of at least one byte of code. It has no form. Safe to call from
 * any thread. */
bool decode_instruction(const uint8_t *code, size_t size, bc_instruction *instruction,
                        bc_fields *fields);

#endif
