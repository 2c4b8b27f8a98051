/* The distinct basic blocks of programs. */
#ifndef TRAIN_EXTRACT_EXTRACT_H
#define TRAIN_EXTRACT_EXTRACT_H

#include "train/blocks.h"

typedef struct extraction {
    /* Each block, without the branch, call or trap that ends it. */
    block_list blocks;
    /* Each block that branches to its own start. Where the timer could not choose its trips, dec
     * and jnz replace its branch and the comparison before that. */
    block_list loops;
} extraction;

/* Fills `found`, which starts as all zeros, with each block once, in the order met.
 * Returns false after reporting each unreadable input; the others are still read. */
bool extract_blocks(char *const *paths, size_t count, extraction *found);
void extraction_free(extraction *found);

#endif
