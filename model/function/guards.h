/* The ranges that guards impose on symbols. */
#ifndef BLOCKCOST_FUNCTION_GUARDS_H
#define BLOCKCOST_FUNCTION_GUARDS_H

#include "evolution.h"

typedef struct bc_interval {
    double low, high;
} bc_interval;

/* The values for which the block can be reached, as far as its nearest dominators tell. */
bc_interval bc_guarded_range(bc_evolution *evolution, uint32_t block, const bc_formula *symbol);

/* A narrow argument is compared in its own width. */
static inline const bc_formula *bc_unmasked(const bc_formula *formula)
{
    bool is_type = formula->kind == BC_REMAINDER &&
                   (formula->high == UINT8_MAX || formula->high == UINT16_MAX);
    return is_type ? bc_operand(formula, 0) : formula;
}

#endif
