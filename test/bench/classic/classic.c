/* The classic experiment's six cost models, scored on the held-out tenth of some labels.
 * Usage: classic TABLE LABELS, where TABLE was fitted to LABELS. Prints CSV, one row for each
 * model and block length; length 0 stands for all. */
#include "common/command.h"
#include "common/instruction.h"
#include "common/labels.h"
#include "common/memory.h"
#include "common/metrics.h"
#include "common/options.h"
#include "train/fit/linear.h"

#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum { LONGEST = 16 };

typedef struct sequence {
    const label *label;
    uint32_t length;
    uint32_t features[2 * LONGEST]; /* the opcodes, then the opcode x register-pair terms */
    uint32_t feature_count;
    float latency_sum, full;
    double predicted;
    bool held_out;
} sequence;

typedef struct feature_key {
    char form[BC_FORM_NAME_SIZE];
    ZydisRegister registers[2]; /* none for the opcode alone */
} feature_key;

typedef struct feature {
    feature_key key;
    uint32_t number;
    UT_hash_handle hh;
} feature;

static feature *features;

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): uthash's macros */
static uint32_t feature_number(const feature_key *key)
{
    feature *found;
    HASH_FIND(hh, features, key, sizeof *key, found);
    if (!found) {
        found = allocate(1, sizeof *found);
        *found = (feature){.key = *key, .number = HASH_COUNT(features)};
        HASH_ADD(hh, features, key, sizeof *key, found);
    }
    return found->number;
}

/* The first two registers that the instruction names. */
static bool find_register_pair(const uint8_t *code, size_t size, ZydisRegister registers[2])
{
    instruction decoded;
    instruction_decode(code, size, &decoded);
    size_t found = 0;
    for (size_t i = 0; i < decoded.info.operand_count_visible && found < 2; i++)
        if (decoded.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            registers[found++] = decoded.operands[i].reg.value;
    return found > 0;
}

static sequence describe(const bc_table *table, const label *row)
{
    bc_instruction instructions[LONGEST];
    bc_step steps[LONGEST] = {0};
    bc_cost cost;
    size_t length;
    if (bc_decode(table, row->code, row->size, instructions, LONGEST, &length) ||
        bc_explain(table, instructions, length, NULL, &cost, steps))
        error_at_line(EXIT_TROUBLE, 0, row->file, row->line, "not 1 to %d instructions", LONGEST);
    sequence described = {.label = row,
                          .length = length,
                          .feature_count = length,
                          .full = cost.cycles,
                          .held_out = held_out(row->code, row->size)};
    const uint8_t *code = row->code;
    for (size_t i = 0; i < length; code += instructions[i++].length) {
        feature_key key = {0};
        memcpy(key.form, steps[i].form, strlen(steps[i].form));
        described.features[i] = feature_number(&key);
        if (find_register_pair(code, instructions[i].length, key.registers))
            described.features[described.feature_count++] = feature_number(&key);
        described.latency_sum += steps[i].latency;
    }
    return described;
}

static void print_scores(const char *model, const sequence *sequences, size_t count)
{
    outcome *outcomes = allocate(count, sizeof *outcomes);
    for (uint32_t length = 0; length <= LONGEST; length++) {
        size_t used = 0;
        for (const sequence *next = sequences; next < sequences + count; next++)
            if (next->held_out && (length == 0 || next->length == length))
                outcomes[used++] = (outcome){next->label->cycles, next->predicted};
        if (!used)
            continue;
        metrics scores = metrics_of(outcomes, used);
        printf("%s,%u,%zu,%.4f,%.4f,%.4f\n", model, length, used, scores.mean_absolute_error,
               scores.share_far_off, scores.mean_relative_error);
    }
    free(outcomes);
}

/* Every weight starts at 0. */
static void run_linear(const char *model, linear_options options, bool with_pairs,
                       sequence *sequences, size_t count)
{
    linear_example *examples = allocate(count, sizeof *examples);
    size_t used = 0;
    for (const sequence *next = sequences; next < sequences + count; next++)
        if (!next->held_out)
            examples[used++] =
                (linear_example){next->features, with_pairs ? next->feature_count : next->length,
                                 next->length, (float)next->label->cycles};
    float *weights = allocate(HASH_COUNT(features), sizeof *weights);
    linear_fit(examples, used, options, weights);
    for (sequence *next = sequences; next < sequences + count; next++) {
        next->predicted = 0;
        for (size_t i = 0; i < next->feature_count; i++)
            next->predicted += weights[next->features[i]];
    }
    print_scores(model, sequences, count);
    free(weights);
    free(examples);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        error(EXIT_TROUBLE, 0, "usage: classic TABLE LABELS");
    bc_table *table = model_open_table(&(model_options){.table = argv[1]});
    label_set set = {0};
    if (!labels_read(&set, argv[2]))
        return EXIT_TROUBLE;
    sequence *sequences = allocate(set.count, sizeof *sequences);
    for (size_t i = 0; i < set.count; i++)
        sequences[i] = describe(table, &set.labels[i]);

    puts("model,length,blocks,mae,over_30,mape");
    for (size_t i = 0; i < set.count; i++)
        sequences[i].predicted = sequences[i].latency_sum;
    print_scores("sum of latencies", sequences, set.count);
    run_linear("linear regression", (linear_options){0}, false, sequences, set.count);
    run_linear("floor", (linear_options){.floor = true}, false, sequences, set.count);
    linear_options trimmed = {.floor = true, .trim = true};
    run_linear("floor + trimming", trimmed, false, sequences, set.count);
    run_linear("floor + trimming + register pairs", trimmed, true, sequences, set.count);
    for (size_t i = 0; i < set.count; i++)
        sequences[i].predicted = sequences[i].full;
    print_scores("full", sequences, set.count);

    free(sequences);
    labels_free(&set);
    bc_table_close(table);
    return 0;
}
