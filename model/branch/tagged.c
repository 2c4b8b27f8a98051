/* Looks up and trains the tagged predictor. */
#include "branch/tagged.h"

#include <math.h>
#include <stdlib.h>

/* An entry holds a tag, a bit that says it has been useful, and a counter. */
enum {
    COUNTER = 7,
    WEAKLY_TAKEN = 4,
    USEFUL = 8,
    TAG = 0xffe0,
    MOST_BIAS = 3,
    MOST_TRUST = 8,
};

bool bc_tagged_init(bc_tagged *tagged, float kib)
{
    const float most_kib = 4096;
    float entries = fminf(kib, most_kib) * 1024 / sizeof *tagged->entries;
    tagged->table_size = (uint32_t)fmaxf(entries / BC_TAGGED_TABLES, 1);
    tagged->entries =
        calloc((size_t)tagged->table_size * BC_TAGGED_TABLES, sizeof *tagged->entries);
    return tagged->entries;
}

void bc_tagged_free(bc_tagged *tagged)
{
    free(tagged->entries);
}

/* Table 0 stands for the branch's own bias, and always matches. */
typedef struct lookup {
    uint16_t *entries[1 + BC_TAGGED_TABLES];
    uint16_t tags[1 + BC_TAGGED_TABLES];
    unsigned matches; /* a bit for each table, the longest lowest */
} lookup;

BC_HISTORY uint64_t history_for(const bc_path *path, uint32_t place, unsigned table, bool folds)
{
    enum { EXACT_TABLES = 3 };
    static const unsigned lengths[2][BC_TAGGED_TABLES] = {
        {3, 7, 15, 32, 56, 96}, {3, 8, BC_UNFOLDED, 36, 68, BC_LONGEST_HISTORY}};
    unsigned length = lengths[folds][table - 1];
    return folds && table > EXACT_TABLES ? bc_folded_history(path, place, length)
                                         : bc_exact_history(path, place, length);
}

BC_HISTORY void look_up(const bc_tagged *tagged, const bc_path *path, uint32_t place,
                        uint32_t branch, bool folds, lookup *found)
{
    uint64_t own = branch * BC_PATH_FACTOR;
    uint16_t *entries = tagged->entries;
    unsigned matches = 1;
#pragma GCC unroll 8
    for (unsigned table = 1; table <= BC_TAGGED_TABLES; table++, entries += tagged->table_size) {
        uint64_t hash = history_for(path, place, table, folds) + own;
        uint16_t *entry = found->entries[table] = &entries[(hash >> 32) * tagged->table_size >> 32];
        uint16_t tag = found->tags[table] = (uint16_t)(hash >> 27);
        matches = (matches << 1) + ((uint16_t)(*entry ^ tag) <= (uint16_t)~TAG);
    }
    found->matches = matches;
}

static unsigned counted(unsigned counter, unsigned most, bool taken)
{
    return counter + (taken & (counter < most)) - (!taken & (counter > 0));
}

/* After a miss, takes an entry in a table longer than the one that decided. Useful entries
 * in the way lose their protection. */
static void allocate(const lookup *found, unsigned first, uint16_t runs, bool taken)
{
    /* The choice must vary, or two paths could evict each other for ever. It depends on nothing
     * that a miss changes, or one stray miss would change every later choice. */
    uint32_t random = (found->tags[BC_TAGGED_TABLES] ^ (uint32_t)runs << 12) * 2654435761U;
    first += first < BC_TAGGED_TABLES && random >> 31;
    for (unsigned table = first; table <= BC_TAGGED_TABLES; table++) {
        uint16_t *entry = found->entries[table];
        if (!(*entry & USEFUL)) {
            *entry = (uint16_t)((found->tags[table] & TAG) | (WEAKLY_TAKEN - !taken));
            return;
        }
        *entry &= ~USEFUL;
    }
}

static unsigned longest_of(unsigned matches)
{
    return BC_TAGGED_TABLES - (unsigned)__builtin_ctz(matches);
}

bc_verdict bc_tagged_step(bc_tagged *tagged, const bc_path *path, uint32_t place, uint32_t branch,
                          bc_branch_record *own, bool taken)
{
    lookup found;
    if (path->folds)
        look_up(tagged, path, place, branch, true, &found);
    else
        look_up(tagged, path, place, branch, false, &found);
    own->runs++;
    bool quick = own->bias > MOST_BIAS / 2;
    own->bias = (uint8_t)counted(own->bias, MOST_BIAS, taken);
    uint16_t bias = USEFUL | (COUNTER * quick);
    found.entries[0] = &bias;
    unsigned table = longest_of(found.matches);
    bool second =
        *found.entries[longest_of((found.matches & (found.matches - 1)) | 1U << BC_TAGGED_TABLES)] &
        WEAKLY_TAKEN;
    uint16_t *entry = found.entries[table];
    unsigned counter = *entry & COUNTER, useful = *entry & USEFUL;
    bool first = counter & WEAKLY_TAKEN;
    bool guess = first;
    if ((first != second) & !useful & (counter - (WEAKLY_TAKEN - 1) < 2)) {
        guess = tagged->trusts_new >= 0 ? first : second;
        int32_t trust = tagged->trusts_new + (first == taken ? 1 : -1);
        tagged->trusts_new = abs(trust) <= MOST_TRUST ? trust : tagged->trusts_new;
    }
    useful ^= (useful ^ USEFUL * (first == taken)) & -(unsigned)(first != second);
    *entry = (uint16_t)((*entry & TAG) | useful | counted(counter, COUNTER, taken));
    /* Whatever the guess: trust is shared, and would spread one stray miss to every branch. */
    if (first != taken)
        allocate(&found, table + 1, own->runs, taken);
    return (bc_verdict){.missed = guess != taken,
                        .table = (uint8_t)(table * (guess != quick)),
                        .entry = (uint32_t)((uintptr_t)entry / sizeof *entry -
                                            (uintptr_t)tagged->entries / sizeof *entry)};
}
