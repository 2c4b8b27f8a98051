/* A table of results by key, which keeps a walk over a graph of formulas linear. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_MEMO_H
#define BLOCKCOST_FUNCTION_FORMULA_MEMO_H

#include <emmintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A group of entries is searched at once, since one by one would be mispredicted. */
enum { BC_MEMO_GROUP = 16, BC_FIRST_ENTRIES = 4 * BC_MEMO_GROUP };

typedef struct bc_memo_entry {
    uint64_t key; /* a hash */
    union {
        double number;
        const void *pointer;
        size_t index;
    };
} bc_memo_entry;

/* Needs only `capacity` set to 0 at first. Must not be moved once in use. */
typedef struct bc_memo_table {
    uint32_t capacity, count;
    bc_memo_entry *entries;
    /* A few bits of each entry's key, or 0 if it is free. Only these need clearing, and most
     * searches that fail read nothing else. */
    uint8_t *tags;
    uint8_t first_tags[BC_FIRST_ENTRIES];
    bc_memo_entry first[BC_FIRST_ENTRIES];
} bc_memo_table;

static inline uint8_t bc_memo_tag(uint64_t key)
{
    return (uint8_t)(key >> 56) | 1;
}

/* A bit for each entry in the group from `first` that has the tag. */
static inline unsigned bc_memo_match(const bc_memo_table *table, uint32_t first, uint8_t tag)
{
    __m128i tags = _mm_loadu_si128((const __m128i *)(table->tags + first));
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi8((char)tag)));
}

/* NULL if absent. */
static inline bc_memo_entry *bc_memo_find(const bc_memo_table *table, uint64_t key)
{
    if (!table->capacity)
        return NULL;
    for (uint32_t first = (uint32_t)key * BC_MEMO_GROUP;; first += BC_MEMO_GROUP) {
        first &= table->capacity - 1;
        for (unsigned like = bc_memo_match(table, first, bc_memo_tag(key)); like; like &= like - 1)
            if (table->entries[first + __builtin_ctz(like)].key == key)
                return &table->entries[first + __builtin_ctz(like)];
        if (bc_memo_match(table, first, 0))
            return NULL;
    }
}

static inline void bc_memo_prefetch(const bc_memo_table *table, uint64_t key)
{
    uint32_t first = (uint32_t)key * BC_MEMO_GROUP & (table->capacity - 1);
    if (!table->capacity)
        return;
    __builtin_prefetch(&table->tags[first]);
    __builtin_prefetch(&table->entries[first]);
    __builtin_prefetch(&table->entries[first + BC_MEMO_GROUP / 4]);
}

/* Adds or replaces an entry. Returns false if there is no memory. */
bool bc_memo_put(bc_memo_table *table, bc_memo_entry entry);
/* Makes room for one more entry. */
bool bc_memo_grow(bc_memo_table *table);

/* As bc_memo_put, but an earlier entry for the key stays the one that is found. */
static inline bool bc_memo_add(bc_memo_table *table, bc_memo_entry entry)
{
    if ((!table->capacity || table->count >= table->capacity / 4 * 3) && !bc_memo_grow(table))
        return false;
    for (uint32_t first = (uint32_t)entry.key * BC_MEMO_GROUP;; first += BC_MEMO_GROUP) {
        first &= table->capacity - 1;
        unsigned unused = bc_memo_match(table, first, 0);
        if (!unused)
            continue;
        uint32_t place = first + __builtin_ctz(unused);
        table->count++;
        table->entries[place] = entry;
        table->tags[place] = bc_memo_tag(entry.key);
        return true;
    }
}

void bc_memo_free(bc_memo_table *table);

#endif
