/* Gathers a function and its split-off parts, and marks where its blocks start. */
#include "input/elf/lift.h"

#include "input/elf/array_ends.h"
#include "input/elf/jump_tables.h"
#include "input/elf/noreturn.h"
#include "input/elf/record.h"

enum { LEAST_ALIGNMENT = 8, MOST_PARTS = 4096 };

/* Stripping leaves GCC's cold parts unnamed. They lie before their functions, and are entered by a
 * conditional branch or in the middle, as no function of GCC's is. */
static bool is_stripped_part(const elf_extent *function, const elf_extent *other,
                             const placed_instruction *jump)
{
    return !other->symbol && other->address < function->address &&
           (jump->flow == BC_FLOW_BRANCH || jump->target != other->address);
}

static void add_split_parts(function_lifter *lifter, const elf_extent *function)
{
    for (size_t i = 0; i < lifter->notable_count && lifter->part_count < MOST_PARTS; i++) {
        const placed_instruction *jump = lifter_notable(lifter, i);
        bool leaves = jump->target - function->address >= function->size;
        if (!(jumps_directly(jump) & leaves) || jump->name || lifter_part(lifter, jump->target))
            continue;
        const elf_extent *other = image_extent(lifter->image, jump->target);
        if (other && (other->kind == EXTENT_PART || other->kind == EXTENT_COLD_PART ||
                      (!jump->cold && is_stripped_part(function, other, jump))))
            lifter_add_part(lifter, other, other->kind != EXTENT_PART);
    }
}

/* Notes and returns the target of a direct jump within the function; otherwise NULL. */
static placed_instruction *follow_jump(const function_lifter *lifter, placed_instruction *jump)
{
    placed_instruction *target =
        jumps_directly(jump) && !jump->name ? lifter_find(lifter, jump->target) : NULL;
    if (target && !jump->slot)
        jump->jumps_to = (uint32_t)(target - lifter->instructions);
    return target;
}

/* A program calls the same few stubs again and again. */
static void resolve(function_lifter *lifter, placed_instruction *instruction)
{
    if (instruction->flow != BC_FLOW_CALL || lifter->image->object) {
        resolve_target(lifter->image, instruction);
        return;
    }
    known_callee *known = &lifter->callees[instruction->target / LEAST_ALIGNMENT % KNOWN_CALLEES];
    if (!known->address || known->address != instruction->target) {
        uint64_t address = instruction->target;
        resolve_target(lifter->image, instruction);
        *known = (known_callee){address, instruction->target, instruction->name, instruction->slot,
                                instruction->name && never_returns(lifter->image, instruction)};
    }
    instruction->target = known->target;
    instruction->name = known->name;
    instruction->slot = known->slot;
    instruction->final = known->final;
}

static void mark_targets(function_lifter *lifter)
{
    for (size_t i = 0; i < lifter->notable_count; i++) {
        placed_instruction *target = follow_jump(lifter, lifter_notable(lifter, i));
        if (target)
            target->leader = true;
        else
            resolve(lifter, lifter_notable(lifter, i));
    }
    for (size_t i = 0; i < lifter->table_edge_count; i++) {
        placed_instruction *target = &lifter->instructions[lifter->table_edges[i].to];
        target->leader = true;
    }
}

/* Alignment moves with the layout, and the plugin never sees it. So drop the nops before an aligned
 * block and at the end. */
static void mark_padding(function_lifter *lifter)
{
    for (size_t i = lifter->notable_count; i-- > 0;) {
        placed_instruction *nop = lifter_notable(lifter, i);
        const placed_instruction *next = nop + 1;
        if (is_nop(nop) && !nop->leader)
            nop->padding = next == lifter->instructions + lifter->count || next->padding ||
                           (next->leader && next->address % LEAST_ALIGNMENT == 0);
    }
}

static void mark_block_ends(function_lifter *lifter)
{
    const placed_instruction *end = lifter->instructions + lifter->count;
    for (size_t i = 0; i < lifter->notable_count; i++) {
        placed_instruction *last = lifter_notable(lifter, i);
        placed_instruction *next = last + 1;
        if (last->flow == BC_FLOW_NEXT)
            continue;
        while (next < end && next->padding)
            next++;
        if (next == end)
            return;
        /* Code after a call that nothing jumps to is there for the call's return, or is a landing
         * pad. Asking about fewer callees saves decoding them. */
        if (last->flow != BC_FLOW_CALL && last->flow != BC_FLOW_INDIRECT_CALL)
            next->leader = true;
        else if (last->name ? lifter->image->object || last->flow != BC_FLOW_CALL : next->leader)
            last->final = never_returns(lifter->image, last);
        next->leader |= last->final;
    }
}

static void mark_blocks(function_lifter *lifter, const elf_extent *function)
{
    add_split_parts(lifter, function);
    find_jump_tables(lifter);
    mark_targets(lifter);
    mark_padding(lifter);
    mark_block_ends(lifter);
}

void lift_function(function_lifter *lifter, const elf_extent *extent)
{
    lifter_clear(lifter);
    lifter->unit = extent->symbol ? extent->symbol->unit : NULL;
    lifter_add_part(lifter, extent, false);
    if (extent->kind != EXTENT_SNIPPET)
        mark_blocks(lifter, extent);
    for (size_t i = 0; extent->kind == EXTENT_SNIPPET && i < lifter->notable_count; i++)
        follow_jump(lifter, lifter_notable(lifter, i));
    anchor_array_ends(lifter);
    write_record(lifter, extent);
}

/* The function whose address the instruction takes, or NULL. */
static const elf_extent *function_named_by(const elf_image *image, placed_instruction *instruction)
{
    if (instruction->flow != BC_FLOW_NEXT || instruction->name)
        return NULL;
    resolve_target(image, instruction);
    bc_instruction whole = describe(image, instruction);
    bool constant = !image->object && instruction->operation == BC_OP_MOVE &&
                    whole.right == BC_OPERAND_IMMEDIATE;
    uint64_t address = constant ? (uint32_t)whole.immediate : instruction->target;
    const elf_extent *extent =
        constant || (instruction->field && !instruction->absolute && !instruction->name)
            ? image_extent(image, address)
            : NULL;
    return extent && extent->address == address ? extent : NULL;
}

bool lift_ifunc(function_lifter *lifter, const elf_extent *resolver)
{
    function_lifter choice = {.image = lifter->image};
    lifter_add_part(&choice, resolver, false);
    lifter_clear(lifter);
    lifter->ifunc = true;
    lifter->unit = resolver->symbol->unit;
    for (size_t i = 0; i < choice.count && lifter->part_count < MOST_PARTS; i++) {
        const elf_extent *other = function_named_by(lifter->image, &choice.instructions[i]);
        if (other && other != resolver && !lifter_part(lifter, other->address))
            lifter_add_part(lifter, other, false)->alternative = true;
    }
    lifter_free(&choice);
    if (!lifter->part_count)
        return false;
    const elf_extent *first = lifter->parts->extent;
    mark_blocks(lifter, first);
    anchor_array_ends(lifter);
    write_record(lifter, first);
    return true;
}
