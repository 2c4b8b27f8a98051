/* Fills in timings, and names causes and waits. */
#include "timing.h"

#include <string.h>

static void add_producer(bc_timing *timing, uint64_t back, bool came_last)
{
    uint32_t *list = timing->producers;
    size_t at = 0;
    while (at < BC_MAX_PRODUCERS - 1 && list[at] && list[at] != back)
        at++;
    if (back > UINT32_MAX)
        return;
    list[at] = came_last ? list[0] : (uint32_t)back;
    list[0] = came_last ? (uint32_t)back : list[0];
}

void bc_start_timing(bc_pipeline *pipeline, const bc_flight *it, const bc_charge *charge,
                     bc_timing *timing)
{
    const bc_prepared *step = it->step;
    *timing = (bc_timing){.fused = step->does & BC_STEP_FUSED};
    pipeline->traced++;
    pipeline->charged = *charge;
    int64_t gap = bc_cycle_of(it->fetch) - bc_cycle_of(pipeline->last_fetch);
    if (gap > 0 && pipeline->last_fetch)
        timing->fetch_wait = pipeline->front.wait != BC_WAIT_NONE ? pipeline->front.wait
                             : pipeline->front.decoding           ? BC_WAIT_DECODERS
                                                                  : BC_WAIT_FETCH_WIDTH;
    pipeline->last_fetch = it->fetch;

    uint8_t slots[BC_READS + 2] = {[BC_READS] = step->base, step->index};
    memcpy(slots, step->reads, BC_READS);
    if (bc_skips_merge(pipeline->core, it->instruction, pipeline->producers[slots[0]]))
        slots[0] = BC_SLOT_NONE;
    bc_time latest = -1;
    for (size_t i = 0; i < sizeof slots; i++) {
        if (!pipeline->writers[slots[i]])
            continue;
        bc_time needed = pipeline->ready[slots[i]] + (i < BC_READS ? 0 : step->load_latency);
        add_producer(timing, pipeline->traced - pipeline->writers[slots[i]], needed > latest);
        latest = bc_later(latest, needed);
    }
    for (size_t i = 0; i < sizeof step->writes; i++)
        pipeline->writers[step->writes[i]] = pipeline->traced;
}

/* The narrowest group that is full is the most telling, and has the largest share. */
static uint8_t busy_resource(bc_pipeline *pipeline, const bc_flight *it, const float *weights)
{
    const bc_prepared *step = it->step;
    bool addresses = step->load_latency || !(it->does & BC_STEP_EXECUTES);
    unsigned blocked = bc_blocking_resources(&pipeline->ports, it->issue,
                                             addresses ? (bc_shares){0} : step->execution,
                                             addresses ? step->memory : (bc_memory_shares){0});
    if (!blocked)
        return addresses ? BC_COLUMN_ADDRESS : pipeline->units.class_resources[step->alu_class];
    uint8_t resource = (uint8_t)__builtin_ctz(blocked);
    for (unsigned rest = blocked; rest; rest &= rest - 1)
        if (weights[__builtin_ctz(rest)] > weights[resource])
            resource = (uint8_t)__builtin_ctz(rest);
    return resource;
}

void bc_end_timing(bc_pipeline *pipeline, const bc_flight *it, const bc_charge *charge,
                   bc_timing *timing)
{
    if (it->supplier && it->supplier->number && it->supplier->number < pipeline->traced)
        add_producer(timing, pipeline->traced - it->supplier->number,
                     it->issue_wait == BC_WAIT_STORE || it->issue_wait == BC_WAIT_FAILED_FORWARD);
    timing->fetch = (uint64_t)(bc_cycle_of(it->fetch) - BC_FRONT_END_DEPTH);
    timing->dispatch = (uint64_t)bc_cycle_of(it->dispatch);
    timing->ready = (uint64_t)bc_cycle_of(bc_later(it->ready, it->dispatch));
    timing->issue = (uint64_t)bc_cycle_of(bc_later(it->issue, it->dispatch));
    timing->finish = (uint64_t)bc_cycle_of(bc_later(it->finish, it->issue));
    timing->retire = (uint64_t)bc_cycle_of(pipeline->retire);
    timing->dispatch_wait = it->dispatch_wait;
    timing->issue_wait = it->issue_wait;
    timing->retire_wait = timing->retire > timing->finish + 1 ? BC_WAIT_OLDER : BC_WAIT_NONE;
    if (it->issue_wait == BC_WAIT_PORT)
        timing->resource =
            busy_resource(pipeline, it, it->instruction[timing->fused].form->weights);
    uint64_t most = 0;
    for (bc_cause cause = 0; cause < BC_CAUSE_COUNT; cause++) {
        uint64_t cycles = charge->cycles[cause] - pipeline->charged.cycles[cause];
        timing->cycles += (uint32_t)cycles;
        timing->cause = cycles > most ? cause : timing->cause;
        most = cycles > most ? cycles : most;
    }
    if (pipeline->front.wait != BC_WAIT_CODE_MISS)
        pipeline->front.wait = BC_WAIT_NONE;
}

void bc_join_timing(bc_pipeline *pipeline, bc_timing *timing)
{
    const bc_timing *first = timing - 1;
    pipeline->traced++;
    *timing = (bc_timing){.fetch = first->fetch,
                          .dispatch = first->dispatch,
                          .ready = first->ready,
                          .issue = first->issue,
                          .finish = first->finish,
                          .retire = first->retire,
                          .producers = {1}};
}

void bc_note_misprediction(bc_timing *timing, int64_t cycles)
{
    timing->mispredicted = true;
    if (cycles > timing->cycles)
        timing->cause = BC_CAUSE_MISPREDICT;
    timing->cycles += (uint32_t)cycles;
}

const char *bc_cause_name(bc_cause cause)
{
    static const char *const names[BC_CAUSE_COUNT] = {
        [BC_CAUSE_DISPATCH] = "dispatch width",
        [BC_CAUSE_FRONT_END] = "front end",
        [BC_CAUSE_CODE_MISS] = "instruction cache",
        [BC_CAUSE_MISPREDICT] = "mispredictions",
        [BC_CAUSE_CHAIN] = "chains",
        [BC_CAUSE_PORTS] = "ports",
        [BC_CAUSE_FORWARDING] = "failed store forwarding",
        [BC_CAUSE_STORES] = "store commit",
        [BC_CAUSE_SERIAL] = "serializing instructions",
        [BC_CAUSE_L2] = "L2",
        [BC_CAUSE_L3] = "L3",
        [BC_CAUSE_MEMORY] = "memory",
        [BC_CAUSE_TLB] = "TLB",
    };
    return (unsigned)cause < BC_CAUSE_COUNT ? names[cause] : "";
}

const char *bc_wait_name(bc_wait wait)
{
    static const char *const names[BC_WAIT_COUNT] = {
        [BC_WAIT_NONE] = "",
        [BC_WAIT_TAKEN_BRANCH] = "taken branch",
        [BC_WAIT_FETCH_WIDTH] = "fetch width",
        [BC_WAIT_DECODERS] = "legacy decoders",
        [BC_WAIT_CODE_MISS] = "instruction cache miss",
        [BC_WAIT_MISPREDICT] = "misprediction",
        [BC_WAIT_DISPATCH_WIDTH] = "dispatch width",
        [BC_WAIT_WINDOW] = "window full",
        [BC_WAIT_SCHEDULER] = "scheduler full",
        [BC_WAIT_LOAD_QUEUE] = "load queue full",
        [BC_WAIT_STORE_QUEUE] = "store queue full",
        [BC_WAIT_SERIAL] = "serializing instruction",
        [BC_WAIT_OPERAND] = "operand",
        [BC_WAIT_STORE] = "store's data",
        [BC_WAIT_FAILED_FORWARD] = "failed store forwarding",
        [BC_WAIT_PORT] = "busy port",
        [BC_WAIT_OLDER] = "older instruction",
    };
    return (unsigned)wait < BC_WAIT_COUNT ? names[wait] : "";
}
