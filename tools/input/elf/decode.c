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
static uint64_t outline_of(const bc_instruction *shape, uint8_t displacement_offset,
                           bool long_displacement)
{
    placed_instruction made = {.flow = shape->flow,
                               .operation = shape->operation,
                               .avx512 = shape->avx512,
                               .takes_address = shape->operation == BC_OP_ADDRESS,
                               .decodable = true};
    bool branches = jumps_directly(&made) || made.flow == BC_FLOW_CALL;
    if (branches || (long_displacement && !is_nop(&made))) {
        made.field = displacement_offset;
        made.relative = branches || bc_has(shape, BC_RELATIVE);
        made.absolute = !made.relative;
    }
    return made.outline;
}

static inline void aim(placed_instruction *instruction, int32_t displacement)
{
    uint64_t end = instruction->address + instruction->length;
    instruction->target =
        (end & -(uint64_t)instruction->relative) + (uint64_t)(int64_t)displacement;
}

static void decode_in_full(const elf_image *image, uint64_t size, placed_instruction *instruction)
{
    bc_instruction whole;
    bc_fields fields;
    if (bc_decode_one(image->decoder, instruction->bytes, size, &whole, &fields) != BC_OK) {
        instruction->length = 1;
        instruction->flow = BC_FLOW_TRAP;
        return;
    }
    instruction->length = whole.length;
    instruction->outline =
        outline_of(&whole, fields.displacement_offset, fields.displacement_size == 4);
    aim(instruction, whole.displacement);
    if (!image->object || (instruction->field && relocate(image, instruction, instruction->field)))
        return;
    if (fields.immediate_size == 4 && whole.target != BC_OPERAND_MEMORY)
        instruction->takes_address = relocate(image, instruction, fields.immediate_offset);
}

static bool has_four_bytes(bc_constant_field field)
{
    return field.left == 32;
}

/* Notes the outline of an entry of the decode cache; or returns 0 if it is to be decoded in full.
 */
static uint64_t learn_outline(const elf_image *image, size_t index)
{
    const bc_entry *entry = &image->decoder->entries[index];
    const bc_layout *layout = &entry->layout;
    if (!index || (image->object && has_four_bytes(layout->immediate)))
        return 0;
    uint64_t outline = outline_of(&entry->instruction, layout->displacement.offset,
                                  has_four_bytes(layout->displacement));
    atomic_store_explicit(&image->outlines[index], outline, memory_order_relaxed);
    return outline;
}

size_t decode_some(const elf_image *image, uint64_t address, const uint8_t *bytes, uint64_t size,
                   placed_instruction *restrict instructions, size_t capacity)
{
    const bc_cache *cache = image->decoder;
    const uint8_t *end = bytes + size;
    uint64_t shift = address - (uintptr_t)bytes;
    placed_instruction *next = instructions;
    for (const uint8_t *code = bytes; code < end && next < instructions + capacity; next++) {
        *next = (placed_instruction){
            .address = (uintptr_t)code + shift, .bytes = code, .jumps_to = BC_NONE};
        uint32_t leaf = image->end - code >= BC_PADDING ? bc_find_leaf(cache, code) : 0;
        size_t index = bc_choose_variant(cache, leaf);
        uint64_t outline = atomic_load_explicit(&image->outlines[index], memory_order_relaxed);
        if (bc_leaf_length(leaf) > end - code ||
            !(outline || (outline = learn_outline(image, index)))) {
            decode_in_full(image, (uint64_t)(end - code), next);
            code += next->length;
            continue;
        }
        const bc_entry *entry = &cache->entries[index];
        next->outline = outline;
        next->length = (uint8_t)bc_leaf_length(leaf);
        aim(next,
            entry->instruction.displacement + bc_read_constant(code, &entry->layout.displacement));
        if (image->object && next->field)
            relocate(image, next, next->field);
        code += bc_leaf_length(leaf);
    }
    return (size_t)(next - instructions);
}

bc_instruction describe(const elf_image *image, const placed_instruction *instruction)
{
    bc_instruction whole;
    if (!instruction->decodable || bc_decode_one(image->decoder, instruction->bytes,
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
        placed_instruction stub = {0};
        decode_at(image, address, section->bytes + offset, section->size - offset, &stub);
        if (stub.flow == BC_FLOW_INDIRECT_JUMP && stub.field) {
            look_through_slot(image, instruction, stub.target);
            return;
        }
        address += stub.length;
    }
}
