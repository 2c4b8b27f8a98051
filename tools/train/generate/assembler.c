/* A small assembler over Zydis's encoder. */
#include "train/generate/assembler.h"

ZydisEncoderOperand register_operand(ZydisRegister name)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

ZydisEncoderOperand memory_operand(ZydisRegister base, int displacement, unsigned bytes)
{
    return (ZydisEncoderOperand){
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = base, .displacement = displacement, .size = bytes}};
}

ZydisEncoderOperand immediate_operand(int64_t value)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value};
}

/* The encoder picks reserved opcodes for a nop, which later CPUs give other meanings. */
static void use_standard_nop(uint8_t *code, size_t length)
{
    instruction nop;
    if (instruction_decode(code, length, &nop) && nop.info.raw.modrm.offset) {
        code[nop.info.raw.modrm.offset - 1] = 0x1f;
        code[nop.info.raw.modrm.offset] &= 0xc7;
    }
}

void draft_encode(draft *block, const ZydisEncoderRequest *request)
{
    ZyanUSize length = DRAFT_LIMIT - block->size;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(request, block->code + block->size, &length))) {
        block->failed = true;
        return;
    }
    if (request->mnemonic == ZYDIS_MNEMONIC_NOP)
        use_standard_nop(block->code + block->size, length);
    block->size += length;
    block->instructions++;
}

void draft_instruction(draft *block, ZydisMnemonic mnemonic, const ZydisEncoderOperand *operands)
{
    ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                   .mnemonic = mnemonic};
    while (operands->type != ZYDIS_OPERAND_TYPE_UNUSED)
        request.operands[request.operand_count++] = *operands++;
    draft_encode(block, &request);
}

/* Three bytes each: a micro-op cache cannot hold a long run of one-byte instructions. */
void draft_nops(draft *block, unsigned count)
{
    while (count--)
        ASSEMBLE(block, ZYDIS_MNEMONIC_NOP, memory_operand(ZYDIS_REGISTER_RSI, 0, 4));
}

void draft_finish(draft *block, block_list *list)
{
    if (!block->failed && block->size)
        blocks_add(list, block->code, block->size);
    block->size = block->instructions = 0;
    block->failed = false;
}
