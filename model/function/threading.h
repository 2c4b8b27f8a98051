/* Jumps into the middle of a loop, past tests whose outcome the compiler knew. */
#ifndef BLOCKCOST_FUNCTION_THREADING_H
#define BLOCKCOST_FUNCTION_THREADING_H

#include "cfg.h"

/* The last step of the first pass. It finds the loops again if it merges any. */
void bc_merge_threaded_loops(bc_context *context, bc_cfg *cfg);

/* Whether the way from a loop's header to one of its blocks can be gone through for nothing. */
bool bc_skips_only_tests(const bc_cfg *cfg, uint32_t header, uint32_t target);

/* The instruction that sets the flags which a block's branch tests, or NULL. */
const bc_instruction *bc_test_in(const bc_cfg *cfg, const bc_cfg_block *block);

#endif
