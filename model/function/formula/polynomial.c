/* Sums and products. Small ones are multiplied out and like terms are merged, so that what cancels
 * does. Large ones keep their operands whole, so that no operation takes more than constant time.
 */
#include "builder.h"
#include "sort.h"

#include <math.h>

enum {
    MOST_TERMS = 24,
    MOST_FACTORS = 8,
    MOST_EXPANDED = (BC_FORMULA_TERMS + 1) * (BC_FORMULA_TERMS + 1),
};

/* What is left of two scales that cancel, relative to either. */
static const double ROUNDING = 1e-13;

static int by_key(const void *left, const void *right)
{
    uint64_t first = ((const bc_term *)left)->node->key;
    uint64_t second = ((const bc_term *)right)->node->key;
    return first > second ? 1 : first < second ? -1 : 0;
}

/* `first` is one of the scales that were added up to give this one. */
static bool cancels(double scale, double first)
{
    return !(fabs(scale) > fabs(first) * ROUNDING);
}

BC_BUILDER void add_unless_cancelled(bc_builder *sum, double scale, double first,
                                     const bc_formula *node)
{
    if (!cancels(scale, first))
        bc_add_term(sum, scale, node);
}

BC_BUILDER const bc_formula *finish_sum(bc_pool *pool, bc_builder *sum, bool simplified)
{
    double constant = sum->node->number;
    const bc_term *terms = sum->node->terms;
    if (sum->next == terms || (sum->next == terms + 1 && constant == 0 && terms->scale == 1)) {
        const bc_formula *only = sum->next == terms ? NULL : terms->node;
        bc_arena_shrink(pool->arena, sum->node, 0);
        return bc_mark_simplified(pool, only ? only : bc_formula_constant(pool, constant),
                                  simplified);
    }
    bc_arena_shrink(pool->arena, sum->node, (size_t)((char *)sum->next - (char *)sum->node));
    sum->traits |= simplified * BC_TRAITS_OF(.simplified = true);
    return bc_finish_node(sum, BC_SUM);
}

const bc_formula *bc_formula_total(bc_pool *pool, double constant, bc_term *terms, size_t count)
{
    bc_sort(terms, count, sizeof *terms, by_key);
    for (size_t i = 0; i < count; i++)
        if (bc_is_number(terms[i].node))
            constant += terms[i].scale * terms[i].node->number;
    bc_builder sum = bc_start_node(pool, BC_SUM, constant, count);
    if (!sum.node)
        return &bc_zero;
    for (const bc_term *next = terms, *end = terms + count; next < end;) {
        bc_term term = *next++;
        double first = term.scale;
        for (; next < end && next->node->key == term.node->key; next++)
            term.scale += next->scale;
        if (!bc_is_number(term.node))
            add_unless_cancelled(&sum, term.scale, first, term.node);
    }
    return finish_sum(pool, &sum, false);
}

/* As bc_view_sum, but a long sum is one term. */
BC_BUILDER void view_short_sum(const bc_formula *formula, bc_sum_view *view)
{
    if (formula->kind == BC_SUM && formula->count <= MOST_TERMS) {
        view->constant = formula->number;
        view->count = formula->count;
        view->terms = formula->terms;
    } else {
        *view = (bc_sum_view){0, 1, &view->only, {1, formula}};
    }
}

/* Merges two lists of terms that are in order. Inlined for the operands that are often constant. */
BC_BUILDER const bc_formula *merge(bc_pool *pool, const bc_formula *left, double scale,
                                   const bc_formula *right)
{
    bc_sum_view first;
    bc_sum_view second;
    view_short_sum(left, &first);
    view_short_sum(right, &second);
    bc_builder sum = bc_start_node(pool, BC_SUM, first.constant + scale * second.constant,
                                   first.count + second.count);
    if (!sum.node)
        return &bc_zero;
    const bc_term *one = first.terms;
    const bc_term *end = one + first.count;
    for (const bc_term *other = second.terms; other < second.terms + second.count; other++) {
        for (; one < end && one->node->key < other->node->key; one++)
            bc_add_term(&sum, one->scale, one->node);
        double scaled = scale * other->scale;
        if (one < end && one->node->key == other->node->key) {
            add_unless_cancelled(&sum, one->scale + scaled, one->scale, one->node);
            one++;
        } else {
            add_unless_cancelled(&sum, scaled, scaled, other->node);
        }
    }
    for (; one < end; one++)
        bc_add_term(&sum, one->scale, one->node);
    return finish_sum(pool, &sum, left->simplified | right->simplified);
}

__attribute__((noinline)) static const bc_formula *add(bc_pool *pool, const bc_formula *left,
                                                       double scale, const bc_formula *right)
{
    return merge(pool, left, scale, right);
}

__attribute__((noinline)) static const bc_formula *scaled(bc_pool *pool, double scale,
                                                          const bc_formula *formula)
{
    static const bc_formula zero = {.number = 0};
    return merge(pool, &zero, scale, formula);
}

__attribute__((noinline)) static const bc_formula *shifted(bc_pool *pool, const bc_formula *formula,
                                                           double offset)
{
    static const bc_formula one = {.number = 1};
    return merge(pool, formula, offset, &one);
}

const bc_formula *bc_formula_add(bc_pool *pool, const bc_formula *left, double scale,
                                 const bc_formula *right)
{
    if (scale == 0 || right == &bc_zero)
        return left;
    if (scale == 1 && left == &bc_zero)
        return right;
    if (bc_is_number(right) && !right->simplified)
        return bc_is_number(left) && !left->simplified
                   ? bc_formula_constant(pool, left->number + scale * right->number)
                   : shifted(pool, left, scale * right->number);
    return left == &bc_zero ? scaled(pool, scale, right) : add(pool, left, scale, right);
}

const bc_formula *bc_formula_scale(bc_pool *pool, const bc_formula *formula, double scale)
{
    return bc_formula_add(pool, &bc_zero, scale, formula);
}

const bc_formula *bc_formula_offset(bc_pool *pool, const bc_formula *formula, double offset)
{
    return bc_formula_add(pool, formula, offset, &bc_one);
}

double bc_constant_sum(const bc_formula *left, double scale, const bc_formula *right)
{
    bc_sum_view first;
    bc_sum_view second;
    view_short_sum(left, &first);
    view_short_sum(right, &second);
    if (first.count != second.count)
        return NAN;
    for (uint32_t i = 0; i < first.count; i++)
        if (first.terms[i].node->key != second.terms[i].node->key ||
            !cancels(first.terms[i].scale + scale * second.terms[i].scale, first.terms[i].scale))
            return NAN;
    return first.constant + scale * second.constant;
}

double bc_coefficient(const bc_formula *formula, const bc_formula *node)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    for (uint32_t i = 0; i < sum.count; i++)
        if (sum.terms[i].node->key == node->key)
            return sum.terms[i].scale;
    return 0;
}

static bool inverts(const bc_formula *left, const bc_formula *right)
{
    return left->kind == BC_RECIPROCAL && bc_operand(left, 0)->key == right->key;
}

static bool test_the_same(const bc_formula *left, const bc_formula *right)
{
    return bc_is_condition(left) && left->kind == right->kind &&
           bc_operand(left, 0)->key == bc_operand(right, 0)->key &&
           bc_operand(left, left->count - 1)->key == bc_operand(right, right->count - 1)->key;
}

/* Returns false if the product becomes 0. */
static bool add_factor(bc_term *factors, uint32_t *count, const bc_formula *factor)
{
    for (uint32_t i = 0; i < *count; i++) {
        const bc_formula *other = factors[i].node;
        if (test_the_same(other, factor))
            return other->negated == factor->negated;
        if (inverts(other, factor) || inverts(factor, other)) {
            factors[i] = factors[--*count];
            return true;
        }
    }
    factors[(*count)++] = (bc_term){1, factor};
    return true;
}

static const bc_formula *product_of(bc_pool *pool, bc_term *factors, uint32_t count)
{
    if (count < 2)
        return count ? factors[0].node : &bc_one;
    bc_sort(factors, count, sizeof *factors, by_key);
    return bc_make_product(pool, factors, count);
}

static bool is_short_product(const bc_formula *formula)
{
    return formula->kind == BC_PRODUCT && formula->count <= MOST_FACTORS;
}

static const bc_formula *product(bc_pool *pool, const bc_formula *left, const bc_formula *right)
{
    bc_term factors[2 * MOST_FACTORS];
    uint32_t count = is_short_product(left) ? left->count : 1;
    for (uint32_t i = 0; i < count; i++)
        factors[i] = is_short_product(left) ? left->terms[i] : (bc_term){1, left};
    bool opens = is_short_product(right);
    for (uint32_t i = 0; i < (opens ? right->count : 1); i++)
        if (!add_factor(factors, &count, opens ? bc_operand(right, i) : right))
            return &bc_zero;
    return product_of(pool, factors, count);
}

static bc_term as_term(const bc_formula *formula)
{
    bool lone = formula->kind == BC_SUM && formula->count == 1 && formula->number == 0;
    return lone ? formula->terms[0] : (bc_term){1, formula};
}

static const bc_formula *multiply(bc_pool *pool, const bc_formula *left, const bc_formula *right,
                                  size_t most_terms)
{
    if (bc_is_number(left))
        return bc_formula_scale(pool, right, left->number);
    if (bc_is_number(right))
        return bc_formula_scale(pool, left, right->number);
    bc_sum_view first;
    bc_sum_view second;
    bc_view_sum(left, &first);
    bc_view_sum(right, &second);
    if ((size_t)(first.count + 1) * (second.count + 1) > most_terms) {
        bc_term one = as_term(left);
        bc_term other = as_term(right);
        return bc_formula_scale(pool, product(pool, one.node, other.node), one.scale * other.scale);
    }
    bc_term terms[MOST_EXPANDED];
    size_t count = 0;
    for (const bc_term *one = first.terms; one < first.terms + first.count; one++) {
        if (second.constant != 0)
            terms[count++] = (bc_term){one->scale * second.constant, one->node};
        for (const bc_term *other = second.terms; other < second.terms + second.count; other++)
            terms[count++] =
                (bc_term){one->scale * other->scale, product(pool, one->node, other->node)};
    }
    for (const bc_term *other = second.terms;
         first.constant != 0 && other < second.terms + second.count; other++)
        terms[count++] = (bc_term){other->scale * first.constant, other->node};
    return bc_formula_total(pool, first.constant * second.constant, terms, count);
}

const bc_formula *bc_formula_multiply(bc_pool *pool, const bc_formula *left,
                                      const bc_formula *right)
{
    if (left == &bc_one || right == &bc_one)
        return left == &bc_one ? right : left;
    /* Nothing cancels across a condition. */
    size_t most_terms = left->conditional || right->conditional ? 0 : MOST_TERMS;
    return bc_mark_simplified(pool, multiply(pool, left, right, most_terms),
                              left->simplified || right->simplified);
}

const bc_formula *bc_formula_product(bc_pool *pool, const bc_formula *const *factors, size_t count)
{
    /* Factors that are neither sums nor products need only one node between them. */
    bc_term simple[2 * MOST_FACTORS];
    uint32_t simple_count = 0;
    const bc_formula *rest = &bc_one;
    for (size_t i = 0; i < count; i++) {
        if (factors[i]->kind <= BC_PRODUCT || simple_count == 2 * MOST_FACTORS)
            rest = bc_formula_multiply(pool, rest, factors[i]);
        else if (!add_factor(simple, &simple_count, factors[i]))
            return &bc_zero;
    }
    return bc_formula_multiply(pool, product_of(pool, simple, simple_count), rest);
}

const bc_formula *bc_formula_expand(bc_pool *pool, const bc_formula *left, const bc_formula *right)
{
    return multiply(pool, left, right, MOST_EXPANDED);
}
