/* The second pass: SSA values over registers, flags, stack slots and fields at fixed addresses.
 * Integers have no width here: extending or truncating one leaves it as it is. */
#ifndef BLOCKCOST_FUNCTION_SSA_H
#define BLOCKCOST_FUNCTION_SSA_H

#include "cfg.h"

/* Variables are the registers, then these. */
enum { BC_FLAGS = BC_REGISTERS, BC_FIRST_CELL, BC_MOST_VARIABLES = 112 };

typedef enum bc_value_kind {
    BC_VALUE_INITIAL, /* of the variable `left`, on entry */
    BC_VALUE_CONSTANT,
    BC_VALUE_SYMBOL,    /* the address of the symbol of instruction `third` */
    BC_VALUE_LINEAR,    /* left + scale * right + constant; `right` may be BC_NONE */
    BC_VALUE_LOAD,      /* from the address `left` */
    BC_VALUE_RESULT,    /* of the call at instruction `third`, whose first argument is `left` */
    BC_VALUE_OPAQUE,    /* left by instruction `third` */
    BC_VALUE_PHI,       /* of the variable `left`, over the forward edges to its block */
    BC_VALUE_CARRIED,   /* a header's phi of the variable `left`, which starts as `right` */
    BC_VALUE_COPY,      /* of `left`: a header's phi of a variable that its loop never sets */
    BC_VALUE_OPERATION, /* `operation` on `left` and `right` */
    BC_VALUE_REMAINDER,
    /* Those of BC_OP_COMPARE or BC_OP_ADD on `left` and `right`, or of BC_OP_TEST on `left`. */
    BC_VALUE_FLAGS,
    BC_VALUE_SET,    /* whether the flags `third` meet `condition` */
    BC_VALUE_SELECT, /* `right` if they do, and otherwise `left` */
} bc_value_kind;

typedef struct bc_value {
    uint8_t kind;
    uint8_t size; /* bytes */
    union {
        uint8_t operation, condition;
        int8_t scale;
    };
    bool from_arguments; /* it follows from arguments and constants alone, by no phi */
    uint32_t block;
    uint32_t left, right;
    union {
        int64_t constant;
        uint32_t third;
    };
    uint64_t hash; /* of how it is computed, whatever the registers */
} bc_value;

/* Memory at a fixed offset from a value that no loop changes. */
typedef struct bc_cell {
    uint64_t root;
    int64_t offset;
    uint32_t address; /* a value */
    uint8_t size;
    bool on_stack, stored;
} bc_cell;

/* An instruction whose operands a later pass asks about. */
typedef struct bc_use {
    uint32_t instruction, block;
    /* A call's arguments, a repeat's count, or the address of an access in a loop. */
    uint32_t values[BC_ARGUMENTS];
    uint32_t argument_count; /* of a call */
} bc_use;

typedef struct bc_uses {
    bc_use *items; /* in the order of the blocks */
    uint32_t count, capacity;
} bc_uses;

typedef struct bc_ssa {
    bc_value *values; /* the first are the variables' initial ones */
    uint32_t value_count, value_capacity;
    uint32_t variable_count, cell_count;
    uint32_t *states; /* each block's variables at its end */
    bc_cell cells[BC_MOST_VARIABLES - BC_FIRST_CELL];
    bc_uses calls; /* and jumps that may be tail calls */
    bc_uses repeats, accesses;
} bc_ssa;

void bc_build_ssa(bc_context *context, const bc_cfg *cfg, bc_ssa *ssa);

/* The number of the argument that lies so far above rsp on entry, or BC_NONE. */
static inline uint32_t bc_stack_argument(int64_t offset)
{
    bool is_slot = offset >= BC_STACK_SLOT && offset < INT32_MAX && offset % BC_STACK_SLOT == 0;
    return is_slot ? BC_ARGUMENT_REGISTERS - 1 + (uint32_t)(offset / BC_STACK_SLOT) : BC_NONE;
}

static inline uint32_t bc_original(const bc_ssa *ssa, uint32_t value)
{
    while (ssa->values[value].kind == BC_VALUE_COPY)
        value = ssa->values[value].left;
    return value;
}

static inline uint32_t bc_value_after(const bc_ssa *ssa, uint32_t block, uint32_t variable)
{
    return bc_original(ssa, ssa->states[(size_t)block * ssa->variable_count + variable]);
}

#endif
