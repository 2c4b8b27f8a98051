/* Reduces a formula to the polynomial that it follows around one binding. */
#include "evaluate.h"
#include "rewrite.h"

#include <math.h>
#include <string.h>

/* The size limit, in nodes. The parts of a formula that a caller's constants could change are worth
 * more room than the rest, and more again if they repeat, as a vector loop's guards do. */
enum { LARGEST_KEPT = 24, LARGEST_PASSED = 2000, HIGHEST_KEPT = 40, MOST_TERMS_KEPT = 5 };
enum { LARGEST_REPETITIVE = 20000, MOST_DISTINCT = 400 };
enum { TERMS_ON_STACK = 96 };

typedef struct reduction {
    bc_binding *binding;
    uint32_t most_terms; /* besides the constant */
    double least_share;  /* of a sum, for a term that no argument changes */
} reduction;

static bc_binding *binding_of(const bc_rewriter *rewriter)
{
    return ((const reduction *)rewriter->context)->binding;
}

static const bc_formula *number_for(bc_rewriter *rewriter, const bc_formula *node)
{
    return bc_formula_constant(rewriter->pool, bc_formula_value(binding_of(rewriter), node));
}

/* Moves the lightest terms into the constant. */
static const bc_formula *trim(bc_rewriter *rewriter, const bc_formula *sum)
{
    const reduction *how = rewriter->context;
    if (sum->kind != BC_SUM || sum->count <= how->most_terms)
        return sum;
    bc_term kept[BC_FORMULA_TERMS];
    double values[BC_FORMULA_TERMS];
    double constant = sum->number;
    uint32_t count = 0;
    for (const bc_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        double value = term->scale * bc_formula_value(how->binding, term->node);
        uint32_t at = count++;
        for (; at && fabs(values[at - 1]) < fabs(value); at--) {
            kept[at] = kept[at - 1];
            values[at] = values[at - 1];
        }
        kept[at] = *term;
        values[at] = value;
        if (count > how->most_terms)
            constant += values[--count];
    }
    return bc_mark_simplified(rewriter->pool,
                              bc_formula_total(rewriter->pool, constant, kept, count), true);
}

static const bc_formula *reduce_sum(bc_rewriter *rewriter, const bc_formula *sum)
{
    const reduction *how = rewriter->context;
    static const double COLD_SCALE = 1e-4;
    double whole = fabs(bc_formula_value(how->binding, sum));
    bc_term terms[TERMS_ON_STACK];
    size_t count = 0;
    double constant = sum->number;
    bool simplified = false;
    for (const bc_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        double value = term->scale * bc_formula_value(how->binding, term->node);
        bool cold = fabs(term->scale) < COLD_SCALE && fabs(value) < COLD_SCALE * whole;
        if ((cold || (fabs(value) < how->least_share * whole && !term->node->passed)) &&
            !term->node->loops) {
            constant += value;
            continue;
        }
        const bc_formula *reduced = bc_rewrite(rewriter, term->node);
        simplified |= reduced->simplified;
        bc_sum_view part;
        bc_view_sum(reduced, &part);
        if (count + part.count > TERMS_ON_STACK) {
            bc_sum_view fewer;
            bc_view_sum(trim(rewriter, bc_formula_total(rewriter->pool, constant, terms, count)),
                        &fewer);
            memcpy(terms, fewer.terms, fewer.count * sizeof *terms);
            count = fewer.count;
            constant = fewer.constant;
        }
        constant += term->scale * part.constant;
        for (uint32_t i = 0; i < part.count; i++)
            terms[count++] = (bc_term){term->scale * part.terms[i].scale, part.terms[i].node};
    }
    sum = trim(rewriter, bc_formula_total(rewriter->pool, constant, terms, count));
    return bc_mark_simplified(rewriter->pool, sum, simplified);
}

static const bc_formula *reduce_product(bc_rewriter *rewriter, const bc_formula *product)
{
    const bc_formula *result = &bc_one;
    bool simplified = false;
    for (uint32_t i = 0; i < product->count; i++)
        if (bc_is_condition(bc_operand(product, i)) &&
            bc_formula_value(binding_of(rewriter), bc_operand(product, i)) == 0)
            return &bc_zero;
    for (uint32_t i = 0; i < product->count && !bc_equals(result, 0); i++) {
        const bc_formula *factor = bc_rewrite(rewriter, bc_operand(product, i));
        result = trim(rewriter, bc_formula_expand(rewriter->pool, result, factor));
        simplified |= factor->simplified || result->simplified;
    }
    return bc_mark_simplified(rewriter->pool, result, simplified);
}

/* The sum of a product over a counter k: that of k to the power p, below n, is close to
 * n^(p + 1) / (p + 1) - n^p / 2. */
static const bc_formula *sum_of_term(bc_rewriter *rewriter, const bc_formula *node, unsigned depth,
                                     const bc_formula *count)
{
    bc_pool *pool = rewriter->pool;
    unsigned power = 0;
    const bc_formula *result = &bc_one;
    for (uint32_t i = 0; i < (node->kind == BC_PRODUCT ? node->count : 1); i++) {
        const bc_formula *factor = node->kind == BC_PRODUCT ? bc_operand(node, i) : node;
        bool counts = factor->kind == BC_COUNTER && factor->number == depth;
        if (!counts && (factor->loops & bc_depth_bit(depth)))
            factor = number_for(rewriter, factor);
        power += counts;
        result = trim(rewriter, bc_formula_expand(pool, result, counts ? count : factor));
    }
    const bc_formula *last = bc_formula_scale(pool, count, 1.0 / (power + 1));
    return bc_formula_expand(pool, result, bc_formula_offset(pool, last, power ? -0.5 : 0));
}

/* Follows the body as it is at the middle iteration, and scales the result to the true value. */
static const bc_formula *reduce_series(bc_rewriter *rewriter, const bc_formula *series)
{
    bc_binding *binding = binding_of(rewriter);
    unsigned depth = (unsigned)series->number;
    const bc_formula *count = bc_rewrite(rewriter, bc_operand(series, 0));
    double trips = bc_formula_value(binding, count);
    double wanted = bc_formula_value(binding, series);
    bc_set_counter(binding, depth, floor(trips / 2));
    bc_sum_view body;
    bc_view_sum(bc_rewrite(rewriter, bc_operand(series, 1)), &body);
    const bc_formula *result = bc_formula_scale(rewriter->pool, count, body.constant);
    for (const bc_term *term = body.terms; term < body.terms + body.count; term++) {
        const bc_formula *part = trim(rewriter, sum_of_term(rewriter, term->node, depth, count));
        result = trim(rewriter, bc_formula_add(rewriter->pool, result, term->scale, part));
    }
    double found = bc_formula_value(binding, result);
    if (found > 0)
        return bc_formula_scale(rewriter->pool, result, wanted / found);
    return bc_formula_scale(rewriter->pool, count, trips > 0 ? wanted / trips : 0);
}

static const bc_formula *reduce(bc_rewriter *rewriter, const bc_formula *node)
{
    bc_binding *binding = binding_of(rewriter);
    if (node->plain && node->kind != BC_SUM)
        return node;
    switch (node->kind) {
    case BC_SUM:
        return reduce_sum(rewriter, node);
    case BC_PRODUCT:
        return reduce_product(rewriter, node);
    case BC_SERIES:
        return reduce_series(rewriter, node);
    case BC_COUNTER:
        return node;
    case BC_FLOOR: {
        const bc_formula *whole = bc_rewrite(rewriter, bc_operand(node, 0));
        double lost = bc_formula_value(binding, whole) - bc_formula_value(binding, node);
        return bc_formula_offset(rewriter->pool, whole, -lost);
    }
    case BC_REMAINDER: {
        /* That of a wide mask or a narrow type is the number itself. */
        double whole = bc_formula_value(binding, bc_operand(node, 0));
        bool intact = whole == bc_formula_value(binding, node) && node->high >= BC_DEFAULT_TRIPS;
        return intact ? bc_rewrite(rewriter, bc_operand(node, 0)) : number_for(rewriter, node);
    }
    case BC_MINIMUM:
    case BC_MAXIMUM: {
        double left = bc_formula_value(binding, bc_operand(node, 0));
        double right = bc_formula_value(binding, bc_operand(node, 1));
        bool second = left == right ? bc_operand(node, 1)->degree > bc_operand(node, 0)->degree
                                    : (right < left) == (node->kind == BC_MINIMUM);
        return bc_rewrite(rewriter, bc_operand(node, second));
    }
    case BC_LOGARITHM:
    case BC_SQUARE_ROOT:
        return node->loops ? number_for(rewriter, node) : NULL;
    default:
        return number_for(rewriter, node);
    }
}

const bc_formula *bc_formula_polynomial(bc_pool *pool, bc_binding *binding,
                                        const bc_formula *formula)
{
    return bc_rewrite_once(pool, formula, reduce, &(reduction){binding, BC_FORMULA_TERMS - 1, 0});
}

static bool is_small(const bc_formula *formula, unsigned largest)
{
    bool is_short = formula->plain && formula->count <= MOST_TERMS_KEPT;
    return is_short || (formula->size <= largest && formula->height <= HIGHEST_KEPT);
}

static bool count_node(void *context, const bc_formula *node)
{
    (void)node;
    return ++*(unsigned *)context <= MOST_DISTINCT;
}

static bool is_repetitive(const bc_formula *formula)
{
    unsigned distinct = 0;
    if (!is_small(formula, LARGEST_REPETITIVE))
        return false;
    bc_formula_visit(formula, count_node, &distinct);
    return distinct <= MOST_DISTINCT;
}

const bc_formula *bc_formula_simplify(bc_pool *pool, bc_binding *binding, const bc_formula *formula)
{
    static const double LEAST_SHARE = 0.02;
    if (is_small(formula, LARGEST_KEPT))
        return formula;
    /* The terms that depend on arguments stay exact if they can. */
    const bc_formula *exact = &bc_zero;
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    bc_term *terms = formula->passed ? bc_pool_take(pool, 2 * sum.count * sizeof *terms) : NULL;
    const bc_formula *rest = formula;
    if (terms) {
        size_t counts[2] = {0, 0};
        for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++)
            terms[term->node->passed * sum.count + counts[term->node->passed]++] = *term;
        exact = bc_formula_total(pool, 0, terms + sum.count, counts[1]);
        if (!exact->plain && (is_small(exact, LARGEST_PASSED) || is_repetitive(exact)))
            rest = bc_formula_total(pool, sum.constant, terms, counts[0]);
        else
            exact = &bc_zero;
    }
    if (exact != &bc_zero && is_small(rest, LARGEST_KEPT))
        return formula;
    rest = bc_rewrite_once(pool, rest, reduce, &(reduction){binding, MOST_TERMS_KEPT, LEAST_SHARE});
    return bc_mark_simplified(pool, bc_formula_add(pool, rest, 1, exact), true);
}
