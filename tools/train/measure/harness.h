/* Runs a program's code inside the worker, and survives its faults. */
#ifndef TRAIN_MEASURE_HARNESS_H
#define TRAIN_MEASURE_HARNESS_H

#include "train/measure/program.h"

/* A program is timed at two lengths, so that all overheads cancel in the difference. */
typedef enum run_length { RUN_SHORT, RUN_LONG, RUN_LENGTHS } run_length;

typedef struct run {
    uint64_t registers[GENERAL_REGISTERS]; /* at the start of every repeat */
    uint32_t repeats;
    /* Results. */
    uint64_t ticks;
    uint64_t counter; /* a loop's, at its end */
} run;

/* Takes over the process's signals and floating-point modes. Sets errno on failure. */
bool harness_start(void);
/* A block that is no loop is copied `copies` times for the short run, and twice that for the long.
 */
void harness_load(const program *prepared, unsigned copies);
/* Returns the fault that ended the run, if one did. */
reason harness_run(run_length length, run *request);

#endif
