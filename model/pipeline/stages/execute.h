/* The issue stage: an instruction waits for its operands and a port. */
#ifndef BLOCKCOST_STAGES_EXECUTE_H
#define BLOCKCOST_STAGES_EXECUTE_H

#include "access.h"
#include "dispatch.h"

/* When a register can be used by a unit of the domain that has these delays from the others. */
BC_HOT bc_time crosses_to(const bc_pipeline *pipeline, const int32_t *bypass, uint8_t slot)
{
    return pipeline->ready[slot] + bypass[pipeline->producers[slot].domain];
}

/* When the register operands allow issue, with the delays between vector units. */
BC_HOT bc_time vector_operands(bc_pipeline *pipeline, const bc_flight *it)
{
    const bc_prepared *step = it->step;
    const uint8_t *reads = step->reads;
    const int32_t *bypass = pipeline->bypass_time[bc_domain_of(it->instruction)];
    bc_producer *producers = pipeline->producers;
    bc_time merged = crosses_to(pipeline, bypass, reads[0]);
    if (BC_RARELY(step->flags & BC_FLAG(BC_MERGES_SCALAR)) &&
        bc_skips_merge(pipeline->core, it->instruction, producers[reads[0]]))
        merged = 0;
    bc_time sources =
        bc_later(crosses_to(pipeline, bypass, reads[1]), crosses_to(pipeline, bypass, reads[2]));
    bc_producer made = bc_made_from(step->made, step->flags, producers[step->source]);
    if (!it->plain) {
        sources = bc_later(sources, bc_later(crosses_to(pipeline, bypass, reads[3]),
                                             crosses_to(pipeline, bypass, reads[4])));
        sources -= step->source_slack;
        merged -= step->merge_slack;
        producers[step->writes[1]] = (bc_producer){0};
    }
    producers[step->writes[0]] = made;
    return bc_later(sources, merged);
}

BC_HOT bc_time operands(bc_pipeline *pipeline, bc_flight *it)
{
    const bc_prepared *step = it->step;
    if (it->does & BC_STEP_VECTOR)
        return vector_operands(pipeline, it);
    const bc_time *ready = pipeline->ready;
    bc_time sources = bc_later(ready[step->reads[1]], ready[step->reads[2]]);
    pipeline->producers[step->writes[0]].loaded = step->made.loaded;
    if (it->plain)
        return bc_later(sources, ready[step->reads[0]]);
    sources = bc_later(sources, bc_later(ready[step->reads[3]], ready[step->reads[4]]));
    return bc_later(sources - step->source_slack, ready[step->reads[0]] - step->merge_slack);
}

/* Dividers and their like hold a resource for many cycles. Serial instructions follow each other.
 */
BC_COLD bc_time finish_slowly(bc_pipeline *pipeline, const bc_prepared *step,
                              const bc_instruction *instruction, bc_time start, bc_time finish)
{
    const float *weights = instruction->form->weights;
    if (step->does & BC_STEP_LONG)
        bc_book_long(&pipeline->ports, bc_cycle_of(start), weights,
                     pipeline->lifted.unlimited_resources);
    if (!(step->does & BC_STEP_SERIAL))
        return finish;
    pipeline->serial_free = bc_later(pipeline->serial_free, start) + step->serial_time;
    return bc_later(finish, pipeline->serial_free);
}

/* Returns when the instruction starts, given its ports. A vector instruction needs an ALU only to
 * deliver its result, and a second operation comes last too. */
BC_HOT bc_time issue(bc_pipeline *pipeline, const bc_flight *it, bc_time start)
{
    const bc_prepared *step = it->step;
    bc_units *units = &pipeline->units;
    if (step->books_execution)
        start = bc_book_execution(&pipeline->ports, start, step->execution.all,
                                  it->does & BC_STEP_VECTOR ? step->scheduler : BC_MAIN_SCHEDULER);
    if (!step->takes_alu)
        return start;
    bc_time last = bc_later(step->latency - BC_CYCLE, 0);
    bc_time lead = it->does & BC_STEP_VECTOR ? last : 0;
    unsigned alu = bc_take_alu(units, step->alu_class);
    start = bc_issue_to(units, &pipeline->ports, alu, start + lead) - lead;
    /* An integer from a vector unit costs the other ALU of its class a cycle too. */
    unsigned others = units->class_alus[step->alu_class] & ~(1U << alu);
    if (it->does & BC_STEP_VECTOR && step->writes[0] < BC_SLOT_VECTOR && step->alu_class && others)
        bc_book_unit(units, (unsigned)__builtin_ctz(others),
                     bc_cycle_within(&pipeline->ports, start + lead), pipeline->ports.horizon);
    if (BC_RARELY(it->does & BC_STEP_TWO_ALUS)) {
        alu = dispatch_second(pipeline, step);
        bc_time ready = bc_later(start + last + step->second_delay, pipeline->group_end);
        bc_time waited = bc_issue_to(units, &pipeline->ports, alu, ready) - ready;
        start = step->second_delay ? start : bc_delayed_by(start, bc_cycle_of(waited));
    }
    return start;
}

BC_HOT void execute(bc_pipeline *pipeline, bc_flight *it, uint64_t *events)
{
    const bc_prepared *step = it->step;
    const bc_time *ready = pipeline->ready;
    it->cause = BC_CAUSE_CHAIN;
    bc_time loaded = 0;
    if (!it->plain || it->does & BC_STEP_ADDRESSES)
        loaded = it->address_known = bc_later(ready[step->base], ready[step->index]);
    it->finish = it->dispatch + BC_CYCLE;
    if (it->does & BC_STEP_ADDRESSES) {
        loaded = access_memory(pipeline, it, events);
        loaded = it->does & BC_STEP_LOADS || (!it->plain && step->load_latency) ? loaded : 0;
    }
    bc_time inputs = operands(pipeline, it);
    if (!it->plain || it->does & BC_STEP_LOADS)
        inputs = bc_later(inputs, loaded - (it->plain ? 0 : step->loaded_slack));
    bc_time start = bc_later(inputs, it->dispatch);
    if (it->does & BC_STEP_EXECUTES) {
        inputs = bc_later(inputs, it->dispatch + BC_CYCLE);
        start = issue(pipeline, it, inputs);
    }
    if (!step->load_latency && (it->does & BC_STEP_EXECUTES || !(it->does & BC_STEP_ADDRESSES)))
        note_issue(it, bc_later(inputs, it->dispatch), start);
    it->result = start + step->latency;
    it->finish = bc_later(it->finish, it->result);
    if (BC_RARELY(it->does & (BC_STEP_LONG | BC_STEP_SERIAL))) {
        bc_time finish = finish_slowly(pipeline, step, it->instruction, start, it->finish);
        it->cause = finish > it->finish ? BC_CAUSE_SERIAL : it->cause;
        it->finish = finish;
    }
}

#endif
