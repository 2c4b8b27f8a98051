/* Sorting for lists that are nearly always short. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_SORT_H
#define BLOCKCOST_FUNCTION_FORMULA_SORT_H

#include <stdlib.h>
#include <string.h>

/* As qsort, but inlined with its comparison where the list is short or nearly in order. */
__attribute__((always_inline)) static inline void
bc_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    enum { MOST_MOVES = 2048, LARGEST_ITEM = 80 };
    char *first = items;
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        char *place = first + i * size;
        if (compare(place - size, place) <= 0)
            continue;
        if (moves > MOST_MOVES || size > LARGEST_ITEM) {
            qsort(items, count, size, compare);
            return;
        }
        _Alignas(void *) char item[LARGEST_ITEM];
        memcpy(item, place, size);
        do {
            memcpy(place, place - size, size);
            place -= size;
            moves++;
        } while (place > first && compare(place - size, item) > 0);
        memcpy(place, item, size);
    }
}

#endif
