/* Turns a record into decoded instructions, blocks and edges. */
#include "cfg.h"
#include "formula/sort.h"
#include "record.h"

/* How many of the items, which begin with their offsets, lie before `offset`. */
static uint32_t count_before(const void *items, uint32_t count, size_t size, uint32_t offset)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * size) < offset)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void apply_reference(bc_instruction *instruction, const bc_reference *reference)
{
    bool addresses = instruction->access_size || instruction->operation == BC_OP_ADDRESS;
    bool immediate = instruction->right == BC_OPERAND_IMMEDIATE ||
                     instruction->right == BC_OPERAND_WIDE_IMMEDIATE;
    if (addresses && immediate && instruction->base < BC_REGISTERS &&
        instruction->index == BC_SLOT_NONE)
        return; /* the symbol is the value stored, not the place */
    instruction->symbol = bc_string_of(reference->symbol)->hash | 1;
    if (addresses)
        instruction->displacement = (int32_t)reference->addend;
    else if (immediate)
        instruction->immediate = (int32_t)reference->addend;
}

/* The first of a record's references and placements that lie beyond the code so far. */
typedef struct annotator {
    const bc_record *record;
    uint32_t reference, placement;
} annotator;

static annotator annotate_from(const bc_record *record, uint32_t offset)
{
    return (annotator){
        record,
        count_before(record->references, record->reference_count, sizeof(bc_reference), offset),
        count_before(record->placements, record->placement_count, sizeof(bc_placement), offset)};
}

static void place(annotator *next, const bc_block *block, bc_instruction *instructions,
                  size_t count)
{
    const bc_record *record = next->record;
    while (next->placement < record->placement_count &&
           record->placements[next->placement].offset <= block->offset)
        next->placement++;
    const bc_placement *placement =
        next->placement ? &record->placements[next->placement - 1] : NULL;
    if (placement && placement->address)
        bc_set_address(instructions, count,
                       placement->address + (block->offset - placement->offset));
}

static uint32_t next_reference_offset(const annotator *next)
{
    return next->reference < next->record->reference_count
               ? next->record->references[next->reference].offset
               : UINT32_MAX;
}

/* Gives symbols and places to those of the instructions that lie in the block, and returns how many
 * do. They start at its start. `offsets` and `references` are both set, or both NULL. */
static inline size_t annotate(annotator *next, const bc_block *block, bc_instruction *instructions,
                              size_t most, uint32_t *offsets, const bc_reference **references)
{
    uint32_t offset = block->offset;
    uint32_t end = offset + block->size;
    uint32_t referring = next_reference_offset(next);
    size_t i = 0;
    for (; i < most && offset + instructions[i].length <= end; i++) {
        const bc_reference *reference = NULL;
        if (offsets)
            offsets[i] = offset;
        for (offset += instructions[i].length; referring < offset;
             next->reference++, referring = next_reference_offset(next))
            if (!reference)
                apply_reference(&instructions[i],
                                reference = &next->record->references[next->reference]);
        if (references)
            references[i] = reference;
    }
    place(next, block, instructions, i);
    return i;
}

/* A block ends in a conditional branch, or in one and a jump. Returns `count` if in neither. */
static size_t closing_branch(const bc_instruction *instructions, size_t count)
{
    size_t end = count;
    if (end && instructions[end - 1].flow == BC_FLOW_JUMP)
        end--;
    return end && instructions[end - 1].flow == BC_FLOW_BRANCH ? end - 1 : count;
}

size_t bc_leave_block(bc_instruction *instructions, size_t count, bc_edge_kind kind)
{
    size_t branch = kind == BC_EDGE_BRANCH ? closing_branch(instructions, count) : count;
    if (branch == count)
        return count;
    instructions[branch].taken = true;
    return branch + 1;
}

size_t bc_record_decode(const bc_table *table, const bc_record *record, const uint32_t *blocks,
                        size_t block_count, bc_instruction *instructions, size_t capacity)
{
    size_t total = 0;
    for (size_t i = 0; i < block_count && blocks[i] < record->block_count; i++) {
        bc_instruction *start = instructions + total;
        const bc_block *block = &record->blocks[blocks[i]];
        annotator next = annotate_from(record, block->offset);
        size_t count = 0;
        if (block->size)
            (void)bc_decode(table, record->code + block->offset, block->size, start,
                            capacity - total, &count);
        count = annotate(&next, block, start, count, NULL, NULL);
        if (count && start[count - 1].flow == BC_FLOW_BRANCH)
            start[count - 1].taken = blocks[(i + 1) % block_count] != blocks[i] + 1;
        total += count;
    }
    return total;
}

/* Takes the block's instructions from those decoded, of which there are `decoded` in all. */
static void add_block(annotator *next, bc_cfg *cfg, uint32_t index, size_t decoded)
{
    const bc_block *block = &next->record->blocks[index];
    uint32_t first = cfg->instruction_count;
    bc_instruction *instructions = cfg->instructions + first;
    size_t count = annotate(next, block, instructions, decoded - first, cfg->offsets + first,
                            cfg->references + first);
    size_t branch = closing_branch(instructions, count);
    uint32_t end =
        count ? cfg->offsets[first + count - 1] + instructions[count - 1].length : block->offset;
    cfg->instruction_count += (uint32_t)count;
    cfg->blocks[index] = (bc_cfg_block){
        .first = first,
        .count = (uint32_t)count,
        .branch = branch == count ? BC_NONE : first + (uint32_t)branch,
        .undecoded = block->offset + block->size - end,
    };
}

/* Decodes neighbouring blocks together, which is much faster than one by one. Stops after any that
 * does not end with an instruction, and returns the next block. */
static uint32_t add_blocks(const bc_context *context, bc_cfg *cfg, uint32_t index)
{
    enum { STRETCH = 1024 }; /* bytes */
    const bc_record *record = context->record;
    uint32_t offset = record->blocks[index].offset;
    uint32_t size = 0;
    uint32_t end = index;
    while (end < record->block_count && size < STRETCH &&
           record->blocks[end].offset == offset + size)
        size += record->blocks[end++].size;
    size_t decoded = 0;
    if (size)
        (void)bc_decode(context->table, record->code + offset, size,
                        cfg->instructions + cfg->instruction_count, size, &decoded);
    decoded += cfg->instruction_count;
    annotator next = annotate_from(record, offset);
    for (; index < end; index++) {
        add_block(&next, cfg, index, decoded);
        if (cfg->blocks[index].undecoded)
            return index + 1;
    }
    return end;
}

static int by_target(const void *left, const void *right)
{
    const bc_cfg_edge *first = left;
    const bc_cfg_edge *second = right;
    if (first->to != second->to)
        return first->to < second->to ? -1 : 1;
    return (int)first->kind - (int)second->kind;
}

/* The order in which a producer lists edges must not sway the result. */
static void sort_edges(bc_cfg_block *block)
{
    bc_sort(block->edges, (size_t)(block->edges_end - block->edges), sizeof *block->edges,
            by_target);
}

static void add_edges(bc_context *context, bc_cfg *cfg)
{
    const bc_record *record = context->record;
    uint32_t *counts = bc_take_zeros(context, record->block_count, sizeof *counts);
    for (uint32_t i = 0; i < record->edge_count; i++)
        counts[record->edges[i].from]++;
    bc_cfg_edge *edges = cfg->edges = bc_take(context, record->edge_count, sizeof *edges);
    for (uint32_t i = 0; i < record->block_count; i++) {
        cfg->blocks[i].edges = cfg->blocks[i].edges_end = edges;
        edges += counts[i];
    }
    for (uint32_t i = 0; i < record->edge_count; i++) {
        const bc_edge *edge = &record->edges[i];
        *cfg->blocks[edge->from].edges_end++ = (bc_cfg_edge){.from = edge->from,
                                                             .target = edge->to,
                                                             .to = edge->to,
                                                             .kind = (uint8_t)edge->kind,
                                                             .weight = (double)edge->weight};
    }
    for (uint32_t i = 0; i < record->block_count; i++)
        sort_edges(&cfg->blocks[i]);
}

void bc_build_cfg(bc_context *context, bc_cfg *cfg)
{
    const bc_record *record = context->record;
    size_t most = record->code_size; /* only the part that is used takes real memory */
    *cfg = (bc_cfg){.block_count = record->block_count, .edge_count = record->edge_count};
    cfg->offsets = bc_take(context, most, sizeof *cfg->offsets);
    cfg->references = (const bc_reference **)bc_take(context, most, sizeof *cfg->references);
    cfg->blocks = bc_take(context, record->block_count, sizeof *cfg->blocks);
    cfg->instructions = bc_take(context, most, sizeof *cfg->instructions);
    for (uint32_t i = 0; i < record->block_count;)
        i = add_blocks(context, cfg, i);
    bc_arena_shrink(context->pool->arena, cfg->instructions,
                    cfg->instruction_count * sizeof *cfg->instructions);
    add_edges(context, cfg);
    for (uint32_t i = 0; i < record->site_count; i++)
        cfg->blocks[record->sites[i].block].site = &record->sites[i];
    for (uint32_t i = 0; i < record->case_count; i++) {
        bc_cfg_block *block = &cfg->blocks[record->cases[i].block];
        block->cases = block->cases ? block->cases : &record->cases[i];
        block->cases_end = &record->cases[i + 1];
    }
    bc_merge_dispatches(context, cfg);
    bc_find_loops(context, cfg);
}
