/* Finds branches that are taken once in so many iterations or calls: to empty a buffer when its
 * index reaches the end and start again, to refill a count of bits that has run low, or for each
 * multiple of a constant. */
#include "evolution.h"
#include "formula/evaluate.h"
#include "threading.h"

#include <math.h>
#include <stdlib.h>

typedef struct outcome {
    const bc_formula *test;
    bool holds;
} outcome;

static const bc_formula *suppose(bc_rewriter *rewriter, const bc_formula *node)
{
    const outcome *supposed = rewriter->context;
    const bc_formula *test = supposed->test;
    bool same = node->kind == test->kind && bc_operand(node, 0)->key == bc_operand(test, 0)->key &&
                bc_operand(node, node->count - 1)->key == bc_operand(test, test->count - 1)->key;
    if (!same)
        return NULL;
    return supposed->holds == (node->negated == test->negated) ? &bc_one : &bc_zero;
}

/* The phi of the loop that the value is an offset from, or BC_NONE. */
static uint32_t phi_under(const bc_evolution *evolution, uint32_t number, uint32_t loop)
{
    const bc_value *values = evolution->ssa->values;
    if (number != BC_NONE && values[number].kind == BC_VALUE_LINEAR &&
        values[number].right == BC_NONE)
        number = values[number].left;
    bool is_phi = number != BC_NONE && values[number].kind == BC_VALUE_CARRIED &&
                  values[number].block == evolution->cfg->loops[loop].header;
    return is_phi ? number : BC_NONE;
}

/* For a test that sends `phi` back to `first`, and otherwise lets it take `step`. */
static const bc_formula *chance_of_reset(bc_pool *pool, const bc_formula *test,
                                         const bc_formula *phi, double first, double step)
{
    if (test->kind == BC_IS_ZERO && test->negated)
        return NULL;
    const bc_formula *distance = bc_distance_of(pool, test);
    double scale = bc_coefficient(distance, phi);
    distance = bc_formula_offset(pool, bc_formula_add(pool, distance, -scale, phi), scale * first);
    const bc_formula *last = bc_solve_affine(
        pool, distance, bc_formula_constant(pool, scale * step), test->kind == BC_IS_ZERO);
    if (!last || last->loops)
        return NULL;
    const bc_formula *period = bc_formula_max(pool, bc_formula_offset(pool, last, 1), &bc_one);
    return bc_formula_apply(pool, BC_RECIPROCAL, period, NULL);
}

/* For a phi that goes back to a constant, or takes a step back, when the test says so. */
static const bc_formula *chance_of_restart(bc_evolution *evolution, const bc_formula *test,
                                           const bc_formula *phi, const bc_formula *next)
{
    bc_pool *pool = evolution->context->pool;
    const bc_formula *values[2];
    double steps[2];
    for (int holds = 0; holds < 2; holds++) {
        values[holds] = bc_rewrite_varying(pool, next, suppose, &(outcome){test, holds}, phi->loops,
                                           BC_TRAITS_OF(.conditional = true));
        steps[holds] = bc_constant_sum(values[holds], -1, phi);
        if (!bc_is_number(values[holds]) && isnan(steps[holds]))
            return NULL;
    }
    /* The steps up and down must cancel. */
    if (steps[0] * steps[1] < 0)
        return bc_formula_constant(pool, steps[0] / (steps[0] - steps[1]));
    bool resets = bc_is_number(values[1]);
    if (!bc_is_number(values[resets]) || isnan(steps[!resets]))
        return NULL;
    const bc_formula *chance = chance_of_reset(pool, resets ? test : bc_formula_not(pool, test),
                                               phi, values[resets]->number, steps[!resets]);
    return chance && !resets ? bc_formula_not(pool, chance) : chance;
}

typedef struct fill_search {
    bc_evolution *evolution;
    const bc_formula *phi;
} fill_search;

static bool find_fill(void *context, const bc_formula *node)
{
    fill_search *search = context;
    const bc_value *value = bc_value_of_symbol(search->evolution, node);
    const bc_induction_variable *variable =
        value ? search->evolution->variables[(uint32_t)node->number] : NULL;
    if (variable && bc_is_fill(variable))
        search->phi = node;
    return node->loops && !search->phi;
}

/* A loop that moves as much as a buffer has room for finds it full every time. */
static const bc_formula *chance_of_full(bc_evolution *evolution, const bc_formula *test)
{
    fill_search search = {evolution, NULL};
    if (evolution->fills)
        bc_formula_visit(test, find_fill, &search);
    if (!search.phi)
        return NULL;
    test = bc_when_filled(evolution->context->pool, test, search.phi);
    test = bc_resolve(evolution, test, search.phi->loops, false);
    return bc_equals(test, 0) || bc_equals(test, 1) ? test : NULL;
}

/* The iterations after which `mod(start + step * k, modulus)` comes round again, or 0. */
static double period_of(bc_pool *pool, const bc_formula *dividend, double modulus, unsigned depth)
{
    const bc_formula *start;
    const bc_formula *step;
    if (!bc_split_affine(pool, dividend, depth, &start, &step) || !bc_is_number(step) ||
        step->number == 0)
        return 0;
    double period = modulus / fabs(step->number);
    return period == floor(period) && period > 1 ? period : 0;
}

/* The same for a constant plus a remainder, which may be compiled as `x - m * (x / m)`. */
static double period_of_remainder(bc_pool *pool, const bc_formula *formula, unsigned depth)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        const bc_formula *node = term->node;
        if (!(node->loops & bc_depth_bit(depth)))
            continue;
        if (node->kind == BC_REMAINDER && sum.count == 1 && bc_is_number(bc_operand(node, 1)))
            return period_of(pool, bc_operand(node, 0), bc_operand(node, 1)->number, depth);
        if (node->kind != BC_FLOOR)
            continue;
        const bc_formula *rest = bc_formula_add(pool, formula, -term->scale, node);
        double period = period_of(pool, rest, fabs(term->scale), depth);
        const bc_formula *later =
            bc_formula_at(pool, formula, depth, bc_formula_constant(pool, period));
        return later->key == bc_formula_at(pool, formula, depth, &bc_zero)->key ? period : 0;
    }
    return 0;
}

/* The share of a long loop's iterations in which the value is zero, or NULL. */
static const bc_formula *share_of_zeros(bc_pool *pool, const bc_formula *value, unsigned depth,
                                        const bc_formula *last)
{
    double period = period_of_remainder(pool, value, depth);
    if (period != 0)
        return fmod(BC_SAMPLES, period) == 0 ? NULL : bc_formula_constant(pool, 1 / period);
    const bc_formula *start;
    const bc_formula *step;
    if (!bc_split_affine(pool, value, depth, &start, &step) || !bc_is_number(step) ||
        step->number == 0)
        return NULL;
    const bc_formula *trips = bc_formula_offset(pool, last, 1);
    const bc_formula *root = bc_formula_scale(pool, start, -1 / step->number);
    return bc_formula_divide(pool, bc_formula_test(pool, BC_IS_BELOW, false, root, trips, 1),
                             trips);
}

/* A test for one value of a counter, or of its remainder, is added up exactly over a short loop.
 * Samples of a long one would miss it, or keep step with it. */
static const bc_formula *chance_of_counter(bc_evolution *evolution, const bc_formula *test,
                                           uint32_t loop)
{
    bc_pool *pool = evolution->context->pool;
    unsigned depth = evolution->cfg->loops[loop].depth;
    const bc_formula *last = evolution->trip_counts[loop].last;
    if (test->kind != BC_IS_ZERO || !evolution->trip_counts[loop].limit_count)
        return NULL;
    const bc_formula *value = bc_resolve(evolution, bc_operand(test, 0), bc_depth_bit(depth), true);
    const bc_formula *share = share_of_zeros(pool, value, depth, last);
    if (!share)
        return NULL;
    const bc_formula *beyond = bc_formula_offset(pool, last, -BC_MOST_EXACT_TERMS);
    return bc_formula_select(pool, bc_formula_test(pool, BC_IS_NEGATIVE, false, beyond, NULL, 0),
                             test, test->negated ? bc_formula_not(pool, share) : share);
}

/* For an index that wraps round by a mask, and is tested for one of its values. */
static const bc_formula *chance_of_wrap(bc_pool *pool, const bc_formula *test,
                                        const bc_formula *phi, const bc_formula *next)
{
    if (test->kind != BC_IS_ZERO || next->kind != BC_REMAINDER ||
        !bc_is_number(bc_operand(next, 1)))
        return NULL;
    double step = fabs(bc_constant_sum(bc_operand(next, 0), -1, phi));
    if (isnan(bc_constant_sum(bc_operand(test, 0), -1, phi)) || !(step < next->high))
        return NULL;
    double share = step / bc_operand(next, 1)->number;
    return bc_formula_constant(pool, test->negated ? 1 - share : share);
}

/* Compilers test for a multiple of m by multiplying by its inverse, which leaves just those in the
 * lowest m-th of the word's range. */
static const bc_formula *chance_of_multiple(const bc_evolution *evolution, const bc_cfg_edge *edge,
                                            const bc_value *flags)
{
    enum { LARGEST_DIVISOR = 4096, ROUNDING = 3 };
    const bc_value *bound = flags->right == BC_NONE ? NULL : &evolution->ssa->values[flags->right];
    unsigned condition;
    if (flags->operation != BC_OP_COMPARE || flags->size < 4 || !bound ||
        bound->kind != BC_VALUE_CONSTANT || bound->constant <= 0 ||
        !bc_edge_test(evolution->cfg, edge, &condition) ||
        ((condition & ~1U) != BC_IF_BELOW && (condition & ~1U) != BC_IF_BELOW_OR_EQUAL))
        return NULL;
    uint64_t range = UINT64_MAX >> (64 - 8 * flags->size);
    double divisor = round((double)range / (double)bound->constant);
    if (divisor < 3 || divisor > LARGEST_DIVISOR || __builtin_popcount((unsigned)divisor) == 1 ||
        llabs((int64_t)(range / (uint64_t)divisor) - bound->constant) > ROUNDING)
        return NULL;
    return bc_formula_constant(evolution->context->pool,
                               condition & 1 ? 1 - 1 / divisor : 1 / divisor);
}

/* The constant that the instruction adds, or 0. */
static int32_t step_of(const bc_instruction *at)
{
    if (at->operation == BC_OP_ADDRESS)
        return at->index == BC_SLOT_NONE && !bc_has(at, BC_RELATIVE) ? at->displacement : 0;
    if (at->operation == BC_OP_ADD)
        return at->right == BC_OPERAND_IMMEDIATE ? at->immediate : 0;
    return at->operation == BC_OP_INCREMENT;
}

/* The step of a count that the block advances in memory and then tests, or 0. */
static int32_t step_of_stored_count(const bc_instruction *first, const bc_instruction *test)
{
    int32_t steps[BC_REGISTERS] = {0};
    int32_t step = 0;
    for (const bc_instruction *at = first; at < test; at++) {
        bool moves = at->operation == BC_OP_MOVE && at->right < BC_REGISTERS;
        bool is_tested = test->left == BC_OPERAND_MEMORY
                             ? at->displacement == test->displacement && at->symbol == test->symbol
                             : moves && at->right == test->left;
        if (bc_has(at, BC_STORE) && at->base != BC_SLOT_RSP && is_tested)
            step = moves ? steps[at->right] : step_of(at);
        else if (at->target < BC_REGISTERS)
            steps[at->target] = step_of(at);
    }
    return step;
}

/* Outside loops, `if (++s->used == 64)` comes round once in so many calls. */
static const bc_formula *chance_over_calls(const bc_evolution *evolution, const bc_cfg_edge *edge)
{
    enum { SHORTEST_PERIOD = 8 };
    const bc_cfg *cfg = evolution->cfg;
    const bc_cfg_block *block = &cfg->blocks[edge->from];
    unsigned condition;
    const bc_instruction *test =
        bc_edge_test(cfg, edge, &condition) ? bc_test_in(cfg, block) : NULL;
    if (!test || test->operation != BC_OP_COMPARE || test->right != BC_OPERAND_IMMEDIATE ||
        test->immediate < SHORTEST_PERIOD)
        return NULL;
    int32_t step = step_of_stored_count(cfg->instructions + block->first, test);
    if (step <= 0 || test->immediate / step < SHORTEST_PERIOD)
        return NULL;
    double share = (double)step / test->immediate;
    bool reaches = (condition & 1) != ((condition & ~1U) == BC_IF_EQUAL);
    return bc_formula_constant(evolution->context->pool, reaches ? share : 1 - share);
}

static const bc_formula *chance_by_phi(bc_evolution *evolution, const bc_cfg_edge *edge,
                                       uint32_t number)
{
    const bc_induction_variable *variable = bc_induction_variable_of(evolution, number);
    if (variable->exact || !variable->next)
        return NULL;
    const bc_formula *test = bc_edge_condition(evolution, edge, 0.5);
    if (!bc_is_condition(test))
        return NULL;
    const bc_formula *phi =
        bc_formula_of(evolution, number, evolution->cfg->blocks[edge->from].loop);
    const bc_formula *chance = chance_of_wrap(evolution->context->pool, test, phi, variable->next);
    return chance ? chance : chance_of_restart(evolution, test, phi, variable->next);
}

/* Whether the value is computed from phis and constants alone. */
static bool follows_phis(const bc_value *values, uint32_t number, unsigned depth)
{
    if (number == BC_NONE || values[number].from_arguments)
        return true;
    const bc_value *value = &values[number];
    if (value->kind == BC_VALUE_LINEAR || value->kind == BC_VALUE_OPERATION ||
        value->kind == BC_VALUE_REMAINDER || value->kind == BC_VALUE_SELECT)
        return depth && follows_phis(values, value->left, depth - 1) &&
               follows_phis(values, value->right, depth - 1);
    return value->kind == BC_VALUE_CARRIED || value->kind == BC_VALUE_COPY ||
           value->kind == BC_VALUE_CONSTANT || value->kind == BC_VALUE_PHI;
}

const bc_formula *bc_periodic_chance(bc_evolution *evolution, const bc_cfg_edge *edge)
{
    enum { DEEPEST = 9 };
    uint32_t loop = evolution->cfg->blocks[edge->from].loop;
    if (loop == BC_NONE)
        return chance_over_calls(evolution, edge);
    const bc_value *flags = &evolution->ssa->values[bc_deciding_flags(evolution, edge->from)];
    if (flags->kind != BC_VALUE_FLAGS)
        return NULL;
    const bc_formula *chance = chance_of_multiple(evolution, edge, flags);
    uint32_t number = phi_under(evolution, flags->left, loop);
    number = number == BC_NONE ? phi_under(evolution, flags->right, loop) : number;
    if (!chance && number != BC_NONE)
        chance = chance_by_phi(evolution, edge, number);
    if (chance || !follows_phis(evolution->ssa->values, flags->left, DEEPEST) ||
        !follows_phis(evolution->ssa->values, flags->right, DEEPEST))
        return chance;
    const bc_formula *test = bc_edge_condition(evolution, edge, bc_edge_odds(evolution, edge));
    chance = chance_of_full(evolution, test);
    return chance ? chance : chance_of_counter(evolution, test, loop);
}
