/* Searches and replaces the keys of set-associative arrays. */
#include "sets.h"

#include <emmintrin.h>
#include <stdlib.h>

enum {
    GROUP = 4,
    MOST_WAYS = 128,
    MOST_ORDERED_WAYS = 32,
    MOST_ENTRIES = 1 << 23,
    MOST_HOT_ENTRIES = 1 << 15,
    HINTS_PER_ENTRY = 8
};

bool bc_sets_init(bc_sets *array, float entries, float ways)
{
    array->ways = bc_size_within(ways + GROUP - 1, GROUP, MOST_ORDERED_WAYS) / GROUP * GROUP;
    array->spared = array->ways - 1;
    array->sets = bc_size_within(entries, array->ways, MOST_ENTRIES) / array->ways;
    array->tags = calloc((size_t)array->sets * array->ways, sizeof *array->tags);
    return array->tags;
}

bool bc_hot_sets_init(bc_hot_sets *array, float entries, float ways)
{
    array->ways = bc_size_within(ways, 1, MOST_WAYS);
    array->sets = bc_size_within(entries, array->ways, MOST_HOT_ENTRIES) / array->ways;
    size_t slots = (size_t)array->sets * array->ways;
    size_t hints = 1024;
    while (hints < slots * HINTS_PER_ENTRY)
        hints *= 2;
    array->hint_mask = hints - 1;
    array->slots = calloc(slots, sizeof *array->slots);
    array->hints = calloc(hints, sizeof *array->hints);
    return array->slots && array->hints;
}

void bc_sets_free(bc_sets *array)
{
    free(array->tags);
}

void bc_hot_sets_free(bc_hot_sets *array)
{
    free(array->slots);
    free(array->hints);
}

static uint32_t set_of(uint64_t key, uint32_t sets)
{
    return sets & (sets - 1) ? (uint32_t)key % sets : (uint32_t)key & (sets - 1);
}

/* Four ways at a time, and with no branch on where the tag lies: each way up to that one takes the
 * tag of the one before it. */
bool bc_sets_touch(bc_sets *array, uint64_t key)
{
    uint32_t ways = array->ways, own = bc_scramble(key) | 1;
    uint32_t *set = array->tags + ((size_t)set_of(key, array->sets) * ways);
    __m128i before = _mm_set1_epi32((int)own);
    uint32_t found = 0;
    for (uint32_t way = 0; way < ways; way += GROUP) {
        __m128i same = _mm_cmpeq_epi32(_mm_loadu_si128((__m128i *)(set + way)), before);
        found |= (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(same)) << way;
    }
    /* The choice must vary, but depend on this set alone, so that runs repeat. */
    uint64_t random = bc_scramble(own + ((uint64_t)set[ways - 1] << 16));
    uint32_t victim = array->spared + (uint32_t)(random * (ways - array->spared) >> 32);
    victim = set[ways - 1] ? victim : ways - 1;
    __m128i last =
        _mm_set1_epi32(__builtin_ctzll(found | (uint64_t)!found << victim % MOST_ORDERED_WAYS));
    __m128i numbers = _mm_setr_epi32(0, 1, 2, 3);
    for (uint32_t way = 0; way < ways; way += GROUP) {
        __m128i tags = _mm_loadu_si128((__m128i *)(set + way));
        __m128i moved = _mm_or_si128(_mm_slli_si128(tags, 4), _mm_srli_si128(before, 12));
        __m128i stays = _mm_cmpgt_epi32(numbers, last);
        _mm_storeu_si128((__m128i *)(set + way),
                         _mm_or_si128(_mm_and_si128(stays, tags), _mm_andnot_si128(stays, moved)));
        numbers = _mm_add_epi32(numbers, _mm_set1_epi32(GROUP));
        before = tags;
    }
    return found;
}

bool bc_hot_sets_search(bc_hot_sets *array, uint64_t key)
{
    struct bc_way *set = array->slots + (size_t)set_of(key, array->sets) * array->ways;
    /* The least of these ranks is the key's own way if it has one, and otherwise the oldest. */
    uint64_t least = UINT64_MAX;
    for (uint32_t way = 0; way < array->ways; way++) {
        uint64_t age = (set[way].used + 1) & -(uint64_t)(set[way].key != key);
        uint64_t rank = age * MOST_WAYS + way;
        least = rank < least ? rank : least;
    }
    struct bc_way *slot = set + least % MOST_WAYS;
    *slot = (struct bc_way){key, ++array->clock};
    array->hints[key & array->hint_mask] = (uint16_t)(slot - array->slots);
    return least < MOST_WAYS;
}
