/* The inside of a formula: a graph of immutable nodes, each with a key that follows from its
 * structure. Equal keys stand for equal formulas, so nodes need not be unique. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_NODE_H
#define BLOCKCOST_FUNCTION_FORMULA_NODE_H

#include "blockcost/formula.h"
#include "function/arena.h"
#include "memo.h"

/* Loops nest at most this deep. */
enum { BC_DEEPEST_LOOP = 24 };

typedef enum bc_node_kind {
    BC_SUM,     /* `number`, plus its terms; with none, a constant */
    BC_PRODUCT, /* of its terms */
    BC_UNKNOWN_VALUE,
    BC_FLOOR,
    BC_REMAINDER,   /* of the first term by the second; never negative */
    BC_RECIPROCAL,  /* 0 for 0 */
    BC_LOGARITHM,   /* to base 2; 0 below 1 */
    BC_POWER,       /* of 2 */
    BC_SQUARE_ROOT, /* 0 below 0 */
    BC_MINIMUM,
    BC_MAXIMUM,
    BC_COUNTER, /* the iteration, from 0, of the loop at depth `number` */
    BC_SERIES,  /* the second term added up over that counter, below the first term */
    /* These two exist only until unknowns are named. */
    BC_SSA_VALUE, /* the one numbered `number` */
    BC_CONTENTS,  /* of an address; `number` is a bc_contents */
    /* Conditions are 1 or 0. One whose unknowns are not all given counts as its odds, `number`,
     * unless that is BC_DECIDED. */
    BC_IS_ZERO,
    BC_IS_NEGATIVE,
    BC_IS_BELOW, /* as unsigned numbers */
} bc_node_kind;

typedef enum bc_contents { BC_WORD, BC_BYTE, BC_STRING_LENGTH } bc_contents;

/* The index of an unknown that stands for all of its kind in callees. */
#define BC_IN_CALLEE UINT32_MAX

#define BC_DECIDED (-1.0)

typedef struct bc_term {
    double scale; /* 1, except in a sum */
    const bc_formula *node;
} bc_term;

struct bc_formula {
    uint64_t key;
    double low, high; /* it has no value outside these */
    union {
        double number;
        const bc_unknown *unknown;
    };
    uint32_t count;
    uint16_t size;  /* in nodes, if written out; saturates */
    uint8_t height; /* saturates */
    uint8_t degree;
    /* What a node has if any of its operands does. */
    union {
        struct {
            uint32_t loops; /* a bit for the depth of each loop in which it changes */
            uint16_t arguments : BC_ARGUMENTS;
            bool counted : 1; /* a counter */
            bool clamped : 1; /* a minimum or a maximum */
            bool stepped : 1; /* an SSA value that changes in a loop */
            uint8_t : 0;
            bool conditional : 1, simplified : 1;
            bool varies : 1; /* an unknown that does */
            bool passed : 1; /* an argument that it counts with, which a caller may make constant */
            /* The rest are the node's own. */
            bool negated : 1; /* of a condition */
            bool plain : 1;   /* it is a polynomial in unknowns, multiplied out */
            /* It cannot be a term of a plain sum, or a factor of a plain product. */
            bool no_plain_term : 1, no_plain_factor : 1;
            uint8_t kind;
        };
        uint64_t traits;
    };
    bc_term terms[]; /* those of sums and products are in order of key */
};

/* The bits of `traits` that the given fields set. */
#define BC_TRAITS_OF(...) ((bc_formula){__VA_ARGS__}.traits)

struct bc_pool {
    bc_arena *arena;
    bc_memo_table copies; /* the last that bc_formula_copy made for each key */
    bc_binding binding;   /* see bc_pool_binding */
    bool exhausted;
};

extern const bc_formula bc_zero, bc_one;

static inline uint64_t bc_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + 1) * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 29) ^ value ^ (value >> 32)) * 0xd6e8feb86659fd93;
    return hash ^ (hash >> 32);
}

static inline bool bc_is_number(const bc_formula *formula)
{
    return (formula->kind | formula->count) == BC_SUM;
}

static inline bool bc_equals(const bc_formula *formula, double number)
{
    return bc_is_number(formula) && formula->number == number;
}

static inline bool bc_is_condition(const bc_formula *formula)
{
    return formula->kind >= BC_IS_ZERO;
}

static inline const bc_formula *bc_operand(const bc_formula *formula, unsigned index)
{
    return formula->terms[index].node;
}

static inline uint32_t bc_depth_bit(unsigned depth)
{
    return depth ? 1U << depth : 0;
}

/* Any formula, seen as a sum. `terms` may point into the view. */
typedef struct bc_sum_view {
    double constant;
    uint32_t count;
    const bc_term *terms;
    bc_term only;
} bc_sum_view;

static inline void bc_view_sum(const bc_formula *formula, bc_sum_view *view)
{
    if (formula->kind == BC_SUM)
        *view = (bc_sum_view){formula->number, formula->count, formula->terms, {0, NULL}};
    else
        *view = (bc_sum_view){0, 1, &view->only, {1, formula}};
}

/* NULL once memory has run out. */
static inline void *bc_pool_take(bc_pool *pool, size_t size)
{
    void *memory = bc_arena_take(&pool->arena, size);
    if (!memory)
        pool->exhausted = true;
    return memory;
}

/* node.c */

/* A binding that remembers what it has evaluated since the pool was cleared or was asked for
 * other values. */
bc_binding *bc_pool_binding(bc_pool *pool, uint32_t trips, const bc_named_value *values,
                            size_t value_count);

/* make.c */

/* These two make a node as given, with no folding. */
const bc_formula *bc_make_node(bc_pool *pool, bc_node_kind kind, double number, bool negated,
                               const bc_term *terms, uint32_t count);
const bc_formula *bc_make_product(bc_pool *pool, const bc_term *factors, uint32_t count);
const bc_formula *bc_formula_counter(bc_pool *pool, unsigned depth);
/* `depth` is that of the innermost loop in which it changes. */
const bc_formula *bc_formula_ssa_value(bc_pool *pool, uint32_t value, unsigned depth);
const bc_formula *bc_simplified_copy(bc_pool *pool, const bc_formula *formula);

static inline const bc_formula *bc_mark_simplified(bc_pool *pool, const bc_formula *formula,
                                                   bool simplified)
{
    return simplified && !formula->simplified ? bc_simplified_copy(pool, formula) : formula;
}

/* polynomial.c */

/* Adds up any number of terms at once, and overwrites them. */
const bc_formula *bc_formula_total(bc_pool *pool, double constant, bc_term *terms, size_t count);
const bc_formula *bc_formula_offset(bc_pool *pool, const bc_formula *formula, double offset);
const bc_formula *bc_formula_product(bc_pool *pool, const bc_formula *const *factors, size_t count);
/* Multiplies out, where bc_formula_multiply would keep a large sum whole. */
const bc_formula *bc_formula_expand(bc_pool *pool, const bc_formula *left, const bc_formula *right);
/* `left + scale * right` if that is a number, and otherwise NaN. */
double bc_constant_sum(const bc_formula *left, double scale, const bc_formula *right);
/* The scale of `node` among the formula's terms. */
double bc_coefficient(const bc_formula *formula, const bc_formula *node);

/* operators.c */

/* What an operator or condition gives for numbers. */
double bc_apply(bc_node_kind kind, double left, double right);
/* Any kind from BC_FLOOR to BC_MAXIMUM; `right` is NULL for those of one operand. */
const bc_formula *bc_formula_apply(bc_pool *pool, bc_node_kind kind, const bc_formula *left,
                                   const bc_formula *right);
const bc_formula *bc_formula_divide(bc_pool *pool, const bc_formula *left, const bc_formula *right);
/* `right` is NULL except for BC_IS_BELOW. `odds` are those of the result being 1. */
const bc_formula *bc_formula_test(bc_pool *pool, bc_node_kind kind, bool negated,
                                  const bc_formula *left, const bc_formula *right, double odds);
/* 1 minus a condition or chance. */
const bc_formula *bc_formula_not(bc_pool *pool, const bc_formula *condition);
const bc_formula *bc_formula_select(bc_pool *pool, const bc_formula *condition,
                                    const bc_formula *if_true, const bc_formula *if_false);
const bc_formula *bc_formula_series(bc_pool *pool, unsigned depth, const bc_formula *count,
                                    const bc_formula *body);

#endif
