/* Turns a block's instructions into SSA values. */
#include "ssa_builder.h"

typedef struct lifter {
    bc_ssa_builder *builder;
    const bc_instruction *instruction;
    uint32_t address; /* of its memory operand, once needed */
    uint32_t pending; /* the registers that it writes, and that have no new value yet */
    bool stored, flagged;
} lifter;

static uint32_t read_register(const lifter *lift, unsigned number)
{
    return bc_original(lift->builder->ssa, lift->builder->state[number]);
}

static uint32_t symbol_value(const lifter *lift)
{
    return bc_add_named(lift->builder, BC_VALUE_SYMBOL, 0);
}

static uint32_t address_of(lifter *lift)
{
    const bc_instruction *at = lift->instruction;
    if (lift->address != BC_NONE)
        return lift->address;
    if (bc_has_vector_index(at) || (bc_has(at, BC_RELATIVE) && !at->symbol))
        return lift->address = bc_add_opaque(lift->builder);
    uint32_t base = at->base < BC_REGISTERS ? read_register(lift, at->base) : BC_NONE;
    uint32_t index = at->index < BC_REGISTERS ? read_register(lift, at->index) : BC_NONE;
    if (at->symbol)
        base = bc_add_linear(lift->builder, symbol_value(lift), 1, base, 0);
    return lift->address = bc_add_linear(lift->builder, base, at->scale, index, at->displacement);
}

/* One wide constant often sets several narrow fields at once. */
static uint32_t narrowed(bc_ssa_builder *builder, uint32_t number, unsigned size)
{
    const bc_value *value = &builder->ssa->values[number];
    if (value->kind != BC_VALUE_CONSTANT || size == 0 || size >= sizeof value->constant)
        return number;
    int64_t span = INT64_C(1) << 8 * size;
    if (value->constant >= -span / 2 && value->constant < (size == 4 ? span / 2 : span))
        return number;
    return bc_add_constant(
        builder, size == 4 ? (int32_t)value->constant : value->constant & (span - 1), size);
}

static uint32_t read_operand(lifter *lift, unsigned operand, unsigned size)
{
    bc_ssa_builder *builder = lift->builder;
    const bc_instruction *at = lift->instruction;
    int64_t constant = operand == BC_OPERAND_ONE ? 1 : at->immediate;
    if (operand < BC_REGISTERS)
        return narrowed(builder, read_register(lift, operand), size);
    if (operand == BC_OPERAND_MEMORY)
        return narrowed(builder, bc_load(builder, address_of(lift), size), size);
    if (operand == BC_OPERAND_OTHER || operand == BC_OPERAND_NONE)
        return bc_add_opaque(builder);
    if (builder->cfg->references[builder->instruction] && !(at->symbol && at->access_size))
        return at->symbol ? bc_add_linear(builder, symbol_value(lift), 0, BC_NONE, at->immediate)
                          : bc_add_opaque(builder);
    if (operand == BC_OPERAND_WIDE_IMMEDIATE)
        memcpy(&constant,
               builder->context->record->code + builder->cfg->offsets[builder->instruction] +
                   at->length - sizeof constant,
               sizeof constant);
    return bc_add_constant(builder, constant, at->size);
}

static uint32_t read_left(lifter *lift)
{
    return read_operand(lift, lift->instruction->left, lift->instruction->size);
}

static uint32_t read_right(lifter *lift)
{
    return read_operand(lift, lift->instruction->right, lift->instruction->right_size);
}

static void write_operand(lifter *lift, unsigned operand, uint32_t value)
{
    if (operand < BC_REGISTERS) {
        bc_set_variable(lift->builder, operand, value);
        lift->pending &= ~(1U << operand);
    } else if (operand == BC_OPERAND_MEMORY) {
        bc_store(lift->builder, address_of(lift), lift->instruction->access_size, value);
        lift->stored = true;
    }
}

static uint32_t add_node(const lifter *lift, bc_value_kind kind, unsigned operation, uint32_t left,
                         uint32_t right)
{
    return bc_add_operation(lift->builder, kind, lift->instruction->size, operation, left, right);
}

static void set_flags(lifter *lift, bc_operation operation, uint32_t left, uint32_t right)
{
    if (bc_has(lift->instruction, BC_SETS_FLAGS))
        lift->builder->state[BC_FLAGS] = add_node(lift, BC_VALUE_FLAGS, operation, left, right);
    lift->flagged = true;
}

static uint32_t lift_sum(lifter *lift, int sign, bool carries)
{
    uint32_t left = read_left(lift);
    uint32_t right = read_right(lift);
    uint32_t sum = bc_add_linear(lift->builder, left, sign, right, 0);
    if (!carries) {
        set_flags(lift, sign > 0 ? BC_OP_ADD : BC_OP_COMPARE, left, right);
        return sum;
    }
    uint32_t carry = bc_add_choice(lift->builder, BC_VALUE_SET, BC_IF_BELOW, BC_NONE, BC_NONE);
    return bc_add_linear(lift->builder, sum, sign, carry, 0);
}

static uint32_t lift_binary(lifter *lift, unsigned operation)
{
    const bc_instruction *at = lift->instruction;
    bool same = at->left == at->right && at->left < BC_REGISTERS;
    if (same && operation == BC_OP_XOR)
        return bc_add_constant(lift->builder, 0, at->size);
    uint32_t left = read_left(lift);
    if (same && (operation == BC_OP_AND || operation == BC_OP_OR))
        return left;
    uint32_t right = read_right(lift);
    const bc_value *values = lift->builder->ssa->values;
    /* Compilers make one wide mask from another. */
    if (values[left].kind == BC_VALUE_CONSTANT && values[right].kind == BC_VALUE_CONSTANT &&
        (operation == BC_OP_OR || operation == BC_OP_XOR)) {
        int64_t one = values[left].constant;
        int64_t other = values[right].constant;
        return bc_add_constant(lift->builder, operation == BC_OP_OR ? one | other : one ^ other,
                               at->size);
    }
    return add_node(lift, BC_VALUE_OPERATION, operation, left, right);
}

static uint32_t lift_extension(lifter *lift)
{
    const bc_instruction *at = lift->instruction;
    uint32_t narrow = read_right(lift);
    const bc_value *value = &lift->builder->ssa->values[narrow];
    if (at->right == BC_OPERAND_MEMORY || value->kind == BC_VALUE_SET ||
        (value->kind == BC_VALUE_LOAD && value->size <= at->right_size))
        return narrow;
    uint32_t mask = bc_add_constant(lift->builder, (1 << 8 * at->right_size) - 1, at->size);
    return add_node(lift, BC_VALUE_OPERATION, BC_OP_AND, narrow, mask);
}

static uint32_t lift_wide(lifter *lift)
{
    const bc_instruction *at = lift->instruction;
    uint32_t left = read_left(lift);
    uint32_t right = read_right(lift);
    if (at->operation == BC_OP_DIVIDE)
        write_operand(lift, BC_RDX, add_node(lift, BC_VALUE_REMAINDER, 0, left, right));
    else if (at->left == BC_RAX)
        write_operand(lift, BC_RAX,
                      add_node(lift, BC_VALUE_OPERATION, BC_OP_MULTIPLY, left, right));
    return add_node(lift, BC_VALUE_OPERATION, at->operation, left, right);
}

/* The value for the instruction's target, or BC_NONE. */
static uint32_t lift_result(lifter *lift)
{
    bc_ssa_builder *builder = lift->builder;
    const bc_instruction *at = lift->instruction;
    switch (at->operation) {
    case BC_OP_MOVE:
    case BC_OP_SIGN_EXTEND:
        return read_right(lift);
    case BC_OP_ZERO_EXTEND:
        return lift_extension(lift);
    case BC_OP_ADDRESS:
        return address_of(lift);
    case BC_OP_ADD:
    case BC_OP_ADD_CARRY:
        return lift_sum(lift, 1, at->operation == BC_OP_ADD_CARRY);
    case BC_OP_SUBTRACT:
    case BC_OP_SUBTRACT_CARRY:
        return lift_sum(lift, -1, at->operation == BC_OP_SUBTRACT_CARRY);
    case BC_OP_INCREMENT:
    case BC_OP_DECREMENT:
        return bc_add_linear(builder, read_left(lift), 0, BC_NONE,
                             at->operation == BC_OP_INCREMENT ? 1 : -1);
    case BC_OP_NEGATE:
    case BC_OP_NOT:
        return bc_add_linear(builder, BC_NONE, -1, read_left(lift), -(at->operation == BC_OP_NOT));
    case BC_OP_AND:
    case BC_OP_AND_NOT:
    case BC_OP_OR:
    case BC_OP_XOR:
    case BC_OP_SHIFT_LEFT:
    case BC_OP_SHIFT_RIGHT:
    case BC_OP_SHIFT_SIGNED:
    case BC_OP_EXTRACT:
    case BC_OP_MULTIPLY:
        return lift_binary(lift, at->operation);
    case BC_OP_MULTIPLY_WIDE:
    case BC_OP_MULTIPLY_WIDE_SIGNED:
    case BC_OP_DIVIDE:
        return at->size > 1 ? lift_wide(lift) : BC_NONE;
    case BC_OP_SET:
        return bc_add_choice(lift->builder, BC_VALUE_SET, at->condition, BC_NONE, BC_NONE);
    case BC_OP_SELECT: {
        uint32_t kept = read_left(lift);
        return bc_add_choice(lift->builder, BC_VALUE_SELECT, at->condition, kept, read_right(lift));
    }
    default:
        return BC_NONE;
    }
}

static void lift_stack(lifter *lift)
{
    bc_ssa_builder *builder = lift->builder;
    const bc_instruction *at = lift->instruction;
    uint32_t top = read_register(lift, BC_RSP);
    uint32_t moved = bc_add_linear(builder, top, 0, BC_NONE, bc_stack_step(at));
    if (at->operation == BC_OP_POP && at->target < BC_REGISTERS) {
        write_operand(lift, at->target, bc_load(builder, top, BC_STACK_SLOT));
    } else if (at->operation == BC_OP_PUSH) {
        uint32_t value = read_right(lift);
        /* Registers that are only being saved are not worth a variable. */
        bool saves = value < BC_REGISTERS && !builder->ssa->values[value].from_arguments;
        bc_store(builder, moved, BC_STACK_SLOT, saves ? BC_NONE : value);
    }
    write_operand(lift, BC_RSP, moved);
    lift->stored = true;
}

static const bc_use *note_call(const lifter *lift)
{
    bc_use *call = bc_add_use(lift->builder, &lift->builder->ssa->calls);
    for (unsigned i = 0; i < BC_ARGUMENT_REGISTERS; i++)
        call->values[i] = read_register(lift, bc_argument_register(i));
    call->argument_count = BC_ARGUMENT_REGISTERS;
    if (lift->instruction->operation == BC_OP_CALL) {
        bc_add_stack_arguments(lift->builder, call);
        return call;
    }
    if (!lift->builder->cfg->references[call->instruction])
        return call;
    /* A tail call hands on the function's own slots, whether it has set them or not. */
    for (int64_t offset = BC_STACK_SLOT; call->argument_count < BC_ARGUMENTS;
         offset += BC_STACK_SLOT) {
        uint32_t slot = bc_add_linear(lift->builder, BC_RSP, 0, BC_NONE, offset);
        call->values[call->argument_count++] = bc_load(lift->builder, slot, sizeof(int32_t));
    }
    return call;
}

/* A callee may return a pair in rax and rdx. But GCC also counts a loop in rdx, across a call of a
 * function that it has seen leave that alone. */
static bool counts_in_rdx(const lifter *lift)
{
    const bc_value *values = lift->builder->ssa->values;
    const bc_value *held = &values[read_register(lift, BC_RDX)];
    if (held->kind == BC_VALUE_CARRIED)
        return held->left == BC_RDX && values[held->right].kind == BC_VALUE_CONSTANT;
    if (held->kind != BC_VALUE_LINEAR || held->right != BC_NONE)
        return false;
    return values[held->left].kind == BC_VALUE_CARRIED && values[held->left].left == BC_RDX;
}

static bool returns_destination(const char *callee)
{
    static const char *const names[] = {"memcpy", "memmove", "memset",
                                        "strcpy", "strncpy", "strcat"};
    for (size_t i = 0; (*callee == 'm' || *callee == 's') && i < sizeof names / sizeof *names; i++)
        if (strcmp(callee, names[i]) == 0)
            return true;
    return false;
}

static void lift_call(lifter *lift)
{
    bc_ssa_builder *builder = lift->builder;
    const bc_use *call = note_call(lift);
    bc_clobber_cells(builder, call->values);
    /* Only a callee in the same file, whose code the compiler has seen, keeps these registers. */
    for (unsigned i = 0; i < BC_ARGUMENT_REGISTERS && !builder->cfg->loop_count; i++)
        if (!builder->ssa->values[call->values[i]].from_arguments)
            builder->state[bc_argument_register(i)] = BC_FLAGS;
    if (builder->in_loop && counts_in_rdx(lift))
        lift->pending &= ~(1U << BC_RDX);
    write_operand(lift, BC_RAX,
                  returns_destination(bc_symbol_at(builder->cfg, builder->instruction))
                      ? call->values[0]
                      : bc_add_named(builder, BC_VALUE_RESULT, call->values[0]));
    lift->stored = true;
}

static void lift_effect(lifter *lift)
{
    const bc_instruction *at = lift->instruction;
    uint32_t value;
    switch (at->operation) {
    case BC_OP_COMPARE:
        value = read_left(lift);
        set_flags(lift, BC_OP_COMPARE, value, read_right(lift));
        return;
    case BC_OP_TEST:
        set_flags(lift, BC_OP_TEST, lift_binary(lift, BC_OP_AND), BC_NONE);
        return;
    case BC_OP_TEST_BIT: /* carries if 0 is below the bit */
        if (at->right != BC_OPERAND_IMMEDIATE)
            return;
        value = bc_add_constant(lift->builder, (int64_t)(UINT64_C(1) << (at->immediate & 63)), 8);
        value = add_node(lift, BC_VALUE_OPERATION, BC_OP_AND, read_left(lift), value);
        set_flags(lift, BC_OP_COMPARE, bc_add_constant(lift->builder, 0, at->size), value);
        return;
    case BC_OP_EXCHANGE:
        value = read_left(lift);
        write_operand(lift, at->left, read_right(lift));
        write_operand(lift, at->right, value);
        return;
    case BC_OP_PUSH:
    case BC_OP_POP:
        lift_stack(lift);
        return;
    case BC_OP_CALL:
        lift_call(lift);
        return;
    case BC_OP_REPEAT:
        value = read_register(lift, BC_RCX);
        bc_add_use(lift->builder, &lift->builder->ssa->repeats)->values[0] = value;
        write_operand(lift, BC_RCX, bc_add_constant(lift->builder, 0, 8));
        return;
    default:
        if ((value = lift_result(lift)) == BC_NONE)
            return;
        write_operand(lift, at->target, value);
        if (!lift->flagged)
            set_flags(lift, BC_OP_TEST, value, BC_NONE);
    }
}

/* GCC spills integers to vector registers. Each stands for a stack slot that no frame reaches. */
static uint32_t spill_slot(const lifter *lift, unsigned slot)
{
    return bc_add_linear(lift->builder, BC_RSP, 0, BC_NONE, INT32_MIN + (int)slot * BC_STACK_SLOT);
}

static void lift_vector_spill(lifter *lift)
{
    bc_ssa_builder *builder = lift->builder;
    const bc_instruction *at = lift->instruction;
    for (uint64_t lost = at->write_set & builder->spills; lost; lost &= lost - 1)
        bc_store(builder, spill_slot(lift, (unsigned)__builtin_ctzll(lost)), BC_STACK_SLOT,
                 BC_NONE);
    if (!bc_moves_across(at))
        return;
    if (at->right < BC_REGISTERS) {
        builder->spills |= BC_SLOT_BIT(at->writes[0]);
        bc_store(builder, spill_slot(lift, at->writes[0]), at->right_size, read_right(lift));
    } else if (at->read_set & builder->spills) {
        unsigned slot = (unsigned)__builtin_ctzll(at->read_set & builder->spills);
        write_operand(lift, at->target, bc_load(builder, spill_slot(lift, slot), at->size));
    }
}

static bool may_leave_function(const bc_cfg_block *block)
{
    bool stays = false;
    BC_EACH_EDGE(edge, block) {
        if (edge->to == BC_NONE)
            return true;
        stays |= edge->kind == BC_EDGE_NEXT || edge->kind == BC_EDGE_JUMP;
    }
    return !stays;
}

void bc_lift_block(bc_ssa_builder *builder)
{
    const bc_cfg *cfg = builder->cfg;
    const bc_cfg_block *block = &cfg->blocks[builder->block];
    bool may_leave = may_leave_function(block);
    for (uint32_t i = block->first, end = i + block->count; i < end; i++) {
        const bc_instruction *at = &cfg->instructions[i];
        lifter lift = {builder, at, BC_NONE, at->written, false, false};
        builder->instruction = i;
        if (builder->in_loop && at->access_size && !bc_has(at, BC_STACK) &&
            at->operation != BC_OP_ADDRESS) {
            uint32_t address = address_of(&lift);
            bc_add_use(builder, &builder->ssa->accesses)->values[0] = address;
        }
        if (may_leave &&
            (at->flow == BC_FLOW_JUMP || at->flow == BC_FLOW_INDIRECT_JUMP || i == block->branch))
            note_call(&lift);
        lift_effect(&lift);
        if (bc_has(at, BC_VECTOR) && cfg->loop_count)
            lift_vector_spill(&lift);
        if (!lift.stored && bc_has(at, BC_STORE))
            bc_store(builder, address_of(&lift), at->access_size, BC_NONE);
        if (!lift.flagged && bc_has(at, BC_SETS_FLAGS))
            builder->state[BC_FLAGS] = BC_FLAGS;
        for (uint32_t left = lift.pending & ~(1U << BC_RSP); left; left &= left - 1)
            bc_set_variable(builder, (unsigned)__builtin_ctz(left), bc_add_opaque(builder));
    }
}
