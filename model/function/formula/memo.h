/* A table of results by key, which keeps a walk over a graph of formulas linear. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_MEMO_H
#define BLOCKCOST_FUNCTION_FORMULA_MEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BC_FIRST_ENTRIES = 64 };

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

/* The index of the key's entry, or of the free one that it would get. */
static inline uint32_t bc_memo_place(const bc_memo_table *table, uint64_t key)
{
    for (uint32_t i = (uint32_t)key;; i++) {
        i &= table->capacity - 1;
        if (!table->tags[i] || (table->tags[i] == bc_memo_tag(key) && table->entries[i].key == key))
            return i;
    }
}

/* NULL if absent. */
static inline bc_memo_entry *bc_memo_find(const bc_memo_table *table, uint64_t key)
{
    if (!table->capacity)
        return NULL;
    uint32_t place = bc_memo_place(table, key);
    return table->tags[place] ? &table->entries[place] : NULL;
}

/* Adds or replaces an entry. Returns false if there is no memory. */
bool bc_memo_put(bc_memo_table *table, bc_memo_entry entry);
void bc_memo_free(bc_memo_table *table);

#endif
