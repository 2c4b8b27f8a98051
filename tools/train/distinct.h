/* Remembers which byte strings it has seen, in 8 bytes or so each. */
#ifndef TRAIN_DISTINCT_H
#define TRAIN_DISTINCT_H

#include <stdbool.h>
#include <stddef.h>

/* Start with all zeros. */
typedef struct distinct_set {
    struct htab *hashes;
} distinct_set;

/* True the first time. Strings with one 64-bit hash count as the same. */
bool distinct_add(distinct_set *set, const void *bytes, size_t size);
void distinct_free(distinct_set *set);

#endif
