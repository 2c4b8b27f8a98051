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

/* What an instruction's leading bytes, those before any displacement or immediate, settle. */
typedef struct encoding {
    uint64_t key; /* the leading bytes, under a 1 bit */
    uint8_t length, flow;
    uint8_t field, field_size; /* a branch's distance, or a 32-bit displacement */
    uint8_t immediate;         /* the offset of one that may hold an address, or 0 */
    bool absolute, nop, avx512, lea;
} encoding;

enum { LONGEST_KEY = 5, CACHE_BITS = 12 };

static uint64_t key_of(const uint8_t *bytes, size_t count)
{
    uint64_t key = 1;
    for (size_t i = 0; i < count; i++)
        key = key << 8 | bytes[i];
    return key;
}

static encoding ask_zydis(const uint8_t *bytes, uint64_t size)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return (encoding){.length = 1, .flow = BC_FLOW_TRAP};
    const ZydisDecodedInstructionRaw *raw = &decoded.raw;
    size_t leading = raw->imm[0].size ? raw->imm[0].offset : decoded.length;
    leading = raw->disp.size ? raw->disp.offset : leading;
    encoding found = {
        .key = leading <= LONGEST_KEY ? key_of(bytes, leading) : 0,
        .length = decoded.length,
        .flow = (uint8_t)flow_of(&decoded),
        .lea = decoded.mnemonic == ZYDIS_MNEMONIC_LEA,
        .nop = decoded.mnemonic == ZYDIS_MNEMONIC_NOP,
        .avx512 =
            decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
            (decoded.mnemonic >= ZYDIS_MNEMONIC_KADDB && decoded.mnemonic <= ZYDIS_MNEMONIC_KXORW),
    };
    if (raw->imm[0].is_relative) {
        found.field = raw->imm[0].offset;
        found.field_size = raw->imm[0].size / 8;
    } else if (raw->disp.size == 32 && !found.nop) {
        found.field = raw->disp.offset;
        found.field_size = 4;
        found.absolute = raw->modrm.mod != 0 || raw->modrm.rm != 5;
    }
    bool addresses_memory = decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM && raw->modrm.mod != 3;
    if (raw->imm[0].size >= 32 && !addresses_memory)
        found.immediate = raw->imm[0].offset;
    return found;
}

static size_t slot_of(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15) >> (64 - CACHE_BITS);
}

/* Programs use few encodings, so remembering them is several times faster than decoding. */
static encoding encoding_of(const uint8_t *bytes, uint64_t size)
{
    static _Thread_local encoding cache[1 << CACHE_BITS];
    uint64_t key = 1;
    for (size_t i = 0; i < LONGEST_KEY && i < size; i++) {
        key = key << 8 | bytes[i];
        const encoding *known = &cache[slot_of(key)];
        if (known->key == key && known->length <= size)
            return *known;
    }
    encoding found = ask_zydis(bytes, size);
    if (found.key)
        cache[slot_of(found.key)] = found;
    return found;
}

elf_instruction decode_at(const elf_image *image, uint64_t address, const uint8_t *bytes,
                          uint64_t size)
{
    encoding form = encoding_of(bytes, size);
    elf_instruction instruction = {.address = address,
                                   .bytes = bytes,
                                   .flow = (bc_flow)form.flow,
                                   .length = form.length,
                                   .field = form.field,
                                   .absolute = form.absolute,
                                   .takes_address = form.lea,
                                   .nop = form.nop,
                                   .avx512 = form.avx512};
    if (form.field) {
        int32_t distance = (bytes[form.field] ^ 0x80) - 0x80;
        if (form.field_size == sizeof distance)
            memcpy(&distance, bytes + form.field, sizeof distance);
        instruction.target =
            (form.absolute ? 0 : address + form.length) + (uint64_t)(int64_t)distance;
    }
    if (image->object && !(form.field && relocate(image, &instruction, form.field)) &&
        form.immediate)
        instruction.takes_address = relocate(image, &instruction, form.immediate);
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
