/* Writes a function's marked instructions as a record: code, edges, references and lines. */
#include "input/elf/lift.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* LLVM's odds for __builtin_expect. */
enum { HOT_WEIGHT = 2000, COLD_WEIGHT = 1 };

static const elf_instruction *jump_target(const function_lifter *lifter,
                                          const elf_instruction *jump)
{
    return jumps_directly(jump) && !jump->name && !jump->slot ? lifter_find(lifter, jump->target)
                                                              : NULL;
}

static void add_reference(function_lifter *lifter, const elf_instruction *instruction)
{
    const elf_image *image = lifter->image;
    bc_reference reference = {lifter->record.code_size, instruction->name,
                              (int64_t)instruction->target};
    char unnamed[sizeof UNNAMED_PREFIX + 16];
    const elf_symbol *symbol = NULL;
    const elf_section *section = NULL;
    if (instruction->name) {
        /* Undefined here, so already a name and an addend. */
    } else if ((symbol = instruction->anchor ? instruction->anchor
                                             : image_symbol(image, instruction->target))) {
        reference.symbol = symbol->name;
        reference.addend = (int64_t)(instruction->target - symbol->address);
        if (!lifter->unit)
            lifter->unit = symbol->unit;
    } else if (instruction->flow != BC_FLOW_NEXT && image_extent(image, instruction->target)) {
        snprintf(unnamed, sizeof unnamed, UNNAMED_PREFIX "%" PRIx64, instruction->target);
        reference.symbol = unnamed;
        reference.addend = 0;
    } else if (image->object && (section = image_section(image, instruction->target))) {
        reference.symbol = section->name;
        reference.addend = (int64_t)(instruction->target - section->address);
    }
    bc_record_add_reference(&lifter->record, reference);
}

static void add_instruction(function_lifter *lifter, const elf_instruction *instruction)
{
    bc_record *record = &lifter->record;
    record->avx512 |= instruction->avx512;
    bool refers = instruction->field && !instruction->absolute && !jump_target(lifter, instruction);
    if (refers)
        add_reference(lifter, instruction);
    bc_record_add_code(record, instruction->bytes, instruction->length);
    /* Without this, every function would change whenever another moves. */
    if (refers && record->status == BC_OK && instruction->field + 4 <= instruction->length)
        memset(record->code + record->code_size - instruction->length + instruction->field, 0, 4);
}

/* `*cursor` counts the rows at or before the last instruction. */
static void add_line(function_lifter *lifter, const elf_instruction *instruction, size_t *cursor)
{
    const elf_image *image = lifter->image;
    if (instruction->leader)
        *cursor =
            count_through(image->lines, image->line_count, sizeof(elf_line), instruction->address);
    while (*cursor < image->line_count && image->lines[*cursor].address <= instruction->address)
        ++*cursor;
    const elf_line *row = *cursor ? &image->lines[*cursor - 1] : NULL;
    /* libdw puts a sequence's empty last row after its end, where it would cover other code. */
    if (row && row->file &&
        row->address >= lifter_part(lifter, instruction->address)->extent->address)
        bc_record_add_line(&lifter->record,
                           (bc_line){lifter->record.code_size, row->file, row->line});
}

/* `next` follows `last` in memory, or is NULL. */
static void add_edges(function_lifter *lifter, const elf_instruction *last,
                      const elf_instruction *next)
{
    const elf_instruction *target = jump_target(lifter, last);
    bc_edge jump = {last->block, target ? target->block : BC_NONE,
                    last->flow == BC_FLOW_JUMP ? BC_EDGE_JUMP : BC_EDGE_BRANCH, 0};
    bool to_cold = target && target->cold && !last->cold && last->flow == BC_FLOW_BRANCH;
    jump.weight = to_cold ? COLD_WEIGHT : 0;
    if (jumps_directly(last))
        bc_record_add_edge(&lifter->record, jump);
    bool continues = last->flow == BC_FLOW_NEXT || last->flow == BC_FLOW_BRANCH ||
                     last->flow == BC_FLOW_CALL || last->flow == BC_FLOW_INDIRECT_CALL;
    if (next && continues && !last->final)
        bc_record_add_edge(&lifter->record, (bc_edge){last->block, next->block, BC_EDGE_NEXT,
                                                      to_cold ? HOT_WEIGHT : 0});
}

static void add_part_edges(function_lifter *lifter, const function_part *part)
{
    const elf_instruction *last = &lifter->instructions[part->first];
    for (size_t i = 1; i < part->count; i++) {
        const elf_instruction *next = &lifter->instructions[part->first + i];
        if (next->leader)
            add_edges(lifter, last, next);
        if (!next->padding)
            last = next;
    }
    add_edges(lifter, last, NULL);
}

void write_record(function_lifter *lifter)
{
    bc_record *record = &lifter->record;
    bc_record_clear(record);
    size_t cursor = 0;
    uint32_t block = 0;
    for (size_t i = 0; i < lifter->count; i++) {
        elf_instruction *instruction = &lifter->instructions[i];
        if (instruction->leader)
            block = bc_record_add_block(record);
        instruction->block = block;
        if (instruction->padding)
            continue;
        if (lifter->image->line_count)
            add_line(lifter, instruction, &cursor);
        add_instruction(lifter, instruction);
    }
    for (size_t i = 0; i < lifter->part_count; i++)
        if (lifter->parts[i].extent->kind != EXTENT_SNIPPET)
            add_part_edges(lifter, &lifter->parts[i]);
    for (size_t i = 0; i < lifter->table_edge_count; i++) {
        table_edge edge = lifter->table_edges[i];
        bc_record_add_edge(record, (bc_edge){lifter->instructions[edge.from].block,
                                             lifter->instructions[edge.to].block, BC_EDGE_JUMP, 0});
    }
}
