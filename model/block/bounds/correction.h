/* The correction's inputs and limits, which its training must share. */
#ifndef BLOCKCOST_BOUNDS_CORRECTION_H
#define BLOCKCOST_BOUNDS_CORRECTION_H

#include "bounds.h"

#define BC_LEAST_CORRECTION 0.6f
#define BC_MOST_CORRECTION 2.0f
#define BC_LARGEST_INPUT 8.0f

/* Eight inputs, in which a term as large as the `largest` bound comes to `one`. */
BC_INLINE bc_lanes bc_correction_inputs(const bc_terms *terms, size_t group, float largest,
                                        float one)
{
    return bc_lanes_min(((const bc_lanes *)terms->values)[group] * (one / largest),
                        bc_all(BC_LARGEST_INPUT * one));
}

BC_INLINE float bc_limit_correction(float factor)
{
    return bc_min(bc_max(factor, BC_LEAST_CORRECTION), BC_MOST_CORRECTION);
}

#endif
