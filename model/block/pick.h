/* Selects without a branch, for where the choice is a coin toss. */
#ifndef BLOCKCOST_PICK_H
#define BLOCKCOST_PICK_H

#include <stdbool.h>
#include <stdint.h>

static inline uint32_t bc_pick(bool first, uint32_t a, uint32_t b)
{
    return b ^ ((a ^ b) & -(uint32_t)first);
}

#endif
