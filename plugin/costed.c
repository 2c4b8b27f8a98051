/* Frees a function's costs, and ranks its blocks. */
#include "costed.h"

#include <stdlib.h>

void costed_free(struct costed *costed)
{
    bc_function_cost_free(&costed->cost);
    free((void *)costed->limits);
}

static int hotter_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles > b->cycles ? -1 : 1;
    return a->block < b->block ? -1 : 1;
}

void rank_blocks(const struct settings *settings, struct ranked *blocks, uint32_t count)
{
    if (settings->hottest != ALL_BLOCKS)
        qsort(blocks, count, sizeof *blocks, hotter_first);
}
