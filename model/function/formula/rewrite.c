/* Rewriting, and its plain uses: copying and substituting. */
#include "rewrite.h"

#include <math.h>
#include <string.h>

enum { TERMS_ON_STACK = 32 };
/* In nodes. Redoing a part of so small a formula is quicker than remembering it. */
enum { SMALL_FORMULA = 24 };

void bc_rewriter_start(bc_rewriter *rewriter, bc_pool *pool, bc_rule *rule, void *context)
{
    rewriter->pool = pool;
    rewriter->rule = rule;
    rewriter->context = context;
    rewriter->loops = 0;
    rewriter->remembers = true;
    rewriter->reenters = false;
    rewriter->done.capacity = 0;
}

void bc_rewriter_end(bc_rewriter *rewriter)
{
    bc_memo_free(&rewriter->done);
}

/* Room for `count` terms: `few`, if they fit there. NULL if there is no memory. */
static bc_term *room_for(bc_pool *pool, size_t count, bc_term few[TERMS_ON_STACK])
{
    return count <= TERMS_ON_STACK ? few : bc_pool_take(pool, count * sizeof *few);
}

static bool is_short_sum(const bc_formula *formula)
{
    return formula->kind == BC_SUM && formula->count <= TERMS_ON_STACK;
}

static const bc_formula *rebuild_sum(bc_rewriter *rewriter, const bc_formula *sum)
{
    bc_term few[2][TERMS_ON_STACK];
    bc_term *parts = room_for(rewriter->pool, sum->count, few[0]);
    size_t count = 0;
    bool changed = false;
    for (uint32_t i = 0; parts && i < sum->count; i++) {
        parts[i] = (bc_term){sum->terms[i].scale, bc_rewrite(rewriter, bc_operand(sum, i))};
        count += is_short_sum(parts[i].node) ? parts[i].node->count : 1;
        changed |= parts[i].node != bc_operand(sum, i);
    }
    bc_term *terms = changed ? room_for(rewriter->pool, count, few[1]) : NULL;
    if (!terms)
        return sum;
    double constant = sum->number;
    bool simplified = false;
    count = 0;
    for (const bc_term *part = parts; part < parts + sum->count; part++) {
        simplified |= part->node->simplified;
        if (!is_short_sum(part->node)) {
            terms[count++] = *part;
            continue;
        }
        constant += part->scale * part->node->number;
        for (uint32_t i = 0; i < part->node->count; i++)
            terms[count++] =
                (bc_term){part->scale * part->node->terms[i].scale, bc_operand(part->node, i)};
    }
    return bc_mark_simplified(rewriter->pool,
                              bc_formula_total(rewriter->pool, constant, terms, count), simplified);
}

static const bc_formula *rebuild_product(bc_rewriter *rewriter, const bc_formula *product)
{
    const bc_formula *factors[TERMS_ON_STACK];
    bool changed = false;
    for (uint32_t i = 0; i < product->count; i++) {
        factors[i] = bc_rewrite(rewriter, bc_operand(product, i));
        if (bc_equals(factors[i], 0))
            return factors[i];
        changed |= factors[i] != bc_operand(product, i);
    }
    return changed ? bc_formula_product(rewriter->pool, factors, product->count) : product;
}

static const bc_formula *rebuild(bc_rewriter *rewriter, const bc_formula *node)
{
    if (node->kind == BC_SUM)
        return rebuild_sum(rewriter, node);
    if (node->kind == BC_PRODUCT)
        return rebuild_product(rewriter, node);
    if (node->count == 0)
        return node;
    bc_pool *pool = rewriter->pool;
    const bc_formula *left = bc_rewrite(rewriter, bc_operand(node, 0));
    const bc_formula *right = node->count > 1 ? bc_rewrite(rewriter, bc_operand(node, 1)) : NULL;
    if (left == bc_operand(node, 0) && (!right || right == bc_operand(node, 1)))
        return node;
    if (node->kind == BC_CONTENTS)
        return bc_make_node(pool, BC_CONTENTS, node->number, false, &(bc_term){1, left}, 1);
    if (node->kind == BC_SERIES && right)
        return bc_formula_series(pool, (unsigned)node->number, left, right);
    if (bc_is_condition(node))
        return bc_formula_test(pool, node->kind, node->negated, left, right, node->number);
    return bc_formula_apply(pool, node->kind, left, right);
}

const bc_formula *bc_rewrite_node(bc_rewriter *rewriter, const bc_formula *formula)
{
    bool remembers = rewriter->remembers;
    const bc_memo_entry *entry = remembers ? bc_memo_find(&rewriter->done, formula->key) : NULL;
    if (entry)
        return entry->pointer ? entry->pointer : formula;
    if (rewriter->pool->exhausted)
        return &bc_zero;
    const bc_formula *result = rewriter->rule(rewriter, formula);
    result = bc_mark_simplified(rewriter->pool, result ? result : rebuild(rewriter, formula),
                                formula->simplified);
    /* NULL stands for no change, so that what holds an equal node is not rebuilt. */
    bool stays = result == formula && rewriter->loops;
    bc_memo_entry done = {.key = formula->key, .pointer = stays ? NULL : result};
    if (remembers && !(rewriter->reenters ? bc_memo_put(&rewriter->done, done)
                                          : bc_memo_add(&rewriter->done, done)))
        rewriter->pool->exhausted = true;
    return result;
}

const bc_formula *bc_rewrite_varying(bc_pool *pool, const bc_formula *formula, bc_rule *rule,
                                     void *context, uint32_t loops, uint64_t traits)
{
    bc_rewriter rewriter;
    bc_rewriter_start(&rewriter, pool, rule, context);
    rewriter.loops = loops;
    rewriter.traits = traits;
    rewriter.remembers = formula->size > SMALL_FORMULA;
    formula = bc_rewrite(&rewriter, formula);
    bc_rewriter_end(&rewriter);
    return formula;
}

const bc_formula *bc_rewrite_once(bc_pool *pool, const bc_formula *formula, bc_rule *rule,
                                  void *context)
{
    return bc_rewrite_varying(pool, formula, rule, context, 0, 0);
}

static const bc_formula *fix_counter(bc_rewriter *rewriter, const bc_formula *node)
{
    return node->kind == BC_COUNTER ? rewriter->context : NULL;
}

const bc_formula *bc_formula_at(bc_pool *pool, const bc_formula *formula, unsigned depth,
                                const bc_formula *iteration)
{
    return bc_rewrite_varying(pool, formula, fix_counter, (void *)iteration, bc_depth_bit(depth),
                              BC_TRAITS_OF(.counted = true));
}

static void visit_new(bc_memo_table *seen, const bc_formula *formula,
                      bool (*visit)(void *, const bc_formula *), void *context)
{
    if (bc_memo_find(seen, formula->key) ||
        !bc_memo_add(seen, (bc_memo_entry){.key = formula->key}) || !visit(context, formula))
        return;
    for (uint32_t i = 0; i < formula->count; i++)
        if (!bc_is_number(bc_operand(formula, i)))
            visit_new(seen, bc_operand(formula, i), visit, context);
}

void bc_formula_visit(const bc_formula *formula, bool (*visit)(void *, const bc_formula *),
                      void *context)
{
    bc_memo_table seen;
    seen.capacity = 0;
    if (!bc_is_number(formula))
        visit_new(&seen, formula, visit, context);
    bc_memo_free(&seen);
}

typedef struct unknown_list {
    const bc_unknown **unknowns;
    size_t count, capacity;
} unknown_list;

static bool list_unknown(void *context, const bc_formula *node)
{
    unknown_list *list = context;
    for (size_t i = 0; node->kind == BC_UNKNOWN_VALUE && i < list->count; i++)
        if (list->unknowns[i]->key == node->unknown->key)
            return true;
    if (node->kind == BC_UNKNOWN_VALUE && list->count < list->capacity)
        list->unknowns[list->count++] = node->unknown;
    return list->count < list->capacity;
}

size_t bc_formula_unknowns(const bc_formula *formula, const bc_unknown **unknowns, size_t capacity)
{
    unknown_list list = {unknowns, 0, capacity};
    bc_formula_visit(formula, list_unknown, &list);
    return list.count;
}

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

/* The pool's own node for the key, if it has the same operands or stands for the same unknown. */
static const bc_formula *earlier_copy(const bc_pool *pool, const bc_formula *node,
                                      const bc_term *terms, const bc_unknown *unknown)
{
    const bc_memo_entry *entry = bc_memo_find(&pool->copies, node->key);
    const bc_formula *copy = entry ? entry->pointer : NULL;
    if (!copy || copy->simplified != node->simplified)
        return NULL;
    for (uint32_t i = 0; i < node->count; i++)
        if (bc_operand(copy, i) != terms[i].node)
            return NULL;
    const bc_unknown *own = unknown ? copy->unknown : NULL;
    bool same =
        !own || (own->of == unknown->of && own->low == unknown->low && own->high == unknown->high &&
                 own->unit == unknown->unit && same_text(own->label, unknown->label));
    return same ? copy : NULL;
}

static const bc_formula *copy_node(bc_rewriter *rewriter, const bc_formula *node);

/* The context is the one pool whose nodes are to be copied, or NULL for all. */
static const bc_formula *copy_of(bc_rewriter *rewriter, const bc_formula *formula)
{
    const bc_pool *from = rewriter->context;
    if (from && !bc_arena_holds(from->arena, formula))
        return formula;
    return bc_is_number(formula) ? copy_node(rewriter, formula) : bc_rewrite(rewriter, formula);
}

/* Copies share their parts, since a program's formulas repeat those of their callees. */
static const bc_formula *copy_node(bc_rewriter *rewriter, const bc_formula *node)
{
    bc_pool *pool = rewriter->pool;
    bc_term few[TERMS_ON_STACK];
    bc_term *terms = room_for(pool, node->count, few);
    if (!terms)
        return &bc_zero;
    for (uint32_t i = 0; i < node->count; i++)
        terms[i] = (bc_term){node->terms[i].scale, copy_of(rewriter, bc_operand(node, i))};
    bool is_unknown = node->kind == BC_UNKNOWN_VALUE;
    bc_unknown unknown = is_unknown ? *node->unknown : (bc_unknown){0};
    unknown.of = unknown.of ? copy_of(rewriter, unknown.of) : NULL;
    /* Costs seldom have the same coefficients twice. */
    bool shared = node->kind != BC_SUM ||
                  (node->count && node->count <= 2 && fabs(node->terms[0].scale) == 1);
    const bc_formula *copy =
        shared ? earlier_copy(pool, node, terms, is_unknown ? &unknown : NULL) : NULL;
    if (copy)
        return copy;
    if (is_unknown)
        copy = bc_formula_unknown(pool, &unknown);
    else if (bc_is_number(node))
        copy = bc_formula_constant(pool, node->number);
    else if (node->kind == BC_COUNTER)
        copy = bc_formula_counter(pool, (unsigned)node->number);
    else
        copy = bc_make_node(pool, node->kind, node->number, node->negated, terms, node->count);
    copy = bc_mark_simplified(pool, copy, node->simplified);
    if (shared)
        pool->exhausted |=
            !bc_memo_put(&pool->copies, (bc_memo_entry){.key = node->key, .pointer = copy});
    return copy;
}

const bc_formula *bc_formula_move(bc_pool *pool, const bc_pool *from, const bc_formula *formula)
{
    bc_rewriter rewriter;
    bc_rewriter_start(&rewriter, pool, copy_node, (void *)from);
    rewriter.remembers = formula->size > SMALL_FORMULA;
    formula = copy_of(&rewriter, formula);
    bc_rewriter_end(&rewriter);
    return formula;
}

const bc_formula *bc_formula_copy(bc_pool *pool, const bc_formula *formula)
{
    return bc_formula_move(pool, NULL, formula);
}

typedef struct substitution {
    const bc_formula *(*replace)(void *context, const bc_unknown *unknown);
    void *context;
} substitution;

static const bc_formula *substitute_node(bc_rewriter *rewriter, const bc_formula *node)
{
    const substitution *given = rewriter->context;
    return node->kind == BC_UNKNOWN_VALUE ? given->replace(given->context, node->unknown) : NULL;
}

const bc_formula *bc_formula_substitute(bc_pool *pool, const bc_formula *formula,
                                        const bc_formula *(*replace)(void *context,
                                                                     const bc_unknown *unknown),
                                        void *context)
{
    return bc_rewrite_once(pool, formula, substitute_node, &(substitution){replace, context});
}
