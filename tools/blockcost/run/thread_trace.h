/* Feeds one thread's passes to the model, and follows its calls. */
#ifndef RUN_THREAD_TRACE_H
#define RUN_THREAD_TRACE_H

#include "blockcost/run/calls.h"
#include "run/sampler.h"

/* A core of the model, with its own counter for each sequence of its process. So a thread's samples
 * do not depend on how Valgrind took turns between threads. */
typedef struct traced_core {
    bc_sampler sampler;
    traced_code *code;
    call_tree *calls;
    struct numbered_sequence *numbered; /* from TRACE_FIRST_SEQUENCE */
    size_t count, capacity;
} traced_core;

traced_core *core_open(traced_code *code, call_tree *calls, bc_pages *pages, int64_t opening);
/* Gives the sequence the next number. */
void core_add_sequence(traced_core *core, traced_sequence *sequence);
void core_close(traced_core *core);

/* Start with the core, and zeros. */
typedef struct thread_trace {
    traced_core *core;
    call_stack stack;
    /* A pass is run once the next is known. This is the one that waits: its number or 0, and its
     * addresses. */
    uint64_t waiting[1 + TRACE_MOST_INSTRUCTIONS * TRACE_MOST_ACCESSES];
} thread_trace;

/* Reads passes up to the next record of another kind, and returns where it stopped; NULL if the
 * first word is no sequence's number, or the last pass is cut short. */
const uint64_t *thread_read_passes(thread_trace *thread, const uint64_t *word, const uint64_t *end);
/* The function of the latest pass, or NULL. */
const traced_function *thread_function(const thread_trace *thread);
/* Counts a system call, made by the latest pass. */
void thread_call_system(const thread_trace *thread);
void thread_end(thread_trace *thread);

#endif
