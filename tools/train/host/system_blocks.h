/* Real code to train on, from whatever is installed. */
#ifndef TRAIN_HOST_SYSTEM_BLOCKS_H
#define TRAIN_HOST_SYSTEM_BLOCKS_H

#include "train/blocks.h"

/* Adds about `wanted` distinct blocks from many of the system's programs and libraries, or as many
 * as they give. The same files give the same blocks. Returns the number of files used. */
size_t system_blocks(size_t wanted, block_list *list);

#endif
