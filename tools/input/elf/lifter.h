/* The instructions of the function that is being read, which each step of the reader marks. */
#ifndef INPUT_ELF_LIFTER_H
#define INPUT_ELF_LIFTER_H

#include "input/elf/decode.h"

/* A run of the function's instructions that is contiguous in memory. */
typedef struct function_part {
    uint64_t address;
    const elf_extent *extent;
    size_t first, count;
    bool alternative; /* it is one of the functions that an ifunc may be */
} function_part;

/* From an indirect jump to one of its table's targets, as instruction numbers. */
typedef struct table_edge {
    uint32_t from, to;
    uint32_t index; /* of the entry, in a table short enough to record each; or BC_NONE */
    bool repeated;  /* an earlier entry has the same target */
} table_edge;

/* What a direct call of an address in a linked file leads to, as in a placed_instruction. */
typedef struct known_callee {
    uint64_t address, target;
    const char *name;
    bool slot, final;
} known_callee;

enum { KNOWN_CALLEES = 251 };

/* Start with the image and all zeros. It may be used for one function after another. */
typedef struct function_lifter {
    const elf_image *image;
    placed_instruction *instructions;
    function_part *parts;    /* by address */
    table_edge *table_edges; /* by `from` */
    /* The numbers of the instructions that have a `field`, are nops, or do not just go on. */
    uint32_t *notable;
    uint32_t *block_starts; /* the number of each block's first instruction, and then `count` */
    size_t count, notable_count, part_count, table_edge_count;
    size_t capacity, notable_capacity, block_capacity, part_capacity, table_edge_capacity;
    const char *unit; /* the function's own, or that of a local symbol that it uses; or NULL */
    bool ifunc;
    const elf_source_file *last_file; /* of the record so far */
    known_callee callees[KNOWN_CALLEES];
    bc_record record;
} function_lifter;

void lifter_clear(function_lifter *lifter);
/* Decodes an extent, as a further part of the function. */
function_part *lifter_add_part(function_lifter *lifter, const elf_extent *extent, bool cold);
void lifter_free(function_lifter *lifter);

static inline placed_instruction *lifter_notable(const function_lifter *lifter, size_t index)
{
    return &lifter->instructions[lifter->notable[index]];
}

/* These give what covers the address in the function, or NULL. */
const function_part *lifter_part(const function_lifter *lifter, uint64_t address);
placed_instruction *lifter_find(const function_lifter *lifter, uint64_t address);

#endif
