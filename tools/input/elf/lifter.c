/* Decodes the parts of a function, and finds its instructions by address. */
#include "input/elf/lifter.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROOM = 256 }; /* in instructions */

/* How many parts start at or before the address. */
static size_t parts_through(const function_lifter *lifter, uint64_t address)
{
    return count_through(lifter->parts, lifter->part_count, sizeof *lifter->parts, address);
}

const function_part *lifter_part(const function_lifter *lifter, uint64_t address)
{
    size_t count = parts_through(lifter, address);
    const function_part *part = count ? &lifter->parts[count - 1] : NULL;
    return part && address - part->address < part->extent->size ? part : NULL;
}

placed_instruction *lifter_find(const function_lifter *lifter, uint64_t address)
{
    const function_part *part = lifter_part(lifter, address);
    if (!part)
        return NULL;
    placed_instruction *first = lifter->instructions + part->first;
    return first + count_through(first, part->count, sizeof *first, address) - 1;
}

function_part *lifter_add_part(function_lifter *lifter, const elf_extent *extent, bool cold)
{
    const uint8_t *bytes = image_bytes(lifter->image, extent->address, extent->size);
    size_t first = lifter->count;
    for (uint64_t offset = 0; offset < extent->size;) {
        lifter->instructions = reserve(lifter->instructions, &lifter->capacity,
                                       lifter->count + LEAST_ROOM, sizeof(placed_instruction));
        lifter->count += decode_some(lifter->image, extent->address + offset, bytes + offset,
                                     extent->size - offset, lifter->instructions + lifter->count,
                                     lifter->capacity - lifter->count);
        const placed_instruction *last = &lifter->instructions[lifter->count - 1];
        offset = last->address + last->length - extent->address;
    }
    lifter->notable =
        reserve(lifter->notable, &lifter->notable_capacity, lifter->capacity, sizeof(uint32_t));
    uint32_t *notable = lifter->notable + lifter->notable_count;
    for (size_t i = first, end = lifter->count; i < end; i++) {
        placed_instruction *each = &lifter->instructions[i];
        each->cold = cold;
        *notable = (uint32_t)i;
        notable += (each->field != 0) | (each->flow != BC_FLOW_NEXT) | is_nop(each);
    }
    lifter->notable_count = (size_t)(notable - lifter->notable);
    lifter->instructions[first].leader = true;
    size_t place = parts_through(lifter, extent->address);
    lifter->parts = reserve(lifter->parts, &lifter->part_capacity, lifter->part_count + 1,
                            sizeof(function_part));
    memmove(lifter->parts + place + 1, lifter->parts + place,
            (lifter->part_count++ - place) * sizeof(function_part));
    lifter->parts[place] =
        (function_part){extent->address, extent, first, lifter->count - first, false};
    return &lifter->parts[place];
}

void lifter_clear(function_lifter *lifter)
{
    lifter->count = lifter->notable_count = lifter->part_count = lifter->table_edge_count = 0;
    lifter->ifunc = false;
}

void lifter_free(function_lifter *lifter)
{
    free(lifter->instructions);
    free(lifter->notable);
    free(lifter->block_starts);
    free(lifter->parts);
    free(lifter->table_edges);
    bc_record_free(&lifter->record);
}
