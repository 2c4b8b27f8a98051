/* Fits a table to labels: splits them, fits both models, and scores the result. */
#include "fit.h"

#include "common/memory.h"
#include "common/metrics.h"
#include "common/options.h"
#include "full.h"
#include "linear.h"
#include "write.h"
#include "x86/x87.h"

#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_scored(const label *row, const fit_options *options)
{
    return options->tuning ? in_tuning_tenth(row->code, row->size) : held_out(row->code, row->size);
}

/* Timed alone, x87 code runs on an empty stack, and so times the handling of that fault. */
static bool has_x87(const bc_instruction *instructions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bc_stack_motion_in(instructions[i].write_set) != BC_NOT_X87)
            return true;
    return false;
}

/* Whether it stores to addresses that it loads from an array, as a histogram does. The timer fills
 * memory with a few values, so such stores collide far more often than they do on real data. */
static bool scatters(const bc_instruction *instructions, size_t count)
{
    uint64_t moving = 0;
    uint64_t loaded = 0;
    for (size_t i = 0; i < count; i++)
        moving |= instructions[i].write_set & instructions[i].read_set;
    for (const bc_instruction *at = instructions; at < instructions + count; at++) {
        uint64_t address = (BC_SLOT_BIT(at->base) | BC_SLOT_BIT(at->index)) & BC_REAL_SLOTS;
        if (bc_has(at, BC_STORE) && address & loaded)
            return true;
        bool from_array =
            (bc_has(at, BC_LOAD) && address & moving) || (at->read_set | address) & loaded;
        loaded = from_array ? loaded | at->write_set : loaded & ~at->write_set;
    }
    return false;
}

/* A form that was timed is no longer unknown. */
static size_t gather_samples(bc_table *table, const label *labels, size_t count,
                             const fit_options *options, sample *samples)
{
    bc_instruction instructions[BC_PIECE];
    size_t used = 0;
    size_t skipped = 0;
    for (const label *row = labels; row < labels + count; row++) {
        if (held_out(row->code, row->size) || is_scored(row, options))
            continue;
        size_t length = 0;
        bc_status status = bc_decode(table, row->code, row->size, instructions, BC_PIECE, &length);
        if (status != BC_OK) {
            if (!skipped++)
                error_at_line(0, 0, row->file, row->line, "not trained on: %s",
                              status == BC_ERROR_LIMIT ? "over 512 instructions"
                                                       : bc_status_text(status));
            continue;
        }
        bc_options wanted = {
            .mode = row->mode, .alias = options->alias, .shift_counts = BC_SHIFTS_ZERO};
        bc_options settled = bc_settle_options(&wanted, instructions, length);
        if (has_x87(instructions, length) ||
            (settled.mode == BC_MODE_LOOP && scatters(instructions, length)))
            continue;
        samples[used++] = (sample){row->code, (uint32_t)row->size, (float)row->cycles, settled};
        for (size_t i = 0; i < length; i++)
            ((bc_form *)instructions[i].form)->unknown = false;
    }
    if (skipped > 1)
        error(0, 0, "nor on %zu more such blocks", skipped - 1);
    return used;
}

/* A table holds no negative weights, so without the floor they are clipped at the end. */
static void fit_linear(bc_table *table, const sample *samples, size_t count,
                       const fit_options *options)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += samples[i].size;
    uint32_t *features = allocate(bytes, sizeof *features);
    linear_example *examples = allocate(count, sizeof *examples);
    bc_instruction instructions[BC_PIECE];
    uint32_t *next = features;
    for (size_t i = 0; i < count; i++) {
        uint32_t length = (uint32_t)sample_decode(table, &samples[i], instructions);
        examples[i] = (linear_example){next, length, length, samples[i].cycles};
        for (size_t n = 0; n < length; n++)
            *next++ = (uint32_t)form_index(table, instructions[n].form);
    }
    bc_form_set *set = table->forms;
    float *weights = allocate(set->count, sizeof *weights);
    for (size_t i = 0; i < set->count; i++)
        weights[i] = set->forms[i].weights[BC_WEIGHT_LINEAR];
    linear_fit(examples, count,
               (linear_options){!options->no_floor, !options->no_trim, options->seed}, weights);
    for (size_t i = 0; i < set->count; i++)
        set->forms[i].weights[BC_WEIGHT_LINEAR] = weights[i] > 0 ? weights[i] : 0;
    free(weights);
    free(examples);
    free(features);
}

static metrics score(const bc_table *table, const label *labels, size_t count,
                     const fit_options *options, bc_model model)
{
    label *scored = allocate(count, sizeof *scored);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (is_scored(&labels[i], options))
            scored[used++] = labels[i];
    metrics result = score_table(
        table, scored, used,
        (bc_options){.model = model, .alias = options->alias, .shift_counts = BC_SHIFTS_ZERO});
    free(scored);
    return result;
}

static void describe(bc_table *table, const label *labels, size_t count, size_t trained,
                     const fit_options *options)
{
    table->info.fitted = true;
    snprintf(table->cpu, sizeof table->cpu, "%s", options->cpu);
    snprintf(table->label, sizeof table->label, "%s", table->cpu);
    snprintf(table->data, sizeof table->data, "%zu timed blocks%s%s%s", trained,
             options->alias == BC_ALIAS_BHIVE ? " (bhive aliasing)" : "", options->data ? ": " : "",
             options->data ? options->data : "");
    for (char *at = table->data; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    metrics full = score(table, labels, count, options, BC_MODEL_FULL);
    metrics linear = score(table, labels, count, options, BC_MODEL_LINEAR);
    if (full.count)
        snprintf(table->error, sizeof table->error, "%.2f%% (linear %.2f%%) on %zu %s blocks",
                 100 * full.mean_relative_error, 100 * linear.mean_relative_error, full.count,
                 options->tuning ? "tuning" : "held-out");
    else
        snprintf(table->error, sizeof table->error, "not measured: no block was held out");
}

/* Timings of EVEX code show that the CPU has it, whatever the prior says. */
static bool shows_avx512(const label *labels, size_t count)
{
    bc_table *table = allocated(bc_table_new());
    bc_instruction instructions[BC_PIECE];
    bool found = false;
    for (const label *row = labels; row < labels + count && !found; row++) {
        size_t length = 0;
        if (memchr(row->code, 0x62, row->size))
            bc_decode(table, row->code, row->size, instructions, BC_PIECE, &length);
        const uint8_t *at = row->code;
        for (size_t i = 0; i < length; at += instructions[i++].length)
            found |= at[instructions[i].opcode_offset] == 0x62;
    }
    bc_table_close(table);
    return found;
}

bool fit_table(bc_table *table, const label *labels, size_t count, const fit_options *options)
{
    if (table->parameters.avx512 == 0 && shows_avx512(labels, count))
        table->parameters.avx512 = 1;
    if (options->no_correction || !same_core(table->cpu, options->cpu))
        memset(table->corrections, 0, sizeof table->corrections);
    if (options->alias == BC_ALIAS_BHIVE)
        table->parameters.easy_divisions = 1;
    table_load_forms(table);
    sample *samples = allocate(count + 1, sizeof *samples);
    size_t used = gather_samples(table, labels, count, options, samples);
    if (used) {
        if (!options->keep_linear)
            fit_linear(table, samples, used, options);
        if (!options->keep_full)
            full_fit(table, samples, used, options->seed, !options->no_correction);
        table_round(table);
        bc_fix_networks(table);
        describe(table, labels, count, used, options);
    } else {
        error(0, 0, "no labels to train on; a tenth of them is held out");
    }
    free(samples);
    return used;
}
