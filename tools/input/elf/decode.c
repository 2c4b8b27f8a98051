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

/* `shape` need not have its registers, displacement or immediate. */
static inline void place(const elf_image *image, const bc_instruction *shape, bc_fields fields,
                         int32_t displacement, placed_instruction *instruction)
{
    instruction->flow = shape->flow;
    instruction->operation = shape->operation;
    instruction->avx512 = shape->avx512;
    instruction->takes_address = shape->operation == BC_OP_ADDRESS;
    bool branches = jumps_directly(instruction) | (shape->flow == BC_FLOW_CALL);
    bool has_field = branches | ((fields.displacement_size == 4) & !is_nop(instruction));
    bool relative = branches | bc_has(shape, BC_RELATIVE);
    instruction->field = has_field ? fields.displacement_offset : 0;
    instruction->absolute = has_field & !relative;
    instruction->target = (relative ? instruction->address + instruction->length : 0) +
                          (uint64_t)(int64_t)displacement;
    if (!image->object || (instruction->field && relocate(image, instruction, instruction->field)))
        return;
    if (fields.immediate_size == 4 && shape->target != BC_OPERAND_MEMORY)
        instruction->takes_address = relocate(image, instruction, fields.immediate_offset);
}

static uint8_t size_of(bc_constant_field field)
{
    return field.left ? sizeof(uint64_t) - field.left / CHAR_BIT : 0;
}

static bc_fields fields_of(const bc_layout *layout)
{
    return (bc_fields){layout->displacement.offset, size_of(layout->displacement),
                       layout->immediate.offset, size_of(layout->immediate)};
}

static void decode_in_full(const elf_image *image, uint64_t size, placed_instruction *instruction)
{
    bc_instruction whole;
    bc_fields fields;
    if (bc_decode_one(image->decoder, instruction->bytes, size, &whole, &fields) == BC_OK) {
        instruction->length = whole.length;
        place(image, &whole, fields, whole.displacement, instruction);
    } else {
        instruction->length = 1;
        instruction->flow = BC_FLOW_TRAP;
        instruction->undecodable = true;
    }
}

size_t decode_some(const elf_image *image, uint64_t address, const uint8_t *bytes, uint64_t size,
                   placed_instruction *instructions, size_t capacity)
{
    const bc_cache *cache = image->decoder;
    placed_instruction *next = instructions;
    for (uint64_t offset = 0; offset < size && next < instructions + capacity; next++) {
        const uint8_t *code = bytes + offset;
        *next =
            (placed_instruction){.address = address + offset, .bytes = code, .jumps_to = BC_NONE};
        uint32_t leaf = image->end - code >= BC_PADDING ? bc_find_leaf(cache, code) : 0;
        size_t index = bc_choose_variant(cache, leaf);
        if (!index || bc_leaf_length(leaf) > size - offset) {
            decode_in_full(image, size - offset, next);
            offset += next->length;
            continue;
        }
        const bc_entry *entry = &cache->entries[index];
        offset += next->length = (uint8_t)bc_leaf_length(leaf);
        place(image, &entry->instruction, fields_of(&entry->layout),
              entry->instruction.displacement + bc_read_constant(code, &entry->layout.displacement),
              next);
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
