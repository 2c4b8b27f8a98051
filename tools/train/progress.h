/* A line on the terminal that shows how far a long job is, and the time left. */
#ifndef TRAIN_PROGRESS_H
#define TRAIN_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    const char *task;
    size_t first, total;
    double started, last_shown;
    bool visible;
} progress;

double seconds_now(void);

/* `done` items were finished by an earlier run. Shows nothing unless `wanted` and standard error
 * is a terminal. */
progress progress_start(const char *task, size_t done, size_t total, bool wanted);
void progress_update(progress *bar, size_t done);
/* Erases the line. */
void progress_end(const progress *bar);

#endif
