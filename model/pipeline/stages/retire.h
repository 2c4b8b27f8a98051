/* The retirement stage, where cycles are charged to instructions and causes. */
#ifndef BLOCKCOST_STAGES_RETIRE_H
#define BLOCKCOST_STAGES_RETIRE_H

#include "access.h"

BC_HOT bc_cause cause_of_starving(bc_wait wait)
{
    return wait == BC_WAIT_CODE_MISS ? BC_CAUSE_CODE_MISS : BC_CAUSE_FRONT_END;
}

/* Charges `front`, a time that dispatch took, after which `owed` is left of that. */
BC_HOT void charge_front(bc_pipeline *pipeline, bc_time front, bc_time owed, bc_charge *charge)
{
    bc_blame *blame = &pipeline->blame;
    if ((blame->starved | blame->crowded) >= BC_CYCLE) {
        bc_time starved = bc_sooner(front, bc_round_down(blame->starved));
        bc_time crowded = bc_sooner(front - starved, bc_round_down(blame->crowded));
        bc_time most = bc_later(owed, 0) + BC_CYCLE - 1;
        blame->starved = bc_sooner(blame->starved - starved, most);
        blame->crowded = bc_sooner(blame->crowded - crowded, most);
        charge->cycles[cause_of_starving(pipeline->front.wait)] += (uint64_t)bc_cycle_of(starved);
        charge->cycles[BC_CAUSE_PORTS] += (uint64_t)bc_cycle_of(crowded);
        front -= starved + crowded;
    }
    charge->cycles[BC_CAUSE_DISPATCH] += (uint64_t)bc_cycle_of(front);
}

/* Charges the cycles since the last retirement. */
BC_HOT void charge_gap(bc_pipeline *pipeline, bc_flight *it, bc_time gap, bc_charge *charge)
{
    bc_blame *blame = &pipeline->blame;
    bc_time owed = pipeline->dispatch - blame->paid;
    bc_time front = bc_sooner(gap, bc_later(bc_round_up(owed), 0));
    blame->paid += front;
    charge_front(pipeline, front, owed - front, charge);
    bc_time own = bc_cycle_of(gap - front);
    bc_time ports = bc_sooner(own, it->result & BC_DEBT);
    it->result -= ports;
    bc_cause cause = it->cause;
    if (BC_RARELY(blame->stalled > 0)) {
        blame->stalled -= gap;
        cause = cause == BC_CAUSE_CHAIN ? blame->stalled_by : cause;
    }
    charge->cycles[BC_CAUSE_PORTS] += (uint64_t)ports;
    charge->cycles[cause] += (uint64_t)(own - ports);
}

/* When the renamer knows rsp again, after a step that it cannot follow. */
BC_HOT bc_time stack_found_at(const bc_pipeline *pipeline, const bc_flight *it, bc_time retired)
{
    return pipeline->core->renames_by_base != 0 ? bc_round_down(it->dispatch) + 2 * BC_CYCLE
                                                : retired;
}

BC_HOT void retire(bc_pipeline *pipeline, bc_flight *it, bc_charge *charge)
{
    const bc_prepared *step = it->step;
    bc_time retired = bc_later(pipeline->retire + step->retire_time, it->finish + BC_CYCLE);
    bc_time gap = bc_round_down(retired) - bc_round_down(pipeline->retire);
    if (gap)
        charge_gap(pipeline, it, gap, charge);
    pipeline->retire = retired;

    bc_time *ready = pipeline->ready;
    if (!it->plain)
        ready[step->writes[1]] = it->result + step->second_delay;
    ready[step->writes[0]] = it->result;
    ready[step->writes[BC_WRITE_CARRY]] = ready[step->writes[BC_WRITE_FLAGS]] =
        it->result + (it->plain ? 0 : step->flags_delay);
    if (BC_RARELY(it->does & BC_STEP_LOSES_STACK))
        bc_lose_stack(&pipeline->stores, stack_found_at(pipeline, it, retired));
    if (it->does & BC_STEP_STORES)
        commit(pipeline, it);
}

/* Each result of an exchange waits only for the other register. */
BC_HOT void retire_swap(bc_pipeline *pipeline, bc_flight *it, bc_charge *charge)
{
    const bc_prepared *step = it->step;
    bc_time *ready = pipeline->ready;
    bc_time first = bc_later(ready[step->reads[1]], it->dispatch) + step->latency;
    bc_time second = bc_later(ready[step->reads[0]], it->dispatch) + step->latency;
    retire(pipeline, it, charge);
    ready[step->writes[1]] = second;
    ready[step->writes[0]] = first;
}

/* The branch is charged until the right path's first instruction could retire. */
BC_COLD void recover(bc_pipeline *pipeline, bc_time resolved, bc_charge *charge)
{
    bc_redirect(&pipeline->front, resolved);
    pipeline->dispatch = bc_later(pipeline->dispatch, pipeline->front.fetch);
    bc_time refilled = bc_later(pipeline->retire, pipeline->dispatch + 2 * BC_CYCLE);
    charge->cycles[BC_CAUSE_MISPREDICT] +=
        (uint64_t)(bc_cycle_of(refilled) - bc_cycle_of(pipeline->retire));
    pipeline->retire = refilled;
    pipeline->blame = (bc_blame){.paid = pipeline->dispatch};
}

#endif
