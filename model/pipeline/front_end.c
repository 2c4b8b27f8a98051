/* The front end's slow path: the instruction cache and the legacy decoders. */
#include "front_end.h"

#include "block/rules.h"

#include <math.h>

enum {
    WINDOW_BITS = 4,    /* Intel predecodes 16 aligned bytes at a time */
    PREDECODE_LEAD = 5, /* cycles, as its queue allows */
};

void bc_front_end_init(bc_front_end *front, const bc_parameters *core)
{
    front->fetch = front->predict = BC_FRONT_END_DEPTH * BC_CYCLE;
    uint32_t slots = core->fetch_slots > 0 ? bc_size_within(core->fetch_slots, 4, 255) : 255;
    front->two_pipes = core->fetch_pipes > 1;
    front->room = front->full_room =
        BC_FETCH_GUARDS | bc_fetch_size(bc_size_within(bc_pipe_width(core), 1, 64), slots);
    front->ends_at_lines = core->intel_rules != 0;
    front->line_time = BC_CYCLE / (1 + front->two_pipes);
    front->second_time = bc_ticks(core->second_branch);
    front->queue_time = bc_ticks(core->micro_op_queue / core->dispatch_width);
    for (bc_flow flow = 0; flow <= BC_FLOW_TRAP; flow++) {
        bool calls =
            flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL || flow == BC_FLOW_RETURN;
        bool indirect = flow == BC_FLOW_INDIRECT_JUMP || flow == BC_FLOW_INDIRECT_CALL;
        /* Two pipes take only one indirect jump a cycle. */
        bool whole_cycle = flow == BC_FLOW_INDIRECT_JUMP && front->two_pipes;
        front->taken_time[flow] =
            bc_ticks(fmaxf(core->taken_branch + (calls ? core->call_cycles : 0), whole_cycle));
        front->late_time[flow] =
            bc_ticks(core->l2_target_latency + (indirect ? core->indirect_latency : 0));
    }
    front->byte_time = bc_ticks(1 / fmaxf(core->decode_bytes, 1));
    front->decode_time = bc_ticks(1 / core->decode_width);
    front->unknown_time = bc_ticks(core->unknown_target_latency);
    /* The table's penalty is that of a branch on loaded data, and includes the load and compare. */
    front->redirect_time =
        bc_ticks(fmaxf(core->mispredict_penalty - core->load_latency - 1, BC_FRONT_END_DEPTH));
    front->refetch_time = front->redirect_time + bc_ticks(core->ordering_latency);
}

void bc_start_decoding(bc_front_end *front, const bc_parameters *core, const bc_misses *misses,
                       bc_lookup found, uint64_t address)
{
    if (!front->decoding)
        front->fetch = bc_round_up(front->fetch) + bc_ticks(core->decode_switch);
    front->wait = BC_WAIT_DECODERS;
    bc_time arrival = front->predict + bc_code_delay(misses, found);
    if (arrival > front->fetch) {
        front->fetch = arrival;
        front->wait = BC_WAIT_CODE_MISS;
    }
    if (!front->decoding || (address >> WINDOW_BITS) - front->window > 1) {
        front->predecode = bc_later(front->predecode + BC_CYCLE, front->fetch);
        front->window = address >> WINDOW_BITS;
        front->marked = front->decoders_used = 0;
    }
    front->decoding = true;
}

/* The predecoder takes one window a cycle, and marks only so many instructions in a cycle. */
static void predecode(bc_front_end *front, const bc_parameters *core,
                      const bc_instruction *instruction, uint64_t address)
{
    uint64_t window = (address + instruction->length - 1) >> WINDOW_BITS;
    bool full = (float)front->marked >= core->predecode_width;
    bool opcode_here = (address + instruction->opcode_offset) >> WINDOW_BITS == front->window;
    unsigned cycles = (full && opcode_here) + (window != front->window);
    front->predecode += cycles * bc_ticks(core->predecode_cycles);
    if (bc_has(instruction, BC_LENGTH_PREFIX))
        front->predecode += bc_ticks(core->prefix_stall);
    front->predecode = bc_later(front->predecode, front->fetch - PREDECODE_LEAD * BC_CYCLE);
    front->marked = cycles ? 1 : front->marked + 1;
    front->window = window;
}

static void decode_intel(bc_front_end *front, const bc_parameters *core,
                         const bc_instruction *instruction)
{
    bc_decoder_use use = bc_decoder_use_of(core, (int)core->decode_width, instruction);
    if (front->decoders_used >= (use.room ? use.room : 1) ||
        front->predecode > front->fetch + BC_CYCLE / 2) {
        front->fetch = bc_later(front->fetch + BC_CYCLE, front->predecode);
        front->decoders_used = 0;
    }
    front->decoders_used += use.taken;
}

void bc_decode_legacy(bc_front_end *front, const bc_parameters *core,
                      const bc_instruction *instruction, uint64_t address, bool joined)
{
    if (core->intel_rules != 0) {
        predecode(front, core, instruction, address);
        if (!joined)
            decode_intel(front, core, instruction);
        return;
    }
    front->predecode = bc_later(front->predecode, front->fetch - BC_CYCLE) +
                       instruction->length * front->byte_time;
    front->fetch = bc_later(front->fetch + front->decode_time, front->predecode);
    front->window = address >> WINDOW_BITS;
}
