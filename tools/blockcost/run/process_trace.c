/* Reads a process's records, and hands each thread's passes to its core. */
#include "blockcost/run/process_trace.h"

#include "blockcost/block.h"
#include "blockcost/run/thread_trace.h"
#include "common/disassemble.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Threads take the cores in turn, which bounds memory. The first thread has one to itself. */
enum { CORES = 16 };

typedef struct live_thread {
    uint64_t number;
    thread_trace trace;
    UT_hash_handle hh;
} live_thread;

struct process_trace {
    recording *all;
    traced_sequence **sequences; /* in the order of their numbers */
    size_t sequence_count, sequence_capacity;
    live_thread *threads;
    live_thread *running; /* or NULL */
    traced_core *cores[CORES];
    traced_binary *binary; /* of the latest mapping */
    uint64_t bias;
    const traced_function *last_function;
    bc_pages pages;
};

void recording_fail(recording *all, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!all->failure && vasprintf(&all->failure, format, arguments) < 0)
        allocated(NULL);
    va_end(arguments);
}

/* The program can write over its tracer's memory, so nothing in the trace is taken on trust. */
static bool require(const process_trace *trace, bool condition)
{
    if (!condition)
        recording_fail(trace->all, "the trace is damaged; the command may have overwritten it");
    return condition;
}

static live_thread *find_thread(const process_trace *trace, uint64_t number)
{
    live_thread *thread;
    HASH_FIND(hh, trace->threads, &number, sizeof number, thread);
    return thread;
}

static traced_core *core_of(process_trace *trace, uint64_t thread)
{
    traced_core **core = &trace->cores[thread ? 1 + (thread % (CORES - 1)) : 0];
    if (!*core)
        *core =
            core_open(&trace->all->code, &trace->all->calls, &trace->pages, trace->all->opening);
    return *core;
}

static live_thread *add_thread(process_trace *trace, uint64_t number)
{
    live_thread *thread = allocate(1, sizeof *thread);
    thread->number = number;
    thread->trace.core = core_of(trace, number);
    HASH_ADD(hh, trace->threads, number, sizeof number, thread);
    return thread;
}

static void switch_thread(process_trace *trace, uint64_t number)
{
    trace->running = find_thread(trace, number);
    if (trace->running)
        return;
    trace->running = add_thread(trace, number);
    trace->all->threads += number != 0;
}

static void end_thread(process_trace *trace, uint64_t number)
{
    live_thread *thread = find_thread(trace, number);
    if (!thread || !trace->threads)
        return;
    if (trace->running == thread)
        trace->running = NULL;
    thread_end(&thread->trace);
    HASH_DEL(trace->threads, thread); /* NOLINT(clang-analyzer-core.NullDereference): uthash. */
    free(thread);
}

/* Returns where it stopped. */
static const uint64_t *read_passes(process_trace *trace, const uint64_t *words, const uint64_t *end)
{
    if (!require(trace, trace->running))
        return end;
    thread_trace *thread = &trace->running->trace;
    while (thread->core->count < trace->sequence_count)
        core_add_sequence(thread->core, trace->sequences[thread->core->count]);
    trace->all->instructions -= bc_sampler_instructions(&thread->core->sampler);
    const uint64_t *stop = thread_read_passes(thread, words, end);
    trace->all->instructions += bc_sampler_instructions(&thread->core->sampler);
    trace->last_function = thread_function(thread);
    return require(trace, stop) ? stop : end;
}

/* Fails the recording. `why` ends a sentence about the instruction. */
static void refuse_code(process_trace *trace, uint64_t address, const uint8_t *bytes, size_t size,
                        const char *why)
{
    uint64_t place;
    const traced_function *function =
        code_function(&trace->all->code, trace->binary, address - trace->bias, &place);
    char text[DISASSEMBLY_SIZE];
    disassemble(bytes, size, place, SYNTAX_ATT, text);
    char *name = readable_name(function->symbol), *path = printable(trace->binary->path);
    recording_fail(trace->all, "'%s' in %s (%s%s0x%" PRIx64 ") %s", text, name, path,
                   *path ? " at " : "", place, why);
    free(name);
    free(path);
}

/* The program gets SIGILL. Where it would on hardware too, that is the program's own affair. */
static void read_undecoded(process_trace *trace, const trace_undecoded *undecoded)
{
    bc_instruction instruction;
    size_t count = 0, size = undecoded->size;
    if (!require(trace, trace->binary && size <= sizeof undecoded->bytes))
        return;
    bc_decode(trace->all->code.table, undecoded->bytes, size, &instruction, 1, &count);
    if (count && bc_instruction_flow(&instruction) != BC_FLOW_TRAP)
        refuse_code(
            trace, undecoded->address, undecoded->bytes, size,
            instruction.avx512
                ? "is AVX-512, which Valgrind cannot run; build with -march=x86-64-v3"
                : "is an instruction that Valgrind cannot run; build with -march=x86-64-v3");
}

static void read_sequence(process_trace *trace, const trace_sequence *description, size_t size)
{
    if (!require(trace, trace->binary && size >= sizeof *description && description->count &&
                            description->count <= TRACE_MOST_INSTRUCTIONS &&
                            sequence_description_size(description) <= size))
        return;
    uint32_t code_size = 0;
    for (size_t i = 0; i < description->count; i++) {
        uint8_t accesses = sequence_accesses(description)[i],
                length = sequence_lengths(description)[i];

        code_size += length;
        require(trace,
                accesses <= TRACE_MOST_ACCESSES && length && length <= TRACE_LONGEST_INSTRUCTION);
    }
    if (!require(trace, code_size == description->size) || trace->all->failure)
        return;
    traced_sequence *sequence =
        code_sequence(&trace->all->code, core_of(trace, 0)->sampler.pipeline, trace->binary,
                      description->address - trace->bias, description);
    if (!sequence) {
        refuse_code(trace, description->address, sequence_bytes(description), description->size,
                    "starts code that blockcost cannot decode");
        return;
    }
    trace->sequences =
        (traced_sequence **)reserve((void *)trace->sequences, &trace->sequence_capacity,
                                    trace->sequence_count + 1, sizeof(traced_sequence *));
    trace->sequences[trace->sequence_count++] = sequence;
}

static void read_pages(process_trace *trace, const trace_pages *pages)
{
    traced_core *core = core_of(trace, trace->running ? trace->running->number : 0);
    bc_sampler_map(&core->sampler, pages->start, pages->size,
                   pages->content == TRACE_FILLED    ? BC_PAGE_PRESENT
                   : pages->content == TRACE_OF_FILE ? BC_PAGE_IN_FILE
                                                     : BC_PAGE_ABSENT);
}

static void read_record(process_trace *trace, uint64_t kind, const uint64_t *content, size_t size)
{
    const trace_mapping *mapping = (const void *)content;
    switch (kind) {
    case TRACE_MAPPING:
        if (require(trace, size > sizeof *mapping && !((const char *)content)[size - 1])) {
            trace->binary = code_binary(&trace->all->code, mapping->path);
            trace->bias = mapping->bias;
        }
        break;
    case TRACE_SEQUENCE:
        read_sequence(trace, (const void *)content, size);
        break;
    case TRACE_THREAD:
        if (require(trace, size))
            switch_thread(trace, *content);
        break;
    case TRACE_THREAD_EXIT:
        if (require(trace, size))
            end_thread(trace, *content);
        break;
    case TRACE_SYSTEM_CALL:
        if (trace->running && trace->running->trace.stack.node) {
            trace->all->system_calls++;
            thread_call_system(&trace->running->trace);
        }
        break;
    case TRACE_PAGES:
        if (require(trace, size >= sizeof(trace_pages)))
            read_pages(trace, (const void *)content);
        break;
    default:
        if (require(trace, kind == TRACE_UNDECODED && size >= sizeof(trace_undecoded)))
            read_undecoded(trace, (const void *)content);
    }
}

void process_trace_read(process_trace *trace, const uint64_t *words, size_t count)
{
    enum { HEADER_WORDS = 2 };
    const uint64_t *end = words + count;
    while (words < end && !trace->all->failure) {
        if (*words >= TRACE_FIRST_SEQUENCE) {
            words = read_passes(trace, words, end);
        } else if (require(trace, end - words >= HEADER_WORDS &&
                                      words[1] <= (size_t)(end - words - HEADER_WORDS))) {
            read_record(trace, words[0], words + HEADER_WORDS, words[1] * sizeof *words);
            words += HEADER_WORDS + words[1];
        }
    }
}

process_trace *process_trace_open(recording *all)
{
    process_trace *trace = allocate(1, sizeof *trace);
    trace->all = all;
    switch_thread(trace, 0);
    return trace;
}

process_trace *process_trace_fork(const process_trace *parent)
{
    process_trace *child = allocate(1, sizeof *child);
    size_t count = parent->sequence_count;
    *child =
        (process_trace){.all = parent->all,
                        .sequences = (traced_sequence **)allocate(count, sizeof(traced_sequence *)),
                        .sequence_count = count,
                        .sequence_capacity = count,
                        .binary = parent->binary,
                        .bias = parent->bias};
    for (size_t i = 0; i < count; i++)
        child->sequences[i] = parent->sequences[i];
    if (parent->running) {
        child->running = add_thread(child, parent->running->number);
        child->running->trace.stack = calls_copy(&parent->running->trace.stack);
    }
    return child;
}

const traced_function *process_trace_last_function(const process_trace *trace)
{
    return trace->last_function;
}

void process_trace_close(process_trace *trace)
{
    for (live_thread *thread = trace->threads; thread; thread = thread->hh.next)
        thread_end(&thread->trace);
    HASH_FREE_ALL(trace->threads);
    for (size_t i = 0; i < CORES; i++)
        if (trace->cores[i])
            core_close(trace->cores[i]);
    free((void *)trace->sequences);
    free(trace);
}
