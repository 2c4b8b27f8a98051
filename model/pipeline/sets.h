/* A set-associative array of keys with LRU replacement: the tags of a cache, TLB or target buffer.
 */
#ifndef BLOCKCOST_PIPELINE_SETS_H
#define BLOCKCOST_PIPELINE_SETS_H

#include "ticks.h"

#include <stdbool.h>

/* For a large array. Each set keeps its tags in order of use, so that it fits one line of the
 * host's cache. */
typedef struct bc_sets {
    uint32_t *tags;
    uint32_t sets, ways;
    uint32_t spared; /* the most recent ways; a new key replaces any one of the others.
                      * At first, all but one */
} bc_sets;

/* For a small array that nearly always hits. A hit is found through a hint, with no search. */
typedef struct bc_hot_sets {
    struct bc_way {
        uint64_t key;
        uint64_t used; /* when */
    } *slots;
    uint16_t *hints; /* by a key's low bits: the slot that last held such a key */
    uint64_t hint_mask;
    uint64_t clock;
    uint32_t sets, ways;
} bc_hot_sets;

/* Both return false if memory runs out. An array that is all zeros may be freed. */
bool bc_sets_init(bc_sets *array, float entries, float ways);
bool bc_hot_sets_init(bc_hot_sets *array, float entries, float ways);
void bc_sets_free(bc_sets *array);
void bc_hot_sets_free(bc_hot_sets *array);

/* Each of these returns whether the key was there, and leaves it there as the most recent. */
bool bc_sets_touch(bc_sets *array, uint64_t key);
bool bc_hot_sets_search(bc_hot_sets *array, uint64_t key);

/* True only if the key is there, which then becomes the most recent. After false, search. */
BC_HOT bool bc_hot_sets_hinted(bc_hot_sets *array, uint64_t key)
{
    struct bc_way *slot = &array->slots[array->hints[key & array->hint_mask]];
    if (BC_RARELY(slot->key != key))
        return false;
    slot->used = ++array->clock;
    return true;
}

BC_HOT bool bc_hot_sets_touch(bc_hot_sets *array, uint64_t key)
{
    return bc_hot_sets_hinted(array, key) || bc_hot_sets_search(array, key);
}

/* Spreads a key's bits over the result's. */
BC_HOT uint32_t bc_scramble(uint64_t key)
{
    return (uint32_t)(key * 0x9e3779b97f4a7c15 >> 32);
}

#endif
