/* How fast stores leave the store queue for the cache. */
#ifndef BLOCKCOST_BOUNDS_STORES_H
#define BLOCKCOST_BOUNDS_STORES_H

#include "addresses.h"

enum { BC_LINE = 64, BC_STORE_QUEUE = 64 };

/* For how many of `unit` iterations an access crosses a multiple of `unit` bytes. A moving one
 * meets every offset that its stride allows. */
BC_INLINE uint32_t bc_splits(const bc_access *access, uint32_t unit)
{
    uint32_t step = (uint32_t)access->stride | unit;
    step &= -step;
    uint32_t reach = (access->address & (step - 1)) + access->size - 1;
    return reach & -step & -(uint32_t)!access->aligned;
}

/* Stores commit in order, and a run of them to one line (on Zen, half a line) goes together.
 * Returns the number of runs in `unit` iterations. */
BC_INLINE uint32_t bc_store_runs(const bc_access *stores, size_t count, uint32_t unit,
                                 uint32_t *low_bits)
{
    uint32_t previous = stores[count - 1].address - (uint32_t)stores[count - 1].stride;
    uint32_t runs = 0;
    for (const bc_access *store = stores; store < stores + count; previous = store++->address) {
        int32_t difference = (int32_t)(store->address - previous);
        uint32_t apart = bc_pick(difference < 0, -(uint32_t)difference, (uint32_t)difference);
        uint32_t splits = bc_splits(store, unit);
        uint32_t moves_on =
            bc_pick((uint32_t)store->stride & (unit - 1), apart < unit ? apart : unit,
                    unit * ((store->address ^ previous) >= unit));
        runs += (moves_on > splits ? moves_on : splits) + splits;
        *low_bits |= (store->address & -(uint32_t)!store->aligned) | store->size;
    }
    return runs;
}

/* A bit at the start of each 4-byte word of which `bytes` has some but not all. */
BC_INLINE uint32_t bc_partial_words(uint32_t bytes)
{
    uint32_t any = bytes | bytes >> 1 | bytes >> 2 | bytes >> 3;
    uint32_t all = bytes & bytes >> 1 & bytes >> 2 & bytes >> 3;
    return any & ~all & 0x11111111;
}

/* Zen's cache protects whole 4-byte words, so a run that writes part of one must read it first,
 * and waits for the last such run to that word. Returns the most waits on one word in an
 * iteration. */
static inline float bc_partial_store_waits(const bc_access *stores, size_t count)
{
    enum { UNIT = 32 };
    struct {
        uint32_t unit, bytes;
        int32_t stride;
    } runs[BC_STORE_QUEUE];
    size_t used = 0;
    for (size_t i = 0; i < count && i < BC_STORE_QUEUE; i++) {
        const bc_access *store = &stores[i];
        uint32_t address =
            store->aligned ? store->address & -(uint32_t)store->size : store->address;
        uint64_t bytes = store->size < UNIT ? (1ULL << store->size) - 1 : ~0ULL;
        if (!used || runs[used - 1].unit != address / UNIT)
            runs[used++] = (__typeof__(*runs)){address / UNIT, 0, store->stride};
        runs[used - 1].bytes |= (uint32_t)(bytes << address % UNIT);
    }
    if (used > 1 && runs[0].unit == runs[used - 1].unit)
        runs[0].bytes |= runs[--used].bytes;
    float most = 0;
    for (size_t i = 0; used > 1 && i < used; i++) {
        uint32_t words = bc_partial_words(runs[i].bytes);
        int32_t stride = runs[i].stride;
        if (!words || stride <= -4 || stride >= 4)
            continue;
        /* A moving store starts on a new word now and then. */
        float waits = 1 - (float)(stride < 0 ? -stride : stride) / 6;
        for (size_t later = i + 1; later < used; later++)
            waits += (float)(runs[later].unit == runs[i].unit &&
                             bc_partial_words(runs[later].bytes) & words);
        most = bc_max(most, waits);
    }
    return most;
}

BC_INLINE void bc_store_terms(const bc_parameters *core, const bc_access *stores, size_t count,
                              bc_terms *terms)
{
    bool narrow = core->narrow_commit != 0;
    uint32_t low_bits = 0;
    float runs =
        (float)(int)(bc_store_runs(stores, count, BC_LINE >> narrow, &low_bits) << narrow) /
        BC_LINE;
    terms->values[BC_TERM_STORE_COMMIT] = runs * core->store_commit;
    if (low_bits & 3 && count > 1 && core->partial_store > 0)
        terms->values[BC_TERM_PARTIAL_STORES] =
            bc_partial_store_waits(stores, count) * core->partial_store;
}

#endif
