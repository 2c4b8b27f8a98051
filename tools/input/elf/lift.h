/* Recovers a function's blocks and edges from its machine code. */
#ifndef INPUT_ELF_LIFT_H
#define INPUT_ELF_LIFT_H

#include "input/elf/decode.h"

/* A run of the function's instructions that is contiguous in memory. */
typedef struct function_part {
    const elf_extent *extent;
    size_t first, count;
} function_part;

/* From an indirect jump to one of its table's targets, as instruction numbers. */
typedef struct table_edge {
    uint32_t from, to;
} table_edge;

/* Start with the image and all zeros. It may be used for one function after another. */
typedef struct function_lifter {
    const elf_image *image;
    elf_instruction *instructions;
    function_part *parts;    /* by address */
    table_edge *table_edges; /* by `from` */
    size_t count, part_count, table_edge_count;
    size_t capacity, part_capacity, table_edge_capacity;
    const char *unit; /* the function's own, or that of a local symbol that it uses; or NULL */
    bc_record record;
} function_lifter;

/* Fills `record`, but for its name, file and linkage. */
void lift_function(function_lifter *lifter, const elf_extent *extent);
void lifter_free(function_lifter *lifter);

/* These give what covers the address in the function, or NULL. */
const function_part *lifter_part(const function_lifter *lifter, uint64_t address);
elf_instruction *lifter_find(const function_lifter *lifter, uint64_t address);
/* Fills `table_edges`. */
void find_jump_tables(function_lifter *lifter);
/* Sets the instructions' anchors. */
void anchor_array_ends(function_lifter *lifter);
/* The last step: fills `record` from the marked instructions. */
void write_record(function_lifter *lifter);

#endif
