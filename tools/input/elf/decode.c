/* Decodes control flow and targets with Zydis's minimal mode. */
#include "input/elf/decode.h"

#include <Zydis/Zydis.h>
#include <string.h>

static bc_flow flow_of(const ZydisDecodedInstruction *decoded)
{
    bool direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return direct ? BC_FLOW_JUMP : BC_FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return direct ? BC_FLOW_CALL : BC_FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSRET:
        return BC_FLOW_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
        return BC_FLOW_TRAP;
    default:
        return direct ? BC_FLOW_BRANCH : BC_FLOW_NEXT;
    }
}

static bool relocate(const elf_image *image, elf_instruction *instruction, uint8_t field)
{
    const elf_relocation *relocation = image_relocation(image, instruction->address + field);
    if (!relocation)
        return false;
    instruction->field = field;
    instruction->name = relocation->name;
    instruction->slot = relocation->got;
    instruction->absolute = false;
    instruction->target = relocation->target;
    if (relocation->relative)
        instruction->target += instruction->length - field;
    return true;
}

static void find_target(const elf_image *image, const ZydisDecodedInstruction *decoded,
                        elf_instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    uint64_t next = instruction->address + instruction->length;
    if (raw->imm[0].is_relative) {
        instruction->field = raw->imm[0].offset;
        instruction->target = next + raw->imm[0].value.u;
    } else if (raw->disp.size == 32) {
        instruction->field = raw->disp.offset;
        instruction->absolute = raw->modrm.mod != 0 || raw->modrm.rm != 5;
        instruction->target = (instruction->absolute ? 0 : next) + (uint64_t)raw->disp.value;
    }
    if (!image->object)
        return;
    if (instruction->field && relocate(image, instruction, instruction->field))
        return;
    bool addresses_memory = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && raw->modrm.mod != 3;
    if (raw->imm[0].size >= 32 && !addresses_memory)
        relocate(image, instruction, raw->imm[0].offset);
}

elf_instruction decode_at(const elf_image *image, uint64_t address, const uint8_t *bytes,
                          uint64_t size)
{
    static _Thread_local ZydisDecoder decoder;
    static _Thread_local bool ready;
    if (!ready) {
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
        ready = true;
    }
    elf_instruction instruction = {
        .address = address, .bytes = bytes, .length = 1, .flow = BC_FLOW_TRAP};
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return instruction;
    instruction.length = decoded.length;
    instruction.flow = flow_of(&decoded);
    instruction.nop = decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
    instruction.avx512 =
        decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
        (decoded.mnemonic >= ZYDIS_MNEMONIC_KADDB && decoded.mnemonic <= ZYDIS_MNEMONIC_KXORW);
    if (!instruction.nop)
        find_target(image, &decoded, &instruction);
    return instruction;
}

static void look_through_slot(const elf_image *image, elf_instruction *instruction, uint64_t slot)
{
    const elf_section *section = image_section(image, slot);
    if (!section || strncmp(section->name, ".got", 4) != 0)
        return;
    const elf_relocation *relocation = image_relocation(image, slot);
    if (relocation) {
        instruction->name = relocation->name;
        instruction->target = relocation->target;
        instruction->slot = true;
    }
}

void resolve_target(const elf_image *image, elf_instruction *instruction)
{
    if (image->object || !instruction->field || instruction->absolute)
        return;
    uint64_t address = instruction->target;
    const elf_section *section = image_section(image, address);
    if (!section || !section->stubs || !section->bytes) {
        look_through_slot(image, instruction, address);
        return;
    }
    /* An endbr64 may come before the stub's jump. */
    for (int i = 0; i < 2 && address - section->address < section->size; i++) {
        uint64_t offset = address - section->address;
        elf_instruction stub =
            decode_at(image, address, section->bytes + offset, section->size - offset);
        if (stub.flow == BC_FLOW_INDIRECT_JUMP && stub.field) {
            look_through_slot(image, instruction, stub.target);
            return;
        }
        address += stub.length;
    }
}
