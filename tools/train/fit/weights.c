/* The optimiser for a table's physical weights. */
#include "weights.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRAINED = BC_WEIGHT_LINEAR };

/* What a shift as large as the weight's scale costs, in blocks' worth of relative error. A small
 * part of that grows with the evidence, or common forms would drift to cover for interference. */
static const float PULL = 0.5f;
static const float HINT_PULL = 0.15f;
static const float PULL_PER_OCCURRENCE = 0.003f;
/* The share of each step by which a parameter falls back toward its prior. */
static const float PARAMETER_PULL = 0.4f;

typedef struct shift {
    float values[TRAINED], gradient[BC_WEIGHTS], variance[TRAINED];
    float prior[TRAINED];
    float variance_bias;
    uint32_t seen, occurrences; /* in this batch, and in all the samples */
    struct shift *family;
} shift;

struct weight_trainer {
    bc_table *table;
    size_t form_count;
    shift *own, *families;
    shift **touched;
    size_t touched_count;
    bc_parameters prior_parameters;
    float parameter_gradient[BC_PARAMETER_COUNT], parameter_variance[BC_PARAMETER_COUNT];
};

static int compare_priors(const void *left, const void *right)
{
    const float *a = (*(shift *const *)left)->prior;
    const float *b = (*(shift *const *)right)->prior;
    size_t i = 0;
    while (i + 1 < TRAINED && a[i] == b[i])
        i++;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

static void find_families(weight_trainer *trainer)
{
    shift **order = trainer->touched;
    for (size_t i = 0; i < trainer->form_count; i++)
        order[i] = &trainer->own[i];
    qsort((void *)order, trainer->form_count, sizeof *order, compare_priors);
    shift *family = trainer->families;
    for (size_t i = 0; i < trainer->form_count; i++) {
        family += i && compare_priors((void *)&order[i - 1], (void *)&order[i]) != 0;
        memcpy(family->prior, order[i]->prior, sizeof family->prior);
        family->occurrences += order[i]->occurrences;
        order[i]->family = family;
    }
}

weight_trainer *weights_start(bc_table *table, const sample *samples, size_t count)
{
    weight_trainer *trainer = allocate(1, sizeof *trainer);
    size_t forms = table->forms->count;
    *trainer = (weight_trainer){.table = table,
                                .form_count = forms,
                                .prior_parameters = table->parameters,
                                .own = allocate(forms, sizeof(shift)),
                                .families = allocate(forms, sizeof(shift)),
                                .touched = (shift **)allocate(2 * forms, sizeof(shift *))};
    for (size_t i = 0; i < forms; i++)
        memcpy(trainer->own[i].prior, table->forms->forms[i].weights, sizeof(float[TRAINED]));
    bc_instruction instructions[BC_PIECE];
    for (size_t i = 0; i < count; i++)
        for (size_t n = sample_decode(table, &samples[i], instructions); n--;)
            trainer->own[form_index(table, instructions[n].form)].occurrences++;
    find_families(trainer);
    return trainer;
}

static void touch(weight_trainer *trainer, shift *item)
{
    if (!item->seen++)
        trainer->touched[trainer->touched_count++] = item;
}

float *weights_gradient(weight_trainer *trainer, const bc_form *form)
{
    shift *own = &trainer->own[form_index(trainer->table, form)];
    touch(trainer, own);
    touch(trainer, own->family);
    return own->gradient;
}

void weights_add_parameter_slope(weight_trainer *trainer, size_t parameter, float slope)
{
    trainer->parameter_gradient[parameter] += slope;
}

/* How far a weight can plausibly be from its prior. */
static float scale_of(size_t weight, float prior)
{
    float least = weight >= BC_WEIGHT_LATENCY ? 2 : weight >= BC_COLUMN_MICRO_OPS ? 1 : 0.4f;
    return prior > least ? prior : least;
}

/* A form never comes to use a resource that its prior does not: that would fit noise, and make
 * explanations false. Nor does a simple operation on loaded data leave its one cycle, to cover for
 * the scatter in store forwarding. */
static bool is_free(size_t weight, float prior)
{
    if (weight == BC_WEIGHT_LOADED && prior == 1)
        return false;
    return prior > 0 || weight >= BC_COLUMN_HINT;
}

/* A step of RMSProp, then a soft threshold that leaves weak evidence exactly at the prior. */
static void step_shift(shift *item, float rate)
{
    const float keep = 0.99f;
    item->variance_bias += (1 - keep) * (1 - item->variance_bias);
    float share = (float)item->seen / (float)item->occurrences;
    float pull = PULL * share + PULL_PER_OCCURRENCE * (float)item->seen;
    float unbias = 1 / item->variance_bias;
    for (size_t i = 0; i < TRAINED; i++) {
        float scale = scale_of(i, item->prior[i]);
        float gradient = is_free(i, item->prior[i]) ? item->gradient[i] * scale : 0;
        item->variance[i] += (1 - keep) * (gradient * gradient + 0.01f - item->variance[i]);
        float step = rate * scale / sqrtf(item->variance[i] * unbias);
        float moved = item->values[i] - step * gradient;
        bool is_hint = i >= BC_COLUMN_HINT && i < BC_COLUMNS;
        float size = fabsf(moved) - step * (is_hint ? HINT_PULL * share : pull);
        item->values[i] = copysignf(size > 0 ? size : 0, moved);
        item->gradient[i] = 0;
    }
    item->seen = 0;
}

static void update_form(weight_trainer *trainer, shift *own)
{
    float *weights = trainer->table->forms->forms[own - trainer->own].weights;
    for (size_t i = 0; i < TRAINED; i++) {
        float shared = own->prior[i] + own->family->values[i];
        shared = shared > 0 ? shared : 0;
        own->values[i] = own->values[i] > -shared ? own->values[i] : -shared;
        weights[i] = shared + own->values[i];
    }
}

static void step_parameters(weight_trainer *trainer, float rate)
{
    for (size_t i = 0; i < BC_PARAMETER_COUNT; i++) {
        float *value = bc_parameter(&trainer->table->parameters, i);
        float gradient = trainer->parameter_gradient[i];
        float *variance = &trainer->parameter_variance[i];
        if (gradient == 0)
            continue;
        *variance =
            *variance > 0 ? 0.99f * *variance + 0.01f * gradient * gradient : gradient * gradient;
        float step = rate * fmaxf(*value, 1) * gradient / sqrtf(*variance + 1e-6f);
        float prior = *bc_parameter(&trainer->prior_parameters, i);
        float moved = *value - step - prior;
        *value =
            fmaxf(prior / 16,
                  prior + copysignf(fmaxf(fabsf(moved) - fabsf(step) * PARAMETER_PULL, 0), moved));
        trainer->parameter_gradient[i] = 0;
    }
}

void weights_step(weight_trainer *trainer, float rate)
{
    shift **touched = trainer->touched;
    size_t count = trainer->touched_count;
    for (size_t n = 0; n < count; n++)
        for (size_t i = 0; touched[n]->family && i < TRAINED; i++)
            touched[n]->family->gradient[i] += touched[n]->gradient[i];
    for (size_t n = 0; n < count; n++) {
        shift *item = touched[n];
        step_shift(item, item->family ? rate : rate / 2);
        for (size_t i = 0; !item->family && i < TRAINED; i++)
            item->values[i] = fmaxf(item->values[i], -item->prior[i]);
    }
    for (size_t n = 0; n < count; n++)
        if (touched[n]->family)
            update_form(trainer, touched[n]);
    trainer->touched_count = 0;
    step_parameters(trainer, rate / 2);
}

/* Latencies and micro-ops are whole numbers in hardware, so a shift of less than a half is
 * interference, which is the correction's to explain. */
static void settle_form(float *weights, const float *prior)
{
    for (size_t i = 0; i < TRAINED; i++) {
        float noise =
            i >= BC_WEIGHT_LATENCY || i == BC_COLUMN_MICRO_OPS ? 0.5f : 0.02f + 0.02f * prior[i];
        if (fabsf(weights[i] - prior[i]) < noise)
            weights[i] = prior[i];
    }
}

void weights_finish(weight_trainer *trainer)
{
    for (size_t i = 0; i < trainer->form_count; i++) {
        update_form(trainer, &trainer->own[i]);
        settle_form(trainer->table->forms->forms[i].weights, trainer->own[i].prior);
    }
    free(trainer->own);
    free(trainer->families);
    free((void *)trainer->touched);
    free(trainer);
}
