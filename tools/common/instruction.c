/* Decodes an instruction, and says which general registers it touches. */
#include "common/instruction.h"

bool instruction_decode(const uint8_t *code, size_t size, instruction *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code, size, &decoded->info, decoded->operands));
}

int general_register(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
        return NO_REGISTER;
    return (int)(whole - ZYDIS_REGISTER_RAX);
}

static unsigned register_bit(ZydisRegister name)
{
    int number = general_register(name);
    return number == NO_REGISTER ? 0 : 1U << number;
}

unsigned registers_used(const instruction *decoded)
{
    unsigned used = 0;
    for (size_t i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            used |= register_bit(operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |= register_bit(operand->mem.base) | register_bit(operand->mem.index);
    }
    return used;
}

unsigned registers_written(const instruction *decoded)
{
    unsigned written = 0;
    for (size_t i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            written |= register_bit(operand->reg.value);
    }
    return written;
}

bool accesses_memory(const instruction *decoded)
{
    for (size_t i = 0; i < decoded->info.operand_count; i++)
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && decoded->operands[i].actions)
            return true;
    return false;
}

bool transfers_control(const instruction *decoded)
{
    for (size_t i = 0; i < decoded->info.operand_count; i++)
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(decoded->operands[i].reg.value) == ZYDIS_REGCLASS_IP)
            return true;
    return false;
}
