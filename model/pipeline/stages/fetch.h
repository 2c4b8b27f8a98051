/* The fetch stage: from the micro-op cache, or through the decoders. */
#ifndef BLOCKCOST_STAGES_FETCH_H
#define BLOCKCOST_STAGES_FETCH_H

#include "pipeline/core.h"

BC_COLD void miss_code(bc_pipeline *pipeline, const bc_prepared *step, uint64_t entry,
                       uint64_t *events)
{
    bc_lookup found = {0};
    if (!pipeline->lifted.no_misses)
        found = bc_find_code(&pipeline->caches, entry, events);
    found.decoded |= pipeline->always_decodes || step->does & BC_STEP_UNCACHED;
    if (found.decoded && !pipeline->lifted.no_front_end)
        bc_start_decoding(&pipeline->front, pipeline->core, &pipeline->misses, found, entry);
    else
        pipeline->front.decoding &= pipeline->front.entry_end != 0;
}

/* Fetch goes back from the decoders to the micro-op cache only at a branch's target. */
BC_HOT void start_entry(bc_pipeline *pipeline, const bc_prepared *step, uint64_t entry,
                        uint64_t *events)
{
    bc_front_end *front = &pipeline->front;
    if (bc_code_is_near(&pipeline->caches, entry) && !(step->does & BC_STEP_UNCACHED))
        front->decoding &= front->entry_end != 0;
    else
        miss_code(pipeline, step, entry, events);
    front->entry_end = bc_entry_end(front, entry);
}

BC_HOT void fetch_line(bc_pipeline *pipeline, uint64_t address)
{
    if (address >= pipeline->front.line_end && !pipeline->lifted.no_front_end) {
        bc_enter_line(&pipeline->front, address, pipeline->dispatch);
        pipeline->group_room -= pipeline->line_share;
    }
}

BC_HOT void fetch_more(bc_pipeline *pipeline, const bc_prepared *step, uint64_t code,
                       uint64_t *events)
{
    bc_front_end *front = &pipeline->front;
    fetch_line(pipeline, code + step->line_byte);
    if (code >= front->entry_end)
        start_entry(pipeline, step,
                    code - front->entry_end < BC_CACHED_CHUNK ? front->entry_end : code, events);
    front->limit = front->entry_end < front->line_end ? front->entry_end : front->line_end;
}

BC_HOT void fetch(bc_pipeline *pipeline, const bc_prepared *step, const bc_instruction *instruction,
                  uint64_t code, uint64_t *events)
{
    bc_front_end *front = &pipeline->front;
    if (code + step->line_byte >= front->limit)
        fetch_more(pipeline, step, code, events);
    if (bc_take_room(front, step->fetch_size)) {
        if (front->two_pipes)
            bc_fetch_on_pipe(front);
        else
            front->fetch += front->decoding ? 0 : BC_CYCLE;
        if (!front->ends_at_lines)
            start_entry(pipeline, step, code, events);
    }
    if (BC_RARELY(front->decoding))
        bc_decode_legacy(front, pipeline->core, instruction, code, false);
}

#endif
