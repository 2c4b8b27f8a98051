/* An ELF file as one address space, with its symbols, relocations, functions and source lines.
 * In an object, section N starts at N << 32. Read-only once loaded. */
#ifndef INPUT_ELF_IMAGE_H
#define INPUT_ELF_IMAGE_H

#include "input/elf/debug_file.h"
#include "input/elf/relocations.h"
#include "input/source.h"

#include <elfutils/libdw.h>

typedef struct elf_source_file {
    const char *path;
    const uint8_t *checksum; /* the 16 bytes of its MD5, or NULL */
    bool standard;
} elf_source_file;

typedef struct elf_field {
    int32_t offset;
    const char *name;
} elf_field;

/* What the source calls an argument, and the fields of what it points to. */
typedef struct elf_parameter {
    const char *name; /* or NULL */
    const elf_field *fields;
    size_t field_count;
} elf_parameter;

/* Each of the next six begins with its address, by which its array is sorted. */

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
    bool ifunc; /* the code at its address is its resolver */
} elf_symbol;

typedef struct elf_relocation {
    uint64_t address;
    uint64_t target;    /* with the addend; only the addend if `name` is set */
    const char *name;   /* of an undefined symbol */
    bool relative, got; /* the field holds a distance; to the target's slot in the GOT */
    bool wide;          /* the field has eight bytes */
} elf_relocation;

typedef struct elf_line {
    uint64_t address;
    const elf_source_file *file; /* NULL past the end of a sequence */
    uint32_t line, order;
} elf_line;

/* The start or end of a region of assembly. */
typedef struct elf_marker {
    uint64_t address;
    size_t order; /* its line, if it has one */
    const char *name;
    bool begins;
} elf_marker;

typedef enum extent_kind {
    EXTENT_FUNCTION,
    EXTENT_PART, /* split from a function, which jumps to it */
    EXTENT_COLD_PART,
    EXTENT_SNIPPET,
} extent_kind;

typedef struct elf_extent {
    uint64_t address, size;
    const elf_symbol *symbol;        /* or NULL */
    uint64_t slot;                   /* the first address in named data that points to it, or 0 */
    const char *name;                /* of a region, or NULL */
    const elf_parameter *parameters; /* by place in the calling convention; may be NULL */
    uint32_t parameter_count;
    const char *file; /* where DWARF says that it is declared, or NULL */
    uint32_t line;
    extent_kind kind;
    _Atomic(signed char) returns; /* 1 or -1, once known */
} elf_extent;

typedef struct line_rows {
    elf_line *rows;
    size_t count, capacity;
} line_rows;

/* Narrows a search of a sorted array to a few items, by the top bits of the address. */
typedef struct address_index {
    uint32_t *starts; /* the first item of each bucket, and then their count; NULL if not built */
    uint64_t base, last_bucket;
    unsigned shift;
} address_index;

typedef struct elf_image {
    Elf *elf;
    const uint8_t *end; /* of the file */
    struct bc_cache *decoder;
    _Atomic uint64_t
        *outlines; /* of the decoder's entries, as in a placed_instruction; 0 until met */
    debug_file separate;
    Dwarf *dwarf;
    Elf_Data *line_section;
    bool stripped;           /* only its exported functions have symbols */
    Elf_Scn *symbol_indices; /* in files of over 65,279 sections */
    bool object;
    elf_section *sections;
    elf_symbol *symbols;
    elf_relocation *relocations;
    line_rows lines;
    elf_marker *markers;
    elf_extent *extents;
    address_index symbol_index, relocation_index, extent_index;
    void **owned;
    size_t section_count, symbol_count, relocation_count, marker_count, extent_count, owned_count;
    size_t symbol_capacity, relocation_capacity, marker_capacity, extent_capacity, owned_capacity;
} elf_image;

/* The start of the labels that stand for markers in comments. A line number and any name follow. */
#define REGION_BEGIN "region begins "
#define REGION_END "region ends "

/* Loads its sections and symbols. */
bool image_load(elf_image *image, const input_source *source);
void image_load_relocations(elf_image *image);
/* Speeds up the searches below. No symbol, relocation or extent may be added afterwards. */
void image_index(elf_image *image);
void image_free(elf_image *image);

/* Takes ownership of newly allocated memory, and returns it. */
void *image_keep(elf_image *image, void *memory);
/* A source's path. `folder` is where the compiler ran, or NULL. */
const char *image_keep_path(elf_image *image, const char *folder, const char *name);
void image_add_marker(elf_image *image, elf_marker marker);
/* Calls `use` for each entry of a relocation section, whose offsets start at `base`. */
void image_each_relocation(elf_image *image, Elf_Scn *section, uint64_t base,
                           void (*use)(void *context, const elf_relocation *, unsigned type),
                           void *context);

/* How many of the sorted items start at or before `address`. */
static inline size_t count_through(const void *items, size_t count, size_t size, uint64_t address)
{
    if (!count)
        return 0;
    /* Written so that it compiles without branches, which would be mispredicted. */
    const char *first = items;
    for (; count > 1; count -= count / 2) {
        const char *middle = first + count / 2 * size;
        first = *(const uint64_t *)middle <= address ? middle : first;
    }
    return (size_t)(first - (const char *)items) / size + (*(const uint64_t *)first <= address);
}

int compare_addresses(const void *left, const void *right);

/* These give what covers the address, or NULL. */
const elf_section *image_section(const elf_image *image, uint64_t address);
const elf_symbol *image_symbol(const elf_image *image, uint64_t address);
elf_extent *image_extent(const elf_image *image, uint64_t address);
const elf_relocation *image_relocation(const elf_image *image, uint64_t address);
const uint8_t *image_bytes(const elf_image *image, uint64_t address, uint64_t size);

#endif
