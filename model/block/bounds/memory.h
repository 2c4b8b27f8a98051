/* What a block's addresses cost: loads that wait for stores, and loads across cache lines. */
#ifndef BLOCKCOST_BOUNDS_MEMORY_H
#define BLOCKCOST_BOUNDS_MEMORY_H

#include "stores.h"

/* A load looks this far back for its data: a store queue's worth, and at most so many
 * iterations. A block's first BC_LINKS_KEPT such loads are followed. */
enum { BC_FARTHEST_ITERATION = 8, BC_LINKS_KEPT = 64 };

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

/* The renamer knows that a load reads a store's register from rsp's offset, or else by learning
 * that pair of instructions. The many copies of an unrolled block are more than it can learn. */
BC_INLINE bool bc_is_renamed(const bc_parameters *core, bc_mode mode, const bc_instruction *load,
                             const bc_instruction *store)
{
    bool on_stack = load->base == BC_SLOT_RSP && store->base == BC_SLOT_RSP &&
                    !((load->flags | store->flags) & BC_FLAG(BC_INDEXED));
    return core->renames_memory != 0 && load->access_size >= 4 &&
           (on_stack || mode != BC_MODE_UNROLLED);
}

BC_INLINE float bc_forward_latency(const bc_parameters *core, bc_mode mode,
                                   const bc_instruction *load, const bc_instruction *store,
                                   uint64_t offset)
{
    if ((load->flags | store->flags) & BC_FLAG(BC_VECTOR))
        return core->vector_forward_latency;
    if (!offset && bc_is_renamed(core, mode, load, store))
        return core->renamed_forward_latency;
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
    forwards->list[forwards->count++] = (bc_forward){
        load->instruction, found->instruction, (uint8_t)nearest, fails,
        fails ? core->failed_forward_latency
              : bc_forward_latency(core, survey->options.mode,
                                   &survey->instructions[load->instruction],
                                   &survey->instructions[found->instruction], found_offset)};
}

/* Before Haswell, a line's eight 8-byte banks each serve one line in a cycle. Counts the loads that
 * collide with the one before. Unrelated bases, whose banks are not known, do not. */
static inline float bc_bank_conflicts(const bc_accesses *accesses)
{
    enum { RELATED = 1 << 28 };
    const bc_access *previous = NULL;
    float conflicts = 0;
    for (int pass = 0; pass < 2; pass++) {
        conflicts = 0;
        for (const bc_access *load = accesses->list; load < accesses->list + accesses->count;
             load++) {
            if (!load->loads)
                continue;
            uint64_t differ = previous ? load->address ^ previous->address : 0;
            if (differ >= BC_LINE && differ < RELATED && !load->aligned)
                conflicts +=
                    (load->stride - previous->stride) % BC_LINE ? 0.125f : (float)!(differ & 0x38);
            previous = load;
        }
    }
    return conflicts;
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

    unsigned moving = 0;
    for (const bc_access *access = accesses.list; access < accesses.list + accesses.count;
         access++) {
        stores[store_count] = access;
        store_count += access->stores;
        moving += access->stride != 0;
        split_loads += bc_split_share(access, BC_LINE) * (float)access->loads;
    }
    if (core->bank_conflict > 0)
        values[BC_TERM_BANKS] = bc_bank_conflicts(&accesses) * core->bank_conflict;
    values[BC_COLUMN_LOAD] += split_loads * core->split_load + values[BC_TERM_BANKS];
    values[BC_COLUMN_ADDRESS] += values[BC_TERM_TRAITS + BC_INDEXED_STORE] * core->indexed_store;

    values[BC_TERM_MOVING] = (float)moving;
    if (!store_count)
        return;
    bc_store_terms(core, stores, store_count, terms);
    size_t earlier = 0;
    for (size_t i = 0; i < accesses.count && forwards->count < BC_LINKS_KEPT; i++) {
        if (accesses.list[i].loads)
            bc_link_load(core, survey, &accesses.list[i], stores, store_count, earlier, forwards);
        earlier += accesses.list[i].stores;
    }
    values[BC_TERM_FORWARDS] = (float)forwards->count;
}

#endif
