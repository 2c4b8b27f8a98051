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

BC_HOT bool bc_page_set_has(const bc_page_set *set, uint64_t page)
{
    uint64_t bit = bc_page_bit(page);
    return set->words[bit / 64] >> bit % 64 & 1;
}

static inline void bc_page_set_put(bc_page_set *set, uint64_t page, bool member)
{
    uint64_t bit = bc_page_bit(page);
    uint64_t *word = &set->words[bit / 64];
    *word = (*word & ~(1ULL << bit % 64)) | (uint64_t)member << bit % 64;
}

#endif
