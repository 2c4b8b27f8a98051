/* Counts for each branch address, in bounded memory. */
#include "blockcost/branch/tally.h"

#include "common/memory.h"

#include <stdlib.h>

enum { SLOT_BITS = 19, SLOTS = 1 << SLOT_BITS };

_Static_assert(SLOTS >= 2 * TALLY_LIMIT, "probes must stay short");

void tally_open(tally *counts)
{
    *counts = (tally){.branches = allocate(TALLY_LIMIT, sizeof *counts->branches),
                      .slots = allocate(SLOTS, sizeof *counts->slots)};
}

/* NULL if the address is new and the tally is full. */
static branch_counts *find(tally *counts, uint64_t address)
{
    size_t slot = (address * 0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
    for (; counts->slots[slot]; slot = (slot + 1) % SLOTS)
        if (counts->branches[counts->slots[slot] - 1].address == address)
            return &counts->branches[counts->slots[slot] - 1];
    if (counts->count == TALLY_LIMIT) {
        counts->overflowed = true;
        return NULL;
    }
    branch_counts *fresh = &counts->branches[counts->count++];
    counts->slots[slot] = (uint32_t)counts->count;
    fresh->address = address;
    return fresh;
}

void tally_add(tally *counts, const bc_branch *branches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        branch_counts *found = find(counts, branches[i].address);
        if (found) {
            found->executed++;
            found->taken += branches[i].taken;
            found->misses += branches[i].missed;
        }
    }
}

static int by_misses(const void *left, const void *right)
{
    const branch_counts *a = left;
    const branch_counts *b = right;
    if (a->misses != b->misses)
        return a->misses > b->misses ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

void tally_sort(tally *counts)
{
    qsort(counts->branches, counts->count, sizeof *counts->branches, by_misses);
}

void tally_close(tally *counts)
{
    free(counts->branches);
    free(counts->slots);
}
