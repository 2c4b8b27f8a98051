/* Writes a function's marked instructions as a record: code, edges, references and lines. */
#include "input/elf/record.h"

#include "common/memory.h"

#include <string.h>

/* LLVM's odds for __builtin_expect. */
enum { HOT_WEIGHT = 2000, COLD_WEIGHT = 1 };
/* Instructions searched for the fields that a function uses. */
enum { MOST_SEARCHED = 2048 };

static const placed_instruction *jump_target(const function_lifter *lifter,
                                             const placed_instruction *jump)
{
    return jump->jumps_to == BC_NONE ? NULL : &lifter->instructions[jump->jumps_to];
}

void name_by_address(char name[UNNAMED_SIZE], uint64_t address)
{
    name = stpcpy(name, UNNAMED_PREFIX);
    for (int digit = (63 - __builtin_clzll(address | 1)) / 4; digit >= 0; digit--)
        *name++ = "0123456789abcdef"[address >> 4 * digit & 15];
    *name = '\0';
}

static void add_reference(function_lifter *lifter, const placed_instruction *instruction,
                          uint32_t offset)
{
    const elf_image *image = lifter->image;
    bc_reference reference = {offset, instruction->name, (int64_t)instruction->target};
    char unnamed[UNNAMED_SIZE];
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
        name_by_address(unnamed, instruction->target);
        reference.symbol = unnamed;
        reference.addend = 0;
    } else if (image->object && (section = image_section(image, instruction->target))) {
        reference.symbol = section->name;
        reference.addend = (int64_t)(instruction->target - section->address);
    }
    bc_record_add_reference(&lifter->record, reference);
}

/* Past bytes that are no instruction, the decoder may be out of step with the code. The relocations
 * there are still recorded, so that a change of callee is seen as a change. */
static void add_stray_references(function_lifter *lifter, const placed_instruction *instruction,
                                 uint32_t offset)
{
    for (uint8_t i = 0; i < instruction->length; i++) {
        const elf_relocation *relocation =
            image_relocation(lifter->image, instruction->address + i);
        if (relocation && (!i || i != instruction->field))
            add_reference(lifter,
                          &(placed_instruction){.name = relocation->name,
                                                .target = relocation->target +
                                                          (relocation->relative ? 4 : 0)},
                          offset);
    }
}

static bool refers_elsewhere(const placed_instruction *instruction)
{
    return (instruction->field != 0) & !instruction->absolute & (instruction->jumps_to == BC_NONE);
}

static void add_source(bc_record *record, const elf_source_file *file)
{
    bc_source source = {.file = file->path};
    memcpy(source.md5, file->checksum, sizeof source.md5);
    for (uint32_t i = 0; i < record->source_count; i++)
        if (!strcmp(record->sources[i].file, source.file))
            return;
    bc_record_add_source(record, source);
}

/* `*cursor` counts the rows at or before the last instruction. */
static void add_line(function_lifter *lifter, const placed_instruction *instruction,
                     uint32_t offset, size_t *cursor)
{
    const elf_image *image = lifter->image;
    if (instruction->leader)
        *cursor = count_through(image->lines.rows, image->lines.count, sizeof(elf_line),
                                instruction->address);
    while (*cursor < image->lines.count &&
           image->lines.rows[*cursor].address <= instruction->address)
        ++*cursor;
    const elf_line *row = *cursor ? &image->lines.rows[*cursor - 1] : NULL;
    /* libdw puts a sequence's empty last row after its end, where it would cover other code. */
    if (!row || !row->file ||
        row->address < lifter_part(lifter, instruction->address)->extent->address)
        return;
    bc_record_add_line(&lifter->record, (bc_line){offset, row->file->path, row->line});
    if (row->file->checksum && row->file != lifter->last_file)
        add_source(&lifter->record, row->file);
    lifter->last_file = row->file;
}

/* `next` follows `last` in memory, or is NULL. */
static void add_edges(function_lifter *lifter, const placed_instruction *last,
                      const placed_instruction *next)
{
    const placed_instruction *target = jump_target(lifter, last);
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
    const placed_instruction *first = &lifter->instructions[part->first];
    const placed_instruction *end = first + part->count;
    for (uint32_t block = first->block; block <= end[-1].block; block++) {
        const placed_instruction *next = &lifter->instructions[lifter->block_starts[block + 1]];
        const placed_instruction *last = next - 1;
        while (last->padding)
            last--;
        add_edges(lifter, last, next < end ? next : NULL);
    }
}

/* The displacements of the function's loads through pointers. */
typedef struct field_loads {
    int32_t displacements[MOST_SEARCHED];
    size_t count;
} field_loads;

static void find_field_loads(const function_lifter *lifter, field_loads *loads)
{
    for (size_t i = 0; i < lifter->count && i < MOST_SEARCHED; i++) {
        bc_instruction code = describe(lifter->image, &lifter->instructions[i]);
        if (bc_has(&code, BC_LOAD) && code.base < BC_REGISTERS && code.base != BC_RSP)
            loads->displacements[loads->count++] = code.displacement;
    }
}

static bool loads_from(const field_loads *loads, int32_t displacement)
{
    for (size_t i = 0; i < loads->count; i++)
        if (loads->displacements[i] == displacement)
            return true;
    return false;
}

/* Most fields of a large structure play no part in a function, and would only swell its record. */
static void add_parameters(function_lifter *lifter, const elf_extent *extent)
{
    field_loads loads;
    loads.count = 0;
    bool searched = false;
    for (uint32_t i = 0; i < extent->parameter_count; i++) {
        const elf_parameter *parameter = &extent->parameters[i];
        if (!parameter->name)
            continue;
        bc_record_add_parameter(&lifter->record,
                                (bc_parameter_name){i, BC_WHOLE_PARAMETER, parameter->name});
        if (parameter->field_count && !searched)
            find_field_loads(lifter, &loads);
        searched |= parameter->field_count != 0;
        for (size_t j = 0; j < parameter->field_count; j++) {
            const elf_field *field = &parameter->fields[j];
            if (loads_from(&loads, field->offset))
                bc_record_add_parameter(&lifter->record,
                                        (bc_parameter_name){i, field->offset, field->name});
        }
    }
}

/* Numbers the blocks from `block`, notes where each starts, and returns the next number. */
static uint32_t number_blocks(function_lifter *lifter, uint32_t block)
{
    uint32_t *starts = lifter->block_starts =
        reserve(lifter->block_starts, &lifter->block_capacity, lifter->count + 2, sizeof *starts);
    bool avx512 = false;
    for (uint32_t i = 0, count = (uint32_t)lifter->count; i < count; i++) {
        placed_instruction *instruction = &lifter->instructions[i];
        starts[block] = i;
        block += instruction->leader;
        instruction->block = block - 1;
        avx512 |= instruction->avx512;
    }
    starts[block] = (uint32_t)lifter->count;
    lifter->record.avx512 = avx512;
    return block;
}

typedef struct code_writer {
    size_t line_cursor;
    bool out_of_step; /* bytes that are no instruction have been met */
} code_writer;

/* Adds instructions that follow each other in memory to the last block. */
static void add_code(function_lifter *lifter, code_writer *writer, const placed_instruction *first,
                     const placed_instruction *end)
{
    bc_record *record = &lifter->record;
    const elf_image *image = lifter->image;
    uint32_t start = record->code_size;
    bc_record_add_code(record, first->bytes, end[-1].address + end[-1].length - first->address);
    if (record->status != BC_OK)
        return;
    for (const placed_instruction *each = first; each < end; each++) {
        uint32_t offset = start + (uint32_t)(each->address - first->address);
        if (image->lines.count)
            add_line(lifter, each, offset, &writer->line_cursor);
        if (image->object && (writer->out_of_step |= !each->decodable))
            add_stray_references(lifter, each, offset);
        if (!refers_elsewhere(each))
            continue;
        add_reference(lifter, each, offset);
        /* Without this, every function would change whenever another moves. */
        if (each->field + 4 <= each->length)
            memset(record->code + offset + each->field, 0, 4);
    }
}

static void add_blocks(function_lifter *lifter)
{
    bc_record *record = &lifter->record;
    if (lifter->ifunc)
        bc_record_add_block(record);
    code_writer writer = {0};
    for (uint32_t block = lifter->ifunc, count = number_blocks(lifter, block); block < count;
         block++) {
        const placed_instruction *first = &lifter->instructions[lifter->block_starts[block]];
        const placed_instruction *end = &lifter->instructions[lifter->block_starts[block + 1]];
        /* Padding lies only before a block or at the end. */
        while (end[-1].padding)
            end--;
        bc_record_add_block(record);
        if (!lifter->image->object)
            bc_record_add_placement(record, (bc_placement){record->code_size, first->address});
        add_code(lifter, &writer, first, end);
    }
}

void write_record(function_lifter *lifter, const elf_extent *extent)
{
    bc_record *record = &lifter->record;
    bc_record_clear(record);
    lifter->last_file = NULL;
    add_blocks(lifter);
    for (size_t i = 0; i < lifter->part_count; i++) {
        const function_part *part = &lifter->parts[i];
        if (part->alternative)
            bc_record_add_edge(
                record, (bc_edge){0, lifter->instructions[part->first].block, BC_EDGE_JUMP, 0});
        if (part->extent->kind != EXTENT_SNIPPET)
            add_part_edges(lifter, part);
    }
    add_parameters(lifter, extent);
    for (size_t i = 0; i < lifter->table_edge_count; i++) {
        table_edge edge = lifter->table_edges[i];
        uint32_t from = lifter->instructions[edge.from].block,
                 to = lifter->instructions[edge.to].block;
        if (!edge.repeated)
            bc_record_add_edge(record, (bc_edge){from, to, BC_EDGE_JUMP, 0});
        if (edge.index != BC_NONE)
            bc_record_add_case(record, (bc_case){from, edge.index, to});
    }
}
