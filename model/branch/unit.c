/* Predicts where each branch leads. As in hardware, a branch that has gone only one way is left to
 * the target buffer, and takes no room in the other predictors. */
#include "branch/unit.h"

#include <emmintrin.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TARGETS = 1 << 16, WEAKLY_TAKEN = 2 };
/* Zen 5 takes some milliseconds to forget that a branch has gone other ways. Time is told by the
 * path, which skipped passes extend too, in epochs of 2^17 taken branches. */
enum { EPOCH_BITS = 17, EPOCHS = 1 << 13, REMEMBERED_EPOCHS = 32 };

static uint32_t within(float size, uint32_t least, uint32_t most)
{
    return (uint32_t)fminf(fmaxf(size, (float)least), (float)most);
}

bool bc_branch_unit_init(bc_branch_unit *unit, const bc_parameters *core)
{
    unit->target_sets = within(core->l2_targets, BC_TARGET_WAYS, MOST_TARGETS) / BC_TARGET_WAYS;
    unit->first_level_targets = within(core->l1_targets, 1, MOST_TARGETS);
    unit->return_capacity = within(core->return_stack, 1, BC_DEEPEST_RETURN_STACK);
    unit->forgets = core->forgets_branches != 0;
    unit->path.folds = core->folds_history != 0;
    bc_quick_init(&unit->quick, core);
    unit->targets = calloc(unit->target_sets, sizeof *unit->targets);
    return bc_tagged_init(&unit->directions, core->predictor_kib) && unit->targets &&
           bc_indirect_init(&unit->indirect, core);
}

void bc_branch_unit_free(bc_branch_unit *unit)
{
    bc_tagged_free(&unit->directions);
    free(unit->targets);
    bc_indirect_free(&unit->indirect);
}

static uint32_t hash_of(uint64_t value)
{
    return (uint32_t)(value * 0x9e3779b97f4a7c15 >> 32);
}

static uint32_t index_below(uint32_t hash, uint32_t count)
{
    return (uint32_t)((uint64_t)hash * count >> 32);
}

/* A bit for each way that holds the branch. */
static unsigned find_ways(const bc_target_set *set, uint32_t branch)
{
    __m128i same = _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)set->branches),
                                   _mm_set1_epi32((int)branch));
    return (unsigned)_mm_movemask_ps(_mm_castsi128_ps(same));
}

static void add_target(bc_branch_unit *unit, bc_target_set *set, uint32_t branch, uint64_t next)
{
    size_t oldest = 0;
    for (size_t way = 1; way < BC_TARGET_WAYS; way++)
        if (unit->clock - set->ways[way].used > unit->clock - set->ways[oldest].used)
            oldest = way;
    set->branches[oldest] = branch;
    set->ways[oldest] =
        (bc_target){.target = (uint32_t)next, .used = ++unit->clock, .record.bias = WEAKLY_TAKEN};
}

static void remove_target(const bc_branch_unit *unit, bc_target_set *set, bc_target *entry)
{
    set->branches[entry - set->ways] = 0;
    entry->used = unit->clock + INT32_MAX; /* the oldest */
}

static bool predict_return(bc_branch_unit *unit, uint64_t next)
{
    if (!unit->return_count) {
        bool unseen = unit->unseen_calls;
        unit->unseen_calls -= unseen;
        return unseen;
    }
    unit->return_count--;
    return unit->returns[unit->return_top-- % BC_DEEPEST_RETURN_STACK] == next;
}

/* Returns whether the branch has just been forgotten to vary. */
static bool note_target(const bc_branch_unit *unit, bc_target *entry, uint32_t target,
                        uint32_t place)
{
    bc_branch_record *record = &entry->record;
    uint32_t epoch = (place >> EPOCH_BITS) % EPOCHS;
    bool changes = entry->target != target;
    entry->target = target;
    record->changed = changes ? epoch : record->changed;
    record->varies |= changes;
    if (!(unit->forgets & record->varies &
          ((epoch - record->changed) % EPOCHS > REMEMBERED_EPOCHS)))
        return false;
    record->varies = false;
    return true;
}

/* All but the return stack. The first level follows only branches that come `in_order`. */
static inline __attribute__((always_inline)) bc_foresight predict(bc_branch_unit *unit,
                                                                  bc_flow flow, uint64_t end,
                                                                  uint64_t next, uint32_t place,
                                                                  bool in_order)
{
    bool taken = next != end;
    uint32_t branch = hash_of(end) | 1;
    bc_target_set *set = &unit->targets[index_below(branch, unit->target_sets)];
    unsigned ways = find_ways(set, branch);
    if (ways) {
        bc_target *entry = &set->ways[__builtin_ctz(ways)];
        bool late = unit->clock - entry->used > unit->first_level_targets;
        entry->used = unit->clock += late;
        late &= taken;
        if (in_order) {
            unit->found = bc_quick_find_branch(&unit->quick, end, taken);
            late |= unit->found.missed;
        }
        bool right = true;
        if (flow == BC_FLOW_BRANCH) {
            bc_verdict verdict = {.missed = !taken};
            if (entry->record.varies)
                verdict = bc_tagged_step(&unit->directions, &unit->path, place, branch,
                                         &entry->record, taken);
            right = !verdict.missed;
            late |= in_order && !bc_quick_agrees(&unit->quick, verdict);
            if (note_target(unit, entry, (uint32_t)next, place) && !taken)
                remove_target(unit, set, entry);
        } else if (flow == BC_FLOW_INDIRECT_JUMP || flow == BC_FLOW_INDIRECT_CALL) {
            late |= entry->record.varies;
            right = entry->target == (uint32_t)next;
            if (entry->record.varies)
                right = bc_indirect_step(&unit->indirect, &unit->path, place, branch,
                                         (uint32_t)next, right);
            note_target(unit, entry, (uint32_t)next, place);
        }
        return !right ? BC_MISPREDICTED : late ? BC_FORESEEN_LATE : BC_FORESEEN;
    }
    if (!taken && flow == BC_FLOW_BRANCH)
        return BC_FORESEEN;
    add_target(unit, set, branch, next);
    bool certain = flow == BC_FLOW_JUMP || flow == BC_FLOW_CALL || flow == BC_FLOW_RETURN;
    return certain ? BC_FOUND_BY_DECODERS : BC_MISPREDICTED;
}

bool bc_branch_unit_train(bc_branch_unit *unit, bc_flow flow, uint64_t end, uint64_t next,
                          uint32_t place)
{
    return predict(unit, flow, end, next, place, false) == BC_MISPREDICTED;
}

bc_foresight bc_branch_unit_step(bc_branch_unit *unit, bc_flow flow, uint64_t end, uint64_t next)
{
    bc_path *path = &unit->path;
    unit->found = (bc_block_lookup){0};
    bc_foresight foresight = predict(unit, flow, end, next, path->place, true);
    if (next != end)
        bc_quick_jump(&unit->quick, next, flow == BC_FLOW_RETURN);
    bc_extend_path(path, next != end, end, next);
    if (flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL) {
        unit->returns[++unit->return_top % BC_DEEPEST_RETURN_STACK] = end;
        unit->return_count += unit->return_count < unit->return_capacity;
        unit->unseen_calls -= unit->unseen_calls + unit->return_count > unit->return_capacity;
    } else if (flow == BC_FLOW_RETURN && !predict_return(unit, next)) {
        foresight = BC_MISPREDICTED;
    }
    return foresight;
}
