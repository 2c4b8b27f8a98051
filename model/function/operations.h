/* Integer operations as formulas. */
#ifndef BLOCKCOST_FUNCTION_OPERATIONS_H
#define BLOCKCOST_FUNCTION_OPERATIONS_H

#include "evolution.h"

/* A mask or offset that reaches this bit only undoes overflow. */
enum { BC_HIGH_BIT = 28 };

/* A BC_VALUE_OPERATION as seen from inside `loop`; NULL if it is not arithmetic. */
const bc_formula *bc_operation_of(bc_evolution *evolution, const bc_value *value, uint32_t loop);

/* Sets the constant that an operand of an operation on `size` bytes is, if it is one. */
static inline bool bc_constant_operand(const bc_evolution *evolution, uint32_t operand,
                                       unsigned size, int64_t *constant)
{
    const bc_value *value = &evolution->ssa->values[bc_original(evolution->ssa, operand)];
    if (value->kind != BC_VALUE_CONSTANT)
        return false;
    *constant = size == 8 && value->size == 4 ? (uint32_t)value->constant : value->constant;
    return true;
}

#endif
