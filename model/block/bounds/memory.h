/* What a block's addresses cost: loads that wait for stores, and loads across cache lines. */
#ifndef BLOCKCOST_BOUNDS_MEMORY_H
#define BLOCKCOST_BOUNDS_MEMORY_H

#include "stores.h"

/* A load looks this far back for its data: a store queue's worth, and at most so many
 * iterations. A block's first BC_LINKS_KEPT such loads are followed. */
enum { BC_STORE_REACH = 24, BC_FARTHEST_ITERATION = 8, BC_LINKS_KEPT = 64 };

/* A load that takes its data from a store. */
typedef struct bc_forward {
    uint16_t load, store; /* instructions */
    uint8_t iterations;   /* back to the store */
    bool fails;           /* the load must wait until the store has reached the cache */
    float latency;
    float address_latency; /* more, from the store's address registers */
} bc_forward;

typedef struct bc_forwards {
    size_t count;
    bool any_fail;
    bc_forward list[BC_LINKS_KEPT];
} bc_forwards;

BC_INLINE bool bc_overlaps(uint32_t offset, const bc_access *load, const bc_access *store)
{
    return offset + load->size - 1 < (uint32_t)load->size + store->size - 1;
}

/* How many iterations before the load the store last wrote any of its bytes, from `least` up;
 * -1 if it did not. `*offset` is then the load's place within the store. */
BC_INLINE int bc_iterations_back(const bc_access *load, const bc_access *store, int least,
                                 uint32_t *offset)
{
    int most = store->stride != load->stride ? 0 : store->stride ? BC_FARTHEST_ITERATION : least;
    for (int back = least; back <= most; back++) {
        *offset = load->address - store->address + (uint32_t)store->stride * (uint32_t)back;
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
           !((load->flags | store->flags) & BC_FLAG(BC_VECTOR)) &&
           (on_stack || mode != BC_MODE_UNROLLED);
}

BC_INLINE float bc_forward_latency(const bc_parameters *core, const bc_instruction *load,
                                   const bc_instruction *store)
{
    if ((load->flags | store->flags) & BC_FLAG(BC_VECTOR))
        return core->vector_forward_latency;
    if (load->access_size != store->access_size)
        return core->partial_forward_latency;
    return load->access_size < 4 ? core->narrow_forward_latency : core->forward_latency;
}

/* Links a load to the last store that wrote any of its bytes. */
static inline void bc_link_load(const bc_parameters *core, const bc_survey *survey,
                                const bc_access *load, const bc_accesses *accesses,
                                bc_forwards *forwards)
{
    const bc_access *found = NULL;
    uint32_t found_offset = 0;
    int nearest = survey->options.mode == BC_MODE_ONCE ? 1 : BC_FARTHEST_ITERATION + 1;
    size_t at = load->stores_before;
    for (size_t seen = 0; seen < accesses->store_count && seen < BC_STORE_QUEUE; seen++) {
        at = (at ? at : accesses->store_count) - 1;
        const bc_access *store = &accesses->stores[at];
        uint32_t offset = 0;
        int back = bc_iterations_back(load, store, at >= load->stores_before, &offset);
        if (back >= 0 && (back < nearest || (back == nearest && found && store > found))) {
            found = store;
            found_offset = offset;
            nearest = back;
        }
    }
    if (!found)
        return;
    bool fails = load->size > found->size || found_offset > (uint32_t)(found->size - load->size);
    /* A store from long before has reached the cache. */
    fails &= nearest * (int)survey->count + load->instruction - found->instruction < BC_STORE_REACH;
    forwards->any_fail |= fails;
    const bc_instruction *loader = &survey->instructions[load->instruction];
    const bc_instruction *storer = &survey->instructions[found->instruction];
    bool renamed =
        !fails && !found_offset && bc_is_renamed(core, survey->options.mode, loader, storer);
    float latency = fails     ? core->failed_forward_latency
                    : renamed ? 0
                              : bc_forward_latency(core, loader, storer);
    forwards->list[forwards->count++] =
        (bc_forward){load->instruction, found->instruction,
                     (uint8_t)nearest,  fails,
                     latency,           renamed ? BC_NEVER : core->store_address_latency};
}

/* A bit for each 4-byte word that the access touches, modulo 64. One
 * that moves by a small stride may touch any. */
BC_INLINE uint64_t bc_footprint(const bc_access *access)
{
    enum { SMALL_STRIDE = 4096 };
    uint64_t words = (2ULL << (((access->address & 3) + access->size - 1) >> 2)) - 1;
    unsigned first = access->address >> 2 & 63;
    bool sweeps = access->stride && (uint32_t)access->stride + SMALL_STRIDE < 2 * SMALL_STRIDE;
    return words << first | words >> (-first & 63) | -(uint64_t)sweeps;
}

BC_INLINE void bc_find_forwards(const bc_parameters *core, const bc_survey *survey,
                                const bc_accesses *accesses, bc_forwards *forwards)
{
    uint64_t stored = 0;
    for (size_t i = 0; i < accesses->store_count; i++)
        stored |= bc_footprint(&accesses->stores[i]);
    for (size_t i = 0; i < accesses->load_count; i++)
        if (bc_footprint(&accesses->loads[i]) & stored && forwards->count < BC_LINKS_KEPT)
            bc_link_load(core, survey, &accesses->loads[i], accesses, forwards);
}

BC_INLINE uint32_t bc_banks(const bc_access *load)
{
    uint32_t words = (2U << (((load->address & 3) + load->size - 1) >> 2)) - 1;
    words <<= load->address >> 2 & 15;
    return (words | words >> 16) & 0xffff;
}

/* Before Haswell, a line's sixteen 4-byte banks each serve one line in a cycle. Counts the loads
 * that collide with the one before. Unrelated bases, whose banks are not known, do not. */
static inline float bc_bank_conflicts(const bc_access *loads, size_t count)
{
    enum { RELATED = 1 << 26 };
    float conflicts = 0;
    for (size_t i = 0; i < count; i++) {
        const bc_access *previous = &loads[(i ? i : count) - 1];
        uint32_t differ = loads[i].address ^ previous->address;
        if (differ >= BC_LINE && differ < RELATED && !loads[i].aligned)
            conflicts += (loads[i].stride ^ previous->stride) & (BC_LINE - 1)
                             ? 0.125f
                             : (float)((bc_banks(&loads[i]) & bc_banks(previous)) != 0);
    }
    return conflicts;
}

BC_INLINE void bc_load_terms(const bc_parameters *core, const bc_accesses *accesses,
                             bc_terms *terms)
{
    uint32_t splits = 0;
    uint32_t vector_splits = 0;
    for (const bc_access *load = accesses->loads; load < accesses->loads + accesses->load_count;
         load++) {
        splits += bc_splits(load, BC_LINE);
        vector_splits += load->size > 8 ? bc_splits(load, BC_LINE) : 0;
    }
    float *values = terms->values;
    if (core->bank_conflict > 0)
        values[BC_TERM_BANKS] =
            bc_bank_conflicts(accesses->loads, accesses->load_count) * core->bank_conflict;
    values[BC_TERM_SPLITS] = (float)(int)splits / BC_LINE;
    values[BC_COLUMN_VECTOR_LOAD] += (float)(int)vector_splits / BC_LINE * core->split_load;
    values[BC_COLUMN_LOAD] += values[BC_TERM_SPLITS] * core->split_load + values[BC_TERM_BANKS];
}

BC_INLINE void bc_memory_terms(const bc_parameters *core, const bc_survey *survey, bc_terms *terms,
                               bc_forwards *forwards)
{
    /* Most blocks only load, from aligned offsets, and then no address matters. */
    bool odd_loads =
        survey->misaligned || core->bank_conflict > 0 ||
        (survey->options.alias == BC_ALIAS_BHIVE && survey->flags & BC_FLAG(BC_RELATIVE));
    bool stores = survey->flags & BC_FLAG(BC_STORE);
    if (!stores && !odd_loads)
        return;
    bc_accesses accesses;
    bc_find_accesses(survey, &accesses);
    if (odd_loads)
        bc_load_terms(core, &accesses, terms);
    if (!accesses.store_count)
        return;
    bc_store_terms(core, accesses.stores, accesses.store_count, terms);
    bc_find_forwards(core, survey, &accesses, forwards);
    if (core->indexed_store > 0)
        terms->values[BC_COLUMN_ADDRESS] +=
            (float)survey->traits[BC_INDEXED_STORE] * core->indexed_store;
    terms->values[BC_TERM_FORWARDS] = (float)(int)forwards->count;
}

#endif
