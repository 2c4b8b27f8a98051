/* Possible pairs of something in BASE and something in HEAD. */
#ifndef BLOCKCOST_DIFF_CANDIDATES_H
#define BLOCKCOST_DIFF_CANDIDATES_H

#include <stddef.h>
#include <stdint.h>

typedef struct candidate {
    double score;
    uint32_t base, head;
} candidate;

/* Best first. Ties keep the order of BASE, then of HEAD. */
void sort_candidates(candidate *candidates, size_t count);

#endif
