/* Spreads a loop over the cores. */
#ifndef INPUT_PARALLEL_H
#define INPUT_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

/* Calls `work` for each index, and returns false if any call did. With `spread`, cores join in as
 * they fall idle, even in loops within loops; without it the calls are in order. */
bool parallel_each(bool spread, size_t count, bool (*work)(void *context, size_t index),
                   void *context);

#endif
