/* Compares two builds of a function on equal terms. Inlining moves cost between functions, so a
 * callee that one side calls more than the other is added to that side, and its callees in turn. */
#ifndef DIFF_BALANCE_H
#define DIFF_BALANCE_H

#include "blockcost/diff/summary.h"

enum { MOST_PARTS = 48 };

typedef struct counted_part {
    diff_function *function;
    double frequency;
    conditions under;
} counted_part;

typedef struct side_total {
    double cycles;
    double loop_counts;             /* as in function_summary */
    counted_part parts[MOST_PARTS]; /* the function itself, then the callees counted with it */
    size_t part_count;
    /* A callee that only this side calls so often, and whose cost is unknown; "" for an indirect
     * one, and NULL if there is none. */
    const char *uncounted;
} side_total;

typedef struct balance {
    side_total sides[2];
    bool assumed;
} balance;

void weigh(const diff_context *context, diff_function *const pair[2], conditions under,
           balance *result);

/* The loop bound that the caller's call most likely gives the callee, or 0. `inlined` is the
 * caller's other build, which holds the callee's code. */
uint32_t bound_passed(const diff_context *context, diff_function *caller, diff_function *inlined,
                      const char *callee, conditions under);

#endif
