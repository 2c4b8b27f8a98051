/* The passes over a function, in order. Each reads the results before it, and changes none. */
#ifndef BLOCKCOST_FUNCTION_ANALYSIS_H
#define BLOCKCOST_FUNCTION_ANALYSIS_H

#include "cycles.h"

typedef struct bc_analysis {
    bc_context context;
    bc_cfg cfg;
    bc_estimates estimates;
    bc_ssa ssa;
    bc_evolution evolution;
    bc_unknowns unknowns;
    bc_frequencies frequencies;
    bc_cycles cycles;
    const bc_formula *varying[2]; /* for calls.c */
} bc_analysis;

/* Runs the passes, fills `cost`, and then calls `inspect` if it is set. */
bc_status bc_analyse(const bc_table *table, const bc_record *record,
                     const bc_function_options *options, bc_function_cost *cost,
                     void (*inspect)(bc_analysis *analysis, void *context), void *context);

/* Writes what each pass of the analysis finds, for tests and for debugging. */
bc_status bc_trace_function(const bc_table *table, const bc_record *record,
                            const bc_function_options *options,
                            void (*write_line)(void *context, const char *line), void *context);

/* summary.c and calls.c */
void bc_summarise(bc_analysis *analysis, bc_function_cost *cost);
void bc_list_calls(bc_analysis *analysis, bc_function_cost *cost);

#endif
