/* Restates a callee's formula in its caller's unknowns. */
#include "function/policy.h"
#include "rewrite.h"

#include <math.h>

/* Whether a difference still has two unknown ends. */
static bool is_range(const bc_formula *difference)
{
    bool has_end = false;
    bool has_start = false;
    for (uint32_t i = 0; difference->kind == BC_SUM && i < difference->count; i++) {
        const bc_term *term = &difference->terms[i];
        has_end |= term->node->kind == BC_UNKNOWN_VALUE && term->scale > 0;
        has_start |= term->node->kind == BC_UNKNOWN_VALUE && term->scale < 0;
    }
    return has_end && has_start;
}

/* The callee's guards say which values of an argument give it work, whatever the caller calls it.*/
static const bc_formula *with_range_of(bc_pool *pool, const bc_formula *argument,
                                       const bc_unknown *parameter)
{
    if (argument->kind != BC_UNKNOWN_VALUE || parameter->low == parameter->high ||
        argument->unknown->low != argument->unknown->high)
        return argument;
    bc_unknown unknown = *argument->unknown;
    unknown.low = parameter->low;
    unknown.high = parameter->high;
    return bc_formula_unknown(pool, &unknown);
}

/* A caller passes -1 or INT_MAX for a size, to have a string gone through to its end. */
static bool is_no_limit(const bc_formula *argument, const bc_unknown *parameter)
{
    return parameter->high > 0 && bc_is_number(argument) &&
           ((argument->number == -1 && parameter->low < 0) || argument->number >= INT32_MAX);
}

/* To a caller, the unknowns that only its callees can tell apart are one of each kind. */
static const bc_formula *callees_unknown(bc_pool *pool, bc_unknown unknown, bool in_loop)
{
    /* Guesses do not multiply through calls, any more than they do through nests of loops. */
    if (in_loop && (unknown.origin == BC_ORIGIN_TRIPS || unknown.varies))
        unknown = (bc_unknown){
            .origin = BC_ORIGIN_TRIPS, .nesting = unknown.nesting + 1, .unit = unknown.unit};
    unknown.varies |= in_loop;
    if (unknown.origin == BC_ORIGIN_TRIPS && unknown.nesting)
        return bc_formula_constant(pool, bc_assumed_value(&unknown, BC_DEFAULT_TRIPS) *
                                             fmax(1, unknown.unit));
    bool walks =
        unknown.origin == BC_ORIGIN_LIST_LENGTH || unknown.origin == BC_ORIGIN_STRING_LENGTH;
    bool limited = unknown.low != unknown.high && unknown.high < BC_DEFAULT_TRIPS;
    bc_unknown shared = {.origin = walks                               ? BC_ORIGIN_LIST_LENGTH
                                   : unknown.origin == BC_ORIGIN_TRIPS ? BC_ORIGIN_TRIPS
                                                                       : BC_ORIGIN_OTHER,
                         .index = BC_IN_CALLEE,
                         .varies = unknown.varies};
    const bc_formula *value = bc_formula_unknown(pool, &shared);
    if (limited)
        value = bc_formula_min(pool, value, bc_formula_constant(pool, unknown.high));
    return bc_formula_scale(pool, value, fmax(1, unknown.unit));
}

static bool is_global_variable(const bc_unknown *unknown);

static bool is_in_global(const bc_formula *address)
{
    bc_sum_view sum;
    bc_view_sum(address, &sum);
    const bc_unknown *base = sum.count == 1 ? bc_formula_as_unknown(sum.terms[0].node) : NULL;
    return base && (base->origin == BC_ORIGIN_SYMBOL || is_global_variable(base));
}

static bool is_global_variable(const bc_unknown *unknown)
{
    return unknown->origin == BC_ORIGIN_FIELD && unknown->of && is_in_global(unknown->of);
}

/* Whether an address is in data that has no name of its own. */
static bool is_literal(const bc_formula *address)
{
    bc_sum_view sum;
    bc_view_sum(address, &sum);
    const bc_unknown *base = sum.count == 1 ? bc_formula_as_unknown(sum.terms[0].node) : NULL;
    return base && base->origin == BC_ORIGIN_SYMBOL &&
           (!base->label || !*base->label || *base->label == '.');
}

typedef struct call {
    const bc_formula *const *arguments;
    unsigned missing; /* a bit for each of which nothing is known */
    bool in_loop;     /* some argument varies */
    bool in_scan;     /* and the loop takes its input apart, so the callee gets a short piece */
} call;

static const bc_formula *pass_arguments(bc_rewriter *rewriter, const bc_formula *node)
{
    enum { DEEPEST_FIELD = 6 };
    const call *site = rewriter->context;
    if (bc_is_condition(node) && node->number != BC_DECIDED && (node->arguments & site->missing))
        return bc_formula_constant(rewriter->pool, node->number);
    if (node->kind != BC_UNKNOWN_VALUE)
        return NULL;
    bc_unknown unknown = *node->unknown;
    bool global = unknown.origin == BC_ORIGIN_SYMBOL || unknown.origin == BC_ORIGIN_RECURSION ||
                  (unknown.index == BC_IN_CALLEE && !site->in_loop);
    if (global || is_global_variable(&unknown))
        return node;
    bool is_given = node->arguments && !(node->arguments & site->missing);
    if (site->in_scan && !(is_given && unknown.origin == BC_ORIGIN_ARGUMENT)) {
        unknown.nesting++;
        unknown.varies = true;
        return bc_formula_constant(rewriter->pool, bc_assumed_value(&unknown, BC_DEFAULT_TRIPS));
    }
    if (!is_given)
        return callees_unknown(rewriter->pool, *node->unknown, site->in_loop);
    if (unknown.origin == BC_ORIGIN_ARGUMENT &&
        is_no_limit(site->arguments[unknown.index], &unknown))
        return callees_unknown(rewriter->pool, (bc_unknown){.origin = BC_ORIGIN_LIST_LENGTH},
                               site->in_loop);
    if (unknown.origin == BC_ORIGIN_ARGUMENT)
        return with_range_of(rewriter->pool, site->arguments[unknown.index], &unknown);
    unknown.of = bc_rewrite(rewriter, unknown.of);
    if (unknown.origin == BC_ORIGIN_DISTANCE && !is_range(unknown.of) && node->passed)
        return unknown.of;
    unknown.varies |= unknown.of->varies;
    if (unknown.origin == BC_ORIGIN_STRING_LENGTH && is_literal(unknown.of))
        return bc_formula_constant(rewriter->pool, BC_LITERAL_LENGTH);
    if (unknown.of->height > DEEPEST_FIELD ||
        (unknown.origin == BC_ORIGIN_DISTANCE ? !is_range(unknown.of) : bc_is_number(unknown.of)))
        return callees_unknown(rewriter->pool, *node->unknown, site->in_loop);
    return unknown.of == node->unknown->of ? node : bc_formula_unknown(rewriter->pool, &unknown);
}

const bc_formula *bc_formula_call(bc_pool *pool, const bc_formula *callee,
                                  const bc_formula *const arguments[BC_ARGUMENTS])
{
    call site = {arguments, ~0U, false, false};
    for (unsigned i = 0; i < BC_ARGUMENTS; i++) {
        if (!arguments[i])
            continue;
        const bc_unknown *unknown = bc_formula_as_unknown(arguments[i]);
        bool nameless = unknown && unknown->index == BC_IN_CALLEE;
        site.missing &= ~((unsigned)!nameless << i);
        site.in_scan |= nameless && unknown->nesting;
        site.in_loop |= arguments[i]->varies;
    }
    return bc_rewrite_once(pool, callee, pass_arguments, &site);
}

/* A guess is an unknown that no caller can give. */
static const bc_formula *without_guess(bc_rewriter *rewriter, const bc_formula *node)
{
    if (node->kind != BC_UNKNOWN_VALUE)
        return NULL;
    bool is_guess = !node->arguments && node->unknown->origin != BC_ORIGIN_SYMBOL &&
                    !is_global_variable(node->unknown) &&
                    bc_formula_is_assumed(rewriter->context, node);
    return is_guess ? &bc_zero : node;
}

const bc_formula *bc_formula_for_callers(bc_pool *pool, bc_binding *binding,
                                         const bc_formula *formula, bool recursive)
{
    double most = BC_MOST_GUESSED_CYCLES * fmax(binding->trips, BC_DEFAULT_TRIPS);
    double cycles = bc_formula_value(binding, formula);
    if (cycles <= most)
        return formula;
    const bc_formula *rest = bc_rewrite_once(pool, formula, without_guess, binding);
    /* Simplifying folds guesses into the other terms. */
    if (recursive && formula->simplified)
        rest = &bc_zero;
    if (cycles - bc_formula_value(binding, rest) <= most)
        return formula;
    const bc_formula *size =
        bc_formula_unknown(pool, &(bc_unknown){.origin = BC_ORIGIN_OTHER, .index = BC_IN_CALLEE});
    rest = bc_formula_max(pool, rest, &bc_zero);
    return bc_mark_simplified(pool, bc_formula_add(pool, rest, BC_MOST_GUESSED_CYCLES, size), true);
}
