/* Trains the correction by backpropagation and Adam. */
#include "network.h"

#include "train/random.h"

#include <math.h>
#include <string.h>

/* Both versions do the same sums in the same order. The sanitizers cannot run a resolver. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define WIDEST_VECTORS
#else
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#endif

static const float DECAY = 0.01f;
/* The variance of a weight that has had no gradient for long. */
static const float IDLE_VARIANCE = 1e-4f;

static float uniform(uint64_t *random, float limit)
{
    return ((float)random_below(random, 2001) / 1000 - 1) * limit;
}

static void start_first_unit(bc_network *network, size_t unit, uint64_t *random)
{
    for (size_t i = 0; i <= BC_INPUTS; i++)
        network->first[i][unit] = uniform(random, 0.25f);
}

static void start_second_unit(bc_network *network, size_t unit, uint64_t *random)
{
    for (size_t i = 0; i <= BC_HIDDEN; i++)
        network->second[i][unit] = uniform(random, 0.35f) + (i == BC_HIDDEN ? 0.3f : 0);
}

void network_start(bc_network *network, uint64_t *random)
{
    memset(network, 0, sizeof *network);
    for (size_t unit = 0; unit < BC_HIDDEN; unit++)
        start_first_unit(network, unit, random);
    for (size_t unit = 0; unit < BC_HIDDEN2; unit++)
        start_second_unit(network, unit, random);
}

/* A unit's bias has a gradient whenever the unit is active. */
void network_revive(const network_trainer *trainer, bc_network *network, uint64_t *random)
{
    float idle = 2 * IDLE_VARIANCE * trainer->variance_bias;
    for (size_t unit = 0; unit < BC_HIDDEN2; unit++)
        if (trainer->variance.second[BC_HIDDEN][unit] < idle) {
            start_second_unit(network, unit, random);
            network->output[0][unit] = 0;
        }
    for (size_t unit = 0; unit < BC_HIDDEN; unit++)
        if (trainer->variance.first[BC_INPUTS][unit] < idle) {
            start_first_unit(network, unit, random);
            memset(network->second[unit], 0, sizeof network->second[unit]);
        }
}

BC_INLINE void add_scaled(float *sums, const float *values, float factor, size_t count)
{
    for (size_t group = 0; group < count / BC_LANES; group++)
        ((bc_lanes *)sums)[group] += ((const bc_lanes *)values)[group] * factor;
}

BC_INLINE float dot(const float *a, const float *b, size_t count)
{
    bc_lanes sum = bc_all(0);
    for (size_t group = 0; group < count / BC_LANES; group++)
        sum += ((const bc_lanes *)a)[group] * ((const bc_lanes *)b)[group];
    return bc_lane_sum(sum);
}

/* Most inputs and many units are zero, and add nothing. */
BC_INLINE void list_nonzero(const float *values, size_t count, nonzero_list *list)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        list->indices[listed] = (uint8_t)i;
        listed += values[i] > 0;
    }
    list->count = listed;
}

BC_INLINE void run_layer(const float *inputs, size_t count, nonzero_list *live,
                         const float *weights, size_t width, float *outputs)
{
    bc_lanes sums[BC_HIDDEN / BC_LANES];
    memcpy(sums, weights + count * width, width * sizeof *weights);
    list_nonzero(inputs, count, live);
    for (const uint8_t *i = live->indices; i < live->indices + live->count; i++)
        add_scaled((float *)sums, weights + *i * width, inputs[*i], width);
    for (size_t group = 0; group < width / BC_LANES; group++)
        ((bc_lanes *)outputs)[group] = bc_lanes_max(sums[group], bc_all(0));
}

WIDEST_VECTORS float network_forward(const bc_network *network, const bc_terms *terms,
                                     float largest, activations *state)
{
    for (size_t group = 0; group < BC_INPUTS / BC_LANES; group++)
        ((bc_lanes *)state->inputs)[group] = bc_correction_inputs(terms, group, largest, 1);
    run_layer(state->inputs, BC_INPUTS, &state->live_inputs, (const float *)network->first,
              BC_HIDDEN, state->hidden);
    run_layer(state->hidden, BC_HIDDEN, &state->live_hidden, (const float *)network->second,
              BC_HIDDEN2, state->hidden2);
    return 1 + network->output[1][0] + dot(state->hidden2, network->output[0], BC_HIDDEN2);
}

WIDEST_VECTORS void network_backward(network_trainer *trainer, const bc_network *network,
                                     const activations *state, float slope, float hints[BC_HINTS])
{
    bc_network *gradient = &trainer->gradient;
    _Alignas(32) float by_hidden2[BC_HIDDEN2];
    _Alignas(32) float by_hidden[BC_HIDDEN] = {0};
    trainer->examples++;
    gradient->output[1][0] += slope;
    add_scaled(gradient->output[0], state->hidden2, slope, BC_HIDDEN2);
    for (size_t unit = 0; unit < BC_HIDDEN2; unit++)
        by_hidden2[unit] = (float)(state->hidden2[unit] > 0) * slope * network->output[0][unit];
    add_scaled(gradient->second[BC_HIDDEN], by_hidden2, 1, BC_HIDDEN2);
    for (size_t n = 0; n < state->live_hidden.count; n++) {
        size_t unit = state->live_hidden.indices[n];
        add_scaled(gradient->second[unit], by_hidden2, state->hidden[unit], BC_HIDDEN2);
        by_hidden[unit] = dot(network->second[unit], by_hidden2, BC_HIDDEN2);
    }
    add_scaled(gradient->first[BC_INPUTS], by_hidden, 1, BC_HIDDEN);
    for (size_t n = 0; n < state->live_inputs.count; n++) {
        size_t input = state->live_inputs.indices[n];
        add_scaled(gradient->first[input], by_hidden, state->inputs[input], BC_HIDDEN);
    }
    for (size_t i = 0; hints && i < BC_HINTS; i++)
        hints[i] = dot(network->first[BC_COLUMN_HINT + i], by_hidden, BC_HIDDEN);
}

WIDEST_VECTORS void network_step(network_trainer *trainer, bc_network *network, float rate)
{
    const float keep_momentum = 0.9f;
    const float keep_variance = 0.995f;
    /* Keeps idle weights' state from sinking into denormals, which are slow. */
    const float tiny = 1e-12f;
    float *restrict weights = (float *)network;
    float *restrict gradient = (float *)&trainer->gradient;
    float *restrict momentum = (float *)&trainer->momentum;
    float *restrict variance = (float *)&trainer->variance;
    trainer->momentum_bias += (1 - keep_momentum) * (1 - trainer->momentum_bias);
    trainer->variance_bias += (1 - keep_variance) * (1 - trainer->variance_bias);
    trainer->examples = 0;
    trainer->steps++;
    float step = rate * sqrtf(trainer->variance_bias) / trainer->momentum_bias;
    for (size_t i = 0; i < BC_NETWORK_WEIGHTS; i++) {
        momentum[i] += (1 - keep_momentum) * (gradient[i] + tiny - momentum[i]);
        variance[i] +=
            (1 - keep_variance) * (gradient[i] * gradient[i] + IDLE_VARIANCE - variance[i]);
        weights[i] -= step * momentum[i] / sqrtf(variance[i]) + rate * DECAY * weights[i];
        gradient[i] = 0;
    }
}
