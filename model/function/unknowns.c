/* Names symbols for where they come from, and sorts conditions by what can decide them. */
#include "unknowns.h"
#include "policy.h"

#include <math.h>

/* What a condition rests on; each includes those before it. */
typedef enum basis { ON_SIZES, ON_ARGUMENTS, ON_DATA } basis;

enum { LARGEST_CONDITION = 2000 };

static const char *source_name(const bc_record *record, uint32_t argument, int64_t field)
{
    for (uint32_t i = 0; i < record->parameter_count; i++)
        if (record->parameters[i].argument == argument && record->parameters[i].field == field)
            return record->parameters[i].name;
    return NULL;
}

static bc_unknown argument_unknown(const bc_unknowns *unknowns, uint32_t argument)
{
    const bc_record *record = unknowns->evolution->context->record;
    return (bc_unknown){.origin = BC_ORIGIN_ARGUMENT,
                        .index = argument,
                        .label = source_name(record, argument, BC_WHOLE_PARAMETER)};
}

static bc_unknown numbered(bc_unknowns *unknowns, bc_origin origin)
{
    return (bc_unknown){.origin = origin, .index = unknowns->numbered[origin]++};
}

/* The number of the argument in a register that the symbol is, or BC_NONE. */
static uint32_t register_argument_of(const bc_formula *symbol)
{
    if (symbol->kind != BC_SSA_VALUE || symbol->number >= BC_REGISTERS)
        return BC_NONE;
    unsigned argument = bc_register_argument((unsigned)symbol->number);
    return argument < BC_ARGUMENT_REGISTERS ? argument : BC_NONE;
}

/* The number of the argument on the stack that the symbol is, or BC_NONE. */
static uint32_t stack_argument_of(const bc_formula *symbol)
{
    if (symbol->kind != BC_CONTENTS || symbol->number == BC_STRING_LENGTH)
        return BC_NONE;
    const bc_formula *place = bc_operand(symbol, 0);
    bool on_stack = place->kind == BC_SUM && place->count == 1 &&
                    bc_operand(place, 0)->kind == BC_SSA_VALUE &&
                    bc_operand(place, 0)->number == BC_RSP && fabs(place->number) < INT32_MAX;
    return on_stack ? bc_stack_argument((int64_t)place->number) : BC_NONE;
}

static bc_unknown contents_unknown(bc_unknowns *unknowns, const bc_formula *contents)
{
    if (stack_argument_of(contents) != BC_NONE)
        return argument_unknown(unknowns, stack_argument_of(contents));
    bc_sum_view place;
    bc_view_sum(bc_operand(contents, 0), &place);
    const bc_formula *base = place.count == 1 ? place.terms[0].node : &bc_zero;
    bool is_string = contents->number == BC_STRING_LENGTH;
    bc_unknown unknown = {.origin = is_string ? BC_ORIGIN_STRING_LENGTH : BC_ORIGIN_FIELD,
                          .of = bc_rewrite(&unknowns->namer, bc_operand(contents, 0))};
    uint32_t argument = register_argument_of(base);
    argument = argument == BC_NONE ? stack_argument_of(base) : argument;
    if (!is_string && place.constant >= 0 && place.constant < INT32_MAX)
        unknown.label =
            source_name(unknowns->evolution->context->record, argument, (int64_t)place.constant);
    return unknown;
}

unsigned bc_scans_around(const bc_unknowns *unknowns, uint32_t loop)
{
    const bc_evolution *evolution = unknowns->evolution;
    unsigned scans = 0;
    for (uint32_t i = loop; i != BC_NONE; i = evolution->cfg->loops[i].parent)
        scans += (evolution->trip_counts[i].limit_count == 0 || !evolution->trip_counts[i].exact) &&
                 !unknowns->loops[i].follows_links;
    return scans;
}

static bc_unknown value_unknown(bc_unknowns *unknowns, const bc_formula *symbol)
{
    const bc_value *value = bc_value_of_symbol(unknowns->evolution, symbol);
    if (register_argument_of(symbol) != BC_NONE)
        return argument_unknown(unknowns, register_argument_of(symbol));
    const char *callee =
        value->kind == BC_VALUE_RESULT ? bc_symbol_at(unknowns->evolution->cfg, value->third) : "";
    bc_unknown unknown = numbered(unknowns, value->kind == BC_VALUE_RESULT ? BC_ORIGIN_RESULT
                                            : value->kind == BC_VALUE_LOAD ? BC_ORIGIN_FIELD
                                                                           : BC_ORIGIN_OTHER);
    unknown.label = *callee ? callee : NULL;
    uint32_t loop = unknowns->evolution->cfg->blocks[value->block].loop;
    bool is_read = value->kind == BC_VALUE_LOAD || value->kind == BC_VALUE_RESULT;
    unknown.varies = symbol->loops || (is_read && loop != BC_NONE);
    unknown.nesting = unknown.varies ? (uint8_t)bc_scans_around(unknowns, loop) : 0;
    return unknown;
}

/* Whether an inner loop goes along the same string at every entry, as a search of a set does. */
static bool starts_again(bc_unknowns *unknowns, uint32_t index)
{
    bc_evolution *evolution = unknowns->evolution;
    const bc_loop_shape *shape = &unknowns->loops[index];
    uint32_t parent = evolution->cfg->loops[index].parent;
    if (parent == BC_NONE || !shape->stride || evolution->trip_counts[index].matches)
        return false;
    const bc_formula *start =
        bc_formula_of(evolution, evolution->ssa->values[shape->cursor].right, parent);
    return !start->loops && !bc_is_number(start);
}

static const bc_formula *trips_unknown(bc_unknowns *unknowns, uint32_t index)
{
    const bc_evolution *evolution = unknowns->evolution;
    const bc_cfg_loop *loops = evolution->cfg->loops;
    const bc_loop_shape *shape = &unknowns->loops[index];
    bc_pool *pool = evolution->context->pool;
    bc_unknown unknown = {.origin = BC_ORIGIN_TRIPS, .index = shape->number};
    if (starts_again(unknowns, index)) {
        unknown.origin = BC_ORIGIN_LIST_LENGTH;
        unknown.varies = true;
        unknown.nesting = (uint8_t)bc_scans_around(unknowns, loops[index].parent);
        return bc_formula_unknown(pool, &unknown);
    }
    if (loops[index].depth > 1 || shape->finishes || !(shape->stride || shape->follows_links)) {
        unknown.nesting = (uint8_t)(bc_scans_around(unknowns, loops[index].parent) +
                                    (shape->finishes || evolution->trip_counts[index].matches));
        return bc_formula_unknown(pool, &unknown);
    }
    unknown.origin = BC_ORIGIN_LIST_LENGTH;
    const bc_formula *step = bc_formula_constant(pool, shape->width);
    if (shape->mean_step)
        step = bc_formula_max(pool, step, bc_rewrite(&unknowns->namer, shape->mean_step));
    const bc_formula *share =
        bc_formula_scale(pool, bc_formula_unknown(pool, &unknown), 1.0 / shape->turns);
    return bc_formula_max(pool, bc_formula_divide(pool, share, step), &bc_one);
}

static const bc_formula *name_size(bc_unknowns *unknowns, bc_size *size, bc_unknown unknown)
{
    bc_pool *pool = unknowns->namer.pool;
    if (size->low <= size->high && !size->base) {
        unknown.high = fmin(size->high, size->ceiling);
        unknown.low = unknown.high == 0 ? -INFINITY : size->low;
    }
    const bc_formula *named = bc_formula_unknown(pool, &unknown);
    const bc_formula *base = NULL;
    if (size->base && !size->naming) {
        size->naming = true;
        base = bc_rewrite(&unknowns->namer, size->base);
    }
    if (base) {
        const bc_formula *difference = bc_formula_add(pool, named, -1, base);
        named = bc_formula_unknown(
            pool, &(bc_unknown){.origin = BC_ORIGIN_DISTANCE,
                                .of = bc_formula_scale(pool, difference, size->direction),
                                .unit = size->unit,
                                .varies = difference->varies});
    }
    if (base || size->low <= size->high)
        pool->exhausted |=
            !bc_memo_put(&unknowns->sizes, (bc_memo_entry){.key = named->key, .pointer = size});
    return base ? bc_formula_add(pool, base, size->direction, named) : named;
}

static const bc_formula *name_symbol(bc_unknowns *unknowns, const bc_formula *symbol)
{
    bc_evolution *evolution = unknowns->evolution;
    if (symbol->kind == BC_SSA_VALUE && !bc_value_of_symbol(evolution, symbol))
        return trips_unknown(unknowns, (uint32_t)symbol->number - evolution->ssa->value_count);
    const bc_formula *resolved = bc_resolve(evolution, symbol, UINT32_MAX, true);
    if (resolved->key != symbol->key)
        return bc_rewrite(&unknowns->namer, resolved);
    bc_unknown unknown = symbol->kind == BC_CONTENTS ? contents_unknown(unknowns, symbol)
                                                     : value_unknown(unknowns, symbol);
    bc_size *size = bc_size_of(unknowns, symbol);
    return size ? name_size(unknowns, size, unknown)
                : bc_formula_unknown(unknowns->namer.pool, &unknown);
}

/* Saves naming the unknowns of most conditions. */
static bool rests_on_data(const bc_unknowns *unknowns, const bc_formula *formula)
{
    if (bc_is_symbol(formula)) {
        const bc_value *value = bc_value_of_symbol(unknowns->evolution, formula);
        if (value && value->kind == BC_VALUE_CARRIED && formula->loops &&
            bc_induction_variable_of(unknowns->evolution, (uint32_t)formula->number)->exact)
            return !unknowns->evolution
                        ->trip_counts[unknowns->evolution->cfg->blocks[value->block].loop]
                        .limit_count;
        return !bc_size_of(unknowns, formula) &&
               !(value ? value->from_arguments : stack_argument_of(formula) < BC_ARGUMENTS);
    }
    for (uint32_t i = 0; i < formula->count && !bc_is_condition(formula); i++)
        if (rests_on_data(unknowns, bc_operand(formula, i)))
            return true;
    return false;
}

static basis basis_of(const bc_unknowns *unknowns, const bc_formula *named)
{
    if (named->kind == BC_UNKNOWN_VALUE) {
        if (bc_size_of(unknowns, named))
            return ON_SIZES;
        return named->unknown->origin == BC_ORIGIN_ARGUMENT ? ON_ARGUMENTS : ON_DATA;
    }
    basis most = named->size > LARGEST_CONDITION ? ON_DATA : ON_SIZES;
    for (uint32_t i = 0; i < named->count && most != ON_DATA && !bc_is_condition(named); i++) {
        basis own = basis_of(unknowns, bc_operand(named, i));
        most = own > most ? own : most;
    }
    return most;
}

static const bc_formula *name_condition(bc_unknowns *unknowns, const bc_formula *test)
{
    bc_pool *pool = unknowns->namer.pool;
    bc_node_kind kind = test->kind;
    const bc_formula *odds = bc_formula_constant(pool, test->number);
    const bc_formula *left = bc_operand(test, 0);
    const bc_formula *right = kind == BC_IS_BELOW ? bc_operand(test, 1) : NULL;
    if (test->size > LARGEST_CONDITION)
        return odds;
    /* A size that only marks where a range starts may be a pointer, which is not null for that. */
    const bc_size *size = kind == BC_IS_ZERO ? bc_size_of(unknowns, left) : NULL;
    bool is_start = size && !size->alone && size->high <= 0;
    bool on_data = rests_on_data(unknowns, left);
    if (right && on_data != rests_on_data(unknowns, right))
        return odds;
    if (on_data && right) {
        left = bc_formula_add(pool, left, -1, right);
        right = NULL;
        kind = BC_IS_NEGATIVE;
        on_data = rests_on_data(unknowns, left);
    }
    if (on_data)
        return odds;
    left = bc_rewrite(&unknowns->namer, left);
    right = right ? bc_rewrite(&unknowns->namer, right) : NULL;
    basis on = is_start ? ON_ARGUMENTS : basis_of(unknowns, left);
    if (right && basis_of(unknowns, right) > on)
        on = basis_of(unknowns, right);
    /* Two pointers into one range compare as their offsets do. */
    if (right && on != ON_SIZES &&
        basis_of(unknowns, bc_formula_add(pool, left, -1, right)) == ON_SIZES) {
        left = bc_formula_add(pool, left, -1, right);
        right = NULL;
        kind = BC_IS_NEGATIVE;
        on = ON_SIZES;
    }
    if (on == ON_DATA || (on == ON_ARGUMENTS && (left->loops || (right && right->loops))))
        return odds;
    return bc_formula_test(pool, kind, test->negated, left, right,
                           on == ON_SIZES ? BC_DECIDED : test->number);
}

static const bc_formula *name_node(bc_rewriter *rewriter, const bc_formula *node)
{
    if (bc_is_symbol(node))
        return name_symbol(rewriter->context, node);
    bc_unknowns *unknowns = rewriter->context;
    const bc_formula *named = bc_is_condition(node) ? name_condition(unknowns, node) : NULL;
    unknowns->took_odds |=
        named && bc_equals(named, node->number) && node->number != round(node->number);
    return named;
}

void bc_start_unknowns(bc_pool *pool, bc_unknowns *unknowns)
{
    unknowns->sizes.capacity = 0;
    unknowns->took_odds = false;
    memset(unknowns->numbered, 0, sizeof unknowns->numbered);
    bc_rewriter_start(&unknowns->namer, pool, name_node, unknowns);
    unknowns->namer.reenters = true;
}

void bc_end_unknowns(bc_unknowns *unknowns)
{
    bc_memo_free(&unknowns->sizes);
    bc_rewriter_end(&unknowns->namer);
}

const bc_formula *bc_name_unknowns(bc_unknowns *unknowns, const bc_formula *formula)
{
    return bc_rewrite(&unknowns->namer, formula);
}

/* Whether the loop is inside a scan that has an iteration for each token of its input. */
static bool is_in_tokenizer(const bc_unknowns *unknowns, uint32_t loop)
{
    const bc_cfg_loop *loops = unknowns->evolution->cfg->loops;
    uint32_t top = loop;
    while (loops[top].parent != BC_NONE)
        top = loops[top].parent;
    const bc_trip_count *trips = &unknowns->evolution->trip_counts[top];
    return top != loop && (trips->limit_count ? !trips->exact : unknowns->loops[top].stride > 0);
}

const bc_formula *bc_name_limit(bc_unknowns *unknowns, uint32_t loop, uint32_t limit)
{
    bc_pool *pool = unknowns->namer.pool;
    const bc_trip_count *trips = &unknowns->evolution->trip_counts[loop];
    const bc_formula *raw = trips->limit_count ? trips->limits[limit] : trips->last;
    const bc_formula *named = bc_name_unknowns(unknowns, raw);
    /* A limit that rests on where the scan has got to is only the end of the input. */
    bool is_end = named->varies && !named->loops && is_in_tokenizer(unknowns, loop);
    if (trips->limit_count && (is_end || trips->matches || unknowns->loops[loop].finishes))
        return bc_within_token(pool, named);
    return named;
}
