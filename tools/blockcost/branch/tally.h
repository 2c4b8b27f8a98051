/* Counts for each branch address, in bounded memory. */
#ifndef BRANCH_TALLY_H
#define BRANCH_TALLY_H

#include "blockcost.h"

enum { TALLY_LIMIT = 1 << 18 }; /* addresses; later ones are left out */

typedef struct branch_counts {
    uint64_t address, executed, taken, misses;
} branch_counts;

typedef struct tally {
    branch_counts *branches;
    uint32_t *slots; /* open addressing: a place in `branches` plus 1, or 0 */
    size_t count;
    bool overflowed;
} tally;

void tally_open(tally *counts);
void tally_add(tally *counts, const bc_branch *branches, size_t count);
/* Puts the most missed first. Nothing may be added afterwards. */
void tally_sort(tally *counts);
void tally_close(tally *counts);

#endif
