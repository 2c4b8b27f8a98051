/* blockcost diff: which functions got slower, and why. */
#ifndef DIFF_DIFF_H
#define DIFF_DIFF_H

#include "blockcost/diff/explain.h"

#include <stdio.h>

/* In the order in which they are shown. */
typedef enum verdict {
    SLOWER,
    OVER_BUDGET,
    NOT_COMPARABLE,
    SLOWER_WHEN_SHORT,
    FASTER,
    WITHIN_LIMITS,
    ADDED,
    REMOVED,
    IGNORED,
    UNCHANGED,
    VERDICT_COUNT,
} verdict;

/* Odd, and short enough to run every remainder loop. */
enum { SHORT_TRIPS = 15 };

typedef struct gate {
    cost_settings settings;
    double threshold;    /* percent */
    double least_cycles; /* negative for the default */
    name_rules budgets, ignores;
    bool strict;
} gate;

typedef struct change {
    diff_function *functions[2]; /* one is NULL if it was added or removed */
    verdict verdict;
    conditions under;
    double cycles[2];
    counting counts, short_counts; /* how the head's cycles were counted */
    double
        recounted; /* if not 0, the head's cycles at the base's counts, which are no regression */
    double short_cycles[2];  /* at SHORT_TRIPS; 0 if not costed */
    const name_rule *budget; /* or NULL */
    const char *uncounted;   /* the callee that makes it not comparable */
    int uncounted_side;
    uint32_t unknown; /* instructions that the table lacks */
    double weight;
    size_t order;
    bool shown, explained;
    /* The rest is set for those that are shown. */
    const char *symbol;
    char *name, *file;
    uint32_t line;
    explanation *why; /* or NULL */
} change;

typedef struct diff_result {
    change *changes; /* by verdict, then the largest first; none ignored or unchanged */
    size_t count;
    size_t totals[VERDICT_COUNT];
    size_t common, common_named; /* functions on both sides */
    size_t unweighed;            /* compared without branch weights */
    size_t unknown;              /* changed functions with instructions that the table lacks */
    size_t unnamed;              /* functions without a symbol whose code is new */
    const char *table;
    uint32_t trips; /* for most functions */
    const gate *rules;
} diff_result;

int diff_command(int argc, char **argv);

/* Judges every function. */
diff_result judge_sides(const diff_context *context, const gate *rules);
/* Describes the first `top` of each verdict, or all if `top` is 0. Any that fail are named. */
void choose_shown(const diff_context *context, diff_result *result, size_t top);
void result_free(diff_result *result);
bool verdict_fails(const gate *rules, verdict kind);
size_t failure_count(const diff_result *result);

void write_diff_text(FILE *out, const diff_result *result);
void write_diff_json(FILE *out, const diff_result *result);
void write_diff_markdown(FILE *out, const diff_result *result);
void write_diff_github(FILE *out, const diff_result *result);

#endif
