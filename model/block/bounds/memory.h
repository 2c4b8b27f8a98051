/* What a block's addresses cost: loads that wait for stores, and stores that change lines. */
#ifndef BLOCKCOST_BOUNDS_MEMORY_H
#define BLOCKCOST_BOUNDS_MEMORY_H

#include "addresses.h"

/* A load looks this far back for its data: a store queue's worth, and at most so many
 * iterations. A block's first BC_LINKS_KEPT such loads are followed. */
enum { BC_STORE_QUEUE = 64, BC_FARTHEST_ITERATION = 8, BC_LINKS_KEPT = 64, BC_LINE = 64 };

/* A load that takes its data from a store. */
typedef struct bc_forward {
    uint16_t load, store; /* instructions */
    uint8_t iterations;   /* back to the store */
    bool fails;           /* the load must wait until the store has reached the cache */
    float latency;
} bc_forward;

typedef struct bc_forwards {
    size_t count;
    bool any_fail;
    bc_forward list[BC_LINKS_KEPT];
} bc_forwards;

BC_INLINE bool bc_overlaps(uint64_t offset, const bc_access *load, const bc_access *store)
{
    return offset + load->size - 1 < (uint64_t)load->size + store->size - 1;
}

/* How many iterations before the load the store last wrote any of its bytes, from `least` up;
 * -1 if it did not. `*offset` is then the load's place within the store. */
BC_INLINE int bc_iterations_back(const bc_access *load, const bc_access *store, int least,
                                 uint64_t *offset)
{
    enum { REACH = (BC_FARTHEST_ITERATION + 1) * 2 * BC_LINE };
    uint64_t apart = load->address - store->address;
    if (apart + REACH > 2 * (uint64_t)REACH)
        return -1;
    int most = store->stride != load->stride ? 0 : store->stride ? BC_FARTHEST_ITERATION : least;
    for (int back = least; back <= most; back++) {
        *offset = apart + (uint64_t)store->stride * (uint64_t)back;
        if (bc_overlaps(*offset, load, store))
            return back;
    }
    return -1;
}

BC_INLINE float bc_forward_latency(const bc_parameters *core, const bc_instruction *load,
                                   const bc_instruction *store, bool fails)
{
    if (fails)
        return core->failed_forward_latency;
    if ((load->flags | store->flags) & BC_FLAG(BC_VECTOR))
        return core->vector_forward_latency;
    if (load->access_size != store->access_size)
        return core->partial_forward_latency;
    return load->access_size < 4 ? core->narrow_forward_latency : core->forward_latency;
}

/* Links a load to the last store that wrote any of its bytes. `stores` indexes the accesses, and
 * `earlier` of them precede the load. */
BC_INLINE void bc_link_load(const bc_parameters *core, const bc_survey *survey,
                            const bc_access *load, const bc_access *const *stores, size_t count,
                            size_t earlier, bc_forwards *forwards)
{
    const bc_access *found = NULL;
    uint64_t found_offset = 0;
    int nearest = survey->options.mode == BC_MODE_ONCE ? 1 : BC_FARTHEST_ITERATION + 1;
    size_t at = earlier;
    for (size_t seen = 0; seen < count && seen < BC_STORE_QUEUE; seen++) {
        at = (at ? at : count) - 1;
        uint64_t offset = 0;
        int back = bc_iterations_back(load, stores[at], at >= earlier, &offset);
        if (back >= 0 && (back < nearest || (back == nearest && found && stores[at] > found))) {
            found = stores[at];
            found_offset = offset;
            nearest = back;
        }
    }
    if (!found)
        return;
    bool fails = load->size > found->size || found_offset > (uint64_t)(found->size - load->size);
    /* A store from several iterations back has reached the cache, or nearly. */
    fails &= nearest <= 2;
    forwards->any_fail |= fails;
    forwards->list[forwards->count++] =
        (bc_forward){load->instruction, found->instruction, (uint8_t)nearest, fails,
                     bc_forward_latency(core, &survey->instructions[load->instruction],
                                        &survey->instructions[found->instruction], fails)};
}

/* Stores commit in order, and two in a row go together only if they share a cache line. */
BC_INLINE float bc_store_commit_cycles(const bc_parameters *core, const bc_access *const *stores,
                                       size_t count)
{
    uint64_t previous = stores[count - 1]->address - (uint64_t)stores[count - 1]->stride;
    float changes = 0;
    for (size_t i = 0; i < count; previous = stores[i++]->address) {
        uint64_t address = stores[i]->address;
        uint64_t apart = address > previous ? address - previous : previous - address;
        /* Moving addresses meet a line's end now and then. */
        changes += stores[i]->stride
                       ? bc_min((float)(apart < BC_LINE ? (int)apart : BC_LINE) / BC_LINE, 1)
                       : (float)((address ^ previous) >= BC_LINE);
    }
    return changes * core->store_line + ((float)count - changes) * core->store_same_line;
}

/* How often an access crosses from one cache line into the next. */
BC_INLINE float bc_split_share(const bc_access *access, const bc_instruction *instruction,
                               bool aligned_globals)
{
    unsigned step = (unsigned)access->stride | BC_LINE;
    step &= -step;
    unsigned reach = ((unsigned)access->address & (step - 1)) + access->size - 1;
    if (__builtin_expect(reach < step, 1) || (aligned_globals && bc_has(instruction, BC_RELATIVE)))
        return 0;
    return (float)(reach & -step) / BC_LINE;
}

BC_INLINE void bc_memory_terms(const bc_parameters *core, const bc_survey *survey, bc_terms *terms,
                               bc_forwards *forwards)
{
    float *values = terms->values;
    bc_accesses accesses;
    bc_find_addresses(survey, &accesses);
    const bc_access *stores[BC_PIECE + 1];
    size_t store_count = 0;
    float split_loads = 0;
    float split_stores = 0;
    unsigned moving = 0;
    for (const bc_access *access = accesses.list; access < accesses.list + accesses.count;
         access++) {
        stores[store_count] = access;
        store_count += access->stores;
        moving += access->stride != 0;
        float share = bc_split_share(access, &survey->instructions[access->instruction],
                                     survey->options.alias != BC_ALIAS_BHIVE);
        split_loads += share * (float)access->loads;
        split_stores += share * (float)access->stores;
    }
    values[BC_COLUMN_LOAD] += split_loads * core->split_load;
    values[BC_COLUMN_ADDRESS] += values[BC_TERM_TRAITS + BC_INDEXED_STORE] * core->indexed_store;
    values[BC_TERM_SPLITS] = split_loads + split_stores;
    values[BC_TERM_MOVING] = (float)moving;
    if (!store_count)
        return;
    values[BC_TERM_STORE_COMMIT] =
        bc_store_commit_cycles(core, stores, store_count) + split_stores * core->split_store;
    size_t earlier = 0;
    for (size_t i = 0; i < accesses.count && forwards->count < BC_LINKS_KEPT; i++) {
        if (accesses.list[i].loads)
            bc_link_load(core, survey, &accesses.list[i], stores, store_count, earlier, forwards);
        earlier += accesses.list[i].stores;
    }
    values[BC_TERM_FORWARDS] = (float)forwards->count;
}

#endif
