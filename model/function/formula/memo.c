/* Open addressing on keys that are already hashes. */
#include "memo.h"

#include <stdlib.h>
#include <string.h>

/* Small tables grow fast, so that their entries are seldom moved. */
bool bc_memo_grow(bc_memo_table *table)
{
    enum { LARGE = 16384 };
    if (table->capacity == 0) {
        table->entries = table->first;
        table->tags = memset(table->first_tags, 0, sizeof table->first_tags);
        table->capacity = BC_FIRST_ENTRIES;
        table->count = 0;
        return true;
    }
    uint32_t old_capacity = table->capacity;
    bc_memo_entry *old_entries = table->entries;
    const uint8_t *old_tags = table->tags;
    uint32_t capacity = old_capacity * (old_capacity < LARGE ? 8 : 2);
    bc_memo_entry *entries = capacity ? malloc(capacity * (sizeof *entries + 1)) : NULL;
    if (!entries)
        return false;
    table->entries = entries;
    table->tags = memset(entries + capacity, 0, capacity);
    table->capacity = capacity;
    table->count = 0;
    for (uint32_t first = 0; first < old_capacity; first += BC_MEMO_GROUP)
        for (uint32_t i = first; i < first + BC_MEMO_GROUP && old_tags[i]; i++)
            bc_memo_add(table, old_entries[i]);
    if (old_capacity > BC_FIRST_ENTRIES)
        free(old_entries);
    return true;
}

bool bc_memo_put(bc_memo_table *table, bc_memo_entry entry)
{
    bc_memo_entry *old = bc_memo_find(table, entry.key);
    if (old)
        *old = entry;
    return old || bc_memo_add(table, entry);
}

void bc_memo_free(bc_memo_table *table)
{
    if (table->capacity > BC_FIRST_ENTRIES)
        free(table->entries);
    table->capacity = 0;
}
