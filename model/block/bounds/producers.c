/* Finds the latencies that depend on which instruction made an operand. */
#include "bounds.h"

bool bc_producers_matter(const bc_block_facts *block)
{
    const uint32_t domains = BC_FLAG(BC_FLOAT_DOMAIN) | BC_FLAG(BC_INTEGER_DOMAIN);
    const bc_parameters *core = block->core;
    const bc_survey *survey = &block->survey;
    return ((survey->flags & domains) == domains &&
            core->bypass_latency + core->adder_bypass > 0) ||
           (survey->flags & BC_FLAG(BC_MERGES_SCALAR) && core->tracks_zero_lanes != 0) ||
           (core->chase_saving > 0 && survey->addressing & survey->written & survey->live_in);
}

/* Registers that the block never writes are taken to hold scalars, made in no domain. */
void bc_producer_delays(const bc_block_facts *block, bc_delays *delays)
{
    const bc_parameters *core = block->core;
    float bypass[BC_DOMAINS][BC_DOMAINS]; /* to, and from */
#pragma GCC unroll 16
    for (int i = 0; i < BC_DOMAINS * BC_DOMAINS; i++)
        bypass[i / BC_DOMAINS][i % BC_DOMAINS] = bc_bypass_delay(
            core, (bc_producer){.domain = i % BC_DOMAINS}, (uint8_t)(i / BC_DOMAINS));
    bc_producer producers[BC_REGISTER_SLOTS] = {0};
    for (size_t i = 0; block->options.mode != BC_MODE_ONCE && i < block->count; i++)
        bc_note_producer(&block->instructions[i], producers);
    for (size_t i = 0; i < block->count; i++) {
        const bc_instruction *instruction = &block->instructions[i];
        const uint8_t *reads = instruction->reads;
        const float *from = bypass[bc_domain_of(instruction)];
        delays[i].merge = bc_skips_merge(core, instruction, producers[reads[0]])
                              ? BC_NEVER
                              : from[producers[reads[0]].domain];
        delays[i].first = from[producers[reads[1]].domain];
        delays[i].others = from[producers[reads[2]].domain];
        delays[i].address = 0;
        if (core->chase_saving > 0 && bc_chases_pointer(instruction, producers[instruction->base]))
            delays[i].address = -core->chase_saving;
        bc_note_producer(instruction, producers);
    }
}
