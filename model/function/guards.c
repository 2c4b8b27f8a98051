/* Finds the values of a symbol that the guards before a block let through. */
#include "guards.h"

#include <math.h>

enum { MOST_GUARDS = 32, LARGEST_GUARD = 200 /* nodes */ };

/* Narrows the range by `formula < 0`, or its opposite, if that is linear in the symbol alone. */
static void narrow(bc_interval *range, const bc_formula *symbol, const bc_formula *formula,
                   bool holds)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    if (sum.count != 1 || sum.terms[0].node->key != symbol->key)
        return;
    double scale = sum.terms[0].scale;
    double edge = (holds ? -1 - sum.constant : -sum.constant) / scale;
    if (holds == (scale > 0))
        range->high = fmin(range->high, floor(edge));
    else
        range->low = fmax(range->low, ceil(edge));
}

/* As an unsigned number, a negative constant is above all but other negative numbers. */
static void apply_unsigned(bc_pool *pool, bc_interval *range, const bc_formula *symbol,
                           const bc_formula *guard)
{
    const bc_formula *sides[] = {bc_unmasked(bc_operand(guard, 0)),
                                 bc_unmasked(bc_operand(guard, 1))};
    const bc_formula *lower = sides[guard->negated];
    const bc_formula *upper = sides[!guard->negated];
    if (bc_is_number(upper) && upper->number < 0)
        return;
    narrow(range, symbol, bc_formula_add(pool, sides[0], -1, sides[1]), !guard->negated);
    if (bc_is_number(upper))
        narrow(range, symbol, lower, false);
    if (bc_is_number(lower) && lower->number < 0)
        narrow(range, symbol, upper, true);
}

static void apply_guard(bc_pool *pool, bc_interval *range, const bc_formula *symbol,
                        const bc_formula *guard);

/* Spans the alternatives that leave a loop some work, as the second does in `n == 0 || n >= 3`. */
static void apply_alternatives(bc_pool *pool, bc_interval *range, const bc_formula *symbol,
                               const bc_formula *ways)
{
    bc_interval span = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < ways->count; i++) {
        bc_interval own = *range;
        apply_guard(pool, &own, symbol, bc_operand(ways, i));
        if (own.high > 0)
            span = (bc_interval){fmin(span.low, own.low), fmax(span.high, own.high)};
    }
    *range = span.low <= span.high ? span : *range;
}

static void apply_guard(bc_pool *pool, bc_interval *range, const bc_formula *symbol,
                        const bc_formula *guard)
{
    if (guard->kind == BC_SUM && guard->count && guard->number == 0)
        apply_alternatives(pool, range, symbol, guard);
    for (uint32_t i = 0; guard->kind == BC_PRODUCT && i < guard->count; i++)
        apply_guard(pool, range, symbol, bc_operand(guard, i));
    if (guard->kind == BC_IS_NEGATIVE)
        narrow(range, symbol, bc_operand(guard, 0), !guard->negated);
    if (guard->kind == BC_IS_BELOW)
        apply_unsigned(pool, range, symbol, guard);
    if (guard->kind == BC_IS_ZERO && !guard->negated) {
        narrow(range, symbol, bc_operand(guard, 0), false);
        narrow(range, symbol, bc_formula_offset(pool, bc_operand(guard, 0), -1), true);
    }
}

bc_interval bc_guarded_range(bc_evolution *evolution, uint32_t block, const bc_formula *symbol)
{
    const bc_cfg *cfg = evolution->cfg;
    bc_interval range = {-INFINITY, INFINITY};
    uint32_t at = block;
    for (unsigned steps = 0; at && steps < MOST_GUARDS; steps++, at = cfg->blocks[at].dominator) {
        const bc_cfg_edge *only = NULL;
        unsigned ways = 0;
        for (const bc_cfg_edge *edge = cfg->blocks[at].first_in; edge && ways < 3;
             edge = edge->next_in) {
            only = edge->back ? only : edge;
            ways += !edge->back;
        }
        const bc_formula *guard = NULL;
        if (ways == 1 && only->exits == BC_NONE)
            guard = bc_edge_condition(evolution, only, 0.5);
        else if (ways == 2)
            guard = bc_reach_after(evolution, at, cfg->blocks[at].dominator);
        if (guard && guard->size <= LARGEST_GUARD)
            apply_guard(evolution->context->pool, &range, symbol, guard);
    }
    return range;
}
