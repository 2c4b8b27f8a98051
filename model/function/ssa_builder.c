/* Builds SSA form in one walk over the blocks. A loop's header gets a phi for every cell, and those
 * that the loop turns out not to set become copies. Flags that are not known keep their initial
 * value, and rsp is taken to be the same on every path. */
#include "ssa_builder.h"

#include <emmintrin.h>

enum {
    CELLS_WITHOUT_LOOPS = 15,
    COMPARED_AT_ONCE = 16, /* variables; so many may be read past the last state */
    MOST_STATE = 1 << 22,  /* cells times blocks; a huge function has fewer cells */
};

static uint32_t *state_of(const bc_ssa *ssa, uint32_t block)
{
    return ssa->states + (size_t)block * ssa->variable_count;
}

static uint32_t count_variables(const bc_cfg *cfg)
{
    uint32_t most = cfg->loop_count ? BC_MOST_VARIABLES - BC_FIRST_CELL : CELLS_WITHOUT_LOOPS;
    if (most > MOST_STATE / cfg->block_count)
        most = MOST_STATE / cfg->block_count;
    uint32_t cells = 0;
    for (uint32_t i = 0; i < cfg->instruction_count && cells < most; i++) {
        const bc_instruction *at = &cfg->instructions[i];
        cells += cfg->loop_count
                     ? ((at->access_size != 0) & (at->index == BC_SLOT_NONE)) | bc_moves_across(at)
                     : (bc_has(at, BC_STORE) & (at->base == BC_RSP || at->base == BC_RBP)) |
                           (at->operation == BC_OP_PUSH);
    }
    return BC_FIRST_CELL + cells;
}

static uint32_t add_phi(bc_ssa_builder *builder, uint32_t variable, uint32_t start)
{
    bc_value_kind kind = start == BC_NONE ? BC_VALUE_PHI : BC_VALUE_CARRIED;
    bc_new_value(builder, kind, variable, start);
    return bc_last_value(builder);
}

/* A bit for each of the 16 variables from there that differ. */
static unsigned differences(const uint32_t *left, const uint32_t *right)
{
    __m128i equal[4];
    for (size_t i = 0; i < 4; i++)
        equal[i] = _mm_cmpeq_epi32(_mm_loadu_si128((const __m128i *)left + i),
                                   _mm_loadu_si128((const __m128i *)right + i));
    return (uint16_t)~_mm_movemask_epi8(
        _mm_packs_epi16(_mm_packs_epi32(equal[0], equal[1]), _mm_packs_epi32(equal[2], equal[3])));
}

static void merge_state(bc_ssa_builder *builder, const uint32_t *other, uint32_t first_phi)
{
    const bc_ssa *ssa = builder->ssa;
    uint32_t *state = builder->state;
    uint32_t count = BC_FIRST_CELL + ssa->cell_count;
    for (uint32_t first = 0; first < count; first += COMPARED_AT_ONCE) {
        unsigned left = differences(state + first, other + first);
        if (count - first < COMPARED_AT_ONCE)
            left &= (1U << (count - first)) - 1;
        for (; left; left &= left - 1) {
            uint32_t i = first + (uint32_t)__builtin_ctz(left);
            if (state[i] >= first_phi || i == BC_RSP)
                continue;
            /* A copy gives way to its original, so that later merges find no difference. */
            state[i] = bc_original(ssa, state[i]);
            if (state[i] != bc_original(ssa, other[i]))
                state[i] = i == BC_FLAGS ? BC_FLAGS : add_phi(builder, i, BC_NONE);
        }
    }
}

static void merge_states(bc_ssa_builder *builder, const bc_cfg_block *block)
{
    const bc_ssa *ssa = builder->ssa;
    uint32_t first_phi = ssa->value_count;
    bool started = false;
    BC_EACH_EDGE_IN(edge, block) {
        if (edge->back)
            continue;
        if (started)
            merge_state(builder, state_of(ssa, edge->from), first_phi);
        else
            memcpy(builder->state, state_of(ssa, edge->from),
                   ssa->variable_count * sizeof *builder->state);
        started = true;
    }
    for (uint32_t i = 0; !started && i < ssa->variable_count; i++)
        builder->state[i] = i;
}

static uint32_t registers_set_in(const bc_cfg *cfg, const bc_cfg_loop *loop)
{
    uint32_t written = 0;
    for (uint32_t position = loop->begin; position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            written |= cfg->instructions[i].written;
    }
    return written & ~(1U << BC_RSP);
}

/* Returns the first cell's phi. */
static uint32_t open_loop(bc_ssa_builder *builder, const bc_cfg_loop *loop)
{
    uint32_t written = registers_set_in(builder->cfg, loop);
    uint32_t *state = builder->state;
    for (uint32_t i = 0; i < BC_REGISTERS; i++)
        if (written >> i & 1)
            state[i] = add_phi(builder, i, state[i]);
    state[BC_FLAGS] = BC_FLAGS;
    bc_ssa *ssa = builder->ssa;
    uint32_t first = ssa->value_count;
    uint32_t end = ssa->variable_count;
    while (ssa->value_capacity - first < end)
        bc_grow_values(builder);
    bc_value phi = {.kind = BC_VALUE_CARRIED, .block = builder->block, .hash = BC_VALUE_CARRIED};
    bc_value *phis = ssa->values + first;
    for (uint32_t i = BC_FIRST_CELL; i < end; i++, phis++) {
        *phis = phi;
        phis->left = i;
        phis->right = state[i];
        state[i] = first + i - BC_FIRST_CELL;
    }
    ssa->value_count += end - BC_FIRST_CELL;
    return first;
}

static void close_loop(const bc_ssa_builder *builder, const bc_cfg_loop *loop, uint32_t first_phi)
{
    bc_value *phi = &builder->ssa->values[first_phi];
    uint32_t begin = loop->begin;
    for (uint32_t i = BC_FIRST_CELL, end = builder->ssa->variable_count; i < end; i++, phi++) {
        if (builder->last_set[i] <= begin) {
            phi->kind = BC_VALUE_COPY;
            phi->left = bc_original(builder->ssa, phi->right);
        }
    }
}

void bc_build_ssa(bc_context *context, const bc_cfg *cfg, bc_ssa *ssa)
{
    bc_ssa_builder builder = {.context = context, .cfg = cfg, .ssa = ssa};
    ssa->calls = ssa->repeats = ssa->accesses = (bc_uses){0};
    ssa->cell_count = 0;
    ssa->value_count = ssa->variable_count = count_variables(cfg);
    ssa->value_capacity = ssa->variable_count * (cfg->loop_count + 1) + 3 * cfg->instruction_count;
    ssa->values = bc_take(context, ssa->value_capacity, sizeof *ssa->values);
    ssa->states =
        bc_take(context, (size_t)cfg->block_count * ssa->variable_count + COMPARED_AT_ONCE,
                sizeof *ssa->states);
    for (uint32_t i = 0; i < ssa->variable_count; i++)
        ssa->values[i] = (bc_value){.kind = BC_VALUE_INITIAL, .size = 8, .left = i, .hash = ~i};
    for (unsigned i = 0; i < BC_ARGUMENT_REGISTERS; i++)
        bc_mark_argument(&builder, bc_argument_register(i), i);

    uint32_t first_phis[BC_DEEPEST_LOOP + 1] = {0};
    for (uint32_t position = 0; position < cfg->order_count; position++) {
        builder.block = cfg->order[position];
        builder.state = state_of(ssa, builder.block);
        const bc_cfg_block *block = &cfg->blocks[builder.block];
        builder.position = position;
        builder.in_loop = block->loop != BC_NONE;
        merge_states(&builder, block);
        if (bc_is_header(cfg, builder.block))
            first_phis[cfg->loops[block->loop].depth] =
                open_loop(&builder, &cfg->loops[block->loop]);
        bc_lift_block(&builder);
        for (uint32_t i = block->loop; i != BC_NONE && cfg->loops[i].end == position + 1;
             i = cfg->loops[i].parent)
            close_loop(&builder, &cfg->loops[i], first_phis[cfg->loops[i].depth]);
    }
}
