/* Splits a function's blocks. */
#ifndef PLUGIN_SPLIT_H
#define PLUGIN_SPLIT_H

#include "collected.h"

/* Ends a block's code at `offset`. */
struct cut {
    uint32_t block, offset;
    uint32_t target; /* where a branch there leads, at which the block is cut too; or BC_NONE */
    bool continues;  /* control may pass on to the code after it */
};

/* Several cuts may share a place. Reorders `cuts`. */
void split_blocks(struct collected *function, struct cut *cuts, size_t count);

#endif
