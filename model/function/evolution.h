/* The third pass: values as formulas, induction variables and trip counts. Nothing is assumed here:
 * what cannot be worked out is left as a symbol.
 *
 * Formulas are made when first asked for. Their symbols are SSA values and the contents of fixed
 * addresses. A header's phi stays a symbol until bc_resolve puts in its recurrence. */
#ifndef BLOCKCOST_FUNCTION_EVOLUTION_H
#define BLOCKCOST_FUNCTION_EVOLUTION_H

#include "formula/rewrite.h"
#include "policy.h"
#include "probability.h"
#include "ssa.h"

enum { BC_MOST_LIMITS = 8 };

typedef struct bc_induction_variable {
    const bc_formula *at;   /* its value, by its loop's counter; NULL if that is not known */
    bool exact;             /* otherwise it takes uneven steps, and `at` follows their mean */
    bool clamped;           /* its last step may be short, as in a loop over chunks */
    const bc_formula *next; /* its value in the next iteration, from the phis; may be NULL */
} bc_induction_variable;

/* Whether it is how full a buffer is, in a loop that moves as much as that has room for. */
static inline bool bc_is_fill(const bc_induction_variable *variable)
{
    return variable->clamped && bc_is_number(variable->at);
}

typedef struct bc_trip_count {
    /* For each test that counts, the iteration in which it would end the loop. */
    const bc_formula *limits[BC_MOST_LIMITS];
    uint32_t limit_count;
    const bc_formula *last; /* the iteration that does; that of a symbol if there is no limit */
    bool exact;             /* the limits follow from even steps */
    bool exits_early;       /* it also has a warm exit that does not count */
    bool matches;           /* it is an inner loop, and goes on only while data is equal */
    bool skips;             /* it goes on only while data equals a constant */
} bc_trip_count;

/* A value as it was last seen from outside its own loop. */
typedef struct bc_exit_value {
    uint32_t value, loop;
    const bc_formula *formula;
} bc_exit_value;

enum { BC_EXIT_VALUES = 64 };

typedef struct bc_evolution {
    bc_context *context;
    const bc_cfg *cfg;
    const bc_estimates *estimates;
    const bc_ssa *ssa;
    bc_trip_count *trip_counts;
    uint8_t *exit_limits;           /* for each edge, its limit's number plus 1; or 0 */
    const bc_formula **exit_shares; /* for each edge that exits, of its outermost loop's entries */

    const bc_formula **formulas;       /* of values */
    bc_induction_variable **variables; /* of header phis */
    const bc_formula **reached;        /* for each block, the chance of it after its dominator */
    const bc_formula **gates;          /* for each edge, the same */
    bc_exit_value *exit_values;        /* by number, modulo BC_EXIT_VALUES */
    bool fills;                        /* bc_is_fill is true of one of `variables` */
    unsigned nesting;                  /* of calls that make formulas */
} bc_evolution;

/* trip_count.c */
void bc_analyse_evolution(bc_context *context, const bc_cfg *cfg, const bc_estimates *estimates,
                          const bc_ssa *ssa, bc_evolution *evolution);
/* The last phi of an outermost loop that the value comes from, through sums, choices and calls; or
 * 0. With `back`, the value is a header's phi, and its next value is traced. */
uint32_t bc_phi_behind(const bc_evolution *evolution, uint32_t value, bool back);

/* exit_limit.c */

/* What is zero or negative when the condition holds. That must not be a test for inequality. */
const bc_formula *bc_distance_of(bc_pool *pool, const bc_formula *test);
/* The first k for which `start + step * k` is zero if `meets`, or else negative; or NULL. */
const bc_formula *bc_solve_affine(bc_pool *pool, const bc_formula *start, const bc_formula *step,
                                  bool meets);

/* congruence.c: what a header's phi always equals: its start, or an earlier phi. Or BC_NONE. */
uint32_t bc_congruent_value(bc_evolution *evolution, uint32_t phi);

/* period.c: the share of iterations or calls that take the edge, if that comes round regularly. */
const bc_formula *bc_periodic_chance(bc_evolution *evolution, const bc_cfg_edge *edge);

/* expression.c */

/* The value as seen from inside `loop`, which may be BC_NONE. */
const bc_formula *bc_formula_of(bc_evolution *evolution, uint32_t number, uint32_t loop);
/* The same for a formula that holds inside `from`. */
const bc_formula *bc_leave_loops(bc_evolution *evolution, const bc_formula *formula, uint32_t from,
                                 uint32_t loop);
/* Whether the flags meet the condition; just `odds` if they are not known. */
const bc_formula *bc_condition_of(bc_evolution *evolution, uint32_t flags, unsigned condition,
                                  uint32_t loop, double odds);
/* The flags that decide where a block goes: for a switch, those of the check on its index. */
uint32_t bc_deciding_flags(const bc_evolution *evolution, uint32_t index);
/* Whether the edge is taken, with the given odds if that depends on data. */
const bc_formula *bc_edge_condition(bc_evolution *evolution, const bc_cfg_edge *edge, double odds);
/* The chance that a block runs after one that dominates it; NULL if that is too far back. */
const bc_formula *bc_reach_after(bc_evolution *evolution, uint32_t block, uint32_t dominator);
/* A variable's value over the forward or the back edges to a block; NULL if too many differ. */
const bc_formula *bc_merge_edges(bc_evolution *evolution, uint32_t index, uint32_t variable,
                                 bool back);

typedef enum bc_version_test { BC_NO_VERSION, BC_UNIT_STRIDE, BC_NO_OVERLAP } bc_version_test;
/* What the edge tests, if it leads to a loop's fast version. */
bc_version_test bc_version_test_of(bc_evolution *evolution, const bc_cfg_edge *edge);
/* The odds to give an edge that stays in its loop. */
double bc_edge_odds(bc_evolution *evolution, const bc_cfg_edge *edge);

const bc_induction_variable *bc_induction_variable_of(bc_evolution *evolution, uint32_t phi);
/* Replaces the header phis of the given depths that have a recurrence, exact if `exact` is set. */
const bc_formula *bc_resolve(bc_evolution *evolution, const bc_formula *formula, uint32_t loops,
                             bool exact);
/* Sets `start` and `step` if the formula is `start + step * k`, for the counter k at `depth`. */
bool bc_split_affine(bc_pool *pool, const bc_formula *formula, unsigned depth,
                     const bc_formula **start, const bc_formula **step);
/* The formula while a clamp that changes in the loop has yet to bite: the side that changes is kept
 * if `varying`, and otherwise the side that does not. */
const bc_formula *bc_without_clamps(bc_pool *pool, const bc_formula *formula, unsigned depth,
                                    bool varying);
/* The formula while each minimum is the side that depends on the phi: the room left in a buffer. */
const bc_formula *bc_when_filled(bc_pool *pool, const bc_formula *formula, const bc_formula *phi);

/* Symbols are numbered as SSA values. The numbers after those stand for loops' trips. */
static inline const bc_value *bc_value_of_symbol(const bc_evolution *evolution,
                                                 const bc_formula *symbol)
{
    bool is_value = symbol->kind == BC_SSA_VALUE && symbol->number < evolution->ssa->value_count;
    return is_value ? &evolution->ssa->values[(uint32_t)symbol->number] : NULL;
}

/* The induction variable of a value, or of the phi that it is congruent to, if that has been asked
 * for. Otherwise NULL. */
static inline const bc_induction_variable *bc_solved_variable(const bc_evolution *evolution,
                                                              uint32_t value)
{
    const bc_formula *symbol = evolution->formulas[value];
    bool is_phi = evolution->ssa->values[value].kind == BC_VALUE_CARRIED;
    return is_phi && symbol && bc_value_of_symbol(evolution, symbol)
               ? evolution->variables[(uint32_t)symbol->number]
               : NULL;
}

/* The last iteration of a loop that is taken to stop within a token's length. */
static inline const bc_formula *bc_within_token(bc_pool *pool, const bc_formula *last)
{
    return bc_formula_min(pool, last, bc_formula_constant(pool, BC_TOKEN_LENGTH - 1));
}

/* A constant such as INT_MAX stands for "no limit", and is no value to take a mean with. */
static inline bool bc_is_sentinel(const bc_formula *formula)
{
    return bc_is_number(formula) && (formula->number >= INT32_MAX || formula->number <= INT32_MIN);
}

static inline bool bc_is_symbol(const bc_formula *formula)
{
    return formula->kind == BC_SSA_VALUE || formula->kind == BC_CONTENTS;
}

static inline const bc_edge_estimate *bc_estimate_of(const bc_evolution *evolution,
                                                     const bc_cfg_edge *edge)
{
    return &evolution->estimates->edges[edge - evolution->cfg->edges];
}

#endif
