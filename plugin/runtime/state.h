/* What the runtime's parts share. It all lives in pages of its own that are never freed: the
 * program's allocator may itself be instrumented, and a library may be unloaded before the end. */
#ifndef RUNTIME_STATE_H
#define RUNTIME_STATE_H

#include "branch/hashed.h"
#include "runtime.h"

#include <pthread.h>
#include <signal.h>

/* One thread's cells for one module. Only that thread writes them. */
typedef struct counters {
    struct counters *next_in_thread, *next_in_module;
    struct thread_state *thread;
    uint64_t identity;
    uint64_t cells[];
} counters;

/* Once its thread has ended, a new thread takes this over and counts on. */
typedef struct thread_state {
    struct thread_state *next;
    pthread_mutex_t alive; /* robust, and held for the thread's whole life */
    counters *counters;

    uint64_t mask;    /* what the thread's CELL_MASKs hold: 0 during a burst */
    uint32_t elapsed; /* calls to blockcost_profile_event in this burst or gap */
    uint32_t bursts;
    uint32_t gap; /* the one before this burst, in bursts' lengths */
    /* Most selects never become branches, so they stay out of the branches' history. */
    bc_hashed branches, selects;
} thread_state;

typedef struct module_state {
    struct module_state *next;
    counters *counters;
    uint64_t identity;
    uint32_t cell_count;
    uint64_t *fresh;   /* counted between the last two calls to bc_runtime_collect */
    uint64_t *written; /* counted before the last */
    char *description;
} module_state;

/* Zeroed pages, or NULL. */
void *bc_runtime_map(size_t size);
/* Excludes other threads and signal handlers. */
void bc_runtime_lock(sigset_t *blocked_before);
void bc_runtime_unlock(const sigset_t *blocked_before);
/* Updates `fresh` in each module, and returns the first. Call with the lock held. */
module_state *bc_runtime_collect(void);
/* Adds a profile's text to the profile file. Reports a failure. */
void bc_runtime_save(const char *text, size_t size);
/* Says on standard error that counts were lost, and why. */
void bc_runtime_complain(const char *cause);

#endif
