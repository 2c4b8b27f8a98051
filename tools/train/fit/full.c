/* Fits the full model: gradient descent on relative error.
 *
 * The columns are sums, so their slopes are exact. Latencies and the core's parameters act
 * through the mechanisms, and their slopes are found by nudging them and costing the block again:
 * a new mechanism needs no derivative written for it. */
#include "full.h"

#include "common/memory.h"
#include "network.h"
#include "train/progress.h"
#include "train/random.h"
#include "weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 128,
    EPOCHS = 30,
    NETWORK_EPOCHS = 150,
    DOUBLED_ONE_IN = 4,
    REVIVAL_STEPS = 2000,
    LEAST_TO_CORRECT = 3000, /* labels in a mode; fewer would be learned by heart */
    LEAST_TO_SPLIT = 20000,  /* labels without loads or stores, for a correction of their own */
    UNROLLED_PER_LOOP = 3,   /* labels, at most, in the training of the loops' correction */
    LONGEST_NUDGED = 64, /* instructions; finding a block's latency slopes takes quadratic time */
};
static const float WEIGHT_RATE = 0.02f;
static const float NETWORK_RATE = 0.003f;
static const float ALONE = 0.5f; /* the weight of the uncorrected bounds' error */
static const float NUDGE = 0.0625f;

typedef struct fitter {
    bc_table *table;
    weight_trainer *weights;
    network_trainer networks[BC_CORRECTIONS];
    bool trained[BC_CORRECTIONS]; /* the others stay as in the prior */
    uint64_t random;
    /* The sample in hand. */
    const sample *item;
    bc_instruction instructions[BC_PIECE];
    size_t count;
    bc_terms terms;
    bc_terms slopes; /* of the loss, by each term */
} fitter;

static void find_terms(const fitter *fit, bc_terms *terms)
{
    bc_piece piece = {.instructions = fit->instructions,
                      .count = (uint32_t)fit->count,
                      .options = fit->item->options};
    bc_host_kernel()->terms(fit->table, &piece, terms);
}

/* The slope of |predicted - measured| / measured. It is rounded off near zero, and capped so that
 * an absurdly small label counts for no more than an ordinary one. */
static float loss_slope(float predicted, float measured)
{
    float error = (predicted - measured) / measured;
    return bc_max(-1, bc_min(1, error * 800)) / bc_max(measured, predicted / 2);
}

/* Only the largest term has a true slope. But when the cost is too low, any term near it may be
 * the one that is short, and when it is too high, so is every term above the label. */
static void share_slope(fitter *fit, float largest, float slope)
{
    float from = slope < 0 ? 0.7f * largest : bc_min(fit->item->cycles, 0.97f * largest);
    float total = 0;
    float *slopes = fit->slopes.values;
    for (size_t term = 0; term < BC_TERMS; term++) {
        if (fit->terms.values[term] <= from || bc_bound_of(term) == BC_BOUND_NO_BOUND)
            continue;
        float share = (fit->terms.values[term] - from) / (largest - from);
        total += slopes[term] = share * share * share * share;
    }
    /* A chain with too short a latency may lie far below the other terms. */
    if (fit->item->cycles > 1.3f * largest && fit->terms.values[BC_TERM(recurrence)] > 0 &&
        slope < 0) {
        slopes[BC_TERM(recurrence)] += total / 4;
        total += total / 4;
    }
    for (size_t term = 0; total > 0 && term < BC_TERMS; term++)
        slopes[term] *= slope / total;
}

static float change_in_loss(const fitter *fit)
{
    bc_terms nudged;
    find_terms(fit, &nudged);
    bc_lanes sum = bc_all(0);
    for (size_t group = 0; group < BC_INPUTS / BC_LANES; group++)
        sum += (((bc_lanes *)nudged.values)[group] - ((const bc_lanes *)fit->terms.values)[group]) *
               ((const bc_lanes *)fit->slopes.values)[group];
    return bc_lane_sum(sum);
}

/* The loss's slope when `count` adjacent weights move together. */
static float slope_by(const fitter *fit, float *weights, size_t count)
{
    float saved[BC_WEIGHTS];
    for (size_t i = 0; i < count; i++) {
        saved[i] = weights[i];
        weights[i] += NUDGE;
    }
    float slope = change_in_loss(fit) / NUDGE;
    memcpy(weights, saved, count * sizeof *weights);
    return slope;
}

static void add_latency_slopes(const fitter *fit, size_t index, float *gradient)
{
    const bc_instruction *instruction = &fit->instructions[index];
    for (size_t i = 0; i < index; i++)
        if (fit->instructions[i].form == instruction->form)
            return;
    float *weights = ((bc_form *)instruction->form)->weights;
    if (slope_by(fit, &weights[BC_WEIGHT_LATENCY], 3) == 0)
        return;
    for (size_t i = BC_WEIGHT_LATENCY; i <= BC_WEIGHT_LOADED; i++)
        gradient[i] += slope_by(fit, &weights[i], 1);
    if (instruction->writes[1] != BC_SLOT_SINK)
        gradient[BC_WEIGHT_SECOND] += slope_by(fit, &weights[BC_WEIGHT_SECOND], 1);
    if (bc_has(instruction, BC_SETS_FLAGS) && weights[BC_WEIGHT_LATENCY] > 1.5f)
        gradient[BC_WEIGHT_EARLY_FLAGS] += slope_by(fit, &weights[BC_WEIGHT_EARLY_FLAGS], 1);
}

/* BHive divides zeros, which Intel's dividers finish early. Real code must not inherit that. */
static bool is_timed_on_easy_data(const fitter *fit, const bc_form *form)
{
    const char *name = form->name + (form->name[0] == 'v');
    return fit->item->options.alias == BC_ALIAS_BHIVE &&
           (strncmp(name, "divs", 4) == 0 || strncmp(name, "divp", 4) == 0 ||
            strncmp(name, "sqrt", 4) == 0);
}

static void add_form_slopes(fitter *fit)
{
    float *slopes = fit->slopes.values;
    bool chained = fabsf(slopes[BC_TERM(recurrence)]) * fit->item->cycles > 0.05f &&
                   fit->count <= LONGEST_NUDGED;
    float by_micro_op = slopes[BC_TERM(dispatch)] / fit->table->parameters.dispatch_width;
    for (size_t i = 0; i < fit->count; i++) {
        const bc_instruction *instruction = &fit->instructions[i];
        float *gradient = weights_gradient(fit->weights, instruction->form);
        if (i + 1 < fit->count && bc_fuses(instruction->flags, instruction[1].flags))
            continue;
        bool misleads = is_timed_on_easy_data(fit, instruction->form);
        for (size_t column = misleads ? BC_COLUMN_HINT : 0; column < BC_COLUMNS; column++)
            gradient[column] += slopes[column];
        if (misleads)
            continue;
        gradient[BC_COLUMN_MICRO_OPS] += by_micro_op;
        if (chained)
            add_latency_slopes(fit, i, gradient);
    }
}

/* Every block bears on the parameters, so one parameter a block is evidence enough. */
static void add_parameter_slope(fitter *fit)
{
    size_t index = 0;
    do
        index = random_below(&fit->random, BC_PARAMETER_COUNT);
    while (!bc_parameter_infos[index].trained);
    /* Zero says that the core lacks the mechanism. */
    float *parameter = bc_parameter(&fit->table->parameters, index);
    if (*parameter > 0)
        weights_add_parameter_slope(fit->weights, index, slope_by(fit, parameter, 1));
}

/* Trains a correction on one block. Returns the loss's slope by the largest bound. */
static float learn_correction(fitter *fit, bc_correction_kind kind, const bc_terms *terms,
                              float largest, float measured, float hints[BC_HINTS])
{
    bc_network *network = &fit->table->corrections[kind].network;
    activations state;
    float free_factor = network_forward(network, terms, largest, &state);
    float factor = bc_limit_correction(free_factor);
    float slope = loss_slope(largest * factor, measured);
    bool at_limit = (free_factor - factor) * slope < 0;
    if (!at_limit && fit->trained[kind])
        network_backward(&fit->networks[kind], network, &state, slope * largest, hints);
    return slope * factor;
}

static void take_sample(fitter *fit, const sample *item)
{
    fit->item = item;
    fit->count = sample_decode(fit->table, item, fit->instructions);
    find_terms(fit, &fit->terms);
}

static float largest_bound(const bc_terms *terms)
{
    float bounds[BC_BOUND_COUNT];
    return bc_find_bounds(terms, bounds);
}

static void learn(fitter *fit, const sample *item)
{
    take_sample(fit, item);
    float largest = largest_bound(&fit->terms);
    float slope = loss_slope(largest, item->cycles);
    float hints[BC_HINTS] = {0};
    /* The bounds must also stand alone, which keeps the weights physical. They are lower bounds,
     * so falling short is the lesser fault. */
    bc_correction_kind kind = bc_choose_correction(fit->table, item->options, &fit->terms);
    if (kind != BC_NO_CORRECTION)
        slope = slope * (slope < 0 ? ALONE / 2 : ALONE) +
                learn_correction(fit, kind, &fit->terms, largest, item->cycles, hints) *
                    (1 - ALONE / 2);
    fit->slopes = (bc_terms){0};
    share_slope(fit, largest, slope);
    for (size_t i = 0; i < BC_HINTS; i++)
        fit->slopes.values[BC_COLUMN_HINT + i] = hints[i] / largest;
    add_form_slopes(fit);
    add_parameter_slope(fit);
}

static void shuffle(sample *samples, size_t count, uint64_t *random)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = random_below(random, i);
        sample moved = samples[other];
        samples[other] = samples[i - 1];
        samples[i - 1] = moved;
    }
}

/* Small sets get more passes, as they give few steps in each. */
static size_t epochs_for(size_t count)
{
    return (size_t)EPOCHS * (count < 20000 ? 20000 / (count + 2000) + 1 : 1);
}

/* `left` is the share of its starting rate at which the correction now learns. */
static void step_correction(fitter *fit, bc_correction_kind kind, float left)
{
    network_trainer *trainer = &fit->networks[kind];
    bc_network *network = &fit->table->corrections[kind].network;
    network_step(trainer, network, NETWORK_RATE * left);
    if (trainer->steps % REVIVAL_STEPS == 0 && left > 0.3f)
        network_revive(trainer, network, &fit->random);
}

static void fit_together(fitter *fit, sample *samples, size_t count)
{
    size_t total = epochs_for(count) * count;
    progress bar = progress_start("fitting weights", 0, total, true);
    for (size_t done = 0; done < total; done++) {
        if (done % count == 0)
            shuffle(samples, count, &fit->random);
        __builtin_prefetch(samples[(done + 4) % count].code);
        learn(fit, &samples[done % count]);
        if ((done + 1) % BATCH && (done + 1) % count)
            continue;
        float left = (float)(total - done) / (float)total;
        weights_step(fit->weights, WEIGHT_RATE * left * left);
        for (size_t i = 0; i < BC_CORRECTIONS; i++)
            if (fit->networks[i].examples >= BATCH / 2)
                step_correction(fit, i, 1);
        progress_update(&bar, done);
    }
    progress_end(&bar);
}

/* Two copies of an unrolled block cost twice as much, which the correction has to be shown. Returns
 * false if they are too long. */
static bool double_sample(fitter *fit)
{
    if (2 * fit->count > BC_PIECE)
        return false;
    memcpy(fit->instructions + fit->count, fit->instructions, fit->count * sizeof(bc_instruction));
    fit->count *= 2;
    find_terms(fit, &fit->terms);
    return true;
}

/* With the weights settled, each block's terms are fixed, and passes are cheap. Loop labels are
 * few and hold little vector code, so their correction learns from unrolled blocks as well. */
static void finish_network(fitter *fit, bc_correction_kind kind, const sample *samples,
                           size_t count)
{
    typedef struct example {
        bc_terms terms;
        float largest, cycles;
    } example;
    example *examples = allocated(aligned_alloc(_Alignof(example), 2 * count * sizeof(example)));
    size_t used = 0;
    size_t loops = 0;
    for (size_t i = 0; i < count; i++)
        loops += samples[i].options.mode == BC_MODE_LOOP;
    for (size_t i = 0; i < count; i++) {
        take_sample(fit, &samples[i]);
        bc_options options = samples[i].options;
        if (kind == BC_FOR_LOOPS && random_below(&fit->random, count) < UNROLLED_PER_LOOP * loops)
            options.mode = BC_MODE_LOOP;
        if (bc_choose_correction(fit->table, options, &fit->terms) != kind)
            continue;
        examples[used++] = (example){fit->terms, largest_bound(&fit->terms), samples[i].cycles};
        if (kind != BC_FOR_LOOPS && i % DOUBLED_ONE_IN == 0 && double_sample(fit))
            examples[used++] =
                (example){fit->terms, largest_bound(&fit->terms), 2 * samples[i].cycles};
    }
    bc_network *network = &fit->table->corrections[kind].network;
    bool *inputs = fit->table->corrections[kind].inputs;
    memset(inputs, 0, BC_INPUTS * sizeof *inputs);
    for (size_t i = 0; i < used; i++)
        for (size_t term = 0; term < BC_TERMS; term++)
            inputs[term] |= examples[i].terms.values[term] > 0;
    size_t steps = (size_t)NETWORK_EPOCHS * used / BATCH;
    progress bar = progress_start("fitting the correction", 0, steps, true);
    for (size_t step = 0; step < steps; step++) {
        /* The samples are shuffled, so a run of them is a fair batch. */
        size_t first = random_below(&fit->random, used);
        for (size_t i = 0; i < BATCH; i++) {
            const example *item = &examples[(first + i) % used];
            learn_correction(fit, kind, &item->terms, item->largest, item->cycles, NULL);
        }
        step_correction(fit, kind, (float)(steps - step) / (float)steps);
        progress_update(&bar, step);
    }
    progress_end(&bar);
    /* A term that no label showed is no input: its weights would be those that they started as. */
    for (size_t term = 0; term < BC_INPUTS; term++)
        if (!inputs[term])
            memset(network->first[term], 0, sizeof(float[BC_HIDDEN]));
    free(examples);
}

/* For a kind of block with too few labels to train a correction, the prior's, if any, stays. */
static void plan_corrections(fitter *fit, const sample *samples, size_t count)
{
    size_t labels[BC_CORRECTIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        take_sample(fit, &samples[i]);
        const float *terms = fit->terms.values;
        bool accesses = terms[BC_TERM(loads)] + terms[BC_TERM(stores)] > 0;
        labels[BC_FOR_LOOPS] += samples[i].options.mode == BC_MODE_LOOP;
        labels[accesses ? BC_FOR_UNROLLED : BC_FOR_REGISTERS] +=
            samples[i].options.mode == BC_MODE_UNROLLED;
    }
    bc_correction *corrections = fit->table->corrections;
    if (labels[BC_FOR_REGISTERS] < LEAST_TO_SPLIT && !corrections[BC_FOR_REGISTERS].present) {
        labels[BC_FOR_UNROLLED] += labels[BC_FOR_REGISTERS];
        labels[BC_FOR_REGISTERS] = 0;
    }
    for (size_t kind = 0; kind < BC_CORRECTIONS; kind++) {
        fit->trained[kind] = labels[kind] >= LEAST_TO_CORRECT;
        if (fit->trained[kind] && !corrections[kind].present)
            network_start(&corrections[kind].network, &fit->random);
        corrections[kind].present |= fit->trained[kind];
    }
}

void full_fit(bc_table *table, sample *samples, size_t count, uint64_t seed, bool with_correction)
{
    fitter fit = {.table = table, .weights = weights_start(table, samples, count), .random = seed};
    if (with_correction)
        plan_corrections(&fit, samples, count);
    fit_together(&fit, samples, count);
    weights_finish(fit.weights);
    for (bc_correction_kind kind = 0; kind < BC_CORRECTIONS; kind++)
        if (fit.trained[kind])
            finish_network(&fit, kind, samples, count);
}
