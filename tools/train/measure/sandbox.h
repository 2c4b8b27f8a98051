/* Runs programs in a confined child process, which is replaced whenever one kills or hangs it.
 * If the child cannot be confined, the tool ends with a message: nothing runs unconfined. */
#ifndef TRAIN_MEASURE_SANDBOX_H
#define TRAIN_MEASURE_SANDBOX_H

#include "train/measure/timer.h"

#include <sys/types.h>

/* Start with all zeros. */
typedef struct sandbox {
    pid_t worker;
    int socket;
    uint64_t serial;
} sandbox;

timing sandbox_time(sandbox *box, const core_clock *clock, const program *prepared);
/* Runs the program without timing it, and returns its fault if it has one. */
reason sandbox_try(sandbox *box, const program *prepared);
void sandbox_close(sandbox *box);

#endif
