/* What the files in this folder share. A few passes over a block collect facts about it, and each
 * term is then one function of those facts. */
#ifndef BLOCKCOST_BOUNDS_H
#define BLOCKCOST_BOUNDS_H

#include "block/kernel.h"
#include "block/lanes.h"
#include "block/rules.h"
#include "x86/x87.h"

/* The linkage of the functions declared here. kernel_avx2.c makes its own copies static. */
#ifndef BC_KERNEL
#define BC_KERNEL
#endif

enum { BC_STORE_QUEUE = 64 };

typedef uint16_t bc_counts __attribute__((vector_size(2 * BC_TRAITS)));

typedef struct bc_survey {
    _Alignas(32) float columns[BC_COLUMNS]; /* the sums of the forms' weights, after fusion */
    bc_counts traits;
    uint32_t flags; /* of any instruction */
    uint32_t bytes;
    uint32_t taken;  /* branches */
    bool misaligned; /* some offset is no multiple of its size */
    /* Registers that it reads before any write, that it writes, and that its addresses name. */
    uint64_t live_in, written, addressing;
} bc_survey;

typedef struct bc_stack_syncs {
    float micro_ops;
    float chain; /* cycles through rsp in each iteration */
} bc_stack_syncs;

typedef struct bc_memory_access {
    uint32_t address;
    int32_t stride; /* from one iteration to the next; huge if there is no pattern */
    uint16_t instruction;
    uint16_t stores_before; /* in the block */
    uint8_t size;
    bool aligned;     /* a global, whose place is not known until it is linked */
    bool for_address; /* a load whose value goes into an address */
} bc_memory_access;

typedef struct bc_accesses {
    size_t load_count, store_count; /* both 0 where no address matters */
    bc_memory_access loads[BC_PIECE + 1], stores[BC_PIECE + 1];
} bc_accesses;

/* What odd addresses add to the loads of an iteration. */
typedef struct bc_odd_loads {
    float splits, vector_splits; /* loads across two lines */
    float bank_cycles;
} bc_odd_loads;

/* A load that takes its data from a store. */
typedef struct bc_forward {
    uint16_t load, store; /* instructions */
    uint8_t iterations;   /* back to the store */
    bool fails;           /* the load must wait until the store has reached the cache */
    float commit_delay;   /* more, if it fails on a store to part of a word */
    float latency;
    float address_latency; /* more, from the store's address registers */
} bc_forward;

/* A block's first so many forwarded loads are followed, each so many iterations back. */
enum { BC_FORWARDS_KEPT = 64, BC_FARTHEST_ITERATION = 8 };

typedef struct bc_forwards {
    size_t count;
    bool any_fail, any_for_address;
    float commit_interval; /* the mean between two stores; set only if any fail */
    bc_forward list[BC_FORWARDS_KEPT];
} bc_forwards;

/* What to add to an instruction's own latencies. BC_NEVER cuts a dependency. */
typedef struct bc_delays {
    float merge, first, others, address;
    float store_address; /* to the load that this store feeds, which must first know that it does */
    float forward;       /* from the store that feeds it */
    uint8_t loads_from, stores_to; /* slots */
    bool awaited; /* a store that a load cannot be forwarded from, and so must see in the cache */
} bc_delays;

typedef struct bc_chains {
    float recurrence;
    float latency;
    float waiting;        /* the sum of the instructions' finishing times */
    float scalar, vector; /* the sums of such registers' chains to themselves */
    float longest_vector;
} bc_chains;

typedef struct bc_block_facts {
    const bc_parameters *core;
    const bc_instruction *instructions;
    size_t count;
    bc_options options;
    bool middle;
    bc_survey survey;
    bc_stack_syncs syncs;
    bc_odd_loads odd_loads;
    bc_chains chains;
    bc_forwards forwards;
    bc_accesses accesses;
    /* Only for a block with x87 code, whose `instructions` are then this copy. */
    bc_x87_stack final_stack;
    bc_instruction renamed[BC_PIECE];
} bc_block_facts;

/* Runs the passes below, in their order. */
BC_KERNEL void bc_find_facts(const bc_table *table, const bc_piece *piece, bc_block_facts *block);

BC_KERNEL void bc_survey_block(bc_block_facts *block);
BC_KERNEL bc_stack_syncs bc_count_stack_syncs(const bc_block_facts *block);
/* Takes every load to find memory as it was before the block. */
BC_KERNEL void bc_find_accesses(bc_block_facts *block);
/* The same, but follows values through stores and loads. Slower. */
BC_KERNEL void bc_find_accesses_through_memory(bc_block_facts *block);
BC_KERNEL void bc_find_forwards(bc_block_facts *block);
BC_KERNEL bool bc_has_odd_loads(const bc_block_facts *block);
BC_KERNEL bc_odd_loads bc_count_odd_loads(const bc_block_facts *block);
BC_KERNEL bool bc_producers_matter(const bc_block_facts *block);
/* Fills the first four fields of each instruction's delays. */
BC_KERNEL void bc_producer_delays(const bc_block_facts *block, bc_delays *delays);
/* Without `repeats`, nothing is carried and only the latency is found. */
BC_KERNEL void bc_find_chains(const bc_block_facts *block, const bc_forwards *forwards,
                              bool repeats, bc_chains *chains);

/* For how many of `unit` iterations an access crosses a multiple of `unit` bytes. */
BC_KERNEL uint32_t bc_splits(const bc_memory_access *access, uint32_t unit);

#define BC_DECLARE_TERM(name, bound, cause)                                                        \
    BC_KERNEL float bc_##name##_term(const bc_block_facts *block);
BC_COLUMN_TERMS(BC_DECLARE_TERM)
BC_COMPUTED_TERMS(BC_DECLARE_TERM)

/* The bound of a term that has none. */
#define BC_BOUND_NO_BOUND BC_BOUND_COUNT

BC_KERNEL bc_bound bc_bound_of(size_t term);
/* Fills in each bound, and returns the largest. */
BC_KERNEL float bc_find_bounds(const bc_terms *terms, float bounds[BC_BOUND_COUNT]);

/* The table's correction for a block with such terms, or BC_NO_CORRECTION. */
BC_KERNEL bc_correction_kind bc_choose_correction(const bc_table *table, bc_options options,
                                                  const bc_terms *terms);

/* Eight pairs of 16-bit numbers, or the sums of their products. */
typedef uint32_t bc_pairs __attribute__((vector_size(32), may_alias, aligned(32)));
enum { BC_INPUT_VECTORS = (BC_INPUTS / BC_LANES + 1) / 2 };

typedef struct bc_pending_correction {
    bc_pairs values[BC_INPUT_VECTORS]; /* the next layer's inputs */
    uint64_t nonzero;                  /* a bit for each pair of the first layer's */
    const bc_fixed_network *network;
    float *cycles;
} bc_pending_correction;

/* `*cycles` is the block's largest bound, which bc_finish_corrections turns into its cost. */
BC_KERNEL void bc_start_correction(bc_pending_correction *pending, const bc_fixed_network *network,
                                   const bc_terms *terms, float *cycles);
BC_KERNEL void bc_finish_corrections(bc_pending_correction *pending, size_t count);

/* The entries of bc_kernel. */
BC_KERNEL void bc_cost_pieces(const bc_table *table, const bc_piece *pieces, size_t count);
BC_KERNEL void bc_piece_terms(const bc_table *table, const bc_piece *piece, bc_terms *terms);

#endif
