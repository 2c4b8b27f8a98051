/* Makes a program's trip count something that the timer can choose. */
#ifndef TRAIN_MEASURE_LOOP_H
#define TRAIN_MEASURE_LOOP_H

#include "train/measure/program.h"

/* Appends dec and jnz on a general register that is not in the set `used`. */
reason loop_close(program *prepared, unsigned used);
/* For a program that ends by jumping to its start: finds the counter that its branch tests. */
reason loop_find_control(program *prepared);

#endif
