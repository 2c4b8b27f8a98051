/* Looks a branch up under several lengths of path, and trusts the longest that it finds. A miss
 * adds an entry under the next longer one. */
#include "branch/indirect.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 1 << 16, WAYS = 2 };
enum { LONGEST_FOLDED_PATH = 104, LONG_PATH = 36, SHORT_PATH = 9 }; /* taken branches */
/* As on Zen 3, one branch can use only a part of the table. */
enum { PARTS = 3 };

bool bc_indirect_init(bc_indirect *indirect, const bc_parameters *core)
{
    float entries = fminf(fmaxf(core->indirect_targets, WAYS * PARTS), MOST_ENTRIES);
    indirect->set_count = (uint32_t)entries / WAYS;
    indirect->reach = indirect->set_count / PARTS;
    indirect->sets = calloc(indirect->set_count, sizeof *indirect->sets);
    return indirect->sets;
}

void bc_indirect_free(bc_indirect *indirect)
{
    free(indirect->sets);
}

static bc_indirect_set *set_of(const bc_indirect *indirect, uint32_t branch, uint32_t tag)
{
    uint64_t index =
        ((uint64_t)branch * indirect->set_count >> 32) + ((uint64_t)tag * indirect->reach >> 32);
    return &indirect->sets[index < indirect->set_count ? index : index - indirect->set_count];
}

bool bc_indirect_step(bc_indirect *indirect, const bc_path *path, uint32_t place, uint32_t branch,
                      uint32_t target, bool repeats)
{
    bool right = repeats;
    bc_indirect_set *longer = NULL;
    uint32_t longer_tag = 0;
    uint64_t histories[] = {0, 0, bc_exact_history(path, place, SHORT_PATH)};
    if (path->folds) {
        histories[0] = bc_folded_history(path, place, LONGEST_FOLDED_PATH);
        histories[1] = bc_folded_history(path, place, LONG_PATH);
    } else {
        histories[1] = bc_exact_history(path, place, LONG_PATH);
    }
    for (size_t i = !path->folds; i < sizeof histories / sizeof *histories; i++) {
        uint32_t tag = (uint32_t)(histories[i] >> 32) + branch;
        bc_indirect_set *set = set_of(indirect, branch, tag);
        if (set->older.tag == tag)
            *set = (bc_indirect_set){set->older, set->recent};
        if (set->recent.tag == tag) {
            right = set->recent.target == target;
            set->recent.target = target;
            break;
        }
        longer = set;
        longer_tag = tag;
    }
    if (!right && longer)
        *longer = (bc_indirect_set){{longer_tag, target}, longer->recent};
    return right;
}
