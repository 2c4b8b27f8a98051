/* The store queue: forwarding to loads, and writing to the cache in order. */
#ifndef BLOCKCOST_PIPELINE_STORES_H
#define BLOCKCOST_PIPELINE_STORES_H

#include "misses.h"

enum {
    BC_KEPT_STORES = 256, /* more than any queue holds */
    BC_GRANULE_BITS = 3,
    BC_GRANULES = 2048,
    BC_LEARNED_LOADS = 2048,
    BC_PAIRS = 1024,
    BC_PARTIAL_RUNS = 16,
};

typedef struct bc_store {
    uint64_t address;
    bc_time data, address_known, committed;
    uint64_t number;   /* of its instruction in the stream; kept only for timings */
    uint32_t previous; /* the store before it that shared its first granule */
    uint32_t flags, code;
    uint32_t registers; /* tells one write of its base or index from another */
    uint16_t reader;    /* the place of the last load that it fed, from 1 */
    uint8_t size, base, index;
    bool tracked; /* the renamer knew where rsp was */
} bc_store;

/* A store and a load that it has fed, as memory renaming has learned them. */
typedef struct bc_pair {
    uint32_t key;
    uint32_t number; /* pairs are numbered as they are learned, and only the last few are kept */
    uint16_t store;  /* its place in `by_code` */
    int16_t trust;
    uint16_t failures; /* since it last came */
    bool has_failed, renamable;
} bc_pair;

/* What the core has learned about a load. All zero for one that never meets a store. */
typedef union bc_load_history {
    uint32_t any;
    struct {
        uint32_t caution : 5; /* how many more times it waits for the addresses of older stores */
        uint32_t store : 11;  /* the place in `by_code` of the last that fed it */
        uint32_t pair : 16;   /* the last that it was in, from 1 */
    };
} bc_load_history;

typedef struct bc_stores {
    uint32_t next; /* stores are numbered in order */
    uint32_t capacity;
    unsigned unit_bits; /* a run of stores to one such unit commits together */
    int32_t commit_time, partial_time, replay_time, load_time;
    int32_t failure_time[2]; /* of forwarding, to a scalar and to a vector */
    int32_t address_time,
        wary_time; /* from a store's address to its data, and to a cautious load's */

    bc_time committed, addresses_known; /* of all stores so far */
    uint64_t unit, unit_bytes;          /* of the last run, with a bit for each byte written */
    bc_time next_failure;               /* failed forwards go one at a time */
    struct bc_partial_run {
        uint64_t unit;
        uint32_t words;
        bc_time committed;
    } partial_runs[BC_PARTIAL_RUNS];
    uint32_t latest[BC_GRANULES];       /* the last store to a granule with these low bits */
    uint32_t by_code[BC_LEARNED_LOADS]; /* the last store by each instruction */
    bc_load_history loads[BC_LEARNED_LOADS];

    uint32_t stack_lost; /* the first store since the renamer lost track of rsp */
    bc_time stack_found; /* when it knew rsp again */
    uint32_t reach;      /* in stores; 0 without renaming */
    uint32_t next_pair, pair_count;
    int16_t trusted, most_trust, trust_lost; /* the last by a failure; 0 without renaming_repeats */
    bc_pair pairs[BC_PAIRS];
    bc_store queue[BC_KEPT_STORES];
} bc_stores;

/* A load's data, as the store queue sees it. */
typedef struct bc_forwarded {
    bc_time ready;
    const bc_store *store; /* NULL if the load reads the cache */
    bool failed, renamed;
    bc_time violated; /* if its data was wrong, when that is noticed; what follows runs again */
} bc_forwarded;

/* Starts from all zeros. */
void bc_stores_init(bc_stores *stores, const bc_parameters *core);
/* A sample is too short for memory renaming to learn a long loop's pairs of stores and loads. This
 * counts those that it has begun to learn as learnt, as they would be after the skipped passes.
 *
 * With `renaming_repeats`, pairs seldom fail but for good reason, and earn their trust over many
 * samples. This then puts the last sample's stores out of reach, so that the gap is no failure. */
void bc_stores_start_sample(bc_stores *stores);

/* For a load at `code` that issues at `issue`, for which bc_may_forward holds. */
bc_forwarded bc_forward_store(bc_stores *stores, const bc_parameters *core, bc_mode mode,
                              const bc_instruction *load, uint64_t code, uint64_t address,
                              unsigned size, uint32_t registers, bc_time issue);
void bc_end_partial_run(bc_stores *stores);

/* No later load takes its data from a store made so far. */
static inline void bc_forget_stores(bc_stores *stores)
{
    for (uint32_t back = 1; back <= stores->capacity; back++)
        stores->queue[(stores->next - back) % BC_KEPT_STORES].address = UINT64_MAX;
}

BC_HOT uint32_t *bc_latest_store(bc_stores *stores, uint64_t address)
{
    return &stores->latest[(address >> BC_GRANULE_BITS) % BC_GRANULES];
}

BC_HOT bool bc_is_queued(const bc_stores *stores, uint32_t store)
{
    return stores->next - store <= stores->capacity;
}

/* An instruction has moved rsp to where the renamer cannot follow, until the time `found`. */
BC_HOT void bc_lose_stack(bc_stores *stores, bc_time found)
{
    stores->stack_lost = stores->next;
    stores->stack_found = found;
}

/* Where what is known of a load or store is kept. */
BC_HOT unsigned bc_place_of_access(uint64_t code)
{
    return (code ^ code >> 11) % BC_LEARNED_LOADS;
}

BC_HOT bool bc_may_forward(bc_stores *stores, uint64_t code, uint64_t address, unsigned size)
{
    bool queued = stores->loads[bc_place_of_access(code)].any != 0;
    queued |= bc_is_queued(stores, *bc_latest_store(stores, address));
    queued |= bc_is_queued(stores, *bc_latest_store(stores, address + size - 1));
    if (BC_RARELY(size > 2 << BC_GRANULE_BITS))
        for (unsigned at = 1 << BC_GRANULE_BITS; at < size; at += 1 << BC_GRANULE_BITS)
            queued |= bc_is_queued(stores, *bc_latest_store(stores, address + at));
    return queued;
}

/* When the queue has room for another store. */
BC_HOT bc_time bc_store_room(const bc_stores *stores)
{
    return stores->queue[(stores->next - stores->capacity) % BC_KEPT_STORES].committed;
}

/* Adds a store that may commit from `earliest` on. The caller fills in the rest of it. */
BC_HOT bc_store *bc_queue_store(bc_stores *stores, uint64_t address, unsigned size,
                                bc_time earliest)
{
    uint32_t number = stores->next++;
    bc_store *store = &stores->queue[number % BC_KEPT_STORES];
    store->previous = *bc_latest_store(stores, address);
    *bc_latest_store(stores, address) = *bc_latest_store(stores, address + size - 1) = number;
    if (BC_RARELY(size > 1 << BC_GRANULE_BITS))
        for (unsigned at = 1 << BC_GRANULE_BITS; at < size; at += 1 << BC_GRANULE_BITS)
            *bc_latest_store(stores, address + at) = number;

    uint64_t first = address >> stores->unit_bits;
    uint64_t last = (address + size - 1) >> stores->unit_bits;
    bool new_run = first != stores->unit;
    if (stores->partial_time) {
        if (BC_RARELY(new_run & (bc_partial_words((uint32_t)stores->unit_bytes) != 0)))
            bc_end_partial_run(stores);
        uint64_t bytes = ((1ULL << bc_sooner(size, 32)) - 1) << address % 32;
        stores->unit_bytes = (stores->unit_bytes & ((uint64_t)new_run - 1)) | bytes;
    }
    bc_time runs = (new_run | (first != last)) + (first != last);
    stores->committed = bc_later(stores->committed + runs * stores->commit_time, earliest);
    stores->unit = last;
    store->address = address;
    store->reader = 0;
    store->size = (uint8_t)size;
    store->committed = stores->committed;
    return store;
}

#endif
