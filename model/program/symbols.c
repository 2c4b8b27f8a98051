/* A symbol table as an array in order of the names' hashes. */
#include "program/symbols.h"

#include "function/formula/sort.h"
#include "program/hash.h"

#include <stdlib.h>

bool bc_symbols_add(bc_symbol_table *table, bc_symbol *symbol)
{
    if (table->count == table->capacity) {
        size_t capacity = 2 * table->capacity + 16;
        bc_symbol_entry *entries = realloc(table->entries, capacity * sizeof *entries);
        if (!entries)
            return false;
        table->entries = entries;
        table->capacity = capacity;
    }
    table->entries[table->count++] = (bc_symbol_entry){bc_hash_text(symbol->name), symbol};
    return true;
}

/* Within a name: global definitions, then local ones, then weak ones, each by unit and file. */
static int compare_entries(const bc_symbol_entry *left, const bc_symbol_entry *right)
{
    if (left->hash != right->hash)
        return BC_ORDER(left->hash, right->hash);
    int order = BC_ORDER(left->symbol->linkage, right->symbol->linkage);
    if (!order)
        order = strcmp(left->symbol->unit, right->symbol->unit);
    if (!order)
        order = strcmp(left->symbol->file, right->symbol->file);
    return order ? order : BC_ORDER(left->symbol->content, right->symbol->content);
}

static int compare_for_sort(const void *left, const void *right)
{
    return compare_entries(left, right);
}

bool bc_symbols_sort(bc_symbol_table *table)
{
    size_t buckets = 2;
    for (table->shift = 63; buckets < table->count; table->shift--)
        buckets *= 2;
    uint32_t *starts = table->starts = calloc(buckets + 2, sizeof *starts);
    bc_symbol_entry *sorted = malloc((table->count + 1) * sizeof *sorted);
    if (!starts || !sorted) {
        free(sorted);
        return false;
    }
    for (size_t i = 0; i < table->count; i++)
        starts[(table->entries[i].hash >> table->shift) + 2]++;
    for (size_t i = 0; i <= buckets; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < table->count; i++)
        sorted[starts[(table->entries[i].hash >> table->shift) + 1]++] = table->entries[i];
    for (size_t i = 0; i < buckets; i++)
        bc_sort(sorted + starts[i], starts[i + 1] - starts[i], sizeof *sorted, compare_for_sort);
    free(table->entries);
    table->entries = sorted;
    table->capacity = table->count;
    return true;
}

/* The first symbol of that name and linkage that is not before the unit and file, or NULL. */
static const bc_symbol_entry *search(const bc_symbol_table *table, uint64_t hash, bc_symbol wanted)
{
    size_t low = table->starts[hash >> table->shift];
    for (size_t high = table->starts[(hash >> table->shift) + 1]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_entries(&table->entries[middle], &(bc_symbol_entry){hash, &wanted}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->count && table->entries[low].hash == hash ? &table->entries[low] : NULL;
}

/* The same for any symbol of that name. It reads no symbol, since each would miss the cache. */
static const bc_symbol_entry *first_of(const bc_symbol_table *table, uint64_t hash)
{
    size_t low = table->starts[hash >> table->shift];
    size_t end = table->starts[(hash >> table->shift) + 1];
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->entries[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && table->entries[low].hash == hash ? &table->entries[low] : NULL;
}

static bc_symbol *find_in_unit(const bc_symbol_table *table, uint64_t hash, bc_linkage linkage,
                               const char *unit, const char *file)
{
    const bc_symbol_entry *found = search(table, hash, (bc_symbol){"", unit, file, linkage, 0});
    return found && found->symbol->linkage == linkage && !strcmp(found->symbol->unit, unit) &&
                   (!*file || !strcmp(found->symbol->file, file))
               ? found->symbol
               : NULL;
}

bc_symbol *bc_symbols_find(const bc_symbol_table *table, const bc_symbol *caller, const char *name)
{
    uint64_t hash = bc_hash_text(name);
    const bc_symbol_entry *first = first_of(table, hash);
    if (!first || (first->symbol->name != name && strcmp(first->symbol->name, name) != 0))
        return NULL;
    /* A linker makes hidden functions local, and keeps no unit for most callers. */
    if (first + 1 == table->entries + table->count || first[1].hash != hash)
        return first->symbol;
    /* After link-time optimisation, one unit holds many files. */
    bc_symbol *found = find_in_unit(table, hash, BC_LINKAGE_LOCAL, caller->unit, caller->file);
    if (!found)
        found = find_in_unit(table, hash, BC_LINKAGE_LOCAL, caller->unit, "");
    if (!found)
        found = find_in_unit(table, hash, BC_LINKAGE_GLOBAL, caller->unit, "");
    if (!found && first->symbol->linkage == BC_LINKAGE_GLOBAL)
        found = first->symbol;
    if (!found)
        found = find_in_unit(table, hash, BC_LINKAGE_WEAK, caller->unit, "");
    const bc_symbol_entry *weak =
        found ? NULL : search(table, hash, (bc_symbol){"", "", "", BC_LINKAGE_WEAK, 0});
    return weak ? weak->symbol : found;
}

void bc_symbols_free(bc_symbol_table *table)
{
    free(table->entries);
    free(table->starts);
    *table = (bc_symbol_table){0};
}
