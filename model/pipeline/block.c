/* Runs a block over and over through a pipeline, on made-up addresses that always hit in L1. */
#include "block/cost.h"
#include "block/machine.h"
#include "core.h"

#include <math.h>
#include <stdlib.h>

/* Instructions to run before the pipeline is taken to be steady, and then to measure over. */
enum { SETTLING = 1000, MEASURED = 2000, LEAST_ITERATIONS = 4, CODE_ORIGIN = 1 << 20 };

enum { RECENT_LINES = 128 };

typedef struct block_run {
    bc_pipeline *pipeline;
    bc_sequence *sequence;
    bc_options options;
    uint64_t origin;
    bc_machine machine;
    uint8_t *accesses;
    uint32_t *operands; /* each instruction's address */
    uint64_t *addresses;
    bc_charge *charges;
    uint64_t stack_lines[RECENT_LINES]; /* that L1 holds, by their low bits */
} block_run;

static void close_run(block_run *run)
{
    bc_pipeline_close(run->pipeline);
    bc_sequence_free(run->sequence);
    free(run->accesses);
    free(run->operands);
    free(run->addresses);
    free(run->charges);
}

static void add_flag_replays(const bc_parameters *core, bc_sequence *sequence)
{
    enum { PASSES = 3 };
    bc_shift_state state = {0};
    for (int pass = 1; pass <= PASSES; pass++)
        for (size_t i = 0; i < sequence->count; i++)
            if (bc_replays_flags(&sequence->instructions[i], &state) && pass == PASSES) {
                bc_prepared *step =
                    &sequence->steps[i - (sequence->steps[i].kind == BC_KIND_JOINED)];
                step->kind = BC_KIND_OTHER;
                step->does |= BC_STEP_SERIAL;
                step->serial_time += bc_ticks(core->flags_replay);
            }
}

static bool is_taken(const bc_instruction *instruction)
{
    return bc_has(instruction, BC_TAKEN) ||
           (instruction->flow == BC_FLOW_BRANCH && instruction->taken);
}

/* What differs from a stream. */
static void adapt_steps(const block_run *run)
{
    const bc_parameters *core = run->pipeline->core;
    bc_sequence *sequence = run->sequence;
    bool jumps = sequence->flow == BC_FLOW_BRANCH;
    for (size_t i = 0; i < sequence->count; i++) {
        bc_instruction *instruction = &sequence->instructions[i];
        jumps |= is_taken(instruction);
        /* No callee is run, so a call itself makes its results. */
        memcpy(sequence->steps[i].writes, instruction->writes, sizeof instruction->writes);
        if (bc_has(instruction, BC_CALL))
            sequence->steps[i].kind = BC_KIND_OTHER;
        /* A table whose address the block takes will be aligned, wherever it is linked. */
        if (instruction->operation == BC_OP_ADDRESS && bc_has(instruction, BC_RELATIVE) &&
            !instruction->symbol && run->options.alias == BC_ALIAS_DISTINCT) {
            uint32_t end = bc_sequence_end(sequence, i + 1);
            instruction->displacement =
                (int32_t)(((end + (uint32_t)instruction->displacement) & -BC_LINE) - end);
        }
        if (!(instruction->place & BC_PLACED))
            sequence->steps[i].does &= ~BC_STEP_UNCACHED;
    }
    /* A block costed as a loop has a closing branch, whether or not it shows one. */
    if (run->options.mode == BC_MODE_LOOP && !jumps && !run->pipeline->lifted.no_front_end)
        sequence->steps[sequence->count - 1].dispatch_time += bc_ticks(1 / core->dispatch_width);
    if (bc_shifts_by_zero(core, run->options))
        add_flag_replays(core, sequence);
}

static bc_status open_run(const bc_table *table, const bc_instruction *instructions, size_t count,
                          const bc_options *options, const bc_pipeline_options *lifted,
                          block_run *run)
{
    *run = (block_run){0};
    if (!count || count > BC_LONGEST_SEQUENCE)
        return count ? BC_ERROR_LIMIT : BC_ERROR_EMPTY;
    if (options &&
        ((unsigned)options->mode > BC_MODE_ONCE || (unsigned)options->alias > BC_ALIAS_BHIVE))
        return BC_ERROR_ARGUMENT;
    run->options = bc_settle_options(options, instructions, count);
    run->origin = CODE_ORIGIN + instructions->place % BC_LINE;
    bc_machine_start(&run->machine, run->options.alias);
    run->accesses = malloc(count);
    run->operands = calloc(count, sizeof *run->operands);
    run->addresses = calloc(count, sizeof *run->addresses);
    run->charges = calloc(count, sizeof *run->charges);
    bc_pipeline_options ideal = lifted ? *lifted : (bc_pipeline_options){0};
    ideal.no_misses = true;
    if (!run->accesses || !run->operands || !run->addresses || !run->charges ||
        bc_pipeline_open(table, &ideal, &run->pipeline) != BC_OK)
        return BC_ERROR_MEMORY;
    run->pipeline->mode = run->options.mode;
    run->pipeline->always_decodes =
        run->options.mode == BC_MODE_UNROLLED && table->parameters.intel_rules != 0;
    for (size_t i = 0; i < count; i++)
        run->accesses[i] = bc_has(&instructions[i], BC_LOAD) || bc_has(&instructions[i], BC_STORE);
    bc_status status = bc_sequence_new(run->pipeline, run->origin, instructions, run->accesses,
                                       count, &run->sequence);
    if (status == BC_OK)
        adapt_steps(run);
    return status;
}

static void find_addresses(block_run *run)
{
    const bc_sequence *sequence = run->sequence;
    if (!sequence->reference_count)
        return;
    bc_machine_run(&run->machine, sequence->instructions, sequence->count, run->operands);
    uint64_t *address = run->addresses;
    for (size_t i = 0; i < sequence->count; i++) {
        if (!run->accesses[i])
            continue;
        /* Where a global lies is not known until it is linked, but it will be aligned. */
        uint32_t size = sequence->steps[i].size;
        bool aligned = bc_has(&sequence->instructions[i], BC_RELATIVE) &&
                       run->options.alias == BC_ALIAS_DISTINCT;
        *address++ = run->operands[i] - (aligned ? run->operands[i] % size : 0);
    }
}

/* A loop that moves rsp by a line or more on each trip soon leaves L1 behind, and never comes back.
 * Its stack then streams in from L2. */
static void stream_stack(block_run *run, uint32_t moved)
{
    enum { PAGE = 1 << BC_PAGE_BITS };
    uint32_t distance = (int32_t)moved < 0 ? -moved : moved;
    if (distance < BC_LINE || distance > PAGE)
        return;
    const uint64_t *address = run->addresses;
    for (size_t i = 0; i < run->sequence->count; address += run->accesses[i++]) {
        const bc_instruction *instruction = &run->sequence->instructions[i];
        uint64_t line = run->accesses[i] ? *address >> BC_LINE_BITS : 0;
        uint64_t *recent = &run->stack_lines[line % RECENT_LINES];
        if (run->accesses[i] && instruction->base == BC_SLOT_RSP && *recent != line) {
            *recent = line;
            bc_fill_line(run->pipeline, run->pipeline->dispatch, bc_has(instruction, BC_STORE));
        }
    }
}

/* Nothing that a block makes is left for its next run. */
static void forget_results(block_run *run)
{
    bc_pipeline *pipeline = run->pipeline;
    memset(pipeline->ready, 0, sizeof pipeline->ready);
    memset(pipeline->writers, 0, sizeof pipeline->writers);
    memset(pipeline->producers, 0, sizeof pipeline->producers);
    pipeline->upper_halves = BC_UPPER_CLEAN;
    if (run->sequence->reference_count)
        bc_forget_stores(&pipeline->stores);
}

static void run_iteration(block_run *run, bc_timing *timings)
{
    const bc_sequence *sequence = run->sequence;
    bool loops = run->options.mode == BC_MODE_LOOP;
    uint64_t events[BC_EVENT_COUNT] = {0};
    uint32_t rsp = run->machine.registers[BC_SLOT_RSP];
    find_addresses(run);
    if (loops)
        stream_stack(run, run->machine.registers[BC_SLOT_RSP] - rsp);
    const uint64_t *addresses = run->addresses;
    for (size_t first = 0, end = 0; first < sequence->count; first = end) {
        bc_stretch stretch = {.steps = sequence->steps + first,
                              .instructions = sequence->instructions + first,
                              .origin = run->origin,
                              .addresses = addresses};
        while (end < sequence->count && !stretch.taken) {
            addresses += run->accesses[end];
            stretch.flow = sequence->instructions[end].flow;
            stretch.taken = is_taken(&sequence->instructions[end++]);
        }
        stretch.taken |= loops;
        stretch.count = end - first;
        bc_time_stretch(run->pipeline, &stretch, run->charges + first, events,
                        timings ? timings + first : NULL);
        if (stretch.flow == BC_FLOW_CALL || stretch.flow == BC_FLOW_INDIRECT_CALL)
            run->pipeline->upper_halves = BC_UPPER_CLEAN;
    }
    run->origin += loops ? 0 : sequence->size;
    if (run->options.mode == BC_MODE_ONCE)
        forget_results(run);
}

/* Whole periods of 2, 3, 4, 6, 8, 12, 16, 24 and 48 iterations fit, if there are that many. */
static size_t iterations_for(size_t instructions, size_t count)
{
    enum { PERIODS = 48 };
    size_t iterations = (instructions + count - 1) / count;
    if (iterations > PERIODS / 3)
        return (iterations + PERIODS - 1) / PERIODS * PERIODS;
    size_t least = count > MEASURED ? 1 : LEAST_ITERATIONS;
    return (iterations + least - 1) / least * least;
}

static bc_bound bound_of(bc_cause cause)
{
    switch (cause) {
    case BC_CAUSE_CHAIN:
        return BC_BOUND_RECURRENCE;
    case BC_CAUSE_PORTS:
        return BC_BOUND_RESOURCES;
    case BC_CAUSE_STORES:
        return BC_BOUND_MEMORY;
    case BC_CAUSE_FORWARDING:
    case BC_CAUSE_SERIAL:
        return BC_BOUND_PENALTIES;
    default:
        return BC_BOUND_FRONT_END;
    }
}

/* Shares `cost->cycles` out as the run's cycles were charged. */
static void share_out(const block_run *run, bc_cost *cost)
{
    double causes[BC_CAUSE_COUNT] = {0};
    double total = 0;
    for (size_t i = 0; i < run->sequence->count; i++)
        for (bc_cause cause = 0; cause < BC_CAUSE_COUNT; cause++) {
            causes[cause] += (double)run->charges[i].cycles[cause];
            total += (double)run->charges[i].cycles[cause];
        }
    if (total == 0)
        total = causes[BC_CAUSE_DISPATCH] = 1;
    memset(cost->bounds, 0, sizeof cost->bounds);
    for (bc_cause cause = 0; cause < BC_CAUSE_COUNT; cause++)
        cost->bounds[bound_of(cause)] += (float)(causes[cause] / total * cost->cycles);
    cost->bottleneck = BC_BOUND_FRONT_END;
    for (bc_bound bound = 0; bound < BC_BOUND_COUNT; bound++)
        cost->bottleneck =
            cost->bounds[bound] > cost->bounds[cost->bottleneck] ? bound : cost->bottleneck;
    double most = 0;
    for (bc_cause cause = 0; cause < BC_CAUSE_COUNT; cause++)
        if (bound_of(cause) == cost->bottleneck && causes[cause] > most) {
            most = causes[cause];
            cost->cause = cause == BC_CAUSE_FRONT_END ? "fetch or decode" : bc_cause_name(cause);
        }
}

/* When the work so far will be done, less the bursts in which it retires. */
static void measure(block_run *run, bc_cost *cost)
{
    size_t count = run->sequence->count;
    for (size_t i = iterations_for(SETTLING, count); i > 0; i--)
        run_iteration(run, NULL);
    memset(run->charges, 0, count * sizeof *run->charges);
    size_t iterations = iterations_for(MEASURED, count);
    bc_time start = run->pipeline->retire;
    for (size_t i = 0; i < iterations; i++)
        run_iteration(run, NULL);
    double cycles = (double)(run->pipeline->retire - start) / BC_CYCLE / (double)iterations;
    /* No block is free: this is less than one slot of the widest core. */
    cost->cycles = fmaxf((float)cycles, 0.1f);
    share_out(run, cost);
}

bc_status bc_pipeline_predict(const bc_table *table, const bc_instruction *instructions,
                              size_t count, const bc_options *options,
                              const bc_pipeline_options *lifted, bc_cost *cost)
{
    block_run run;
    *cost = (bc_cost){.cause = ""};
    bc_status status = open_run(table, instructions, count, options, lifted, &run);
    if (status == BC_OK) {
        /* The counts, and the latency of one pass, are those of the bounds. */
        bc_options bounded = run.options;
        bounded.model = BC_MODEL_FULL;
        bc_piece_sum sum = {0};
        for (size_t at = 0; at < count; at += BC_PIECE)
            bc_add_piece(table, instructions + at, count - at < BC_PIECE ? count - at : BC_PIECE,
                         bounded, &sum);
        *cost = sum.cost;
        measure(&run, cost);
    }
    close_run(&run);
    return status;
}

bc_status bc_pipeline_timeline(const bc_table *table, const bc_instruction *instructions,
                               size_t count, const bc_options *options, size_t skipped,
                               size_t iterations, bc_timing *timings)
{
    block_run run;
    bc_status status = open_run(table, instructions, count, options, NULL, &run);
    for (size_t i = 0; status == BC_OK && iterations && i < skipped + iterations; i++)
        run_iteration(&run, timings + (i < skipped ? 0 : i - skipped) * count);
    close_run(&run);
    return status;
}
