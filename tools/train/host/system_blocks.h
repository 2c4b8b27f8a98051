/* Real code to train on, from whatever is installed. */
#ifndef TRAIN_HOST_SYSTEM_BLOCKS_H
#define TRAIN_HOST_SYSTEM_BLOCKS_H

#include "train/extract/extract.h"

/* Adds about `wanted` distinct blocks from many of the system's programs and libraries, or as many
 * as they give, and those files' loops. The same files give the same blocks. Returns the number of
 * files used. */
size_t system_blocks(size_t wanted, extraction *sample);

#endif
