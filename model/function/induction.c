/* Finds how a header's phi changes from one iteration to the next: by an even step, a step that
 * grows evenly, or a constant factor. */
#include "evolution.h"

#include <math.h>

static const bc_induction_variable no_recurrence;

bool bc_split_affine(bc_pool *pool, const bc_formula *formula, unsigned depth,
                     const bc_formula **start, const bc_formula **step)
{
    /* In most, the counter is a term and nothing else changes. */
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    bc_term counter = {0, &bc_zero};
    bool is_linear = true;
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        if (!(term->node->loops & bc_depth_bit(depth)))
            continue;
        if (!term->node->counted)
            return false;
        is_linear &= term->node->kind == BC_COUNTER;
        counter = *term;
    }
    *start = bc_formula_at(pool, formula, depth, &bc_zero);
    if (is_linear) {
        *step = bc_formula_constant(pool, counter.scale);
        return true;
    }
    if ((*start)->loops & bc_depth_bit(depth))
        return false;
    *step = bc_formula_add(pool, bc_formula_at(pool, formula, depth, &bc_one), -1, *start);
    if ((*step)->loops & bc_depth_bit(depth))
        return false;
    const bc_formula *third = bc_formula_at(pool, formula, depth, bc_formula_constant(pool, 1009));
    return bc_constant_sum(bc_formula_add(pool, third, -1, *start), -1009, *step) == 0;
}

static const bc_formula *drop_clamp(bc_rewriter *rewriter, const bc_formula *node)
{
    if (node->kind != BC_MINIMUM && node->kind != BC_MAXIMUM)
        return NULL;
    bool first = bc_operand(node, 0)->loops & rewriter->loops;
    bool second = bc_operand(node, 1)->loops & rewriter->loops;
    if (first == second)
        return NULL;
    return bc_rewrite(rewriter, bc_operand(node, second == *(const bool *)rewriter->context));
}

const bc_formula *bc_without_clamps(bc_pool *pool, const bc_formula *formula, unsigned depth,
                                    bool varying)
{
    return bc_rewrite_varying(pool, formula, drop_clamp, &varying, bc_depth_bit(depth),
                              BC_TRAITS_OF(.clamped = true));
}

static bool find_symbol(void *context, const bc_formula *node)
{
    const bc_formula **sought = (const bc_formula **)context;
    *sought = *sought && node->key != (*sought)->key ? *sought : NULL;
    return *sought && node->loops & (*sought)->loops;
}

static bool is_room(const bc_formula *formula, const bc_formula *used)
{
    if (bc_coefficient(formula, used) > 0)
        return false;
    bc_formula_visit(formula, find_symbol, (void *)&used);
    return !used;
}

static const bc_formula *take_room(bc_rewriter *rewriter, const bc_formula *node)
{
    if (node->kind != BC_MINIMUM)
        return NULL;
    bool second = is_room(bc_operand(node, 1), rewriter->context);
    return second == is_room(bc_operand(node, 0), rewriter->context) ? NULL
                                                                     : bc_operand(node, second);
}

const bc_formula *bc_when_filled(bc_pool *pool, const bc_formula *formula, const bc_formula *phi)
{
    return bc_rewrite_varying(pool, formula, take_room, (void *)phi, phi->loops,
                              BC_TRAITS_OF(.clamped = true));
}

static const bc_formula *fix_symbol(bc_rewriter *rewriter, const bc_formula *node)
{
    const bc_formula *const *pair = (const bc_formula *const *)rewriter->context;
    return node->key == pair[0]->key ? pair[1] : NULL;
}

/* What `next` is when the phi has a given value; NaN if that is not a number. */
static double next_after(bc_pool *pool, const bc_formula *phi, const bc_formula *next, double value)
{
    const bc_formula *pair[] = {phi, bc_formula_constant(pool, value)};
    next = bc_rewrite_varying(pool, next, fix_symbol, (void *)pair, phi->loops,
                              BC_TRAITS_OF(.stepped = true));
    return bc_is_number(next) ? next->number : NAN;
}

/* The logarithm of the factor that takes `phi` to `next`, or 0. Trying two values sees through the
 * many ways in which compilers divide. */
static double growth_of(bc_pool *pool, const bc_formula *phi, const bc_formula *next)
{
    static const double probes[] = {720720.0 * 256, 720720.0 * 625};
    double factors[2] = {0, 0};
    for (size_t i = 0; i < 2 && (i == 0 || factors[0] > 0); i++)
        factors[i] = next_after(pool, phi, next, probes[i]) / probes[i];
    bool steady = factors[0] > 0 && fabs(factors[0] / factors[1] - 1) < 1e-6;
    return steady && fabs(log2(factors[0])) > 0.1 ? log2(factors[0]) : 0;
}

typedef struct recurrence {
    bc_evolution *evolution;
    bc_pool *pool;
    unsigned depth;
    const bc_formula *phi, *start, *next, *counter;
} recurrence;

static bool is_phi(const recurrence *of, const bc_formula *symbol)
{
    const bc_value *value = bc_value_of_symbol(of->evolution, symbol);
    return value && value->kind == BC_VALUE_CARRIED;
}

static const bc_formula *stepping(const recurrence *of, const bc_formula *step)
{
    if (step->loops & of->phi->loops)
        return NULL;
    return bc_formula_add(of->pool, of->start, 1, bc_formula_multiply(of->pool, step, of->counter));
}

/* For a phi whose step, or whose next value, is that of other induction variables. */
static const bc_formula *following_others(const recurrence *of, const bc_formula *step)
{
    bc_pool *pool = of->pool;
    bool lags = bc_coefficient(of->next, of->phi) == 0;
    const bc_formula *first;
    const bc_formula *growth;
    const bc_formula *known =
        bc_resolve(of->evolution, lags ? of->next : step, of->phi->loops, true);
    if (!bc_split_affine(pool, known, of->depth, &first, &growth))
        return NULL;
    if (lags)
        return bc_formula_add(pool, first, -1, growth)->key == of->start->key ? stepping(of, growth)
                                                                              : NULL;
    const bc_formula *pairs =
        bc_formula_multiply(pool, of->counter, bc_formula_offset(pool, of->counter, -1));
    return bc_formula_add(pool, stepping(of, first), 0.5, bc_formula_multiply(pool, growth, pairs));
}

static const bc_formula *multiplying(const recurrence *of)
{
    bc_pool *pool = of->pool;
    double growth = growth_of(pool, of->phi, of->next);
    if (growth == 0)
        return NULL;
    const bc_formula *power =
        bc_formula_apply(pool, BC_POWER, bc_formula_scale(pool, of->counter, growth), NULL);
    const bc_formula *at = bc_formula_multiply(pool, of->start, power);
    return growth < 0 ? bc_formula_apply(pool, BC_FLOOR, at, NULL) : at;
}

/* `[x == 0] * x`, as is left of an iteration that the compiler has peeled and knows `x` in. */
static const bc_formula *without_zero_factor(bc_rewriter *rewriter, const bc_formula *node)
{
    (void)rewriter;
    for (uint32_t i = 0; node->kind == BC_PRODUCT && i < node->count; i++) {
        const bc_formula *test = bc_operand(node, i);
        for (uint32_t j = 0; test->kind == BC_IS_ZERO && !test->negated && j < node->count; j++)
            if (bc_operand(node, j)->key == bc_operand(test, 0)->key)
                return &bc_zero;
    }
    return NULL;
}

static const bc_formula *never_equal(bc_rewriter *rewriter, const bc_formula *node)
{
    return node->kind == BC_IS_ZERO ? bc_formula_constant(rewriter->pool, node->negated) : NULL;
}

/* The step in one iteration, were the phi to have the values `at`. */
static const bc_formula *step_in(const recurrence *of, const bc_formula *step, const bc_formula *at,
                                 const bc_formula *iteration)
{
    const bc_formula *pair[] = {of->phi, at};
    step = bc_rewrite_varying(of->pool, step, fix_symbol, (void *)pair, of->phi->loops,
                              BC_TRAITS_OF(.stepped = true));
    return bc_formula_at(of->pool, bc_resolve(of->evolution, step, of->phi->loops, true), of->depth,
                         iteration);
}

/* Compilers give a counter a path of its own for when it is zero: in a peeled first iteration, or
 * as it wraps round. Supposes that no later iteration takes that path, and then checks that. */
static const bc_formula *even_after_first(const recurrence *of, const bc_formula *step)
{
    bc_pool *pool = of->pool;
    const bc_formula *usual = bc_rewrite_varying(pool, step, never_equal, NULL, of->phi->loops,
                                                 BC_TRAITS_OF(.conditional = true));
    const bc_formula *at = stepping(of, usual);
    const bc_formula *first = at ? step_in(of, step, of->start, &bc_zero) : NULL;
    if (!first || (first->loops & of->phi->loops))
        return NULL;
    at = bc_formula_add(pool, at, 1,
                        bc_formula_multiply(pool, bc_formula_add(pool, first, -1, usual),
                                            bc_formula_min(pool, of->counter, &bc_one)));
    return step_in(of, step, at, bc_formula_offset(pool, of->counter, 1))->key == usual->key ? at
                                                                                             : NULL;
}

/* A step that depends on the data is taken at its mean. Phis that start alike and feed each other
 * are one variable, kept in a register and in memory. */
static const bc_formula *mean_step(bc_rewriter *rewriter, const bc_formula *node)
{
    const recurrence *of = rewriter->context;
    const bc_value *value = bc_value_of_symbol(of->evolution, node);
    if (bc_is_condition(node))
        return bc_formula_constant(rewriter->pool, node->number);
    if (value && value->kind == BC_VALUE_CARRIED) {
        const bc_ssa *ssa = of->evolution->ssa;
        uint32_t start = bc_value_of_symbol(of->evolution, of->phi)->right;
        return bc_original(ssa, value->right) == bc_original(ssa, start) ? of->phi : node;
    }
    if (!value || (value->kind != BC_VALUE_LOAD && value->kind != BC_VALUE_RESULT))
        return NULL;
    return bc_formula_ssa_value(rewriter->pool, (uint32_t)node->number, 0);
}

/* For a loop over chunks, of which only the last may be short. */
static const bc_formula *by_full_steps(const recurrence *of, const bc_formula *step)
{
    const bc_formula *at = NULL;
    for (int varying = 0; !at && varying < 2; varying++) {
        const bc_formula *full = bc_without_clamps(of->pool, step, of->depth, varying);
        at = bc_equals(full, 0) ? NULL : stepping(of, full);
    }
    return at;
}

/* A count of bits that each iteration adds to, and that an inner loop then drains, goes round a few
 * values as a remainder does. */
static const bc_formula *going_round(const recurrence *of)
{
    enum { LONGEST_PERIOD = 16 };
    if (!bc_is_number(of->start))
        return NULL;
    double values[LONGEST_PERIOD + 1] = {of->start->number};
    double low = values[0];
    double high = values[0];
    unsigned period = 0;
    do {
        if (period == LONGEST_PERIOD || isnan(values[period]))
            return NULL;
        values[period + 1] = next_after(of->pool, of->phi, of->next, values[period]);
        low = fmin(low, values[period]);
        high = fmax(high, values[period]);
    } while (values[++period] != values[0]);
    if (period == 1)
        return of->start;
    double modulus = (high - low) * period / (period - 1);
    double step = values[1] - values[0];
    for (unsigned i = 0; i < period; i++)
        if (values[i] != low + bc_apply(BC_REMAINDER, values[0] - low + step * i, modulus))
            return NULL;
    const bc_formula *unwrapped =
        bc_formula_add(of->pool, bc_formula_offset(of->pool, of->start, -low), step, of->counter);
    return bc_formula_offset(
        of->pool,
        bc_formula_apply(of->pool, BC_REMAINDER, unwrapped, bc_formula_constant(of->pool, modulus)),
        low);
}

/* What changes in a step from one iteration to the next. */
typedef struct step_survey {
    const recurrence *of;
    bool has_data, has_clamp, has_phi;
    bool has_quotient; /* of the phi */
} step_survey;

static bool survey_step(void *context, const bc_formula *node)
{
    step_survey *found = context;
    if (!(node->loops & found->of->phi->loops))
        return false;
    found->has_data |= node->kind == BC_SSA_VALUE && !is_phi(found->of, node);
    found->has_clamp |= node->kind == BC_MINIMUM || node->kind == BC_MAXIMUM;
    found->has_quotient |=
        node->kind == BC_FLOOR && bc_coefficient(bc_operand(node, 0), found->of->phi) != 0;
    found->has_phi |= node->key == found->of->phi->key;
    return true;
}

static bc_induction_variable solve(const recurrence *of)
{
    bc_pool *pool = of->pool;
    const bc_formula *step = bc_formula_add(pool, of->next, -1, of->phi);
    const bc_formula *at = of->next->key == of->start->key ? of->start : stepping(of, step);
    /* A flag for the first iteration, or the counter of a loop that runs twice. */
    if (!at && bc_is_number(of->start) && bc_is_number(of->next))
        at = bc_formula_add(pool, of->start, of->next->number - of->start->number,
                            bc_formula_min(pool, of->counter, &bc_one));
    if (at || (bc_is_symbol(of->next) && !is_phi(of, of->next)))
        return (bc_induction_variable){.at = at, .exact = at != NULL};
    step_survey found = {.of = of};
    bc_formula_visit(step, survey_step, &found);
    /* A loop that moves `min(left, capacity - used)` into a buffer finds `used` the same in every
     * iteration but the first. That one is taken to be like the others. */
    const bc_formula *used = found.has_clamp && of->next->conditional
                                 ? bc_when_filled(pool, of->next, of->phi)
                                 : of->next;
    if (bc_is_number(used))
        return (bc_induction_variable){.at = used, .clamped = true};
    if (!found.has_data && !bc_is_symbol(of->next))
        at = multiplying(of);
    if (!at && found.has_quotient && found.has_clamp) {
        at = going_round(of);
        return (bc_induction_variable){.at = at, .exact = at != NULL};
    }
    if (!at && !found.has_data)
        at = following_others(of, step);
    if (!at && found.has_phi && step->conditional)
        at = stepping(of, bc_rewrite_varying(pool, step, without_zero_factor, NULL, of->phi->loops,
                                             BC_TRAITS_OF(.conditional = true)));
    if (!at && !found.has_data && step->conditional)
        at = even_after_first(of, step);
    bool clamped = !at;
    at = at || !found.has_clamp ? at : by_full_steps(of, step);
    if (at)
        return (bc_induction_variable){.at = at, .exact = true, .clamped = clamped};
    at = found.has_clamp ? by_full_steps(of, bc_resolve(of->evolution, step, of->phi->loops, false))
                         : NULL;
    if (at)
        return (bc_induction_variable){.at = at, .clamped = true};
    step = bc_rewrite_varying(pool, step, mean_step, (void *)of, of->phi->loops, UINT64_MAX);
    return (bc_induction_variable){.at = bc_equals(step, 0) ? NULL : stepping(of, step)};
}

const bc_induction_variable *bc_induction_variable_of(bc_evolution *evolution, uint32_t phi)
{
    enum { DEEPEST_NESTING = 120 };
    if (evolution->variables[phi])
        return evolution->variables[phi];
    bc_pool *pool = evolution->context->pool;
    bc_induction_variable *variable = bc_pool_take(pool, sizeof *variable);
    if (!variable || evolution->nesting >= DEEPEST_NESTING)
        return &no_recurrence;
    /* A phi that is met again on the way has no recurrence for now. */
    *variable = no_recurrence;
    evolution->variables[phi] = variable;
    const bc_value *value = &evolution->ssa->values[phi];
    uint32_t index = evolution->cfg->blocks[value->block].loop;
    const bc_cfg_loop *loop = &evolution->cfg->loops[index];
    evolution->nesting++;
    recurrence of = {.evolution = evolution,
                     .pool = pool,
                     .depth = loop->depth,
                     .phi = bc_formula_of(evolution, phi, index),
                     .start = bc_formula_of(evolution, value->right, loop->parent),
                     .next = bc_merge_edges(evolution, value->block, value->left, true),
                     .counter = bc_formula_counter(pool, loop->depth)};
    if (of.next && !(of.start->loops >> loop->depth))
        *variable = solve(&of);
    variable->next = of.next;
    evolution->fills |= bc_is_fill(variable);
    evolution->nesting--;
    return variable;
}

typedef struct resolution {
    bc_evolution *evolution;
    bool exact;
} resolution;

static const bc_formula *put_in_recurrence(bc_rewriter *rewriter, const bc_formula *node)
{
    const resolution *how = rewriter->context;
    const bc_value *value = bc_value_of_symbol(how->evolution, node);
    if (!value || value->kind != BC_VALUE_CARRIED ||
        node->loops != bc_depth_bit(bc_depth_of(how->evolution->cfg, value->block)))
        return NULL;
    const bc_induction_variable *variable =
        bc_induction_variable_of(how->evolution, (uint32_t)node->number);
    return variable->at && (variable->exact || !how->exact) ? bc_rewrite(rewriter, variable->at)
                                                            : node;
}

const bc_formula *bc_resolve(bc_evolution *evolution, const bc_formula *formula, uint32_t loops,
                             bool exact)
{
    if (!(formula->loops & loops))
        return formula;
    return bc_rewrite_varying(evolution->context->pool, formula, put_in_recurrence,
                              &(resolution){evolution, exact}, loops,
                              BC_TRAITS_OF(.stepped = true));
}
