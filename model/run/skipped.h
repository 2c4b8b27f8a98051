/* The little of the model that skipped passes go through, so that a sample finds the slowly
 * changing state as it would be without sampling: the outer caches, the second TLB, the pages, the
 * predictors of branches that are hard to predict, and the upper halves of the vector registers. */
#ifndef BLOCKCOST_RUN_SKIPPED_H
#define BLOCKCOST_RUN_SKIPPED_H

#include "run/sampler.h"

enum { BC_MOST_SKIPPED = 256 };

/* Passes that ran one after another. */
typedef struct bc_skipped {
    size_t count;
    bc_counter *counters[BC_MOST_SKIPPED];
    bool counted[BC_MOST_SKIPPED];
} bc_skipped;

/* From `words` to `end`, each pass has a small number and then its addresses. `next` is the address
 * of the instruction that ran after the last. */
void bc_sampler_catch_up(bc_sampler *sampler, const bc_skipped *skipped, const uint64_t *words,
                         const uint64_t *end, uint64_t next);

#endif
