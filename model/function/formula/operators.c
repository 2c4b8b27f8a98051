/* Quotients, clamps, conditions and series, each folded where its operands allow. */
#include "node.h"

#include <math.h>

/* A quotient is a product with a rounded reciprocal, so it may fall just short of a whole number.*/
static const double SLACK = 1e-7;
static const double HIGHEST_EXPONENT = 64;
enum { MOST_SHARED = 4 };

double bc_apply(bc_node_kind kind, double left, double right)
{
    switch (kind) {
    case BC_FLOOR:
        return floor(left + SLACK);
    case BC_REMAINDER:
        return right > 0 ? fmax(0, left - right * floor(left / right + SLACK)) : 0;
    case BC_RECIPROCAL:
        return left == 0 ? 0 : 1 / left;
    case BC_LOGARITHM:
        return left > 1 ? log2(left) : 0;
    case BC_POWER:
        return exp2(fmin(left, HIGHEST_EXPONENT));
    case BC_SQUARE_ROOT:
        return sqrt(fmax(left, 0));
    case BC_MINIMUM:
        return left < right ? left : right;
    case BC_MAXIMUM:
        return left > right ? left : right;
    case BC_IS_ZERO:
        return fabs(left) < SLACK;
    case BC_IS_NEGATIVE:
        return left < -SLACK;
    case BC_IS_BELOW:
        return (left < -SLACK) == (right < -SLACK) ? left < right - SLACK : right < -SLACK;
    default:
        return 0;
    }
}

static const bc_formula *make(bc_pool *pool, bc_node_kind kind, double number, bool negated,
                              const bc_formula *left, const bc_formula *right)
{
    bc_term terms[] = {{1, left}, {1, right}};
    return bc_make_node(pool, kind, number, negated, terms, right ? 2 : 1);
}

static bool is_whole(double number)
{
    return number == floor(number);
}

/* Takes the terms that are whole numbers out of the rounding. */
static const bc_formula *round_down(bc_pool *pool, const bc_formula *formula)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    const bc_formula *whole = bc_formula_constant(pool, floor(sum.constant));
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        bc_node_kind kind = term->node->kind;
        if (is_whole(term->scale) &&
            (kind == BC_FLOOR || kind == BC_SSA_VALUE || kind == BC_CONTENTS || kind == BC_COUNTER))
            whole = bc_formula_add(pool, whole, term->scale, term->node);
    }
    const bc_formula *rest = bc_formula_add(pool, formula, -1, whole);
    if (bc_apply(BC_FLOOR, rest->low, 0) == bc_apply(BC_FLOOR, rest->high, 0))
        return bc_formula_offset(pool, whole, bc_apply(BC_FLOOR, rest->low, 0));
    return bc_formula_add(pool, whole, 1, make(pool, BC_FLOOR, 0, false, rest, NULL));
}

static const bc_formula *extreme(bc_pool *pool, bc_node_kind kind, const bc_formula *left,
                                 const bc_formula *right)
{
    const bc_formula *difference = bc_formula_add(pool, left, -1, right);
    if (difference->high <= 0 || difference->low >= 0)
        return (difference->high <= 0) == (kind == BC_MINIMUM) ? left : right;
    /* What both sides have is taken out, so that it can cancel. */
    bc_sum_view sum;
    bc_view_sum(left, &sum);
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count && sum.count <= MOST_SHARED;
         term++)
        if (right->count <= MOST_SHARED && bc_coefficient(right, term->node) == term->scale)
            return bc_formula_add(
                pool,
                bc_formula_apply(pool, kind, bc_formula_add(pool, left, -term->scale, term->node),
                                 bc_formula_add(pool, right, -term->scale, term->node)),
                term->scale, term->node);
    return left->key < right->key ? make(pool, kind, 0, false, left, right)
                                  : make(pool, kind, 0, false, right, left);
}

const bc_formula *bc_formula_apply(bc_pool *pool, bc_node_kind kind, const bc_formula *left,
                                   const bc_formula *right)
{
    if (bc_is_number(left) && (!right || bc_is_number(right)))
        return bc_formula_constant(pool, bc_apply(kind, left->number, right ? right->number : 0));
    if (kind == BC_FLOOR)
        return round_down(pool, left);
    if (right && kind != BC_REMAINDER)
        return extreme(pool, kind, left, right);
    if (right && left->low >= 0 && left->high < right->low)
        return left;
    if (kind == BC_RECIPROCAL && left->kind == BC_SUM && left->count == 1 && left->number == 0)
        return bc_formula_scale(pool, make(pool, kind, 0, false, bc_operand(left, 0), NULL),
                                1 / left->terms[0].scale);
    return make(pool, kind, 0, false, left, right);
}

const bc_formula *bc_formula_min(bc_pool *pool, const bc_formula *left, const bc_formula *right)
{
    return bc_formula_apply(pool, BC_MINIMUM, left, right);
}

const bc_formula *bc_formula_max(bc_pool *pool, const bc_formula *left, const bc_formula *right)
{
    return bc_formula_apply(pool, BC_MAXIMUM, left, right);
}

const bc_formula *bc_formula_divide(bc_pool *pool, const bc_formula *left, const bc_formula *right)
{
    return bc_formula_multiply(pool, left, bc_formula_apply(pool, BC_RECIPROCAL, right, NULL));
}

/* 1 or 0 if the operands' ranges settle the test, and otherwise -1. */
static int settled(bc_node_kind kind, const bc_formula *left, const bc_formula *right)
{
    if (bc_is_number(left) && (!right || bc_is_number(right)))
        return (int)bc_apply(kind, left->number, right ? right->number : 0);
    if (kind == BC_IS_ZERO)
        return left->low > SLACK || left->high < -SLACK ? 0 : -1;
    if (!right)
        return left->high < -SLACK ? 1 : left->low >= 0 ? 0 : -1;
    if (bc_equals(right, 0) || left->key == right->key)
        return 0;
    if (left->low < 0 || right->low < 0)
        return -1;
    return left->high < right->low ? 1 : left->low >= right->high ? 0 : -1;
}

const bc_formula *bc_formula_test(bc_pool *pool, bc_node_kind kind, bool negated,
                                  const bc_formula *left, const bc_formula *right, double odds)
{
    int answer = settled(kind, left, right);
    if (answer >= 0)
        return answer != negated ? &bc_one : &bc_zero;
    if (kind == BC_IS_ZERO && left->kind == BC_SUM && left->terms[0].scale < 0)
        left = bc_formula_scale(pool, left, -1);
    return make(pool, kind, odds, negated, left, right);
}

const bc_formula *bc_formula_not(bc_pool *pool, const bc_formula *condition)
{
    if (!bc_is_condition(condition))
        return bc_formula_add(pool, &bc_one, -1, condition);
    double odds = condition->number == BC_DECIDED ? BC_DECIDED : 1 - condition->number;
    return bc_make_node(pool, condition->kind, odds, !condition->negated, condition->terms,
                        condition->count);
}

const bc_formula *bc_formula_select(bc_pool *pool, const bc_formula *condition,
                                    const bc_formula *if_true, const bc_formula *if_false)
{
    if (bc_is_condition(condition) && condition->negated)
        return bc_formula_select(pool, bc_formula_not(pool, condition), if_false, if_true);
    const bc_formula *gain = bc_formula_add(pool, if_true, -1, if_false);
    if (condition->kind == BC_IS_NEGATIVE || condition->kind == BC_IS_BELOW) {
        const bc_formula *tested = bc_operand(condition, 0);
        if (condition->kind == BC_IS_BELOW)
            tested = bc_formula_add(pool, tested, -1, bc_operand(condition, 1));
        /* `a < b` and `a <= b` choose the same. */
        double least = bc_constant_sum(gain, -1, tested);
        double most = bc_constant_sum(gain, 1, tested);
        if (least == 0 || least == 1)
            return bc_formula_min(pool, if_true, if_false);
        if (most == 0 || most == -1)
            return bc_formula_max(pool, if_true, if_false);
    }
    return bc_formula_add(pool, if_false, 1, bc_formula_multiply(pool, condition, gain));
}

const bc_formula *bc_formula_series(bc_pool *pool, unsigned depth, const bc_formula *count,
                                    const bc_formula *body)
{
    if (!(body->loops & bc_depth_bit(depth)) || bc_equals(count, 0))
        return bc_formula_multiply(pool, count, body);
    return make(pool, BC_SERIES, depth, false, count, body);
}
