/* An ELF file as one address space, with its symbols, relocations, functions and source lines.
 * In an object, section N starts at N << 32. Read-only once loaded. */
#ifndef INPUT_ELF_IMAGE_H
#define INPUT_ELF_IMAGE_H

#include "input/source.h"

#include <gelf.h>

/* Each of the next five begins with its address, by which its array is sorted. */

typedef struct elf_section {
    uint64_t address, size;
    const uint8_t *bytes; /* NULL for .bss */
    const char *name;
    bool code, stubs; /* `stubs` marks the PLT */
} elf_section;

/* Of those at one address, the best name comes last. */
typedef struct elf_symbol {
    uint64_t address, size;
    const char *name;
    const char *unit; /* of a local symbol, or NULL */
    bc_linkage linkage;
    bool function, label;
} elf_symbol;

typedef struct elf_relocation {
    uint64_t address;
    uint64_t target;    /* with the addend; only the addend if `name` is set */
    const char *name;   /* of an undefined symbol */
    bool relative, got; /* the field holds a distance; to the target's slot in the GOT */
} elf_relocation;

typedef struct elf_line {
    uint64_t address;
    const char *file; /* NULL past the end of a sequence */
    uint32_t line, order;
} elf_line;

typedef enum extent_kind {
    EXTENT_FUNCTION,
    EXTENT_PART, /* split from a function, which jumps to it */
    EXTENT_COLD_PART,
    EXTENT_SNIPPET,
} extent_kind;

typedef struct elf_extent {
    uint64_t address, size;
    const elf_symbol *symbol; /* or NULL */
    const char *file;         /* where DWARF says that it is declared, or NULL */
    uint32_t line;
    extent_kind kind;
    _Atomic(signed char) returns; /* 1 or -1, once known */
} elf_extent;

typedef struct elf_image {
    Elf *elf;
    Elf_Scn *symbol_indices; /* in files of over 65,279 sections */
    bool object;
    elf_section *sections;
    elf_symbol *symbols;
    elf_relocation *relocations;
    elf_line *lines;
    elf_extent *extents;
    char **strings; /* owned */
    size_t section_count, symbol_count, relocation_count, line_count, extent_count, string_count;
    size_t symbol_capacity, relocation_capacity, extent_capacity, string_capacity;
} elf_image;

/* The start of the labels that stand for llvm-mca's markers: a number and any name follow. */
#define REGION_BEGIN "llvm-mca begin "
#define REGION_END "llvm-mca end "

bool image_load(elf_image *image, const input_source *source);
/* Call it once the extents are found. Damaged or absent DWARF gives no lines. */
void image_load_lines(elf_image *image);
/* `assembled` lets code outside any function be a snippet. */
void image_find_extents(elf_image *image, bool assembled);
void image_free(elf_image *image);

/* Takes ownership of `text`, and returns it. */
const char *image_keep(elf_image *image, char *text);
/* Calls `use` for each entry of a SHT_RELA section, whose offsets start at `base`. */
void image_each_relocation(elf_image *image, Elf_Scn *section, uint64_t base,
                           void (*use)(void *context, const elf_relocation *, unsigned type),
                           void *context);

/* How many of the sorted items start at or before `address`. */
static inline size_t count_through(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (count) {
        size_t half = (count + 1) / 2;
        const uint64_t *last = (const void *)((const char *)items + (low + half - 1) * size);
        low += *last <= address ? half : 0;
        count -= half;
    }
    return low;
}

int compare_addresses(const void *left, const void *right);

/* These give what covers the address, or NULL. */
const elf_section *image_section(const elf_image *image, uint64_t address);
const elf_symbol *image_symbol(const elf_image *image, uint64_t address);
elf_extent *image_extent(const elf_image *image, uint64_t address);
const elf_relocation *image_relocation(const elf_image *image, uint64_t address);
const uint8_t *image_bytes(const elf_image *image, uint64_t address, uint64_t size);

#endif
