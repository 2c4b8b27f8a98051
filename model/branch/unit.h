/* A core's whole branch unit: directions, target buffers, indirect targets and the return stack. */
#ifndef BLOCKCOST_BRANCH_UNIT_H
#define BLOCKCOST_BRANCH_UNIT_H

#include "blockcost/instruction.h"
#include "indirect.h"
#include "quick.h"

/* How well the front end knew where a branch would lead. */
typedef enum bc_foresight {
    BC_FORESEEN,
    BC_FORESEEN_LATE, /* by the second level of the target buffer, or by a predictor with a history
                       */
    BC_FOUND_BY_DECODERS,
    BC_MISPREDICTED,
    BC_FORESIGHTS,
} bc_foresight;

enum { BC_DEEPEST_RETURN_STACK = 64, BC_TARGET_WAYS = 4 };

/* A branch gets an entry when it is first taken. */
typedef struct bc_target {
    uint32_t target; /* the low half of where it last led */
    uint32_t used;   /* when, in entries brought into the first level */
    bc_branch_record record;
} bc_target;

typedef struct bc_target_set {
    uint32_t branches[BC_TARGET_WAYS]; /* hashes of their addresses; 0 in an empty entry */
    bc_target ways[BC_TARGET_WAYS];
} bc_target_set;

typedef struct bc_branch_unit {
    bc_target_set *targets;
    uint32_t target_sets, first_level_targets;
    uint32_t clock;
    bool forgets;
    bc_path path;
    bc_quick quick;
    bc_block_lookup found; /* of the last branch */
    bc_tagged directions;
    bc_indirect indirect;
    uint32_t return_top, return_count, return_capacity;
    uint32_t unseen_calls; /* that the stack may hold below those that it has been shown */
    uint64_t returns[BC_DEEPEST_RETURN_STACK];
} bc_branch_unit;

/* Starts from all zeros. Returns false if memory runs out; the unit must be freed either way. */
bool bc_branch_unit_init(bc_branch_unit *unit, const bc_parameters *core);
void bc_branch_unit_free(bc_branch_unit *unit);

/* Predicts the branch that ends just before `end`, and learns that `next` ran after it. */
bc_foresight bc_branch_unit_step(bc_branch_unit *unit, bc_flow flow, uint64_t end, uint64_t next);

/* Predicts and learns a branch that the caller has already put on the path, at `place`. Leaves the
 * return stack alone. Returns whether it was mispredicted. */
bool bc_branch_unit_train(bc_branch_unit *unit, bc_flow flow, uint64_t end, uint64_t next,
                          uint32_t place);

/* Some branches have not been shown to the unit, so its return stack is out of date. */
static inline void bc_branch_unit_skip(bc_branch_unit *unit)
{
    unit->return_count = 0;
    unit->unseen_calls = unit->return_capacity;
}

#endif
