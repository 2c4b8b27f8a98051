/* A set of functions' names, as their hashes. */
#include "input/coverage.h"

#include "common/memory.h"
#include "input/elf/image.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static uint64_t hash_of(const char *symbol)
{
    return XXH3_64bits(symbol, strcspn(symbol, ".@"));
}

void coverage_add(coverage *set, const char *symbol)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (set->closed)
        return;
    uint64_t hash = hash_of(symbol);
    pthread_mutex_lock(&lock);
    set->hashes = reserve(set->hashes, &set->capacity, set->count + 1, sizeof hash);
    set->hashes[set->count++] = hash;
    pthread_mutex_unlock(&lock);
}

void coverage_close(coverage *set)
{
    static const char *const start_up[] = {"_start",
                                           "_init",
                                           "_fini",
                                           "__do_init",
                                           "__do_fini",
                                           "__do_global_dtors_aux",
                                           "frame_dummy",
                                           "register_tm_clones",
                                           "deregister_tm_clones",
                                           "_dl_relocate_static_pie",
                                           "__libc_csu_init",
                                           "__libc_csu_fini",
                                           "atexit"};
    for (size_t i = 0; i < sizeof start_up / sizeof *start_up; i++)
        coverage_add(set, start_up[i]);
    qsort(set->hashes, set->count, sizeof *set->hashes, compare_addresses);
    set->closed = true;
}

bool coverage_has(const coverage *set, const char *symbol)
{
    uint64_t hash = hash_of(symbol);
    return bsearch(&hash, set->hashes, set->count, sizeof hash, compare_addresses);
}

void coverage_free(coverage *set)
{
    free(set->hashes);
}
