/* A set of hashes, stored in place of the pointers of libiberty's table. */
#include "train/distinct.h"

#include <libiberty/hashtab.h>
#include <xxhash.h>

bool distinct_add(distinct_set *set, const void *bytes, size_t size)
{
    if (!set->hashes)
        set->hashes = htab_create(1024, htab_hash_pointer, htab_eq_pointer, NULL);
    /* The table reserves the values 0 and 1. NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *hash = (void *)(XXH3_64bits(bytes, size) | 2);
    void **slot = htab_find_slot(set->hashes, hash, INSERT);
    bool is_new = !*slot;
    *slot = hash;
    return is_new;
}

void distinct_free(distinct_set *set)
{
    if (set->hashes)
        htab_delete(set->hashes);
    set->hashes = NULL;
}
