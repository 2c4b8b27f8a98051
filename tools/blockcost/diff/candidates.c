/* Possible pairs of something in BASE and something in HEAD. */
#include "candidates.h"

#include <stdlib.h>

static int compare_candidates(const void *left, const void *right)
{
    const candidate *first = left;
    const candidate *second = right;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    if (first->base != second->base)
        return first->base < second->base ? -1 : 1;
    return (first->head > second->head) - (first->head < second->head);
}

void sort_candidates(candidate *candidates, size_t count)
{
    qsort(candidates, count, sizeof *candidates, compare_candidates);
}
