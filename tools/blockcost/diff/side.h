/* One side of a comparison: its functions, kept as record text, and their partners on the other. */
#ifndef DIFF_SIDE_H
#define DIFF_SIDE_H

#include "blockcost/costing/costing.h"
#include "input/baseline.h"

enum { BASE, HEAD };

typedef struct diff_function {
    char *key; /* its stable name */
    const char *symbol, *file, *unit, *cpu;
    text_span record;
    uint64_t shape;      /* see record_shape */
    uint64_t references; /* a hash of the symbols that it uses */
    uint64_t identity;   /* the same for partners, and for a call that names an undefined one */
    uint32_t size;
    uint32_t trips; /* as in input_function */
    bc_linkage linkage;
    int side;
    bool snippet, weighted, profiled, avx512;
    /* A spare copy of a weak function has a partner, and is not that one's. */
    struct diff_function *partner;
    _Atomic(struct function_summary *) summaries;
} diff_function;

typedef struct diff_side {
    diff_function **functions; /* by key, then symbol, unit and file */
    size_t count, capacity;
    int side;
    baseline *saved; /* if set, loading also fills it */
} diff_side;

/* Refuses to read `output`. */
bool side_load(diff_side *side, char *path, const char *output);
void side_free(diff_side *side);

/* What a call from `caller` to `symbol` reaches on the side, or NULL. */
diff_function *side_resolve(const diff_side *side, const diff_function *caller, const char *symbol);
bool side_has_symbol(const diff_side *side, const char *symbol);
uint64_t identity_of_name(const char *symbol);
bool is_unnamed(const diff_function *function);

/* Sets partners and identities. */
void match_sides(diff_side sides[2]);
/* Pairs a name's one removed overload with its one added overload. */
void match_changed_signatures(diff_side sides[2]);

#endif
