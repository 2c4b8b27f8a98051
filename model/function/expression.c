/* Turns SSA values into formulas. Integers are taken not to overflow, as the compiler took them in
 * working out the counts that its loops test. */
#include "operations.h"

#include <math.h>

enum {
    DEEPEST_NESTING = 120,
    LARGEST_FORMULA = 1500,
    HIGHEST_FORMULA = 48,
};

static bc_pool *pool_of(const bc_evolution *evolution)
{
    return evolution->context->pool;
}

static uint32_t loop_of(const bc_evolution *evolution, const bc_value *value)
{
    const bc_cfg *cfg = evolution->cfg;
    uint32_t loop = cfg->blocks[value->block].loop;
    if (value->kind == BC_VALUE_INITIAL || value->kind == BC_VALUE_SYMBOL)
        return BC_NONE;
    bool on_entry = value->kind == BC_VALUE_PHI && bc_is_header(cfg, value->block);
    return on_entry ? cfg->loops[loop].parent : loop;
}

/* Compilers subtract by adding 2^k - c, where they go on to drop the bits from k up. */
static double offset_of(int64_t constant)
{
    enum { LARGEST_SUBTRAHEND = 4096 };
    if (constant < INT64_C(1) << (BC_HIGH_BIT - 1))
        return (double)constant;
    int64_t wrapped = (int64_t)((uint64_t)constant | ~(UINT64_MAX >> __builtin_clzll(constant)));
    return (double)(wrapped >= -LARGEST_SUBTRAHEND ? wrapped : constant);
}

static const bc_formula *contents_of(bc_evolution *evolution, uint32_t number, uint32_t address,
                                     uint32_t loop)
{
    bc_pool *pool = pool_of(evolution);
    const bc_formula *place = bc_formula_of(evolution, address, loop);
    if (place->loops)
        return bc_formula_ssa_value(pool, number, 31 - (unsigned)__builtin_clz(place->loops));
    const bc_value *value = &evolution->ssa->values[number];
    bc_contents contents = value->kind == BC_VALUE_RESULT ? BC_STRING_LENGTH
                           : value->size == 1             ? BC_BYTE
                                                          : BC_WORD;
    return bc_make_node(pool, BC_CONTENTS, contents, false, &(bc_term){1, place}, 1);
}

/* The condition of a set or a select. As at a branch, data seldom equals a given constant. */
static const bc_formula *choice_of(bc_evolution *evolution, const bc_value *value, uint32_t loop)
{
    const bc_value *flags = &evolution->ssa->values[value->third];
    int64_t constant = 0;
    bool rare = (value->condition & ~1U) == BC_IF_EQUAL && flags->kind == BC_VALUE_FLAGS &&
                flags->operation == BC_OP_COMPARE &&
                bc_constant_operand(evolution, flags->right, flags->size, &constant) && constant;
    return bc_condition_of(evolution, value->third, value->condition, loop,
                           rare ? value->condition & 1 : 0.5);
}

/* A saturating addition chooses all ones if its sum overflows. */
static bool is_carry_of_sum(const bc_evolution *evolution, const bc_value *choice)
{
    const bc_value *flags = &evolution->ssa->values[choice->third];
    return (choice->condition & ~1U) == BC_IF_BELOW && flags->kind == BC_VALUE_FLAGS &&
           flags->operation == BC_OP_ADD;
}

/* NULL for a value that is a symbol of its own. */
static const bc_formula *convert(bc_evolution *evolution, uint32_t number, uint32_t loop)
{
    bc_pool *pool = pool_of(evolution);
    const bc_value *value = &evolution->ssa->values[number];
    const bc_formula *left = &bc_zero;
    switch (value->kind) {
    case BC_VALUE_INITIAL:
        if (number < BC_FIRST_CELL || number >= BC_FIRST_CELL + evolution->ssa->cell_count)
            return NULL;
        return contents_of(evolution, number, evolution->ssa->cells[number - BC_FIRST_CELL].address,
                           loop);
    case BC_VALUE_CONSTANT:
        return bc_formula_constant(pool, (double)value->constant);
    case BC_VALUE_SYMBOL:
        return bc_formula_unknown(
            pool, &(bc_unknown){.origin = BC_ORIGIN_SYMBOL,
                                .label = bc_symbol_at(evolution->cfg, value->third)});
    case BC_VALUE_LINEAR:
        if (value->left != BC_NONE)
            left = bc_formula_of(evolution, value->left, loop);
        if (value->right != BC_NONE)
            left = bc_formula_add(pool, left, value->scale,
                                  bc_formula_of(evolution, value->right, loop));
        return bc_formula_offset(pool, left, offset_of(value->constant));
    case BC_VALUE_LOAD:
        return contents_of(evolution, number, value->left, loop);
    case BC_VALUE_RESULT:
        if (strcmp(bc_symbol_at(evolution->cfg, value->third), "strlen") != 0)
            return NULL;
        return contents_of(evolution, number, value->left, loop);
    case BC_VALUE_PHI:
        return bc_merge_edges(evolution, value->block, value->left, false);
    case BC_VALUE_CARRIED: {
        uint32_t twin = bc_congruent_value(evolution, number);
        return twin == BC_NONE ? NULL : bc_formula_of(evolution, twin, loop);
    }
    case BC_VALUE_OPERATION:
        return bc_operation_of(evolution, value, loop);
    case BC_VALUE_REMAINDER:
        left = bc_formula_of(evolution, value->left, loop);
        return bc_formula_apply(pool, BC_REMAINDER, left,
                                bc_formula_of(evolution, value->right, loop));
    case BC_VALUE_SET:
        return choice_of(evolution, value, loop);
    case BC_VALUE_SELECT: {
        const bc_formula *test = choice_of(evolution, value, loop);
        left = bc_formula_of(evolution, value->left, loop);
        const bc_formula *right = bc_formula_of(evolution, value->right, loop);
        if (is_carry_of_sum(evolution, value) && bc_equals(value->condition & 1 ? left : right, -1))
            return value->condition & 1 ? right : left;
        if (bc_is_sentinel(left) != bc_is_sentinel(right))
            return bc_is_sentinel(left) ? right : left;
        return bc_formula_select(pool, test, right, left);
    }
    default:
        return NULL;
    }
}

typedef struct leaving {
    bc_evolution *evolution;
    uint32_t loop;
} leaving;

static const bc_formula *at_last_iteration(bc_rewriter *rewriter, const bc_formula *node)
{
    const leaving *exit = rewriter->context;
    const bc_trip_count *trips = &exit->evolution->trip_counts[exit->loop];
    if (node->kind == BC_COUNTER && !trips->last)
        return &bc_zero;
    if (node->kind == BC_COUNTER)
        return trips->matches && trips->limit_count ? bc_within_token(rewriter->pool, trips->last)
                                                    : trips->last;
    /* A guess at the trips must not become an exponent. */
    if (node->kind == BC_POWER && trips->limit_count == 0)
        return &bc_one;
    if (node->kind != BC_SSA_VALUE)
        return NULL;
    return bc_formula_ssa_value(rewriter->pool, (uint32_t)node->number,
                                exit->evolution->cfg->loops[exit->loop].depth - 1);
}

const bc_formula *bc_leave_loops(bc_evolution *evolution, const bc_formula *formula, uint32_t from,
                                 uint32_t loop)
{
    const bc_cfg *cfg = evolution->cfg;
    uint32_t header = loop == BC_NONE ? BC_NONE : cfg->loops[loop].header;
    for (; !bc_loop_holds(cfg, from, header); from = cfg->loops[from].parent) {
        uint32_t bit = bc_depth_bit(cfg->loops[from].depth);
        if (formula->loops & bit)
            formula =
                bc_rewrite_varying(pool_of(evolution), bc_resolve(evolution, formula, bit, false),
                                   at_last_iteration, &(leaving){evolution, from}, bit, UINT64_MAX);
    }
    return formula;
}

/* Huge coefficients come of packing bits, and mean that the value relies on overflow. */
static bool is_manageable(const bc_formula *formula)
{
    static const double HUGE_COEFFICIENT = 0x1p40;
    for (uint32_t i = 0; formula->kind == BC_SUM && i < formula->count; i++)
        if (fabs(formula->terms[i].scale) > HUGE_COEFFICIENT ||
            fabs(formula->number) > HUGE_COEFFICIENT)
            return false;
    return formula->size <= LARGEST_FORMULA && formula->height <= HIGHEST_FORMULA;
}

static const bc_formula *exit_value(bc_evolution *evolution, uint32_t number, uint32_t own,
                                    uint32_t loop)
{
    bc_exit_value *known = &evolution->exit_values[number % BC_EXIT_VALUES];
    if (known->formula && known->value == number && known->loop == loop)
        return known->formula;
    const bc_formula *formula = bc_leave_loops(evolution, evolution->formulas[number], own, loop);
    /* It may yet change, while one of its loops is still to be counted. */
    bool settled = true;
    for (uint32_t i = own; i != loop && i != BC_NONE; i = evolution->cfg->loops[i].parent)
        settled &= evolution->trip_counts[i].last != NULL;
    if (settled)
        *known = (bc_exit_value){number, loop, formula};
    return formula;
}

__attribute__((noinline)) static const bc_formula *find_formula(bc_evolution *evolution,
                                                                uint32_t number, uint32_t loop)
{
    uint32_t own = loop_of(evolution, &evolution->ssa->values[number]);
    const bc_formula *formula = evolution->formulas[number];
    if (!formula) {
        if (evolution->nesting < DEEPEST_NESTING) {
            evolution->nesting++;
            formula = convert(evolution, number, own);
            evolution->nesting--;
        }
        if (!formula || !is_manageable(formula))
            formula = bc_formula_ssa_value(pool_of(evolution), number,
                                           own == BC_NONE ? 0 : evolution->cfg->loops[own].depth);
        evolution->formulas[number] = formula;
    }
    return own == loop || !formula->loops ? formula : exit_value(evolution, number, own, loop);
}

const bc_formula *bc_formula_of(bc_evolution *evolution, uint32_t number, uint32_t loop)
{
    number = bc_original(evolution->ssa, number);
    const bc_formula *formula = evolution->formulas[number];
    return formula &&
                   (!formula->loops || loop_of(evolution, &evolution->ssa->values[number]) == loop)
               ? formula
               : find_formula(evolution, number, loop);
}
