/* Decodes a function and its split-off parts, and marks where its blocks start. */
#include "input/elf/lift.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ALIGNMENT = 8, MOST_PARTS = 4096 };

/* How many parts start at or before the address. */
static size_t parts_through(const function_lifter *lifter, uint64_t address)
{
    size_t low = 0;
    size_t high = lifter->part_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lifter->parts[middle].extent->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const function_part *lifter_part(const function_lifter *lifter, uint64_t address)
{
    size_t count = parts_through(lifter, address);
    const function_part *part = count ? &lifter->parts[count - 1] : NULL;
    return part && address - part->extent->address < part->extent->size ? part : NULL;
}

elf_instruction *lifter_find(const function_lifter *lifter, uint64_t address)
{
    const function_part *part = lifter_part(lifter, address);
    if (!part)
        return NULL;
    elf_instruction *first = lifter->instructions + part->first;
    return first + count_through(first, part->count, sizeof *first, address) - 1;
}

static void add_part(function_lifter *lifter, const elf_extent *extent, bool cold)
{
    const uint8_t *bytes = image_bytes(lifter->image, extent->address, extent->size);
    size_t first = lifter->count;
    for (uint64_t offset = 0; offset < extent->size;) {
        if (lifter->count == lifter->capacity)
            lifter->instructions = reserve(lifter->instructions, &lifter->capacity,
                                           lifter->count + 64, sizeof(elf_instruction));
        elf_instruction *next = &lifter->instructions[lifter->count++];
        *next = decode_at(lifter->image, extent->address + offset, bytes + offset,
                          extent->size - offset);
        next->cold = cold;
        offset += next->length;
    }
    lifter->instructions[first].leader = true;
    size_t place = parts_through(lifter, extent->address);
    lifter->parts = reserve(lifter->parts, &lifter->part_capacity, lifter->part_count + 1,
                            sizeof(function_part));
    memmove(lifter->parts + place + 1, lifter->parts + place,
            (lifter->part_count++ - place) * sizeof(function_part));
    lifter->parts[place] = (function_part){extent, first, lifter->count - first};
}

/* Stripping leaves GCC's cold parts unnamed. They lie before their functions, and are entered by a
 * conditional branch or in the middle, as no function of GCC's is. */
static bool is_stripped_part(const elf_extent *function, const elf_extent *other,
                             const elf_instruction *jump)
{
    return !other->symbol && other->address < function->address &&
           (jump->flow == BC_FLOW_BRANCH || jump->target != other->address);
}

static void add_split_parts(function_lifter *lifter, const elf_extent *function)
{
    for (size_t i = 0; i < lifter->count && lifter->part_count < MOST_PARTS; i++) {
        const elf_instruction *jump = &lifter->instructions[i];
        if (!jumps_directly(jump) || jump->name || lifter_part(lifter, jump->target))
            continue;
        const elf_extent *other = image_extent(lifter->image, jump->target);
        if (other && (other->kind == EXTENT_PART || other->kind == EXTENT_COLD_PART ||
                      (!jump->cold && is_stripped_part(function, other, jump))))
            add_part(lifter, other, other->kind != EXTENT_PART);
    }
}

static void mark_targets(function_lifter *lifter)
{
    for (size_t i = 0; i < lifter->count; i++) {
        elf_instruction *instruction = &lifter->instructions[i];
        elf_instruction *target = jumps_directly(instruction) && !instruction->name
                                      ? lifter_find(lifter, instruction->target)
                                      : NULL;
        if (target)
            target->leader = true;
        else
            resolve_target(lifter->image, instruction);
    }
    for (size_t i = 0; i < lifter->table_edge_count; i++) {
        elf_instruction *target = &lifter->instructions[lifter->table_edges[i].to];
        target->leader = true;
    }
}

/* Alignment moves with the layout, and the plugin never sees it. So drop the nops before an aligned
 * block and at the end. */
static void mark_padding(function_lifter *lifter)
{
    bool aligning = true;
    for (size_t i = lifter->count; i-- > 1;) {
        elf_instruction *instruction = &lifter->instructions[i];
        instruction->padding = aligning && instruction->nop && !instruction->leader;
        if (!instruction->padding)
            aligning = instruction->leader && instruction->address % LEAST_ALIGNMENT == 0;
    }
}

static void mark_block_ends(function_lifter *lifter)
{
    elf_instruction *last = lifter->instructions;
    for (size_t i = 1; i < lifter->count; i++) {
        elf_instruction *next = &lifter->instructions[i];
        if (next->padding)
            continue;
        /* Code after a call that nothing jumps to is there for the call's return, or is a landing
         * pad. Asking about fewer callees saves decoding them. */
        if (last->flow != BC_FLOW_CALL && last->flow != BC_FLOW_INDIRECT_CALL)
            next->leader |= last->flow != BC_FLOW_NEXT;
        else if (next->leader || last->name)
            last->final = never_returns(lifter->image, last);
        next->leader |= last->final;
        last = next;
    }
}

void lift_function(function_lifter *lifter, const elf_extent *extent)
{
    lifter->count = lifter->part_count = lifter->table_edge_count = 0;
    lifter->unit = extent->symbol ? extent->symbol->unit : NULL;
    add_part(lifter, extent, false);
    if (extent->kind != EXTENT_SNIPPET) {
        add_split_parts(lifter, extent);
        find_jump_tables(lifter);
        mark_targets(lifter);
        mark_padding(lifter);
        mark_block_ends(lifter);
    }
    anchor_array_ends(lifter);
    write_record(lifter);
}

void lifter_free(function_lifter *lifter)
{
    free(lifter->instructions);
    free(lifter->parts);
    free(lifter->table_edges);
    bc_record_free(&lifter->record);
}
