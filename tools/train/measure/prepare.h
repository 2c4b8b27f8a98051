/* Makes a block ready to run. */
#ifndef TRAIN_MEASURE_PREPARE_H
#define TRAIN_MEASURE_PREPARE_H

#include "train/measure/program.h"

/* Screens a block. One that jumps to its own start is a loop; with `close_loop`, any other is
 * made one with dec and jnz. `is_loop` is set even after a refusal. */
reason program_prepare(program *prepared, const uint8_t *code, size_t size, bool close_loop);

#endif
