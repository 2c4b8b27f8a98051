/* Labels one program, inside the worker. */
#ifndef TRAIN_MEASURE_TIMER_H
#define TRAIN_MEASURE_TIMER_H

#include "train/measure/clock.h"
#include "train/measure/program.h"

typedef struct timing {
    reason why;
    double cycles; /* per iteration, if there is no reason */
} timing;

timing time_program(const core_clock *clock, const program *prepared);
/* Only runs it, once. */
reason try_program(const program *prepared);

#endif
