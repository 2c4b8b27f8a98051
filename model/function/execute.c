/* Runs one instruction on linear forms. */
#include "follow.h"

#include <math.h>

static const bc_value ZERO = {0};
static const bc_value GARBAGE = {.doubts = BC_ROUGH};

/* One instruction being run. */
typedef struct run {
    bc_follower *follower;
    bc_state *state;
    uint32_t instruction;
    const bc_effect *effect;
} run;

static bc_value read_left(const run *run)
{
    return bc_read(run->follower, run->state, run->instruction, run->effect->left,
                   run->effect->size);
}

static bc_value read_right(const run *run)
{
    return bc_read(run->follower, run->state, run->instruction, run->effect->right,
                   run->effect->right == BC_OPERAND_IMMEDIATE ? run->effect->size
                                                              : run->effect->right_size);
}

static void write_target(const run *run, bc_value value)
{
    bc_write(run->follower, run->state, run->instruction, run->effect->target, value);
}

static void compare(const run *run, bc_value left, bc_value right, unsigned carry)
{
    run->state->flags = (bc_flags){.left = bc_keep(run->follower, left),
                                   .right = right.count || right.constant || right.doubts
                                                ? bc_keep(run->follower, right)
                                                : &ZERO,
                                   .size = run->effect->size,
                                   .carry = carry};
}

static void subtract(const run *run, bc_value left, bc_value right, unsigned carry)
{
    compare(run, left, right, carry);
    write_target(run, bc_value_minus(&left, &right));
}

/* Adding carries just when subtracting the negative does not borrow. */
static void add(const run *run, bc_value left, bc_value right)
{
    bool known = right.count == 0 && right.constant != 0;
    subtract(run, left, bc_value_times(&right, -1), known ? BC_CARRY_INVERTED : BC_CARRY_UNKNOWN);
}

static void add_with_carry(const run *run, double sign)
{
    bc_value carry = bc_decide(run->follower, &run->state->flags, BC_IF_BELOW);
    bc_value sum = read_left(run);
    bc_value right = read_right(run);
    /* "sbb $-1" adds one when there is no carry; as ever, an undecided counter advances. */
    if ((carry.doubts & BC_ROUGH) && right.count == 0 && right.constant == -1)
        carry.constant = 0;
    bc_value_add(&sum, &right, sign);
    bc_value_add(&sum, &carry, sign);
    run->state->flags.left = NULL;
    write_target(run, sum);
}

/* A loop that takes the lesser of a constant and what is left nearly always takes the constant. */
static bool is_chunk_size(const run *run, const bc_value *size, const bc_value *left)
{
    return size->count == 0 && size->constant > 1 && left->count == 1 &&
           left->symbols[0]->carried && left->symbols[0]->loop == run->follower->loop;
}

/* Compilers take the larger of a range's end and one step past its start. */
static bool is_plainer_end(const bc_value *value, const bc_value *other)
{
    return value->count > other->count || (value->count == other->count && value->constant == 0);
}

static void select_value(const run *run)
{
    bc_value kept = read_left(run);
    bc_value moved = read_right(run);
    bc_value taken = bc_decide(run->follower, &run->state->flags, run->effect->condition);
    bc_value chosen = taken.constant ? moved : kept;
    if (taken.doubts & BC_ROUGH) {
        bool kept_is_size = is_chunk_size(run, &kept, &moved);
        if (kept_is_size || is_chunk_size(run, &moved, &kept))
            chosen = kept_is_size ? kept : moved;
        else
            chosen = is_plainer_end(&moved, &kept) ? bc_value_either(&moved, &kept)
                                                   : bc_value_either(&kept, &moved);
    }
    chosen.doubts |= taken.doubts & (chosen.doubts & BC_TYPICAL ? ~BC_ROUGH : ~0);
    write_target(run, chosen);
}

static bool shrinks(bc_operation operation)
{
    return operation == BC_OP_SHIFT_RIGHT || operation == BC_OP_SHIFT_SIGNED ||
           operation == BC_OP_DIVIDE || operation == BC_OP_MULTIPLY_WIDE ||
           operation == BC_OP_MULTIPLY_WIDE_SIGNED;
}

/* A difference of pointers is counted in elements by a short shift, then an exact division. */
static void note_unit(bc_operation operation, const bc_value *before, const bc_value *after)
{
    if (before->count != 2 || after->count != 2 || after->factors[0] != -after->factors[1])
        return;
    float unit = roundf(1 / fabsf(after->factors[0]));
    bool shifted = fabsf(before->factors[0]) == 1 && unit > 1 && unit <= 8;
    bool divided = fabsf(after->factors[0]) < fabsf(before->factors[0]);
    if (operation == BC_OP_MULTIPLY ? divided : shifted)
        after->symbols[0]->unit = after->symbols[1]->unit = unit;
}

static bc_value combine(const run *run, bc_operation operation, bc_value left, bc_value right)
{
    bc_follower *follower = run->follower;
    unsigned size = run->effect->size;
    bool scales = operation == BC_OP_SHIFT_LEFT || operation == BC_OP_MULTIPLY;
    if (!scales || (left.count && right.count)) {
        left = bc_typical(follower, &left);
        right = bc_typical(follower, &right);
    }
    if (left.count == 0 && right.count == 0)
        return bc_constant(bc_compute(operation, bc_signed(left.constant, size),
                                      bc_signed(right.constant, size), size),
                           left.doubts | right.doubts);
    /* A stride's top bits are a vectoriser's check that it is not negative. */
    if (operation == BC_OP_SHIFT_RIGHT && left.count == 1 && left.symbols[0]->stride &&
        right.count == 0 && right.constant >= 8 * size - 8)
        return bc_constant(0, BC_ASSUMED | BC_TYPICAL);
    uint32_t loop = bc_loop_changing(follower, &left, &right);
    bc_value result;
    if (!bc_approximate(operation, &left, &right, size, &result))
        result = bc_unknown_result(follower, run->instruction, loop);
    else
        note_unit(operation, left.count ? &left : &right, &result);
    if (shrinks(operation) && loop != BC_NONE && loop == follower->loop)
        result.doubts |= BC_HALVED;
    return result;
}

static void run_nonlinear(const run *run)
{
    const bc_effect *effect = run->effect;
    bc_operation operation = effect->operation == BC_OP_TEST ? BC_OP_AND : effect->operation;
    bc_value left = read_left(run);
    bc_value result = left;
    if (effect->left == effect->right && operation == BC_OP_XOR)
        result = ZERO;
    else if (effect->target == BC_RSP && operation == BC_OP_AND)
        result.constant = (int64_t)((uint64_t)result.constant - (1 << 24)); /* clear of the frame */
    else if (effect->left != effect->right || (operation != BC_OP_AND && operation != BC_OP_OR))
        result = combine(run, operation, left, read_right(run));
    bool bitwise = operation >= BC_OP_AND && operation <= BC_OP_XOR;
    if (effect->sets_flags)
        compare(run, result, ZERO, bitwise ? BC_CARRY_BORROWS : BC_CARRY_UNKNOWN);
    if (effect->operation != BC_OP_TEST)
        write_target(run, result);
}

/* Wide multiplication and division also write a second register. */
static void run_wide(const run *run)
{
    const bc_effect *effect = run->effect;
    bc_value left = read_left(run);
    bc_value right = read_right(run);
    run_nonlinear(run);
    bc_value other = GARBAGE;
    if (left.count || right.count) {
        other = bc_unknown_result(run->follower, run->instruction, run->follower->loop);
    } else {
        int64_t factor = effect->operation == BC_OP_DIVIDE
                             ? bc_compute(BC_OP_DIVIDE, left.constant, right.constant, effect->size)
                             : left.constant;
        other = bc_constant(bc_compute(BC_OP_MULTIPLY, factor, right.constant, 8),
                            left.doubts | right.doubts);
        if (effect->operation == BC_OP_DIVIDE)
            other = bc_value_minus(&left, &other);
    }
    unsigned others = effect->written & ~(1U << effect->target);
    if (others)
        bc_write(run->follower, run->state, run->instruction, (unsigned)__builtin_ctz(others),
                 other);
}

static void move_stack(const run *run, int bytes)
{
    bc_value top = *run->state->registers[BC_RSP];
    bc_value_add(&top, &(bc_value){.constant = bytes}, 1);
    run->state->registers[BC_RSP] = bc_keep(run->follower, top);
}

static void run_unknown(const run *run)
{
    const bc_effect *effect = run->effect;
    unsigned written = effect->written & ~(1U << BC_RSP);
    if (effect->stores)
        bc_write(run->follower, run->state, run->instruction, BC_OPERAND_MEMORY, GARBAGE);
    if (written)
        run->state->registers[__builtin_ctz(written)] = bc_keep(
            run->follower, bc_unknown_result(run->follower, run->instruction, run->follower->loop));
    for (written &= written - 1; written; written &= written - 1)
        run->state->registers[__builtin_ctz(written)] =
            bc_keep(run->follower, bc_second_result(run->follower, run->instruction));
    if (effect->sets_flags || effect->operation == BC_OP_CALL)
        run->state->flags.left = NULL;
}

static void run_move(const run *run)
{
    const bc_effect *effect = run->effect;
    if (effect->target < BC_REGISTERS && effect->right < BC_REGISTERS && effect->size == 8 &&
        effect->right_size == 8) {
        run->state->registers[effect->target] = run->state->registers[effect->right];
        return;
    }
    if (effect->target == BC_OPERAND_MEMORY && !bc_may_be_spill(effect))
        return;
    bc_value value = read_right(run);
    if (effect->operation == BC_OP_ZERO_EXTEND && value.count == 0)
        value.constant = (int64_t)bc_unsigned(value.constant, effect->right_size);
    write_target(run, value);
}

static void run_exchange(const run *run)
{
    bc_value left = read_left(run);
    write_target(run, read_right(run));
    bc_write(run->follower, run->state, run->instruction, run->effect->right, left);
}

static void note_access(const run *run)
{
    bc_follower *follower = run->follower;
    bc_value address = bc_address_of(follower, run->state, run->instruction);
    for (unsigned i = 0; i < address.count; i++)
        address.symbols[i]->pointer |= address.factors[i] == 1;
    if (follower->loop == BC_NONE)
        return;
    bc_loop_facts *facts = &follower->facts[follower->loop];
    bc_access *access = bc_take(follower->analysis, 1, sizeof *access);
    *access = (bc_access){bc_keep(follower, address), run->effect->access, facts->accesses};
    facts->accesses = access;
}

void bc_execute(bc_follower *follower, bc_state *state, uint32_t instruction)
{
    const bc_effect *effect = bc_effect_at(follower->analysis, instruction);
    const run *here = &(run){follower, state, instruction, effect};
    if (effect->access && follower->first_walk &&
        (follower->loop != BC_NONE || effect->access >= 16) && effect->base != BC_RSP &&
        effect->base != BC_OPERAND_RIP)
        note_access(here);
    switch ((bc_operation)effect->operation) {
    case BC_OP_NOTHING:
    case BC_OP_BRANCH:
        break;
    case BC_OP_MOVE:
    case BC_OP_ZERO_EXTEND:
    case BC_OP_SIGN_EXTEND:
        run_move(here);
        break;
    case BC_OP_ADDRESS:
        write_target(here, bc_address_of(follower, state, instruction));
        break;
    case BC_OP_ADD:
        add(here, read_left(here), read_right(here));
        break;
    case BC_OP_SUBTRACT:
        subtract(here, read_left(here), read_right(here), BC_CARRY_BORROWS);
        break;
    case BC_OP_ADD_CARRY:
    case BC_OP_SUBTRACT_CARRY:
        add_with_carry(here, effect->operation == BC_OP_ADD_CARRY ? 1 : -1);
        break;
    case BC_OP_INCREMENT:
    case BC_OP_DECREMENT:
        subtract(here, read_left(here),
                 bc_constant(effect->operation == BC_OP_DECREMENT ? 1 : -1, 0), BC_CARRY_UNKNOWN);
        break;
    case BC_OP_NEGATE:
        subtract(here, ZERO, read_left(here), BC_CARRY_BORROWS);
        break;
    case BC_OP_NOT: {
        bc_value value = read_left(here);
        write_target(here, bc_value_minus(&(bc_value){.constant = -1}, &value));
        break;
    }
    case BC_OP_COMPARE:
        compare(here, read_left(here), read_right(here), BC_CARRY_BORROWS);
        break;
    case BC_OP_SELECT:
        select_value(here);
        break;
    case BC_OP_SET:
        write_target(here, bc_decide(follower, &state->flags, effect->condition));
        break;
    case BC_OP_EXCHANGE:
        run_exchange(here);
        break;
    case BC_OP_MULTIPLY_WIDE:
    case BC_OP_MULTIPLY_WIDE_SIGNED:
    case BC_OP_DIVIDE:
        run_wide(here);
        break;
    case BC_OP_PUSH:
        move_stack(here, -8);
        break;
    case BC_OP_POP:
        move_stack(here, 8);
        run_unknown(here);
        break;
    case BC_OP_CALL:
    case BC_OP_OTHER:
        run_unknown(here);
        break;
    default:
        run_nonlinear(here);
    }
}
