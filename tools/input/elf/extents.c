/* Finds where functions start and end: from symbols, then .eh_frame, then plain labels. */
#include "input/elf/extents.h"

#include "common/memory.h"
#include "function/formula/sort.h"
#include "input/elf/decode.h"

#include <stdlib.h>
#include <string.h>

static void add_extent(elf_image *image, uint64_t address, uint64_t size, const elf_symbol *symbol,
                       extent_kind kind)
{
    const elf_section *section = image_section(image, address);
    if (!size || !section || !section->code || section->stubs || !image_bytes(image, address, size))
        return;
    image->extents = reserve(image->extents, &image->extent_capacity, image->extent_count + 1,
                             sizeof(elf_extent));
    image->extents[image->extent_count++] =
        (elf_extent){.address = address, .size = size, .symbol = symbol, .kind = kind};
}

static void sort_extents(elf_image *image)
{
    if (image->extents)
        bc_sort(image->extents, image->extent_count, sizeof(elf_extent), compare_addresses);
}

static extent_kind kind_named(const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (suffix && (!strcmp(suffix, ".cold") || !strcmp(suffix, ".eh")))
        return EXTENT_COLD_PART;
    return strstr(name, ".__part.") ? EXTENT_PART : EXTENT_FUNCTION;
}

static bool is_best(const elf_image *image, size_t index)
{
    return index + 1 == image->symbol_count ||
           image->symbols[index + 1].address != image->symbols[index].address;
}

static void add_sized_symbols(elf_image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++) {
        const elf_symbol *symbol = &image->symbols[i];
        if (is_best(image, i) && (symbol->function || symbol->label))
            add_extent(image, symbol->address, symbol->size, symbol, kind_named(symbol->name));
    }
}

/* x86-64 toolchains write each entry's start as a 32-bit distance, and then a 32-bit size. */
static void add_frames(elf_image *image, const elf_section *frames)
{
    elf_image named = *image;
    struct {
        uint32_t length, parent;
        int32_t start;
        uint32_t size;
    } entry;
    for (uint64_t at = 0; at + sizeof entry <= frames->size; at += 4 + (uint64_t)entry.length) {
        memcpy(&entry, frames->bytes + at, sizeof entry);
        uint64_t address = frames->address + at + 8 + (uint64_t)(int64_t)entry.start;
        named.extents = image->extents;
        if (!entry.length || !entry.parent || image_extent(&named, address))
            continue;
        const elf_symbol *symbol = image_symbol(image, address);
        add_extent(image, address, entry.size, symbol && symbol->address == address ? symbol : NULL,
                   EXTENT_FUNCTION);
    }
    sort_extents(image);
}

/* Code that no extent covers. */
typedef struct code_gap {
    uint64_t address, size;
    const uint8_t *bytes;
} code_gap;

/* Marks each byte of the gap that a jump in it lands on, or that the code before it runs into. */
static bool *find_reached(const elf_image *image, code_gap gap)
{
    bool *reached = allocate(gap.size, sizeof *reached);
    for (uint64_t offset = 0; offset < gap.size;) {
        placed_instruction next;
        decode_at(image, gap.address + offset, gap.bytes + offset, gap.size - offset, &next);
        if (jumps_directly(&next) && !next.name && next.target - gap.address < gap.size)
            reached[next.target - gap.address] = true;
        offset += next.length;
        if (offset < gap.size && !is_nop(&next) &&
            (next.flow == BC_FLOW_NEXT || next.flow == BC_FLOW_BRANCH))
            reached[offset] = true;
    }
    return reached;
}

/* Assembly that neither returns nor is declared a function is a snippet. */
static void add_labelled(elf_image *image, code_gap code, const elf_symbol *symbol, bool assembled)
{
    bool leaves = false;
    bool filler = true;
    for (uint64_t offset = 0; offset < code.size;) {
        placed_instruction next;
        decode_at(image, code.address + offset, code.bytes + offset, code.size - offset, &next);
        leaves |= next.flow == BC_FLOW_RETURN || (symbol && next.flow == BC_FLOW_INDIRECT_JUMP) ||
                  (symbol && next.flow == BC_FLOW_JUMP &&
                   (next.name || next.target - code.address >= code.size));
        filler &= is_nop(&next) || next.flow == BC_FLOW_TRAP;
        offset += next.length;
    }
    if (filler && !symbol && (!assembled || image->symbol_count))
        return;
    bool declared = symbol && (symbol->function || symbol->linkage != BC_LINKAGE_LOCAL);
    extent_kind kind = symbol ? kind_named(symbol->name) : EXTENT_FUNCTION;
    add_extent(image, code.address, code.size, symbol,
               assembled && !leaves && !declared ? EXTENT_SNIPPET : kind);
}

/* Hand-written assembly seldom gives sizes. A local label that is reached is inside a function;
 * any other starts one. */
static void split_gap(elf_image *image, code_gap gap, bool assembled)
{
    size_t index = gap.address ? count_through(image->symbols, image->symbol_count,
                                               sizeof(elf_symbol), gap.address - 1)
                               : 0;
    bool *reached = NULL;
    const elf_symbol *current = NULL;
    uint64_t start = 0;
    for (;; index++) {
        const elf_symbol *symbol = index < image->symbol_count ? &image->symbols[index] : NULL;
        uint64_t offset = symbol ? symbol->address - gap.address : gap.size;
        bool inside = offset < gap.size;
        if (inside && !is_best(image, index))
            continue;
        if (inside && symbol->label && symbol->linkage == BC_LINKAGE_LOCAL && offset) {
            reached = reached ? reached : find_reached(image, gap);
            if (reached[offset])
                continue;
        }
        uint64_t end = inside ? offset : gap.size;
        if (current ? current->function || current->label : assembled)
            add_labelled(image, (code_gap){gap.address + start, end - start, gap.bytes + start},
                         current, assembled);
        if (!inside)
            break;
        current = symbol;
        start = offset;
    }
    free(reached);
}

static void add_gaps(elf_image *image, bool assembled)
{
    size_t known = image->extent_count;
    size_t next = 0;
    uint64_t at = 0;
    for (size_t i = 0; i < image->section_count; i++) {
        const elf_section *section = &image->sections[i];
        uint64_t end = section->address + section->size;
        at = at > section->address ? at : section->address;
        while (section->bytes && section->code && !section->stubs && at < end) {
            bool more = next < known && image->extents[next].address < end;
            uint64_t stop = more ? image->extents[next].address : end;
            uint64_t resume = more ? stop + image->extents[next++].size : end;
            if (at < stop)
                split_gap(image,
                          (code_gap){at, stop - at, section->bytes + (at - section->address)},
                          assembled);
            at = at > resume ? at : resume;
        }
    }
    sort_extents(image);
}

static void note_slots(const elf_image *image)
{
    for (size_t i = 0; i < image->relocation_count; i++) {
        const elf_relocation *pointer = &image->relocations[i];
        elf_extent *extent = pointer->wide && !pointer->relative && !pointer->name
                                 ? image_extent(image, pointer->target)
                                 : NULL;
        if (!extent || extent->address != pointer->target || extent->slot)
            continue;
        const elf_symbol *holder = image_symbol(image, pointer->address);
        if (holder && !holder->function)
            extent->slot = pointer->address;
    }
}

void image_find_extents(elf_image *image, bool assembled)
{
    add_sized_symbols(image);
    for (size_t i = 0; i < image->section_count && !image->object; i++)
        if (image->sections[i].bytes && !strcmp(image->sections[i].name, ".eh_frame")) {
            add_frames(image, &image->sections[i]);
            break;
        }
    add_gaps(image, assembled);
    note_slots(image);
}
