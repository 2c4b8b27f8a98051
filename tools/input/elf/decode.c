/* Finds what an instruction refers to, through relocations, the PLT and the GOT. */
#include "input/elf/decode.h"

#include "x86/cache.h"

#include <string.h>

static bool relocate(const elf_image *image, placed_instruction *instruction, uint8_t field)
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

/* `shape` need not have its registers, displacement or immediate. Any branch here would often be
 * mispredicted. */
static inline void place(const bc_instruction *shape, uint8_t displacement_offset,
                         bool long_displacement, int32_t displacement,
                         placed_instruction *restrict instruction)
{
    unsigned flow = shape->flow;
    unsigned operation = shape->operation;
    const unsigned direct = 1U << BC_FLOW_BRANCH | 1U << BC_FLOW_JUMP | 1U << BC_FLOW_CALL;
    unsigned branches = direct >> flow & 1;
    unsigned has_field = branches | (long_displacement & (operation != BC_OP_NOP));
    unsigned relative = branches | bc_has(shape, BC_RELATIVE);
    instruction->flow = (uint8_t)flow;
    instruction->operation = (uint8_t)operation;
    instruction->avx512 = shape->avx512;
    instruction->takes_address = operation == BC_OP_ADDRESS;
    instruction->field = displacement_offset & -has_field;
    instruction->absolute = has_field & ~relative;
    instruction->target = ((instruction->address + instruction->length) & -(uint64_t)relative) +
                          (uint64_t)(int64_t)displacement;
}

static void decode_in_full(const elf_image *image, uint64_t size, placed_instruction *instruction)
{
    bc_instruction whole;
    bc_fields fields;
    if (bc_decode_one(image->decoder, instruction->bytes, size, &whole, &fields) != BC_OK) {
        instruction->length = 1;
        instruction->flow = BC_FLOW_TRAP;
        instruction->undecodable = true;
        return;
    }
    instruction->length = whole.length;
    place(&whole, fields.displacement_offset, fields.displacement_size == 4, whole.displacement,
          instruction);
    if (!image->object || (instruction->field && relocate(image, instruction, instruction->field)))
        return;
    if (fields.immediate_size == 4 && whole.target != BC_OPERAND_MEMORY)
        instruction->takes_address = relocate(image, instruction, fields.immediate_offset);
}

static bool has_four_bytes(bc_constant_field field)
{
    return field.left == 32;
}

size_t decode_some(const elf_image *image, uint64_t address, const uint8_t *bytes, uint64_t size,
                   placed_instruction *restrict instructions, size_t capacity)
{
    const bc_cache *cache = image->decoder;
    const uint8_t *end = bytes + size;
    const uint8_t *file_end = image->end;
    bool object = image->object;
    placed_instruction *next = instructions;
    for (const uint8_t *code = bytes; code < end && next < instructions + capacity; next++) {
        *next = (placed_instruction){
            .address = address + (uint64_t)(code - bytes), .bytes = code, .jumps_to = BC_NONE};
        uint32_t leaf = file_end - code >= BC_PADDING ? bc_find_leaf(cache, code) : 0;
        size_t index = bc_choose_variant(cache, leaf);
        const bc_entry *entry = &cache->entries[index];
        const bc_layout *layout = &entry->layout;
        if (!index || bc_leaf_length(leaf) > end - code ||
            (object && has_four_bytes(layout->immediate))) {
            decode_in_full(image, (uint64_t)(end - code), next);
            code += next->length;
            continue;
        }
        next->length = (uint8_t)bc_leaf_length(leaf);
        place(
            &entry->instruction, layout->displacement.offset, has_four_bytes(layout->displacement),
            entry->instruction.displacement + bc_read_constant(code, &layout->displacement), next);
        if (object && next->field)
            relocate(image, next, next->field);
        code += bc_leaf_length(leaf);
    }
    return (size_t)(next - instructions);
}

bc_instruction describe(const elf_image *image, const placed_instruction *instruction)
{
    bc_instruction whole;
    if (instruction->undecodable || bc_decode_one(image->decoder, instruction->bytes,
                                                  instruction->length, &whole, NULL) != BC_OK)
        return (bc_instruction){.length = 1, .flow = BC_FLOW_TRAP};
    return whole;
}

static void look_through_slot(const elf_image *image, placed_instruction *instruction,
                              uint64_t slot)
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

void resolve_target(const elf_image *image, placed_instruction *instruction)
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
        placed_instruction stub;
        decode_at(image, address, section->bytes + offset, section->size - offset, &stub);
        if (stub.flow == BC_FLOW_INDIRECT_JUMP && stub.field) {
            look_through_slot(image, instruction, stub.target);
            return;
        }
        address += stub.length;
    }
}
