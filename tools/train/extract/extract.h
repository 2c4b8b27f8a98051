/* The distinct basic blocks of programs. */
#ifndef TRAIN_EXTRACT_EXTRACT_H
#define TRAIN_EXTRACT_EXTRACT_H

#include "train/blocks.h"

/* Adds each block once, in the order found, without the branch, call or trap that ends it.
 * Returns false after reporting each unreadable input; the others are still read. */
bool extract_blocks(char *const *paths, size_t count, block_list *list);

#endif
