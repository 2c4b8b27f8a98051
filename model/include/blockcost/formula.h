/* Formulas: counts and costs as functions of named unknowns, such as `12 + 3.0*n + 0.25*n*m`.
 *
 * A formula is exact: it holds the quotients, clamps and guards of the code it came from. It cannot
 * be changed, and lives as long as its pool and the pools of its operands. */
#ifndef BLOCKCOST_API_FORMULA_H
#define BLOCKCOST_API_FORMULA_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BC_DEFAULT_TRIPS = 1024,
    BC_ARGUMENTS = 12, /* integers and pointers: six in registers, and then slots on the stack */
    BC_FORMULA_TERMS = 16, /* the most that a simplified formula has */
    BC_UNKNOWN_NAME_SIZE = 96,
};

typedef struct bc_formula bc_formula;
typedef struct bc_pool bc_pool;

typedef enum bc_origin {
    BC_ORIGIN_ARGUMENT,      /* integer or pointer argument number `index`, from 0 */
    BC_ORIGIN_FIELD,         /* what is stored at the address `of` */
    BC_ORIGIN_SYMBOL,        /* the address of the symbol `label` */
    BC_ORIGIN_RESULT,        /* what a call of `label` returned */
    BC_ORIGIN_STRING_LENGTH, /* of the string at the address `of` */
    BC_ORIGIN_DISTANCE,      /* from the start of a range to its end; `of` is their difference */
    BC_ORIGIN_LIST_LENGTH,   /* the trips of an outermost loop that walks on through its data */
    BC_ORIGIN_TRIPS,         /* of any other loop that does not count */
    BC_ORIGIN_RECURSION,     /* how many calls of `label` one call from outside leads to */
    BC_ORIGIN_OTHER,         /* a value that the code computes in a way that is not followed */
} bc_origin;

typedef struct bc_unknown {
    bc_origin origin;
    uint32_t index; /* tells apart unknowns that are otherwise alike */
    const bc_formula *of;
    const char *label; /* the source's name for it, or as the origin says; may be NULL */
    /* Follows from origin, index and `of`, and from the label where the origin names it. The same
     * unknown has the same key in every pool and build. */
    uint64_t key;
    double low, high; /* the values for which its loops run; both 0 means any */
    double unit;      /* of a distance: the bytes in an element; 0 means 1 */
    bool varies;      /* from one iteration of a loop to the next, so it stands for its mean */
    uint8_t nesting;  /* of trips: how many loops around this one do not count either */
} bc_unknown;

/* Gives the unknown of this name a value. An argument also answers to `arg1`, `arg2`, ... */
typedef struct bc_named_value {
    const char *name;
    double value; /* for a distance, in elements */
} bc_named_value;

/* Numbers for unknowns. Start from all zeros, which assumes them all. The binding remembers what it
 * has evaluated, so call bc_binding_reset after changing it and when done. */
typedef struct bc_binding {
    uint32_t trips; /* what is assumed of a size; 0 means BC_DEFAULT_TRIPS */
    const bc_named_value *values;
    size_t value_count;
    /* If set, is asked first. Returns false to leave the unknown to the fields above. */
    bool (*bind)(void *context, const bc_unknown *unknown, double *value);
    void *context;
    struct bc_memo *memo;
} bc_binding;

BC_API void bc_binding_reset(bc_binding *binding);
/* The unknown's value: the one given, or else the one assumed. */
BC_API double bc_unknown_value(bc_binding *binding, const bc_unknown *unknown);
/* Always finite. Takes time in step with the parts of the formula that are new to the binding. */
BC_API double bc_formula_value(bc_binding *binding, const bc_formula *formula);
/* Whether that value rests on a size or trip count that the binding only assumes. */
BC_API bool bc_formula_is_assumed(bc_binding *binding, const bc_formula *formula);

/* NULL if there is no memory. One thread at a time may build in a pool. */
BC_API bc_pool *bc_pool_new(void);
/* Ends the life of the pool's formulas, and keeps its memory. */
BC_API void bc_pool_clear(bc_pool *pool);
BC_API void bc_pool_free(bc_pool *pool);
/* Building never returns NULL. Once memory has run out, results are wrong and this says so. */
BC_API bc_status bc_pool_status(const bc_pool *pool);

BC_API const bc_formula *bc_formula_constant(bc_pool *pool, double value);
/* Copies the unknown and its label, and fills in the key. */
BC_API const bc_formula *bc_formula_unknown(bc_pool *pool, const bc_unknown *unknown);
/* left + scale * right */
BC_API const bc_formula *bc_formula_add(bc_pool *pool, const bc_formula *left, double scale,
                                        const bc_formula *right);
BC_API const bc_formula *bc_formula_scale(bc_pool *pool, const bc_formula *formula, double scale);
BC_API const bc_formula *bc_formula_multiply(bc_pool *pool, const bc_formula *left,
                                             const bc_formula *right);
BC_API const bc_formula *bc_formula_min(bc_pool *pool, const bc_formula *left,
                                        const bc_formula *right);
BC_API const bc_formula *bc_formula_max(bc_pool *pool, const bc_formula *left,
                                        const bc_formula *right);
/* A copy that needs no other pool. */
BC_API const bc_formula *bc_formula_copy(bc_pool *pool, const bc_formula *formula);

/* Replaces each unknown for which `replace` returns a formula. Guards that become constant are
 * decided, so what they rule out drops away. */
BC_API const bc_formula *
bc_formula_substitute(bc_pool *pool, const bc_formula *formula,
                      const bc_formula *(*replace)(void *context, const bc_unknown *unknown),
                      void *context);
/* Restates a callee's formula in its caller's unknowns: arguments, their fields, their strings and
 * the distances between them. An argument that is NULL becomes an unknown of its own. */
BC_API const bc_formula *bc_formula_call(bc_pool *pool, const bc_formula *callee,
                                         const bc_formula *const arguments[BC_ARGUMENTS]);
/* The formula to restate for callers. Guesses do not multiply through calls: where the unknowns
 * that no caller can give add too much, a term that is linear in the size takes their place. */
BC_API const bc_formula *bc_formula_for_callers(bc_pool *pool, bc_binding *binding,
                                                const bc_formula *formula, bool recursive);

/* The polynomial that the formula follows around the binding: guards, clamps, remainders and odds
 * are taken as they are there. */
BC_API const bc_formula *bc_formula_polynomial(bc_pool *pool, bc_binding *binding,
                                               const bc_formula *formula);
/* A formula of bounded size with the same value under the binding, to keep for a function's
 * callers. One that is small enough is returned as it is. */
BC_API const bc_formula *bc_formula_simplify(bc_pool *pool, bc_binding *binding,
                                             const bc_formula *formula);
/* Whether it was made from a formula that passed the size limit, and so holds only near the binding
 * that it was simplified under. */
BC_API bool bc_formula_is_simplified(const bc_formula *formula);

/* `value` may be NULL. */
BC_API bool bc_formula_is_constant(const bc_formula *formula, double *value);
/* The unknown that the formula consists of, or NULL. */
BC_API const bc_unknown *bc_formula_as_unknown(const bc_formula *formula);
/* Equal for equal formulas, in every pool and build. */
BC_API uint64_t bc_formula_key(const bc_formula *formula);
/* The most sizes that are multiplied together: 2 for `n*m + n`. */
BC_API unsigned bc_formula_degree(const bc_formula *formula);
/* A bit for each argument that the formula depends on, directly or through memory. */
BC_API unsigned bc_formula_arguments(const bc_formula *formula);
/* Writes the first `capacity` distinct unknowns, and returns how many it wrote. */
BC_API size_t bc_formula_unknowns(const bc_formula *formula, const bc_unknown **unknowns,
                                  size_t capacity);

/* `n`, `arg2`, `s->count`, `arg1@8` (the field at byte 8), `strlen(text)`, `begin..end`, ... */
BC_API void bc_unknown_name(const bc_unknown *unknown, char name[BC_UNKNOWN_NAME_SIZE]);
/* Writes the formula as it is, cut short with "..." if it does not fit. For people, write
 * bc_formula_polynomial's result. Returns the length written. */
BC_API size_t bc_formula_print(const bc_formula *formula, char *text, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
