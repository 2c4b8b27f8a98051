/* Turns a formula into text, with the values that its unknowns have. */
#include "formula_text.h"

#include "function/formula/node.h"
#include "function/formula/sort.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED_VALUES = 4, BRIEF_LENGTH = 56, BRIEF_TERMS = 3 };

/* Of the heaviest term, for another to be kept in brief. */
static const double least_term_share = 0.02;
static const double largest_assumed_figure = 1e9;

bool bc_is_worth_showing(double figure, bool assumed)
{
    return !assumed || figure < largest_assumed_figure;
}

const char *bc_loop_assumption(const bc_loop_cost *loop)
{
    if (loop->assumes_unit_stride)
        return loop->assumes_no_overlap ? "a stride of 1 and no overlap" : "a stride of 1";
    return loop->assumes_no_overlap ? "no overlap" : NULL;
}

bool bc_unknown_answers_to(const bc_unknown *unknown, const char *name)
{
    char own[BC_UNKNOWN_NAME_SIZE];
    bc_unknown_name(unknown, own);
    if (strcmp(own, name) != 0 && unknown->origin == BC_ORIGIN_ARGUMENT)
        snprintf(own, sizeof own, "arg%u", unknown->index + 1);
    return strcmp(own, name) == 0;
}

static void keep_on_one_line(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';
}

static bool is_given(const bc_unknown *unknown, const bc_binding *binding)
{
    for (size_t i = 0; i < binding->value_count; i++)
        if (bc_unknown_answers_to(unknown, binding->values[i].name))
            return true;
    return false;
}

/* Formulas count a distance in elements. */
static double value_as_shown(const bc_unknown *unknown, bc_binding *binding)
{
    double unit = unknown->origin == BC_ORIGIN_DISTANCE ? fmax(1, unknown->unit) : 1;
    return bc_unknown_value(binding, unknown) / unit;
}

static void show_unknown(const bc_unknown *unknown, bc_binding *binding, bc_shown_unknown *shown)
{
    bc_unknown_name(unknown, shown->name);
    keep_on_one_line(shown->name);
    shown->value = value_as_shown(unknown, binding);
    shown->given = is_given(unknown, binding);
}

void bc_list_values(const bc_formula_text *shown, char text[BC_FORMULA_TEXT_SIZE])
{
    size_t length = 0;
    *text = '\0';
    for (size_t i = 0; i < shown->unknown_count && i < MOST_LISTED_VALUES; i++)
        length +=
            (size_t)snprintf(text + length, BC_FORMULA_TEXT_SIZE - length, "%s%s = %.9g",
                             i ? ", " : "", shown->unknowns[i].name, shown->unknowns[i].value);
    if (shown->unknown_count > MOST_LISTED_VALUES)
        snprintf(text + length, BC_FORMULA_TEXT_SIZE - length, ", ...");
}

static bc_binding *binding_of(bc_pool *pool, const bc_function_options *options)
{
    return bc_pool_binding(pool, options->trips, options->values, options->value_count);
}

typedef struct weighed_term {
    bc_term term;
    double weight;
} weighed_term;

static int heaviest_first(const void *left, const void *right)
{
    const weighed_term *first = left;
    const weighed_term *second = right;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->term.node->key < second->term.node->key ? -1 : 1;
}

static bool is_brief(const bc_formula *formula)
{
    char text[BRIEF_LENGTH + 2];
    return bc_formula_print(formula, text, sizeof text) <= BRIEF_LENGTH;
}

/* The heaviest term, and as many of the next as matter and fit. NULL if that is all of them. */
static const bc_formula *main_terms(bc_pool *pool, bc_binding *binding,
                                    const bc_formula *polynomial)
{
    bc_sum_view sum;
    bc_view_sum(polynomial, &sum);
    weighed_term *terms = bc_pool_take(pool, (sum.count + 1) * sizeof *terms);
    if (!terms)
        return NULL;
    uint32_t count = 0;
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++)
        terms[count++] =
            (weighed_term){*term, fabs(term->scale * bc_formula_value(binding, term->node))};
    if (sum.constant != 0)
        terms[count++] = (weighed_term){{sum.constant, &bc_one}, fabs(sum.constant)};
    bc_sort(terms, count, sizeof *terms, heaviest_first);

    const bc_formula *kept = &bc_zero;
    for (uint32_t i = 0; i < count; i++) {
        const bc_formula *longer =
            bc_formula_add(pool, kept, terms[i].term.scale, terms[i].term.node);
        if (i && (i == BRIEF_TERMS || terms[i].weight < least_term_share * terms[0].weight ||
                  !is_brief(longer)))
            return kept;
        kept = longer;
    }
    return NULL;
}

static double largest_coefficient(const bc_formula *polynomial)
{
    bc_sum_view sum;
    bc_view_sum(polynomial, &sum);
    double largest = fabs(sum.constant);
    for (uint32_t i = 0; i < sum.count; i++)
        largest = fmax(largest, fabs(sum.terms[i].scale));
    return largest;
}

void bc_formula_to_text(bc_text_style style, bc_pool *pool, const bc_function_options *options,
                        const bc_formula *formula, bc_formula_text *shown)
{
    static const char more[] = " + ...";
    shown->text[0] = '\0';
    shown->unknown_count = 0;
    shown->abridged = false;
    shown->largest_coefficient = 0;
    shown->simplified = formula && bc_formula_is_simplified(formula);
    if (!formula)
        return;
    bc_binding *binding = binding_of(pool, options);
    const bc_formula *polynomial = bc_formula_polynomial(pool, binding, formula);
    size_t room = sizeof shown->text - strlen(more);
    size_t length = bc_formula_print(polynomial, shown->text, room);
    const bc_formula *part = style == BC_TEXT_BRIEF && length > BRIEF_LENGTH
                                 ? main_terms(pool, binding, polynomial)
                                 : NULL;
    if (part) {
        bc_formula_print(part, shown->text, room);
        memcpy(strchr(shown->text, '\0'), more, sizeof more);
        shown->abridged = true;
    }
    keep_on_one_line(shown->text);
    shown->largest_coefficient = largest_coefficient(part ? part : polynomial);
    if (style == BC_TEXT_BARE)
        return;
    /* If only the constant is left, the others' unknowns still say that the cost varies. */
    const bc_unknown *unknowns[BC_SHOWN_UNKNOWNS];
    shown->unknown_count = bc_formula_unknowns(part && !bc_is_number(part) ? part : polynomial,
                                               unknowns, BC_SHOWN_UNKNOWNS);
    for (size_t i = 0; i < shown->unknown_count; i++)
        show_unknown(unknowns[i], binding, &shown->unknowns[i]);
}

/* The part of a term's value that counts towards the weight. */
static double discount_of(const bc_formula *term, bc_binding *binding)
{
    double largest = 1;
    double product = 1;
    for (uint32_t i = 0; term->kind == BC_PRODUCT && i < term->count; i++) {
        const bc_formula *factor = bc_operand(term, i);
        const bc_unknown *unknown = bc_formula_as_unknown(factor);
        if (unknown && is_given(unknown, binding))
            continue;
        double size =
            unknown ? value_as_shown(unknown, binding) : bc_formula_value(binding, factor);
        largest = fmax(largest, size);
        product *= fmax(1, size);
    }
    return fmin(1, BC_NEST_WEIGHT * largest / product);
}

bool bc_formula_weight(bc_pool *pool, const bc_function_options *options, const bc_formula *formula,
                       double *weight, unsigned *degree)
{
    if (!formula || bc_formula_degree(formula) < 2)
        return false;
    bc_binding *binding = binding_of(pool, options);
    bc_sum_view sum;
    bc_view_sum(bc_formula_polynomial(pool, binding, formula), &sum);
    double value = sum.constant;
    double discounted = sum.constant;
    double heaviest = 0;
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        double part = term->scale * bc_formula_value(binding, term->node);
        value += part;
        discounted += part * discount_of(term->node, binding);
        if (part > heaviest) {
            heaviest = part;
            *degree = bc_formula_degree(term->node);
        }
    }
    if (discounted >= (1 - least_term_share) * value)
        return false;
    *weight = fmax(1, discounted);
    return true;
}
