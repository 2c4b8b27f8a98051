/* The state of building SSA values: ssa.c goes through the graph, lift.c through a block's
 * instructions, and cells.c keeps track of memory. */
#ifndef BLOCKCOST_FUNCTION_SSA_BUILDER_H
#define BLOCKCOST_FUNCTION_SSA_BUILDER_H

#include "ssa.h"
#include "table/table.h"

enum { BC_MOST_ESCAPES = 8, BC_CELL_BUCKETS = 64 };

/* A bit for each cell. */
typedef unsigned __int128 bc_cell_set __attribute__((aligned(BC_ARENA_ALIGNMENT)));

typedef struct bc_ssa_builder {
    bc_context *context;
    const bc_cfg *cfg;
    bc_ssa *ssa;
    uint32_t block, instruction;
    uint32_t position;
    bool in_loop;
    uint32_t *state;                      /* the block's variables */
    uint32_t last_set[BC_MOST_VARIABLES]; /* the position of the last block that set each, plus 1 */
    int64_t escapes[BC_MOST_ESCAPES];     /* offsets on the stack lately passed to callees */
    uint32_t escape_count, field_count;
    uint64_t spills;       /* the vector registers that have been given an integer */
    bc_cell_set *buckets;  /* by a hash of where they start; NULL until there is a cell */
    bc_cell_set constants; /* those in which one has been stored */
} bc_ssa_builder;

/* values.c */
void bc_grow_values(bc_ssa_builder *builder);
uint32_t bc_add_constant(bc_ssa_builder *builder, int64_t constant, unsigned size);
/* Of a kind that has no operands but `left` and `right`, either of which may be BC_NONE. */
uint32_t bc_add_operation(bc_ssa_builder *builder, bc_value_kind kind, unsigned size,
                          unsigned operation, uint32_t left, uint32_t right);
/* A BC_VALUE_SET or BC_VALUE_SELECT, by the present flags. */
uint32_t bc_add_choice(bc_ssa_builder *builder, bc_value_kind kind, unsigned condition,
                       uint32_t left, uint32_t right);
/* A BC_VALUE_SYMBOL or BC_VALUE_RESULT, of the present instruction. */
uint32_t bc_add_named(bc_ssa_builder *builder, bc_value_kind kind, uint32_t left);
/* Either operand may be BC_NONE. */
uint32_t bc_add_linear(bc_ssa_builder *builder, uint32_t left, int scale, uint32_t right,
                       int64_t constant);
/* Notes that the value is an argument, and makes it a constant if the caller's is known. */
void bc_mark_argument(const bc_ssa_builder *builder, uint32_t number, unsigned argument);
/* Room for one more use, of the present instruction. */
bc_use *bc_add_use(bc_ssa_builder *builder, bc_uses *uses);

/* cells.c */
uint32_t bc_load(bc_ssa_builder *builder, uint32_t address, unsigned size);
/* `value` is BC_NONE if it is not known. */
void bc_store(bc_ssa_builder *builder, uint32_t address, unsigned size, uint32_t value);
/* Appends to a call's arguments the slots from rsp up that this block has set. */
void bc_add_stack_arguments(bc_ssa_builder *builder, bc_use *call);
/* Forgets what a callee may change. */
void bc_clobber_cells(bc_ssa_builder *builder, const uint32_t *arguments);

/* lift.c */
void bc_lift_block(bc_ssa_builder *builder);

/* Whether it copies between an integer register and a vector register. */
static inline bool bc_moves_across(const bc_instruction *at)
{
    if (!bc_has(at, BC_VECTOR) || at->access_size ||
        (at->target < BC_REGISTERS) == (at->right < BC_REGISTERS))
        return false;
    const char *name = at->form->name + (*at->form->name == 'v');
    return strncmp(name, "movq ", 5) == 0 || strncmp(name, "movd ", 5) == 0;
}

/* A value that is known by its kind alone. It lasts until the next is added. */
static inline bc_value *bc_new_value(bc_ssa_builder *builder, bc_value_kind kind, uint32_t left,
                                     uint32_t right)
{
    bc_ssa *ssa = builder->ssa;
    if (ssa->value_count == ssa->value_capacity)
        bc_grow_values(builder);
    bc_value *value = &ssa->values[ssa->value_count++];
    *value = (bc_value){
        .kind = kind, .block = builder->block, .left = left, .right = right, .hash = kind};
    return value;
}

static inline uint32_t bc_last_value(const bc_ssa_builder *builder)
{
    return builder->ssa->value_count - 1;
}

static inline uint32_t bc_add_opaque(bc_ssa_builder *builder)
{
    bc_new_value(builder, BC_VALUE_OPAQUE, 0, 0)->third = builder->instruction;
    return bc_last_value(builder);
}

static inline void bc_set_variable(bc_ssa_builder *builder, unsigned variable, uint32_t value)
{
    builder->state[variable] = value;
    builder->last_set[variable] = builder->position + 1;
}

#endif
