/* The dispatch stage: an instruction waits for a slot, and for room in every queue that it needs.
 * What is dispatched in one cycle is a group. */
#ifndef BLOCKCOST_STAGES_DISPATCH_H
#define BLOCKCOST_STAGES_DISPATCH_H

#include "pipeline/core.h"

/* The back end holds dispatch up. */
BC_HOT void stall(bc_pipeline *pipeline, bc_flight *it, bc_time until, bc_wait why)
{
    bool stalls = until > it->dispatch;
    it->dispatch = bc_later(it->dispatch, until);
    it->dispatch_wait = stalls ? why : it->dispatch_wait;
    pipeline->blame.paid = stalls ? until + pipeline->window_time : pipeline->blame.paid;
}

/* The same for what has already retired, and so cannot be charged for it. */
BC_HOT void stall_behind(bc_pipeline *pipeline, bc_flight *it, bc_time until, bc_wait why,
                         bc_cause cause)
{
    const bc_time refill = 8 * BC_CYCLE;
    pipeline->blame.stalled = bc_later(until - pipeline->retire, 0) + refill;
    pipeline->blame.stalled_by = cause;
    stall(pipeline, it, until, why);
}

/* After a push or pop, an instruction that names rsp first needs a micro-op to update it. */
BC_HOT void update_rsp(bc_pipeline *pipeline, bc_flight *it, unsigned does)
{
    if (BC_RARELY(((does & BC_STEP_NEEDS_RSP) != 0) & pipeline->rsp_moved)) {
        bc_time *rsp = &pipeline->ready[BC_SLOT_RSP];
        *rsp = bc_later(*rsp, bc_round_down(it->dispatch)) + BC_CYCLE;
        it->dispatch += pipeline->rsp_update_time;
        pipeline->rsp_moved = false;
    }
    pipeline->rsp_moved |= (does & BC_STEP_MOVES_RSP) != 0;
}

/* What only some instructions wait for. */
BC_HOT void meet_needs(bc_pipeline *pipeline, bc_flight *it, unsigned does)
{
    update_rsp(pipeline, it, does);
    if (does & BC_STEP_STORES) {
        bc_time room = bc_store_room(&pipeline->stores) + pipeline->release_time;
        if (BC_RARELY(room > it->dispatch))
            stall_behind(pipeline, it, room, BC_WAIT_STORE_QUEUE, pipeline->store_cause);
    }
    if (does & BC_STEP_VECTOR &&
        BC_RARELY(bc_pays_transition(it->instruction, &pipeline->upper_halves)))
        stall_behind(pipeline, it, it->dispatch + bc_ticks(pipeline->core->avx_transition),
                     BC_WAIT_SERIAL, BC_CAUSE_SERIAL);
    if (BC_RARELY(does & BC_STEP_STARTS_STRING))
        stall_behind(pipeline, it, it->dispatch + it->step->serial_time, BC_WAIT_SERIAL,
                     BC_CAUSE_SERIAL);
}

/* A group goes as a whole, once nothing that it might need is used up. */
BC_HOT void start_group(bc_pipeline *pipeline, bc_flight *it, unsigned place)
{
    const bc_time rounding = BC_CYCLE / 64; /* in a sum of slots that should make a cycle */
    bc_time lost =
        pipeline->lifted.no_front_end ? 0 : bc_later(pipeline->group_end - it->dispatch, 0);
    it->dispatch += lost;
    it->dispatch &= (it->dispatch & (BC_CYCLE - 1)) < rounding ? -rounding : -1;
    it->dispatch_wait = lost ? BC_WAIT_SCHEDULER : it->dispatch_wait;
    pipeline->blame.crowded += lost;

    bool loads = false;
    bc_end_group(&pipeline->window, bc_round_down(pipeline->retire + pipeline->release_time));
    bc_time room = bc_window_room(&pipeline->window, it->dispatch, &loads);
    stall(pipeline, it, room, loads ? BC_WAIT_LOAD_QUEUE : BC_WAIT_WINDOW);
    int64_t now = bc_cycle_of(it->dispatch);
    if (pipeline->units.class_count) {
        now = bc_units_have_room(&pipeline->units, now);
        stall(pipeline, it, now << BC_TICK_BITS, BC_WAIT_SCHEDULER);
        bc_plan_group(&pipeline->units, place);
    }
    if (BC_RARELY(now >= pipeline->ports.swept + BC_SWEEP)) {
        bc_sweep_units(&pipeline->units, pipeline->ports.swept, now);
        bc_sweep_ports(&pipeline->ports, now);
    }
    pipeline->group_end = (now + 1) << BC_TICK_BITS;
}

/* Starts a new group if the last one's cycle is over, or if it has too little left of something.
 * Each byte of `group_room` counts down under a guard bit, which a borrow clears. */
BC_HOT void join_group(bc_pipeline *pipeline, bc_flight *it, uint64_t shares, unsigned place)
{
    const uint64_t guards = 0x8080808080808080;
    uint64_t room = pipeline->group_room - shares;
    if ((it->dispatch >= pipeline->group_end) | ((~room & guards) != 0)) {
        start_group(pipeline, it, place);
        room = ~shares;
    }
    pipeline->group_room = room;
}

BC_HOT void dispatch(bc_pipeline *pipeline, bc_flight *it)
{
    enum {
        NEEDS = BC_STEP_STORES | BC_STEP_VECTOR | BC_STEP_MOVES_RSP | BC_STEP_NEEDS_RSP |
                BC_STEP_STARTS_STRING
    };
    const bc_prepared *step = it->step;
    bc_ports *ports = &pipeline->ports;
    it->dispatch = bc_later(pipeline->dispatch, it->fetch);
    it->dispatch_wait =
        bc_cycle_of(it->dispatch) > bc_cycle_of(it->fetch) ? BC_WAIT_DISPATCH_WIDTH : BC_WAIT_NONE;
    pipeline->blame.starved += it->dispatch - pipeline->dispatch;
    if (step->does & NEEDS)
        meet_needs(pipeline, it, step->does);
    if (BC_RARELY((ports->waiting += step->entries) & BC_OVERFLOWS))
        stall(pipeline, it, bc_scheduler_room(ports, bc_cycle_of(it->dispatch)) << BC_TICK_BITS,
              BC_WAIT_SCHEDULER);
    join_group(pipeline, it, step->dispatch_shares, step->place);
    pipeline->window.taken += step->holds;
    pipeline->dispatch = it->dispatch + step->dispatch_time;
    it->dispatch = bc_round_down(it->dispatch);
}

/* A second operation for the ALUs may start a group, which is remembered beside the first's. */
BC_COLD unsigned dispatch_second(bc_pipeline *pipeline, const bc_prepared *step)
{
    bc_time slot = step->dispatch_time / 2;
    bc_flight second = {.step = step, .dispatch = pipeline->dispatch - slot};
    join_group(pipeline, &second, bc_dispatch_share(BC_LIMIT_ALUS, BC_ALU_SHARE), step->place ^ 1);
    pipeline->dispatch = second.dispatch + slot;
    return bc_take_alu(&pipeline->units, 0);
}

#endif
