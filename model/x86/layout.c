/* Reads the places of an encoding's fields from what Zydis says of it. */
#include "layout.h"

#include <string.h>

const ZydisDecodedOperand *bc_memory_operand(const bc_decoded *decoded)
{
    for (size_t i = 0; i < decoded->head.operand_count_visible; i++)
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &decoded->operands[i];
    return NULL;
}

bool bc_sib_decides_form(const bc_decoded *decoded)
{
    const ZydisDecodedOperand *memory = bc_memory_operand(decoded);
    return decoded->head.mnemonic == ZYDIS_MNEMONIC_NOP || !memory ||
           memory->mem.type != ZYDIS_MEMOP_TYPE_MEM;
}

/* EVEX multiplies a one-byte displacement by a factor that depends on the opcode. Zydis reports
 * only the product, so ask it about a displacement of 1. */
static uint8_t displacement_scale(const bc_decoded *decoded, const uint8_t *code)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    if (head->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || head->raw.disp.size != 8)
        return 1;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memcpy(bytes, code, head->length);
    bytes[head->raw.disp.offset] = 1;
    bc_decoded unit;
    bc_decode_fully(bytes, head->length, &unit);
    const ZydisDecodedOperand *memory = bc_memory_operand(&unit);
    return memory ? (uint8_t)memory->mem.disp.value : 1;
}

/* `bits` is 0 if there is no such field, and `scale` is a power of two. */
static bc_constant_field constant_field(uint8_t offset, unsigned bits, unsigned scale)
{
    if (!bits)
        return (bc_constant_field){.right = 63};
    unsigned left = 64 - (bits < 32 ? bits : 32);
    return (bc_constant_field){offset, left, left - __builtin_ctz(scale)};
}

/* All prefixes but REX store the bit inverted. */
bool bc_has_high_index(const bc_decoded *decoded)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->head.raw;
    switch (decoded->head.encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return !raw->vex.X;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return !raw->evex.X;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return !raw->xop.X;
    default:
        return raw->rex.X;
    }
}

bc_sib_parts bc_split_sib(unsigned byte, bool high_index)
{
    unsigned index = (byte >> 3 & 7) | (high_index ? 8 : 0);
    bool indexed = index != BC_SLOT_RSP;
    bc_sib_parts parts = {.bits = 0};
    parts.flags = indexed ? UINT32_MAX : 0;
    parts.base = byte & 7;
    parts.index = indexed ? index : BC_SLOT_NONE;
    parts.scale = indexed ? 1 << (byte >> 6) : 0;
    return parts;
}

/* Makes the entry stand for every index and scale. */
static void open_index(const bc_decoded *decoded, uint32_t if_indexed, bc_instruction *instruction,
                       bc_layout *layout)
{
    layout->sib_offset = decoded->head.raw.sib.offset;
    layout->high_index = bc_has_high_index(decoded);
    layout->sib_mask.flags = if_indexed;
    layout->sib_mask.base = instruction->base == BC_SLOT_NONE ? 0 : UINT8_MAX;
    layout->sib_mask.index = layout->sib_mask.scale = UINT8_MAX;
    instruction->index = instruction->scale = 0;
}

bc_layout bc_find_layout(const bc_core *core, const bc_decoded *decoded, const uint8_t *code,
                         bc_instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->head.raw;
    bc_layout layout = {.sib_mask.bits = 0,
                        .displacement = constant_field(raw->disp.offset, raw->disp.size,
                                                       displacement_scale(decoded, code)),
                        .immediate = constant_field(raw->imm[0].offset, raw->imm[0].size, 1)};
    if (raw->imm[0].is_relative) {
        layout.displacement = layout.immediate;
        layout.immediate = constant_field(0, 0, 1);
    }
    uint32_t if_indexed = bc_indexed_traits(core, decoded, instruction);
    if (decoded->head.attributes & ZYDIS_ATTRIB_HAS_SIB && !bc_sib_decides_form(decoded))
        open_index(decoded, if_indexed, instruction, &layout);
    else if (instruction->index != BC_SLOT_NONE)
        instruction->flags |= if_indexed;
    return layout;
}
