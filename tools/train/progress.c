/* Shows a long job's progress on a terminal. */
#include "train/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_UPDATES = 0.25;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

progress progress_start(const char *task, size_t done, size_t total, bool wanted)
{
    double now = seconds_now();
    return (progress){task, done, total, now, now, wanted && isatty(STDERR_FILENO)};
}

void progress_update(progress *bar, size_t done)
{
    double now = seconds_now();
    if (!bar->visible || done <= bar->first || now - bar->last_shown < SECONDS_BETWEEN_UPDATES)
        return;
    bar->last_shown = now;
    double each = (now - bar->started) / (double)(done - bar->first);
    long left = (long)(each * (double)(bar->total - done)) + 1;
    fprintf(stderr, "\r%s: %zu of %zu (%zu%%), %ld:%02ld left\033[K", bar->task, done, bar->total,
            100 * done / bar->total, left / 60, left % 60);
}

void progress_end(const progress *bar)
{
    if (bar->visible)
        fputs("\r\033[K", stderr);
}
