/* The loop that every pass goes through. */
#include "blockcost/run/thread_trace.h"

#include "run/skipped.h"

#include <stdlib.h>
#include <string.h>

/* The trace was written on another core. */
enum { PREFETCH_WORDS = 128 };

typedef struct numbered_sequence {
    bc_counter counter;
    /* Copies, so that a skipped pass reads nothing else. */
    uint32_t function;
    bool calls_or_returns, may_repeat;
} numbered_sequence;

static traced_sequence *sequence_of(const numbered_sequence *entry)
{
    return (traced_sequence *)((char *)entry->counter.tally - offsetof(traced_sequence, tally));
}

traced_core *core_open(traced_code *code, call_tree *calls, bc_pages *pages, int64_t opening)
{
    bc_pipeline *pipeline = NULL;
    bc_pipeline_open(code->table, NULL, &pipeline);
    traced_core *core = allocate(1, sizeof *core);
    core->sampler.pipeline = allocated(pipeline);
    core->sampler.pages = pages;
    core->sampler.opening_left = opening;
    core->code = code;
    core->calls = calls;
    return core;
}

void core_add_sequence(traced_core *core, traced_sequence *sequence)
{
    bc_flow flow = sequence->outline.flow;
    numbered_sequence entry = {
        .counter = bc_counter_open(sequence->outline, &sequence->tally, sequence->seed,
                                   !sequence->function->binary->reads_environment),
        .function = sequence->function->number,
        .calls_or_returns =
            flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL || flow == BC_FLOW_RETURN,
        .may_repeat = sequence->outline.length == 1 && flow == BC_FLOW_NEXT};
    core->numbered = reserve(core->numbered, &core->capacity, core->count + 1, sizeof entry);
    core->numbered[core->count++] = entry;
}

void core_close(traced_core *core)
{
    if (core->sampler.out_of_memory)
        allocated(NULL);
    for (size_t i = 0; i < core->count; i++)
        bc_counter_settle(&core->numbered[i].counter);
    bc_pipeline_close(core->sampler.pipeline);
    free(core->numbered);
    free(core);
}

static void run_pass(thread_trace *thread, numbered_sequence *entry, const uint64_t *addresses,
                     uint64_t next)
{
    traced_core *core = thread->core;
    traced_sequence *sequence = sequence_of(entry);
    if (!sequence->prepared)
        code_prepare_again(core->code, core->sampler.pipeline, sequence);
    bc_pass pass = {sequence->prepared, entry->counter.outline.length, addresses, next};
    thread->stack.weight +=
        bc_sampler_run(&core->sampler, &entry->counter, &pass, thread->stack.node);
}

/* What follows a pass, whether it was skipped or not. `words` are its record. */
static inline void step(thread_trace *thread, const numbered_sequence *from, const uint64_t *words,
                        const numbered_sequence *to)
{
    const bc_outline *outline = &from->counter.outline;
    if (from->calls_or_returns || from->function != to->function)
        calls_transfer(thread->core->calls, &thread->stack, sequence_of(from),
                       outline->address_count ? words[outline->address_count] : 0, sequence_of(to));
    else if (from->may_repeat)
        sequence_of(from)->repetitions +=
            thread->stack.node && outline->address == to->counter.outline.address;
}

static numbered_sequence *waiting_sequence(const thread_trace *thread)
{
    return &thread->core->numbered[*thread->waiting - TRACE_FIRST_SEQUENCE];
}

/* `next` is NULL at the end of the thread. */
static void finish_waiting_pass(thread_trace *thread, const numbered_sequence *next)
{
    numbered_sequence *entry = waiting_sequence(thread);
    const bc_outline *outline = &entry->counter.outline;
    bc_sampler *sampler = &thread->core->sampler;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a pass waits, so it has a counter. */
    uint64_t target = next ? next->counter.outline.address : outline->address + outline->size;
    if (bc_sampler_skips(sampler, &entry->counter, thread->stack.node)) {
        thread->stack.weight += entry->counter.typical;
        bc_skipped skipped;
        skipped.count = 1;
        *skipped.counters = &entry->counter;
        *skipped.counted = thread->stack.node;
        bc_sampler_catch_up(sampler, &skipped, thread->waiting,
                            thread->waiting + 1 + outline->address_count, target);
    } else {
        run_pass(thread, entry, thread->waiting + 1, target);
    }
    if (next)
        step(thread, entry, thread->waiting, next);
}

const uint64_t *thread_read_passes(thread_trace *thread, const uint64_t *word, const uint64_t *end)
{
    bc_sampler *sampler = &thread->core->sampler;
    numbered_sequence *numbered = thread->core->numbered;
    size_t count = thread->core->count;
    uint64_t index = *word - TRACE_FIRST_SEQUENCE;
    if (index >= count)
        return NULL;
    numbered_sequence *entry = &numbered[index];
    if (*thread->waiting)
        finish_waiting_pass(thread, entry);
    else
        calls_transfer(thread->core->calls, &thread->stack, NULL, 0, sequence_of(entry));

    bc_skipped skipped;
    size_t skips = 0;
    const uint64_t *first_skipped = word;
    const uint64_t *following;
    while ((following = word + 1 + entry->counter.outline.address_count) < end &&
           (index = *following - TRACE_FIRST_SEQUENCE) < count) {
        numbered_sequence *next = &numbered[index];
        __builtin_prefetch(following + PREFETCH_WORDS);
        bool counted = thread->stack.node;
        if (bc_sampler_skips(sampler, &entry->counter, counted)) {
            thread->stack.weight += entry->counter.typical;
            skipped.counters[skips] = &entry->counter;
            skipped.counted[skips++] = counted;
            if (skips == BC_MOST_SKIPPED) {
                skipped.count = skips;
                bc_sampler_catch_up(sampler, &skipped, first_skipped, following,
                                    next->counter.outline.address);
                skips = 0;
                first_skipped = following;
            }
        } else {
            if ((skipped.count = skips))
                bc_sampler_catch_up(sampler, &skipped, first_skipped, word,
                                    entry->counter.outline.address);
            skips = 0;
            first_skipped = following;
            run_pass(thread, entry, word + 1, next->counter.outline.address);
        }
        step(thread, entry, word, next);
        entry = next;
        word = following;
    }
    skipped.count = skips;
    bc_sampler_catch_up(sampler, &skipped, first_skipped, word, entry->counter.outline.address);
    *thread->waiting = (size_t)(entry - numbered) + TRACE_FIRST_SEQUENCE;
    if (following > end)
        return NULL;
    memcpy(thread->waiting + 1, word + 1, entry->counter.outline.address_count * sizeof *word);
    return following;
}

const traced_function *thread_function(const thread_trace *thread)
{
    return *thread->waiting ? sequence_of(waiting_sequence(thread))->function : NULL;
}

void thread_call_system(const thread_trace *thread)
{
    if (*thread->waiting)
        waiting_sequence(thread)->counter.tally->system_calls++;
}

void thread_end(thread_trace *thread)
{
    if (*thread->waiting)
        finish_waiting_pass(thread, NULL);
    calls_end(thread->core->calls, &thread->stack);
}
