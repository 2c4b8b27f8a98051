/* Takes each instruction through fetch, dispatch, issue and retirement.
 *
 * Instructions are timed one at a time in program order. That is enough, because an instruction
 * waits only for older ones: for their results, their ports and their places in the queues. */
#include "core.h"

#include "stages/execute.h"
#include "stages/fetch.h"
#include "stages/retire.h"
#include "timing.h"

#include <string.h>

/* A copy of the step that names registers, not places on the x87 stack. */
static const bc_prepared *rename_x87(bc_pipeline *pipeline, const bc_prepared *step,
                                     const bc_instruction *instruction)
{
    bc_instruction renamed = *instruction;
    bc_rename_x87(&pipeline->x87, &renamed);
    pipeline->x87_step = *step;
    memcpy(pipeline->x87_step.reads, renamed.reads, sizeof renamed.reads);
    memcpy(pipeline->x87_step.writes, renamed.writes, sizeof renamed.writes);
    return &pipeline->x87_step;
}

void bc_fill_line(bc_pipeline *pipeline, bc_time time, bool written)
{
    bc_ports *ports = &pipeline->ports;
    pipeline->stores.committed += written ? pipeline->write_back_time : 0;
    if (pipeline->units.class_count)
        bc_occupy_address_units(&pipeline->units, bc_cycle_within(ports, time),
                                pipeline->fill_share, ports->horizon);
}

/* Where the core is in a stretch. */
typedef struct cursor {
    const bc_prepared *step;
    const bc_instruction *instruction;
    const uint64_t *addresses;
    uint64_t origin;
    bc_charge *charge;
    uint64_t *events;
} cursor;

/* `does` is a constant for a plain step, so that each kind is compiled with only the work that it
 * needs. */
BC_HOT void run_step(bc_pipeline *pipeline, bc_flight *it, const cursor *at, unsigned does,
                     bool plain)
{
    it->does = does;
    it->accesses = plain ? 1 : it->step->accesses;
    it->plain = plain;
    execute(pipeline, it, at->events);
    if (BC_RARELY(does & BC_STEP_SWAPS))
        retire_swap(pipeline, it, at->charge);
    else
        retire(pipeline, it, at->charge);
}

/* These are tests and not a switch, which the host would predict less well. */
BC_HOT void run_by_kind(bc_pipeline *pipeline, bc_flight *it, const cursor *at)
{
    unsigned kind = it->step->kind;
    if (kind == BC_KIND_ALU)
        run_step(pipeline, it, at, BC_KIND_ALU, true);
    else if (kind == BC_KIND_LOAD)
        run_step(pipeline, it, at, BC_KIND_LOAD, true);
    else if (kind == BC_KIND_RENAMED)
        run_step(pipeline, it, at, BC_KIND_RENAMED, true);
    else if (kind == BC_KIND_STORE)
        run_step(pipeline, it, at, BC_KIND_STORE, true);
    else if (kind == BC_KIND_LOAD_ALU)
        run_step(pipeline, it, at, BC_KIND_LOAD_ALU, true);
    else if (kind == BC_KIND_VECTOR)
        run_step(pipeline, it, at, BC_KIND_VECTOR, true);
    else if (kind == BC_KIND_VECTOR_LOAD)
        run_step(pipeline, it, at, BC_KIND_VECTOR_LOAD, true);
    else if (kind == BC_KIND_VECTOR_LOAD_ALU)
        run_step(pipeline, it, at, BC_KIND_VECTOR_LOAD_ALU, true);
    else if (kind == BC_KIND_VECTOR_STORE)
        run_step(pipeline, it, at, BC_KIND_VECTOR_STORE, true);
    else
        run_step(pipeline, it, at, it->step->does, false);
}

/* Returns when the instruction finished. */
BC_HOT bc_time time_step(bc_pipeline *pipeline, const cursor *at, bc_timing *timing)
{
    const bc_prepared *step = at->step;
    if (BC_RARELY(step->does & BC_STEP_X87))
        step = rename_x87(pipeline, step, at->instruction);
    /* Field by field: an initialiser would clear the whole structure with a slow string store. */
    bc_flight it;
    it.step = step;
    it.instruction = at->instruction;
    it.code = at->origin + step->offset;
    it.addresses = at->addresses;
    it.fetch = pipeline->front.fetch;
    it.address_known = it.ready = it.issue = it.store_line = 0;
    it.issue_wait = BC_WAIT_NONE;
    it.supplier = NULL;
    dispatch(pipeline, &it);
    if (timing) {
        bc_start_timing(pipeline, &it, at->charge, timing);
        run_step(pipeline, &it, at, step->does, false);
        bc_end_timing(pipeline, &it, at->charge, timing);
    } else {
        run_by_kind(pipeline, &it, at);
    }
    return it.finish;
}

BC_HOT void time_stretch(bc_pipeline *pipeline, const bc_stretch *stretch, bc_charge *charges,
                         uint64_t *events, bc_timing *timings)
{
    cursor at = {
        stretch->steps, stretch->instructions, stretch->addresses, stretch->origin, charges,
        events};
    bc_time finish = 0;
    for (const bc_prepared *end = at.step + stretch->count; at.step < end; at.step++) {
        uint64_t code = at.origin + at.step->offset;
        bc_timing *timing = timings ? timings + (at.charge - charges) : NULL;
        if (at.step->kind != BC_KIND_JOINED) {
            fetch(pipeline, at.step, at.instruction, code, events);
            finish = time_step(pipeline, &at, timing);
        } else {
            if (BC_RARELY(pipeline->front.decoding))
                bc_decode_legacy(&pipeline->front, pipeline->core, at.instruction, code, true);
            if (timings)
                bc_join_timing(pipeline, timing);
        }
        at.addresses += at.step->accesses;
        at.instruction++;
        at.charge++;
    }
    size_t last = stretch->count - 1;
    if (BC_RARELY(stretch->foresight == BC_MISPREDICTED)) {
        bc_time retired = pipeline->retire;
        recover(pipeline, finish, &charges[last]);
        if (timings)
            bc_note_misprediction(&timings[last],
                                  bc_cycle_of(pipeline->retire) - bc_cycle_of(retired));
    } else if (!pipeline->lifted.no_front_end) {
        bc_front_end *front = &pipeline->front;
        /* A branch is predicted with the line in which it ends. */
        if (front->two_pipes && stretch->taken)
            fetch_line(pipeline, stretch->origin + stretch->steps[last].offset +
                                     stretch->instructions[last].length - 1);
        front->predict +=
            stretch->found.extra * front->line_time + stretch->found.second * front->second_time +
            (stretch->foresight == BC_FORESEEN_LATE) * front->late_time[stretch->flow];
        if (stretch->taken)
            bc_take_branch(front, stretch->flow, stretch->foresight);
    }
}

static __attribute__((noinline)) void trace_stretch(bc_pipeline *pipeline,
                                                    const bc_stretch *stretch, bc_charge *charges,
                                                    uint64_t *events, bc_timing *timings)
{
    time_stretch(pipeline, stretch, charges, events, timings);
}

uint64_t bc_time_stretch(bc_pipeline *pipeline, const bc_stretch *stretch, bc_charge *charges,
                         uint64_t *events, bc_timing *timings)
{
    int64_t start = bc_cycle_of(pipeline->retire);
    if (timings)
        trace_stretch(pipeline, stretch, charges, events, timings);
    else
        time_stretch(pipeline, stretch, charges, events, NULL);
    return (uint64_t)(bc_cycle_of(pipeline->retire) - start);
}
