/* A set of pages in a fixed space. Pages that lie gigabytes apart may share a bit. */
#ifndef BLOCKCOST_PIPELINE_PAGE_SET_H
#define BLOCKCOST_PIPELINE_PAGE_SET_H

#include "sets.h"

enum { BC_PAGE_SET_BITS = 1 << 20 };

/* It is empty when all zeros. */
typedef struct bc_page_set {
    uint64_t words[BC_PAGE_SET_BITS / 64];
} bc_page_set;

BC_HOT uint64_t bc_page_bit(uint64_t page)
{
    return (page + bc_scramble(page / BC_PAGE_SET_BITS)) % BC_PAGE_SET_BITS;
}

/* Returns whether the page is new to the set. */
BC_HOT bool bc_page_set_add(bc_page_set *set, uint64_t page)
{
    uint64_t bit = bc_page_bit(page);
    if (!BC_RARELY(~set->words[bit / 64] >> bit % 64 & 1))
        return false;
    set->words[bit / 64] |= 1ULL << bit % 64;
    return true;
}

static inline void bc_page_set_remove(bc_page_set *set, uint64_t page)
{
    uint64_t bit = bc_page_bit(page);
    set->words[bit / 64] &= ~(1ULL << bit % 64);
}

#endif
