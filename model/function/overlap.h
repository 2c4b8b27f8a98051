/* How far short loops overlap with the code around them, and what holds their nests up. */
#ifndef BLOCKCOST_FUNCTION_OVERLAP_H
#define BLOCKCOST_FUNCTION_OVERLAP_H

#include "dependence.h"

/* One iteration of a loop's own blocks: the mean over its paths. */
typedef struct bc_iteration {
    double cycles, micro_ops;
    double hideable; /* those of the cycles in which it only waits for a chain */
    /* In a loop that runs through innermost ones, these include one iteration of each. */
    double inner_cycles; /* of those iterations */
    double latency, recurrence;
    double closing_latency; /* from the last of them to the end, less its cycles */
    bool chained;           /* of an innermost loop: one entry cannot overlap with the next */
    bool reduces;           /* it carries an integer other than a counter */
} bc_iteration;

/* The micro-ops of other work that can go on while a chain waits. */
double bc_overlap_window(const bc_context *context);

/* The integer operations of an iteration that depend on a value that is carried round the loop,
 * other than a counter. */
unsigned bc_waiting_operations(const bc_instruction *first, const bc_instruction *end);

/* How many micro-ops of that window an iteration stands for, given its own. It is more if so many
 * of them wait for its recurrences that the integer scheduler fills first. */
double bc_room_taken(const bc_context *context, const bc_instruction *instructions, size_t count,
                     double micro_ops);

/* For each loop, what its blocks' cycles are to be multiplied by. */
const bc_formula **bc_find_exposed_shares(const bc_frequencies *frequencies,
                                          const bc_iteration *iterations,
                                          const bc_dependence *dependences);

#endif
