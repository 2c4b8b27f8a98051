/* Decides what several timings of one thing agree on. */
#ifndef TRAIN_MEASURE_VOTE_H
#define TRAIN_MEASURE_VOTE_H

#include <stddef.h>

enum { MOST_VOTES = 9 };

/* The agreed value, or 0 if there is none yet. Call it after each new value; it sorts them. The
 * first `least` settle it if they are close, and after that a clear majority does. */
double vote(double *values, size_t count, size_t least);

#endif
