/* The outcome of comparing two builds or two runs, which every format renders. */
#ifndef DIFF_RESULT_H
#define DIFF_RESULT_H

#include "blockcost/costing/costing.h"
#include "blockcost/report/page.h"
#include "program/explanation.h"

#include <stdio.h>
#include <time.h>

/* In the order in which they are shown. */
typedef enum verdict {
    SLOWER,
    OVER_BUDGET,
    NOT_COMPARABLE, /* it changed, and cannot be decoded */
    DEPENDS,
    SLOWER_WHEN_SHORT,
    FASTER,
    WITHIN_LIMITS,
    ADDED,
    REMOVED,
    IGNORED,
    UNCHANGED,
    VERDICT_COUNT,
} verdict;

/* The options that decide verdicts. */
typedef struct gate {
    cost_settings settings;
    double threshold;    /* percent */
    double least_cycles; /* negative for the default */
    name_rules budgets, ignores;
    bool strict;
} gate;

/* What the options say of one function. */
typedef struct function_limits {
    bool ignored;
    double threshold;        /* percent */
    const name_rule *budget; /* or NULL */
} function_limits;

/* One function's verdict. Start from all zeros. */
typedef struct change {
    verdict verdict;
    bool present[2]; /* in BC_BASE and BC_HEAD */
    double cycles[2];
    double weight;           /* the heaviest of a verdict are shown first */
    const name_rule *budget; /* or NULL */
    size_t order;            /* set by result_add */
    bool shown, explained;   /* set by result_arrange */

    /* These are needed only if it is shown. The result frees the strings. */
    char *symbol, *name, *file; /* `name` and `file` are printable; `file` may be "" */
    uint32_t line;
    char *reasons; /* printable lines that each start with our own words and end in '\n'; or NULL */

    char *run_paths[2]; /* of a run that both sides have, for the HTML page; or NULL */

    /* The rest is for builds alone. */
    struct bc_build_function *functions[2];
    text_span records[2]; /* for parse_stored; set if it is shown */
    char *old_name;       /* if it was renamed */
    time_t built[2];      /* as in input_function */
    uint32_t trips;
    /* If `cycles` are too large to mean anything, or do not show the change: those of the part that
     * changed, for each call or each of its iterations. Otherwise 0. */
    double part_cycles[2];
    unsigned degrees[2]; /* as in bc_judgement */
    bool per_iteration;
    bool assumed;           /* of one that is added or removed: its cycles rest on assumed sizes */
    double short_cycles[2]; /* with short loops; 0 if not costed */
    bc_explanation *why;    /* or NULL */
} change;

/* Start with the first three, and all zeros. */
typedef struct diff_result {
    const gate *rules;
    const char *label;     /* of the table */
    const bc_table *table; /* NULL for runs */
    page_options page;
    bool of_runs;    /* cycles are over a whole run, not per call */
    uint32_t trips;  /* of builds: what most functions' unknowns were bound to */
    change *changes; /* by verdict, then by weight; none ignored or unchanged */
    size_t count, capacity;
    size_t totals[VERDICT_COUNT];
    size_t unjudged; /* changed functions that have no verdict of their own */
    bool incomplete; /* code is missing or cannot be decoded, so there can be no pass */
    char *notes;     /* what limits the comparison, in lines that each end in '\n'; or NULL */
} diff_result;

/* Safe to call from any thread. */
function_limits gate_limits(const gate *rules, const function_names *names);
bool verdict_fails(const gate *rules, verdict kind);

/* Counts the change and takes over its strings. If it has a budget in cycles, that first takes the
 * place of the threshold. */
void result_add(diff_result *result, change item);
/* Adds one line to the notes. */
__attribute__((format(printf, 2, 3))) void result_note(diff_result *result, const char *format,
                                                       ...);
/* Sorts the changes, and marks the first `top` of each verdict as explained and shown, or all if
 * `top` is 0. Those that fail are always shown. */
void result_arrange(diff_result *result, size_t top);
size_t failure_count(const diff_result *result);
void result_free(diff_result *result);

void write_diff_text(FILE *out, const diff_result *result);
void write_diff_json(FILE *out, const diff_result *result);
void write_diff_markdown(FILE *out, const diff_result *result);
void write_diff_github(FILE *out, const diff_result *result);
void write_diff_html(FILE *out, const diff_result *result);

#endif
