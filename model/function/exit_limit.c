/* Works out in which iteration one exit's test would end its loop. */
#include "exits.h"

#include <math.h>

/* An unknown stride is taken to be positive. */
static double sign_of(const bc_formula *formula)
{
    if (formula->kind != BC_SUM)
        return 1;
    return copysign(1, formula->count ? formula->terms[0].scale : formula->number);
}

static const bc_formula *floor_plus_one(bc_pool *pool, const bc_formula *formula)
{
    return bc_formula_offset(pool, bc_formula_apply(pool, BC_FLOOR, formula, NULL), 1);
}

const bc_formula *bc_ceiling(bc_pool *pool, const bc_formula *formula)
{
    formula = bc_formula_apply(pool, BC_FLOOR, bc_formula_scale(pool, formula, -1), NULL);
    return bc_formula_scale(pool, formula, -1);
}

const bc_formula *bc_solve_affine(bc_pool *pool, const bc_formula *start, const bc_formula *step,
                                  bool meets)
{
    if (bc_equals(step, 0) || (!meets && sign_of(step) > 0))
        return NULL;
    const bc_formula *steps = bc_formula_divide(pool, start, bc_formula_scale(pool, step, -1));
    if (meets)
        return steps->high < 0 ? NULL : steps;
    return bc_formula_max(pool, &bc_zero, floor_plus_one(pool, steps));
}

/* Puts the counter for the power of it, and notes the power's rate. */
static const bc_formula *linearise(bc_rewriter *rewriter, const bc_formula *node)
{
    double *growth = rewriter->context;
    if (node->kind == BC_FLOOR)
        return bc_rewrite(rewriter, bc_operand(node, 0));
    if (bc_is_condition(node))
        return &bc_zero; /* the sign, in a signed division */
    if (node->kind == BC_COUNTER)
        *growth = NAN;
    if (node->kind != BC_POWER)
        return NULL;
    bc_sum_view exponent;
    bc_view_sum(bc_operand(node, 0), &exponent);
    if (exponent.count != 1 || exponent.terms[0].node->kind != BC_COUNTER)
        return NULL;
    *growth = *growth == 0 || *growth == exponent.terms[0].scale ? exponent.terms[0].scale : NAN;
    return bc_formula_scale(rewriter->pool, exponent.terms[0].node, exp2(exponent.constant));
}

/* The same for `rest + factor * 2^(growth * k)`. */
static const bc_formula *solve_geometric(bc_pool *pool, const bc_formula *distance, unsigned depth,
                                         bool meets)
{
    double growth = 0;
    const bc_formula *rest;
    const bc_formula *factor;
    distance =
        bc_rewrite_varying(pool, distance, linearise, &growth, bc_depth_bit(depth), UINT64_MAX);
    if (growth == 0 || isnan(growth) || !bc_split_affine(pool, distance, depth, &rest, &factor))
        return NULL;
    double falling = -sign_of(factor) * copysign(1, growth);
    if ((!meets && falling < 0) || (meets && growth > 0 && bc_equals(rest, 0)))
        return NULL;
    if (meets) {
        rest = bc_formula_offset(pool, bc_formula_scale(pool, rest, falling), -1);
        factor = bc_formula_scale(pool, factor, falling);
    }
    const bc_formula *ratio =
        growth > 0 ? bc_formula_divide(pool, rest, factor) : bc_formula_divide(pool, factor, rest);
    const bc_formula *bits =
        bc_formula_apply(pool, BC_LOGARITHM, bc_formula_scale(pool, ratio, -1), NULL);
    const bc_formula *goes_on =
        bc_formula_test(pool, BC_IS_NEGATIVE, true, bc_formula_add(pool, rest, 1, factor), NULL, 1);
    return bc_formula_multiply(
        pool, goes_on, floor_plus_one(pool, bc_formula_scale(pool, bits, 1 / fabs(growth))));
}

/* The first k for which `start + slope * k - curve * k * k` is negative, as in `i * i <= n`. */
static const bc_formula *solve_quadratic(bc_pool *pool, const bc_formula *distance, unsigned depth)
{
    const bc_formula *next = bc_formula_offset(pool, bc_formula_counter(pool, depth), 1);
    const bc_formula *step =
        bc_formula_add(pool, bc_formula_at(pool, distance, depth, next), -1, distance);
    const bc_formula *first;
    const bc_formula *growth;
    if (!bc_split_affine(pool, step, depth, &first, &growth) || !bc_is_number(first) ||
        !bc_is_number(growth) || growth->number >= 0 || first->number > 0)
        return NULL;
    double curve = -growth->number / 2;
    double slope = first->number + curve;
    const bc_formula *start = bc_formula_at(pool, distance, depth, &bc_zero);
    const bc_formula *root =
        bc_formula_apply(pool, BC_SQUARE_ROOT,
                         bc_formula_offset(pool, bc_formula_scale(pool, start, 1 / curve),
                                           pow(slope / curve / 2, 2)),
                         NULL);
    return bc_formula_max(pool, &bc_zero,
                          floor_plus_one(pool, bc_formula_offset(pool, root, slope / curve / 2)));
}

/* The first k for which a multiple of a power of two is reached. A pointer's own low bits are not
 * known, and it is taken to be aligned. */
static const bc_formula *solve_alignment(bc_pool *pool, const bc_formula *distance, unsigned depth)
{
    enum { LINE = 64 };
    const bc_formula *start;
    const bc_formula *step;
    if (distance->kind != BC_REMAINDER || distance->high >= LINE ||
        !bc_split_affine(pool, bc_operand(distance, 0), depth, &start, &step) ||
        !bc_is_number(step) || step->number == 0)
        return NULL;
    double offset = start->kind == BC_SUM ? start->number : 0;
    double span = distance->high + 1;
    double ahead = bc_apply(BC_REMAINDER, -offset * copysign(1, step->number), span);
    return bc_formula_constant(pool, floor(ahead / fabs(step->number)));
}

/* The same for a distance that is affine once a peeled first iteration is over. */
static const bc_formula *solve_after_first(bc_pool *pool, const bc_formula *distance,
                                           unsigned depth, bool meets)
{
    const bc_formula *start;
    const bc_formula *step;
    const bc_formula *next = bc_formula_offset(pool, bc_formula_counter(pool, depth), 1);
    if (!bc_split_affine(pool, bc_formula_at(pool, distance, depth, next), depth, &start, &step))
        return NULL;
    const bc_formula *limit = bc_solve_affine(pool, start, step, meets);
    return limit ? bc_formula_offset(pool, limit, 1) : NULL;
}

static bool has_short_last_step(bc_evolution *evolution, const bc_formula *formula)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        const bc_value *value = bc_value_of_symbol(evolution, term->node);
        const bc_induction_variable *variable =
            value ? evolution->variables[(uint32_t)term->node->number] : NULL;
        if (variable && variable->clamped)
            return true;
    }
    return false;
}

typedef struct data_search {
    const bc_evolution *evolution;
    bool found;
} data_search;

static bool find_data(void *context, const bc_formula *node)
{
    data_search *search = context;
    const bc_value *value = bc_value_of_symbol(search->evolution, node);
    search->found |= value && !value->from_arguments;
    return !search->found && node->kind != BC_CONTENTS;
}

/* Whether a value that doubles from this distance is data being shifted up to fill a word. It is
 * no size, and nothing says how far it has to go. */
static bool is_normalised(const bc_evolution *evolution, const bc_formula *start)
{
    enum { LEAST_LIMIT = 1 << 20 };
    data_search search = {evolution, false};
    if (start->kind == BC_SUM && fabs(start->number) >= LEAST_LIMIT)
        bc_formula_visit(start, find_data, &search);
    return search.found;
}

/* A test for inequality counts only if it is of a flag that the first iteration sets. */
static const bc_formula *solve_inequality(bc_evolution *evolution, const bc_formula *test,
                                          unsigned depth)
{
    bc_pool *pool = evolution->context->pool;
    test = bc_resolve(evolution, test, bc_depth_bit(depth), true);
    return bc_equals(bc_formula_at(pool, test, depth, &bc_zero), 0) &&
                   bc_equals(bc_formula_at(pool, test, depth, &bc_one), 1)
               ? &bc_one
               : NULL;
}

const bc_formula *bc_distance_of(bc_pool *pool, const bc_formula *test)
{
    const bc_formula *distance = bc_operand(test, 0);
    if (test->kind == BC_IS_BELOW)
        distance = bc_formula_add(pool, distance, -1, bc_operand(test, 1));
    return test->negated ? bc_formula_add(pool, bc_formula_constant(pool, -1), -1, distance)
                         : distance;
}

bool bc_solve_exit(bc_evolution *evolution, uint32_t loop, bc_counted_exit *exit)
{
    bc_pool *pool = evolution->context->pool;
    unsigned depth = evolution->cfg->loops[loop].depth;
    uint32_t own = evolution->cfg->blocks[exit->edge->from].loop;
    const bc_formula *test = bc_edge_condition(evolution, exit->edge, 0.5);
    if (own == loop && !(test->loops & bc_depth_bit(depth)) && !bc_equals(test, 0.5) &&
        bc_mass_before(evolution->cfg, evolution->estimates, exit->edge) >= BC_EVERY_ITERATION)
        exit->invariant = test;
    if (exit->invariant || !bc_is_condition(test))
        return false;
    if (test->kind == BC_IS_ZERO && test->negated)
        return exit->exact =
                   own == loop && (exit->limit = solve_inequality(evolution, test, depth));
    const bc_formula *raw = bc_leave_loops(evolution, bc_distance_of(pool, test), own, loop);
    exit->meets = test->kind == BC_IS_ZERO;
    const bc_formula *distance = bc_resolve(evolution, raw, bc_depth_bit(depth), false);
    const bc_formula *start = bc_formula_at(pool, distance, depth, &bc_zero);
    const bc_formula *step;
    if (start->loops & bc_depth_bit(depth))
        return false;
    exit->exact =
        own == loop && distance->key == bc_resolve(evolution, raw, bc_depth_bit(depth), true)->key;
    if (!has_short_last_step(evolution, raw) &&
        bc_split_affine(pool, distance, depth, &start, &step))
        return (exit->limit = bc_solve_affine(pool, start, step, exit->meets));
    if (distance->conditional &&
        (exit->limit = solve_after_first(pool, distance, depth, exit->meets)))
        return true;
    if (exit->meets && (exit->limit = solve_alignment(pool, distance, depth))) {
        evolution->trip_counts[loop].exits_early |= !bc_is_number(start);
        return true;
    }
    for (int varying = 0; varying < 2; varying++) {
        const bc_formula *full = bc_without_clamps(pool, distance, depth, varying);
        if (bc_split_affine(pool, full, depth, &start, &step) &&
            (exit->limit = bc_solve_affine(pool, start, step, exit->meets))) {
            exit->limit = bc_formula_max(pool, &bc_zero, bc_ceiling(pool, exit->limit));
            return true;
        }
    }
    if (!exit->meets && distance->degree > 1 &&
        (exit->limit = solve_quadratic(pool, distance, depth)))
        return true;
    exit->limit = solve_geometric(pool, distance, depth, exit->meets);
    if (exit->limit && is_normalised(evolution, bc_formula_at(pool, distance, depth, &bc_zero))) {
        exit->limit = bc_formula_constant(pool, BC_NORMALISING_SHIFTS - 1);
        evolution->trip_counts[loop].exits_early = true;
    }
    return exit->limit;
}
