/* Compares one function's two builds, and gives its verdict. */
#ifndef BLOCKCOST_PROGRAM_COMPARE_H
#define BLOCKCOST_PROGRAM_COMPARE_H

#include "program/build.h"
#include "program/rules.h"
#include "program/workspace.h"

typedef enum bc_verdict {
    BC_VERDICT_UNCHANGED,
    BC_VERDICT_WITHIN_LIMITS,
    BC_VERDICT_FASTER,
    BC_VERDICT_SLOWER_WHEN_SHORT, /* and no different under the binding */
    BC_VERDICT_DEPENDS,
    BC_VERDICT_SLOWER,
    BC_VERDICT_NO_FIGURE, /* it changed, and one build cannot be decoded or is too large */
} bc_verdict;

typedef struct bc_judgement {
    bc_verdict verdict;
    /* Per call, with the callees that the two do not call alike; 0 if the code is the same. */
    double cycles[2];
    double short_cycles[2]; /* at BC_SHORT_TRIPS; 0 if not costed */
    /* Of the part that changed most: for each source iteration if `in_loop`, or for each call. */
    double part_cycles[2];
    unsigned degrees[2]; /* of the work that must run, if that grows; otherwise 0 */
    bool in_loop;
    bool totals_mislead; /* `cycles` hide that change, or are vast products of assumed counts */
    double weight;       /* how much the change matters, to order others of its verdict */
    bool unknown;        /* it has instructions that the table lacks */
    bool plain;          /* compared without the weights or profile that only one build has */
    bool recompiled;     /* by another compiler */
} bc_judgement;

/* `pair` are partners. `why` may be NULL; otherwise it starts as all zeros, and must be freed. The
 * only failure is BC_ERROR_MEMORY. */
bc_status bc_compare_functions(bc_workspace *work, const bc_builds *builds,
                               bc_build_function *const pair[2], const bc_rules *rules,
                               bc_judgement *judgement, bc_explanation *why);

/* The verdict on two figures that need no analysis, as a lone block's do. */
bc_verdict bc_compare_cycles(const bc_rules *rules, const double cycles[2]);

#endif
