/* Makes nodes, with their keys, ranges and degrees. */
#include "builder.h"

#include <math.h>
#include <string.h>

/* A product of bounds, in which 0 outweighs infinity. */
static double times(double left, double right)
{
    double product = left * right;
    return isnan(product) ? 0 : product;
}

static void bound_product(bc_formula *node)
{
    unsigned degree = 0;
    double low = 1;
    double high = 1;
    for (uint32_t i = 0; i < node->count; i++) {
        const bc_formula *factor = bc_operand(node, i);
        bool positive = low >= 0 && factor->low >= 0;
        low = positive ? times(low, factor->low) : -INFINITY;
        high = positive ? times(high, factor->high) : INFINITY;
        degree += factor->degree;
    }
    node->low = low;
    node->high = high;
    node->degree = degree < UINT8_MAX ? (uint8_t)degree : UINT8_MAX;
}

static void bound_operator(bc_formula *node)
{
    const bc_formula *left = bc_operand(node, 0);
    const bc_formula *right = bc_operand(node, node->count - 1);
    switch (node->kind) {
    case BC_FLOOR:
    case BC_MINIMUM:
    case BC_MAXIMUM:
        node->clamped |= node->kind != BC_FLOOR;
        node->low = bc_apply(node->kind, left->low, right->low);
        node->high = bc_apply(node->kind, left->high, right->high);
        if (node->kind == BC_MINIMUM)
            node->degree = left->degree < right->degree ? left->degree : right->degree;
        return;
    case BC_SERIES:
        node->low = right->low >= 0 ? 0 : -INFINITY;
        node->degree = (uint8_t)fmin(left->degree + right->degree, UINT8_MAX);
        node->loops = left->loops | (right->loops & ~bc_depth_bit((unsigned)node->number));
        return;
    case BC_POWER:
        node->low = 0;
        return;
    case BC_SQUARE_ROOT:
        node->low = 0;
        node->high = bc_apply(BC_SQUARE_ROOT, left->high, 0);
        node->degree = left->degree / 2;
        return;
    case BC_CONTENTS:
        return;
    case BC_RECIPROCAL:
        node->low = left->low >= 0 ? 0 : -INFINITY;
        break;
    default:
        node->low = 0;
        node->high = node->kind == BC_REMAINDER ? right->high - 1 : 64;
    }
    node->degree = 0;
}

/* Inlined for each kind. */
BC_BUILDER bc_formula *new_node(bc_pool *pool, bc_node_kind kind, double number,
                                const bc_term *operands, uint32_t count)
{
    bc_builder builder = bc_start_node(pool, kind, number, count);
    if (!builder.node)
        return NULL;
    for (size_t i = 0; i < count; i++)
        bc_add_operand(&builder, 1, operands[i].node);
    return bc_finish_node(&builder, kind);
}

static const bc_formula *make_sum(bc_pool *pool, double constant, const bc_term *terms,
                                  uint32_t count)
{
    bc_builder builder = bc_start_node(pool, BC_SUM, constant, count);
    for (size_t i = 0; builder.node && i < count; i++)
        bc_add_term(&builder, terms[i].scale, terms[i].node);
    return builder.node ? bc_finish_node(&builder, BC_SUM) : &bc_zero;
}

const bc_formula *bc_make_product(bc_pool *pool, const bc_term *factors, uint32_t count)
{
    bc_formula *node = new_node(pool, BC_PRODUCT, 0, factors, count);
    if (node)
        bound_product(node);
    return node ? node : &bc_zero;
}

const bc_formula *bc_make_node(bc_pool *pool, bc_node_kind kind, double number, bool negated,
                               const bc_term *terms, uint32_t count)
{
    if (kind <= BC_UNKNOWN_VALUE)
        return kind == BC_SUM ? make_sum(pool, number, terms, count)
                              : bc_make_product(pool, terms, count);
    bc_formula *node = new_node(pool, kind, number, terms, count);
    if (!node)
        return &bc_zero;
    node->key += negated;
    node->negated = negated;
    if (bc_is_condition(node)) {
        node->low = node->degree = 0;
        node->high = 1;
        node->conditional = true;
        node->passed &= number == BC_DECIDED;
    } else {
        bound_operator(node);
    }
    return node;
}

const bc_formula *bc_formula_constant(bc_pool *pool, double value)
{
    if (value == 0 || value == 1)
        return value == 0 ? &bc_zero : &bc_one;
    bc_formula *node = bc_pool_take(pool, sizeof *node);
    if (!node)
        return &bc_zero;
    *node = (bc_formula){.key = bc_mix_number(BC_SUM, value),
                         .low = value,
                         .high = value,
                         .number = value,
                         .size = 1};
    return node;
}

const bc_formula *bc_formula_counter(bc_pool *pool, unsigned depth)
{
    bc_formula *node = new_node(pool, BC_COUNTER, depth, NULL, 0);
    if (!node)
        return &bc_zero;
    node->low = 0;
    node->degree = 1;
    node->loops = bc_depth_bit(depth);
    node->counted = true;
    return node;
}

const bc_formula *bc_formula_ssa_value(bc_pool *pool, uint32_t value, unsigned depth)
{
    bc_formula *node = new_node(pool, BC_SSA_VALUE, value, NULL, 0);
    if (!node)
        return &bc_zero;
    node->key = bc_mix(node->key, depth);
    node->stepped = depth != 0;
    node->degree = 1;
    node->loops = bc_depth_bit(depth);
    return node;
}

static uint64_t key_of(const bc_unknown *unknown)
{
    uint64_t key =
        bc_mix(bc_mix(unknown->origin, unknown->index), unknown->of ? unknown->of->key : 0);
    bool named = unknown->origin == BC_ORIGIN_SYMBOL || unknown->origin == BC_ORIGIN_RESULT ||
                 unknown->origin == BC_ORIGIN_RECURSION;
    for (const char *at = unknown->label; named && at && *at; at++)
        key = key * 131 + (unsigned char)*at;
    return bc_mix(key, unknown->varies + 2U * unknown->nesting);
}

const bc_formula *bc_formula_unknown(bc_pool *pool, const bc_unknown *unknown)
{
    size_t label_size = unknown->label ? strlen(unknown->label) + 1 : 0;
    bc_unknown *copy = bc_pool_take(pool, sizeof *copy + label_size);
    bc_formula *node = new_node(pool, BC_UNKNOWN_VALUE, 0, NULL, 0);
    if (!copy || !node)
        return &bc_zero;
    *copy = *unknown;
    if (unknown->label)
        copy->label = memcpy(copy + 1, unknown->label, label_size);
    node->key = copy->key = key_of(unknown);
    /* Within one formula, an unknown that is assumed to have two values must be two nodes. */
    if (unknown->low != unknown->high &&
        (unknown->high < INFINITY || unknown->low > BC_DEFAULT_TRIPS))
        node->key = bc_mix_number(bc_mix_number(node->key, unknown->high),
                                  fmax(unknown->low, BC_DEFAULT_TRIPS));
    if (unknown->unit > 1)
        node->key = bc_mix_number(node->key, unknown->unit);
    node->unknown = copy;
    node->varies = unknown->varies;
    node->passed = unknown->origin == BC_ORIGIN_ARGUMENT ||
                   (unknown->origin == BC_ORIGIN_DISTANCE && unknown->of && unknown->of->passed);
    node->degree = 1;
    if (unknown->of) {
        node->arguments = unknown->of->arguments;
        node->height = unknown->of->height + (unknown->of->height < UINT8_MAX);
        node->size = unknown->of->size + (unknown->of->size < UINT16_MAX);
    }
    if (unknown->origin == BC_ORIGIN_ARGUMENT && unknown->index < BC_ARGUMENTS)
        node->arguments = 1U << unknown->index;
    if (unknown->origin == BC_ORIGIN_STRING_LENGTH)
        node->low = 0;
    if (unknown->origin == BC_ORIGIN_TRIPS || unknown->origin == BC_ORIGIN_LIST_LENGTH)
        node->low = 1;
    return node;
}

const bc_formula *bc_simplified_copy(bc_pool *pool, const bc_formula *formula)
{
    size_t size = sizeof *formula + formula->count * sizeof *formula->terms;
    bc_formula *copy = bc_pool_take(pool, size);
    if (!copy)
        return formula;
    memcpy(copy, formula, size);
    copy->simplified = true;
    return copy;
}
