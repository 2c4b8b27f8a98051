/* GCC ends a loop over a global array at an address past it. Named after whatever lies there, that
 * address would seem unrelated to the start, and the loop's length would be lost. */
#include "input/elf/array_ends.h"

#include "common/memory.h"
#include "function/formula/sort.h"

#include <stdlib.h>

typedef struct data_use {
    uint64_t address;
    placed_instruction *instruction;
} data_use;

static bool uses_data(const placed_instruction *instruction)
{
    return (instruction->field != 0) & (instruction->flow == BC_FLOW_NEXT) & !instruction->name &
           !instruction->absolute & !instruction->slot;
}

/* The end may overshoot by a row. A real neighbour that is taken for an end shares the anchor with
 * its own end, so its length survives too. */
void anchor_array_ends(function_lifter *lifter)
{
    data_use *uses = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < lifter->notable_count; i++) {
        placed_instruction *instruction = lifter_notable(lifter, i);
        if (!uses_data(instruction))
            continue;
        uses = reserve(uses, &capacity, count + 1, sizeof *uses);
        uses[count++] = (data_use){instruction->target, instruction};
    }
    bc_sort(uses, count, sizeof *uses, compare_addresses);
    const elf_symbol *last = NULL;
    const elf_symbol *anchor = NULL;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const elf_symbol *symbol = image_symbol(lifter->image, uses[i].address);
        bool takes = uses[i].instruction->takes_address;
        bool near = last && (uses[i].address - last->address) / 2 < last->size;
        bool data = !symbol || !symbol->function;
        if (takes && near && data)
            uses[i].instruction->anchor = anchor;
        if (!symbol || symbol == last)
            continue;
        anchor = takes && near && data ? anchor : symbol;
        last = data ? symbol : NULL;
    }
    free(uses);
}
