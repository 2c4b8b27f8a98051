/* Measures a whole list of blocks, one row each and in order. */
#ifndef TRAIN_MEASURE_JOB_H
#define TRAIN_MEASURE_JOB_H

#include "train/blocks.h"
#include "train/measure/meter.h"

/* Writes to standard output if `path` is NULL. Otherwise keeps the rows that an earlier run over
 * the same blocks left there, and appends the rest. A file that holds anything else is reported
 * and left alone, and the result is false. */
bool measure_blocks(meter *bench, const block_list *blocks, bool close_loop, const char *path);

#endif
