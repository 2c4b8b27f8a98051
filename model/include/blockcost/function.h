/* The cost of a function. */
#ifndef BLOCKCOST_API_FUNCTION_H
#define BLOCKCOST_API_FUNCTION_H

#include "block.h"
#include "formula.h"
#include "record.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most bytes of code in one function. */
enum { BC_LARGEST_FUNCTION = 4 << 20 };

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct bc_function_options {
    uint32_t trips; /* the value of every unknown loop bound */
    bc_model model;
    const bc_named_value *values; /* for single unknowns, in place of `trips` */
    size_t value_count;
    /* Costs the function for a caller that passes constants: a bit for each that is known. */
    unsigned known_arguments;
    int64_t arguments[BC_ARGUMENTS];
    bool
        without_edges; /* leaves out `edges`, and each loop's `main`, which only comparisons need */
} bc_function_options;

typedef enum bc_trips {
    BC_TRIPS_KNOWN,    /* fixed by the code */
    BC_TRIPS_PROFILED, /* counted in a real run */
    BC_TRIPS_ASSUMED,  /* rest on assumed values, or on the loop running to its end */
    BC_TRIPS_GUESSED,  /* the loop does not count, so its trips are an unknown of their own */
} bc_trips;

typedef struct bc_block_cost {
    double frequency;   /* runs per call */
    double cycles;      /* per call, mispredictions included; these add up to the function's */
    double mispredicts; /* per call */
    uint32_t loop;      /* the innermost around it, or BC_NONE */
    uint32_t undecoded; /* bytes at its end that are no instruction, and cost nothing */
    bc_cost cost;       /* of one run of the block alone */

    const bc_formula *runs; /* `frequency` as a formula */
    double cycles_per_run;  /* without mispredictions, and even if `frequency` is 0 */
    uint32_t dominator;     /* the immediate one; BC_NONE for the entry and unreachable blocks */
    /* The first of the blocks that run exactly when this one does: the entry, a loop's header, or
     * the start of an arm of its dominator's branch or switch. BC_NONE if unreachable. */
    uint32_t region;
} bc_block_cost;

typedef struct bc_loop_cost {
    uint32_t header; /* a block */
    uint32_t parent; /* an earlier loop, or BC_NONE */
    uint32_t depth;  /* from 1 */
    bool innermost;
    bc_trips basis;
    double entries; /* per call; 0 for a remainder that the assumed bound leaves no work */
    double trips;   /* per entry */
    double width;   /* source iterations per iteration: vector width times unrolling */
    double cycles;  /* per call; this and the next two include inner loops */
    double cycles_per_iteration;
    double cycles_per_source_iteration;
    bc_cost cost; /* of its likeliest path, with the bottleneck */
    /* That path's blocks, in order, without inner loops'. */
    const uint32_t *path;
    uint32_t path_length;

    const bc_formula *trip_count;    /* `trips`; the mean, if it follows an outer loop's counter */
    const bc_formula *iterations;    /* per call */
    double own_cycles_per_iteration; /* without inner loops, and even if the loop does not run */
    /* The loop whose work this one finishes or does another way, as an epilogue, a remainder or a
     * slower version does; otherwise this loop's own number. */
    uint32_t main;
    bool exits_early; /* it counts, may also stop on its data, and is taken to run to its end */
    bool assumes_unit_stride, assumes_no_overlap; /* it is the fast version, and is taken to run */
} bc_loop_cost;

typedef enum bc_edge_basis {
    BC_BASIS_DECIDED,  /* by constants, or by the sizes that bound loops */
    BC_BASIS_LOOP,     /* leaves a loop or stays in it */
    BC_BASIS_VERSION,  /* picks a loop's fast version */
    BC_BASIS_COLD,     /* all ways but one are errors, traps or marked unlikely */
    BC_BASIS_PROFILED, /* counted in a real run */
    BC_BASIS_UNKNOWN,  /* its odds are assumed */
} bc_edge_basis;

/* One way out of a block that has several. */
typedef struct bc_edge_cost {
    uint32_t from, to; /* blocks; `to` is BC_NONE for a tail call */
    bc_edge_basis basis;
    /* Stands for what is compared, whatever the registers, layout and sense of the test, so it is
     * likely to be the same in another build. The ways out of one block share it. */
    uint64_t key;
    bool holds;         /* of two ways, this is the one on which what `key` stands for is true */
    bool periodic;      /* a counter decides it, so its probability is no guess */
    double probability; /* for each run of `from` */
    const bc_formula *chance; /* the same as a formula */
} bc_edge_cost;

/* A call or tail call. */
typedef struct bc_call {
    uint32_t block;
    uint32_t offset;  /* of the instruction in the record's code */
    const char *name; /* the record's string; "" if indirect or unnamed */
    int64_t addend;   /* as in its bc_reference */
    bool tail;
    uint8_t argument_count; /* those after so many are NULL */
    double frequency;       /* per call */
    const bc_formula *runs;
    /* NULL where nothing is known. One that follows a loop's counter is its mean. */
    const bc_formula *arguments[BC_ARGUMENTS];
} bc_call;

typedef struct bc_callee {
    const char *name; /* the record's string; "" stands for all indirect and unnamed calls */
    double frequency; /* calls and tail calls per call */
    uint32_t sites;
} bc_callee;

typedef struct bc_function_cost {
    double cycles;            /* per call; callees are not counted; NaN if `undecoded` */
    double mispredict_cycles; /* the part of `cycles` */
    double executed;          /* instructions per call */
    uint32_t instructions;
    uint32_t unknown;   /* instructions that the table lacks */
    uint32_t undecoded; /* bytes */
    bool assumed;       /* the cost depends on the options' `trips` */
    bool exact; /* the frequencies rest on no assumed value, odds or version, and on no estimate */

    bc_block_cost *blocks; /* as in the record */
    bc_loop_cost *loops;   /* each before its inner loops */
    bc_callee *callees;    /* each name once */
    uint32_t block_count, loop_count, callee_count;

    const bc_formula *formula; /* `cycles`; see bc_formula_polynomial for a form to show */
    bc_edge_cost *edges;       /* in order of `from` */
    bc_call *calls;            /* in order of offset; unreachable ones are left out */
    uint32_t edge_count, call_count;
    /* A bit for each argument that a branch tests, so that a constant could rule out a path. */
    unsigned tested_arguments;
    bc_pool *pool; /* holds all of the above; callers may build in it too */
} bc_function_cost;

/* Replaces `*cost`, which starts as all zeros and may be reused. Time and memory are linear in
 * the record's size; past BC_LARGEST_FUNCTION the result is BC_ERROR_LIMIT. A function that can
 * reach bytes that are no instruction has no cost: the result is BC_ERROR_INVALID, `undecoded`
 * counts them, `cycles` is NaN, and the rest is empty. */
BC_API bc_status bc_cost_function(const bc_table *table, const bc_record *record,
                                  const bc_function_options *options, bc_function_cost *cost);
BC_API void bc_function_cost_free(bc_function_cost *cost);

/* The loop that takes the most cycles, not counting its inner loops'; or NULL. */
BC_API const bc_loop_cost *bc_hottest_loop(const bc_function_cost *cost);
/* What names a function's bottleneck: that loop's path if the loop takes over a quarter of the
 * cycles, or else the dearest block. NULL if there is no code. */
BC_API const bc_cost *bc_function_limit(const bc_function_cost *cost);

/* "known", "profiled", "assumed" or "guessed". */
BC_API const char *bc_trips_name(bc_trips basis);

/* Decodes blocks as bc_cost_function does, for bc_explain: a loop's path, say. Symbols are set, and
 * a closing branch is taken unless the next block follows it. A capacity of the blocks' total size
 * always suffices. Returns the count. */
BC_API size_t bc_record_decode(const bc_table *table, const bc_record *record,
                               const uint32_t *blocks, size_t block_count,
                               bc_instruction *instructions, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
