/* The full and linear models over a block of any length. */
#ifndef BLOCKCOST_COST_H
#define BLOCKCOST_COST_H

#include "kernel.h"

static inline bool bc_jumps(const bc_instruction *last)
{
    return last->flow == BC_FLOW_BRANCH || last->flow == BC_FLOW_JUMP;
}

/* Resolves BC_MODE_AUTO from the last instruction of a block of so many bytes. `options` may be
 * NULL. */
static inline bc_options bc_settle_by_last(const bc_options *options, const bc_instruction *last,
                                           size_t bytes)
{
    bc_options settled = options ? *options : (bc_options){0};
    if (settled.mode == BC_MODE_AUTO)
        settled.mode = bc_jumps(last) && !last->symbol && last->displacement == -(int64_t)bytes
                           ? BC_MODE_LOOP
                           : BC_MODE_UNROLLED;
    return settled;
}

/* The same from all the block's instructions. */
static inline bc_options bc_settle_options(const bc_options *options,
                                           const bc_instruction *instructions, size_t count)
{
    bool may_loop =
        (!options || options->mode == BC_MODE_AUTO) && bc_jumps(&instructions[count - 1]);
    size_t bytes = 0;
    for (size_t i = 0; may_loop && i < count; i++)
        bytes += instructions[i].length;
    return bc_settle_by_last(options, &instructions[count - 1], bytes);
}

static inline void bc_cost_linear(const bc_piece *piece)
{
    const bc_instruction *instructions = piece->instructions;
    size_t count = piece->count;
    bc_cost *cost = piece->cost;
    float cycles = 0;
    uint32_t flags = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        cycles += instructions[i].form->weights[BC_WEIGHT_LINEAR];
        flags |= instructions[i].flags;
    }
    *cost = (bc_cost){
        .cycles = cycles, .cause = "", .mode = piece->options.mode, .instructions = piece->count};
    for (size_t i = 0; flags & (BC_FLAG(BC_UNKNOWN) | BC_FLAG(BC_CALL)) && i < count; i++) {
        cost->unknown += bc_has(&instructions[i], BC_UNKNOWN);
        cost->calls += bc_has(&instructions[i], BC_CALL);
    }
}

/* The cost of a block of several pieces. Its sums are doubles, which stay exact where floats would
 * stall. Start with all zeros. */
typedef struct bc_piece_sum {
    double cycles, latency, micro_ops, bounds[BC_BOUND_COUNT];
    const char *causes[BC_BOUND_COUNT];
    bc_cost cost;
} bc_piece_sum;

/* Adds up to BC_PIECE instructions, and brings `sum->cost` up to date. */
void bc_add_piece(const bc_table *table, const bc_instruction *instructions, size_t count,
                  bc_options settled, bc_piece_sum *sum);

/* Fills a step for each instruction. */
bc_status bc_find_steps(const bc_table *table, const bc_instruction *instructions, size_t count,
                        bc_options settled, bc_step *steps);

#endif
