/* Closes blocks into loops, and finds the counter and limit of loops that came closed. */
#include "train/measure/loop.h"

#include <string.h>

/* What one trip does to the general registers, and what its branch tests. */
typedef struct trip {
    int64_t steps[GENERAL_REGISTERS];
    unsigned irregular; /* written other than by adding a constant */
    instruction test, branch;
} trip;

reason loop_close(program *prepared, unsigned used)
{
    int counter = GENERAL_REGISTERS - 1;
    while (counter >= 0 && (counter == RSP || used >> counter & 1))
        counter--;
    if (counter < 0)
        return REASON_NO_FREE_REGISTER;

    uint8_t *end = prepared->code + prepared->size;
    end = mempcpy(end, (uint8_t[]){0x48 | counter >> 3, 0xff, 0xc8 | (counter & 7)}, 3);
    int32_t distance = (int32_t)(prepared->code - end);
    if (distance - 2 >= INT8_MIN) {
        end = mempcpy(end, (uint8_t[]){0x75, distance - 2}, 2);
    } else {
        end = mempcpy(end, (uint8_t[]){0x0f, 0x85}, 2);
        end = mempcpy(end, &(int32_t){distance - 6}, 4);
    }
    prepared->size = end - prepared->code;
    prepared->instructions += 2;
    prepared->loop = (loop_control){counter, NO_REGISTER, 0, -1};
    return REASON_NONE;
}

/* Narrower registers wrap around within the trips that are timed. */
static int wide_register(const ZydisDecodedOperand *operand)
{
    bool wide = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32;
    return wide ? general_register(operand->reg.value) : NO_REGISTER;
}

/* The constant that the instruction adds to its first operand, or 0. */
static int64_t constant_step(const instruction *decoded)
{
    const ZydisDecodedOperand *target = &decoded->operands[0], *source = &decoded->operands[1];
    if (decoded->info.operand_count_visible == 0 || wide_register(target) == NO_REGISTER)
        return 0;
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
        return 1;
    case ZYDIS_MNEMONIC_DEC:
        return -1;
    case ZYDIS_MNEMONIC_ADD:
        return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? source->imm.value.s : 0;
    case ZYDIS_MNEMONIC_SUB:
        return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? -source->imm.value.s : 0;
    case ZYDIS_MNEMONIC_LEA:
        return general_register(source->mem.base) == wide_register(target) && !source->mem.index
                   ? source->mem.disp.value
                   : 0;
    default:
        return 0;
    }
}

static void follow_trip(const program *prepared, trip *effect)
{
    instruction *current = &effect->branch;
    for (size_t offset = 0; offset < prepared->size; offset += current->info.length) {
        instruction_decode(prepared->code + offset, prepared->size - offset, current);
        int64_t step = constant_step(current);
        if (step)
            effect->steps[wide_register(&current->operands[0])] += step;
        else
            effect->irregular |= registers_written(current);
        if (current->info.cpu_flags && current->info.cpu_flags->modified)
            effect->test = *current;
    }
}

static bool is_regular(const trip *effect, int number)
{
    return number != NO_REGISTER && !(effect->irregular >> number & 1);
}

/* Fills all but the step. */
static bool read_test(const trip *effect, loop_control *control)
{
    const instruction *test = &effect->test;
    const ZydisDecodedOperand *right = &test->operands[1];
    *control = (loop_control){wide_register(&test->operands[0]), NO_REGISTER, 0, 0};
    if (!is_regular(effect, control->counter))
        return false;
    if (test->info.mnemonic == ZYDIS_MNEMONIC_TEST)
        return wide_register(right) == control->counter;
    if (test->info.mnemonic != ZYDIS_MNEMONIC_CMP)
        return constant_step(test) != 0;
    if (right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        control->limit = right->imm.value.s;
        return true;
    }
    control->limit_register = wide_register(right);
    if (!is_regular(effect, control->limit_register))
        return false;
    if (effect->steps[control->counter] == 0)
        *control = (loop_control){control->limit_register, control->counter, 0, 0};
    return effect->steps[control->limit_register] == 0;
}

reason loop_find_control(program *prepared)
{
    trip effect = {0};
    follow_trip(prepared, &effect);
    const ZydisDecodedInstruction *branch = &effect.branch.info;
    if (branch->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE)
        return REASON_BRANCH;
    if (!branch->cpu_flags || !branch->cpu_flags->tested || !read_test(&effect, &prepared->loop))
        return REASON_UNCOUNTED_LOOP;
    prepared->loop.step = effect.steps[prepared->loop.counter];
    return prepared->loop.step ? REASON_NONE : REASON_UNCOUNTED_LOOP;
}
