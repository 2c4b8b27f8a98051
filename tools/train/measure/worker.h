/* The confined child process that runs blocks, and what it says to the trainer. */
#ifndef TRAIN_MEASURE_WORKER_H
#define TRAIN_MEASURE_WORKER_H

#include "train/measure/timer.h"

#include <sys/types.h>

/* The worker first sends an int: 0 once it is confined, or an errno. It then answers each
 * request, which stops after the program's last patch. */
typedef struct worker_request {
    uint64_t serial;
    bool timed; /* otherwise only tried */
    core_clock clock;
    program prepared;
} worker_request;

typedef struct worker_reply {
    uint64_t serial;
    timing result;
} worker_reply;

/* For a freshly forked child. */
_Noreturn void worker_main(int socket, pid_t trainer);

#endif
