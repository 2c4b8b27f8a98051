/* What a program keeps of each function: its own formula, and its calls with their arguments. */
#ifndef BLOCKCOST_PROGRAM_CALL_GRAPH_H
#define BLOCKCOST_PROGRAM_CALL_GRAPH_H

#include "blockcost/program.h"
#include "function/formula/pack.h"
#include "program/symbols.h"

#include <pthread.h>

/* What a call site's packed list holds: how often it runs, and then its arguments. */
enum { BC_SITE_RUNS, BC_SITE_ARGUMENTS, BC_SITE_FORMULAS = BC_SITE_ARGUMENTS + BC_ARGUMENTS };

/* Calls to one callee with the same arguments. */
typedef struct bc_call_site {
    uint32_t formulas;        /* the place of its list */
    uint32_t callee;          /* among its caller's */
    uint16_t passed, varying; /* a bit for each argument that is in the list, and that varies */
} bc_call_site;

typedef struct bc_program_function {
    bc_symbol symbol; /* first, so that a symbol leads to its function */
    uint32_t number;
    uint32_t component; /* functions that can call each other share it */
    const bc_table *table;
    uint32_t trips;
    uint32_t site_count;
    const bc_named_value *values;
    size_t value_count;
    const uint8_t *packed; /* its formulas; NULL if it cannot be decoded */
    uint32_t own;          /* the place there of a list of one: its own cost */
    /* That with its callees outside its component, while it is solved; then what callers pay. */
    const bc_formula *body;
    bc_call_site *sites;
    bc_callee_cost *callees;
    bc_inclusive_cost cost;
} bc_program_function;

struct bc_program {
    pthread_mutex_t lock;
    bc_status status; /* the first failure */
    bool solved;
    bc_program_function **functions; /* by number */
    size_t count, capacity;
    bc_symbol_table symbols;
    bc_memo_table names; /* the one copy of each, by its hash */
    bc_pool *pool;       /* of the inclusive costs */
    bc_arena *storage;
    bc_arena *unsolved; /* the functions' `sites` and `packed`, in order, until they are solved */
};

/* Resolves every callee, and numbers the strongly connected components. Fills `order` with all the
 * functions, so that each component is together and after those that it calls. */
bc_status bc_order_call_graph(bc_program *program, bc_program_function **order);

#endif
