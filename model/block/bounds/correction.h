/* The trained correction. Bounds that lie close together interfere, and a small network that
 * sees each term relative to the largest bound says by how much. */
#ifndef BLOCKCOST_BOUNDS_CORRECTION_H
#define BLOCKCOST_BOUNDS_CORRECTION_H

#include "block/kernel.h"
#include "lanes.h"

#define BC_LEAST_CORRECTION 0.6f
#define BC_MOST_CORRECTION 2.0f
#define BC_LARGEST_INPUT 8.0f

typedef struct bc_activations {
    _Alignas(32) float inputs[BC_INPUTS];
    float hidden[BC_HIDDEN];
    float hidden2[BC_HIDDEN2];
} bc_activations;

BC_INLINE void bc_layer(const float *inputs, size_t count, const float *weights, size_t width,
                        float *outputs)
{
    /* Two sums for each output keep both adders busy. */
    bc_lanes even[BC_HIDDEN / BC_LANES];
    bc_lanes odd[BC_HIDDEN / BC_LANES];
    const bc_lanes *rows = (const bc_lanes *)weights;
    size_t groups = width / BC_LANES;
    for (size_t group = 0; group < groups; group++) {
        even[group] = rows[count * groups + group];
        odd[group] = bc_all(0);
    }
    for (size_t i = 0; i < count; i += 2)
        for (size_t group = 0; group < groups; group++) {
            even[group] += rows[i * groups + group] * inputs[i];
            odd[group] += rows[(i + 1) * groups + group] * inputs[i + 1];
        }
    for (size_t group = 0; group < groups; group++)
        ((bc_lanes *)outputs)[group] = bc_lanes_max(even[group] + odd[group], bc_all(0));
}

/* The factor by which the block's cost exceeds `largest`, its largest bound, before limits. */
BC_INLINE float bc_correction(const bc_network *network, const bc_terms *terms, float largest,
                              bc_activations *state)
{
    float scale = 1 / largest;
    for (size_t group = 0; group < BC_INPUTS / BC_LANES; group++)
        ((bc_lanes *)state->inputs)[group] = bc_lanes_min(
            ((const bc_lanes *)terms->values)[group] * scale, bc_all(BC_LARGEST_INPUT));
    bc_layer(state->inputs, BC_INPUTS, network->first[0], BC_HIDDEN, state->hidden);
    bc_layer(state->hidden, BC_HIDDEN, network->second[0], BC_HIDDEN2, state->hidden2);
    bc_lanes sum = bc_all(0);
    for (size_t group = 0; group < BC_HIDDEN2 / BC_LANES; group++)
        sum += ((bc_lanes *)state->hidden2)[group] * ((const bc_lanes *)network->output[0])[group];
    return 1 + network->output[1][0] + bc_lane_sum(sum);
}

BC_INLINE float bc_limit_correction(float factor)
{
    return bc_min(bc_max(factor, BC_LEAST_CORRECTION), BC_MOST_CORRECTION);
}

#endif
