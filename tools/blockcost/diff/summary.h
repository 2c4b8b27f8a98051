/* A function's cost and callees under given conditions, worked out once. */
#ifndef DIFF_SUMMARY_H
#define DIFF_SUMMARY_H

#include "blockcost/diff/side.h"

typedef struct diff_context {
    diff_side sides[2];
    const bc_table *table;
} diff_context;

typedef struct conditions {
    uint32_t trips;
    bool plain; /* without branch weights and profiles, which only one side has */
} conditions;

typedef struct call_total {
    uint64_t identity;
    const char *symbol;
    diff_function *callee; /* NULL if it is not among the inputs */
    double frequency, sites;
} call_total;

enum { KNOWN_LOOPS = 4 };

typedef struct function_summary {
    struct function_summary *next;
    conditions under;
    double cycles;
    bool assumed;
    double loop_counts;        /* a sum that moves if any loop's count does */
    double assumed_iterations; /* source iterations per call, of loops with unknown bounds */
    uint32_t
        known_lengths[KNOWN_LOOPS]; /* source iterations of the dearest loops of fixed length */
    uint32_t unknown;
    size_t call_count;
    call_total calls[]; /* by identity */
} function_summary;

/* Safe to call from any thread. */
const function_summary *summary_of(const diff_context *context, diff_function *function,
                                   conditions under);
void summaries_free(const diff_side *side);

/* Whether the instructions are the same but for jumps' encodings, which the plugin sees before
 * layout. */
bool same_instructions(const diff_context *context, diff_function *const pair[2]);

void cost_under(const diff_context *context, const diff_function *function, conditions under,
                costed_function *costed);

#endif
