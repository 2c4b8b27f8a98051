/* Gives each thread its counters, and adds up all the threads'. */
#include "state.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* At full size the predictor learns by heart random data that a CPU cannot. At a quarter, it loses
 * hold of a repeating sequence where Zen 3 does: between 16,000 and 32,000 outcomes. */
enum { PREDICTOR_HALVINGS = 2 };

/* Recursive, because the program may define, and so instrument, a function that we call. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static thread_state *threads;
static module_state *modules;
static _Thread_local thread_state *this_thread;

void bc_runtime_lock(sigset_t *blocked_before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, blocked_before);
    pthread_mutex_lock(&lock);
}

void bc_runtime_unlock(const sigset_t *blocked_before)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, blocked_before, NULL);
}

void *bc_runtime_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Instrumented code cannot go on without its counters. */
static void *map_or_abort(size_t size)
{
    void *pages = bc_runtime_map(size);
    if (!pages) {
        perror("blockcost: no memory for the branch profile");
        abort();
    }
    return pages;
}

/* A robust mutex tells that its owner has really ended. A thread-exit callback would come too
 * soon, since instrumented destructors can run after it. */
static thread_state *claim_thread(void)
{
    for (thread_state *thread = threads; thread; thread = thread->next)
        if (pthread_mutex_trylock(&thread->alive) == EOWNERDEAD) {
            pthread_mutex_consistent(&thread->alive);
            return thread;
        }
    thread_state *thread = map_or_abort(sizeof *thread);
    thread->branches.halvings = thread->selects.halvings = PREDICTOR_HALVINGS;
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&thread->alive, &robust);
    pthread_mutexattr_destroy(&robust);
    /* Not a plain lock, which a race detector would take for half of a deadlock. */
    if (pthread_mutex_trylock(&thread->alive) != 0)
        abort();
    thread->next = threads;
    return threads = thread;
}

static module_state *find_module(const char *description, uint64_t identity, uint32_t cell_count)
{
    for (module_state *module = modules; module; module = module->next)
        if (module->identity == identity)
            return module;
    size_t cells_size = cell_count * sizeof(uint64_t);
    size_t text_size = strlen(description) + 1;
    module_state *module = map_or_abort(sizeof *module + (2 * cells_size) + text_size);
    module->identity = identity;
    module->cell_count = cell_count;
    module->fresh = (uint64_t *)(module + 1);
    module->written = module->fresh + cell_count;
    module->description = memcpy(module->written + cell_count, description, text_size);
    module->next = modules;
    __atomic_store_n(&modules, module, __ATOMIC_RELEASE);
    return module;
}

static void attach(uint64_t **slot, const char *description, uint64_t identity, uint32_t cell_count)
{
    if (!this_thread)
        this_thread = claim_thread();
    for (counters *known = this_thread->counters; known; known = known->next_in_thread)
        if (known->identity == identity) {
            *slot = known->cells;
            return;
        }
    counters *fresh = map_or_abort(sizeof *fresh + (cell_count * sizeof(uint64_t)));
    fresh->thread = this_thread;
    fresh->identity = identity;
    fresh->cells[CELL_MASK] = this_thread->mask;
    fresh->next_in_thread = this_thread->counters;
    this_thread->counters = fresh;
    *slot = fresh->cells;

    module_state *module = find_module(description, identity, cell_count);
    fresh->next_in_module = module->counters;
    /* Another thread may fork at any moment, and its child must find whole lists. */
    __atomic_store_n(&module->counters, fresh, __ATOMIC_RELEASE);
}

uint64_t *blockcost_profile_attach(uint64_t **slot, const char *description, uint64_t identity,
                                   uint32_t cell_count)
{
    int saved_errno = errno;
    sigset_t blocked;
    bc_runtime_lock(&blocked);
    attach(slot, description, identity, cell_count);
    bc_runtime_unlock(&blocked);
    errno = saved_errno;
    return *slot;
}

module_state *bc_runtime_collect(void)
{
    for (module_state *module = modules; module; module = module->next) {
        for (uint32_t cell = FIXED_CELLS; cell < module->cell_count; cell++) {
            uint64_t total = 0;
            for (const counters *each = module->counters; each; each = each->next_in_module)
                total += __atomic_load_n(&each->cells[cell], __ATOMIC_RELAXED);
            module->fresh[cell] = total - module->written[cell];
            module->written[cell] = total;
        }
    }
    return modules;
}

/* What was counted before the fork is the parent's to write. */
static void start_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    bc_runtime_collect();
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_child);
}

/* The lowest priority runs after the program's other destructors. */
__attribute__((destructor(101))) static void finish(void)
{
    blockcost_profile_write();
}
