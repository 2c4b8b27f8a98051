/* Predicts the targets of branches that have had several, from the path that led to them. */
#ifndef BLOCKCOST_BRANCH_INDIRECT_H
#define BLOCKCOST_BRANCH_INDIRECT_H

#include "table/parameters.h"
#include "tagged.h"

typedef struct bc_indirect_set {
    struct bc_indirect_target {
        uint32_t tag, target; /* the low half */
    } recent, older;
} bc_indirect_set;

typedef struct bc_indirect {
    bc_indirect_set *sets;
    uint32_t set_count, reach; /* in sets */
} bc_indirect;

/* Starts from all zeros. Returns false if memory runs out. */
bool bc_indirect_init(bc_indirect *indirect, const bc_parameters *core);
void bc_indirect_free(bc_indirect *indirect);

/* Returns whether it foresaw the target, and learns it. `branch` is a hash of the branch's address.
 * `repeats` says whether the target is the branch's last one, which is the guess if nothing is
 * found. */
bool bc_indirect_step(bc_indirect *indirect, const bc_path *path, uint32_t place, uint32_t branch,
                      uint32_t target, bool repeats);

#endif
