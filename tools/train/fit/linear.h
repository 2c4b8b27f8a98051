/* Stochastic gradient descent for a sum of weights, over any sparse features. */
#ifndef TRAIN_FIT_LINEAR_H
#define TRAIN_FIT_LINEAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct linear_example {
    const uint32_t
        *features; /* indices of weights; a feature stands once for each time it occurs */
    uint32_t count;
    uint32_t length; /* instructions */
    float cycles;
} linear_example;

typedef struct linear_options {
    bool floor; /* weights never go below zero */
    bool trim;  /* for each length, drop the 30% of examples furthest from its median */
    uint64_t seed;
} linear_options;

/* Improves `weights` from the values that they hold. Reorders the examples. */
void linear_fit(linear_example *examples, size_t count, linear_options options, float *weights);

#endif
