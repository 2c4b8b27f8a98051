/* Finds the arithmetic that compilers express by masks, shifts and multiplications. */
#include "operations.h"

#include <limits.h>
#include <math.h>

enum {
    LONGEST_SHIFT = 20, /* a longer one picks bits, unless it is part of a division */
    LARGEST_FACTOR = 1 << 20,
    SPARE_BITS = 16,
    LARGEST_GAPPED_MASK = 64,
};

static const bc_formula *floor_of(bc_pool *pool, const bc_formula *formula, double scale)
{
    return bc_formula_apply(pool, BC_FLOOR, bc_formula_scale(pool, formula, scale), NULL);
}

static const bc_formula *low_bits(bc_pool *pool, const bc_formula *formula, int bits)
{
    return bc_formula_apply(pool, BC_REMAINDER, formula, bc_formula_constant(pool, ldexp(1, bits)));
}

static const bc_formula *masked(bc_pool *pool, const bc_formula *formula, uint64_t mask)
{
    if (mask == 0)
        return &bc_zero;
    int low = __builtin_ctzll(mask);
    int high = 64 - __builtin_clzll(mask);
    /* A compiler leaves gaps in a small mask where it knows bits to be clear. */
    uint64_t above = mask & (mask + (UINT64_C(1) << low));
    if (above && mask < LARGEST_GAPPED_MASK && !formula->loops)
        return bc_formula_add(pool, masked(pool, formula, mask - above), 1,
                              masked(pool, formula, above));
    if (above || low > LONGEST_SHIFT)
        return NULL;
    if (high < BC_HIGH_BIT)
        formula = low_bits(pool, formula, high);
    return low ? bc_formula_scale(pool, floor_of(pool, formula, ldexp(1, -low)), ldexp(1, low))
               : formula;
}

/* A compiler sets bits in place of adding them, where it knows that they are clear. */
static const bc_formula *with_bits(bc_pool *pool, const bc_formula *formula, int64_t bits)
{
    /* This leaves a remainder less its modulus. */
    if (bits < 0 && bits > -LARGEST_FACTOR && (bits & -bits) == -bits && !formula->loops)
        return bc_formula_offset(pool, low_bits(pool, formula, __builtin_ctzll(bits)),
                                 (double)bits);
    if (bits <= 0 || bits >= LARGEST_FACTOR)
        return NULL;
    int width = 64 - __builtin_clzll(bits);
    if (!formula->loops && (bits & (bits + 1)) == 0)
        formula = masked(pool, formula, UINT64_MAX << width);
    return bc_formula_offset(pool, formula, (double)bits);
}

/* A compiler subtracts from a constant by flipping bits, where it knows that nothing is borrowed.
 */
static const bc_formula *flipped(bc_pool *pool, const bc_formula *formula, int64_t bits)
{
    if (bits == 1 && formula->low >= 0 && formula->high <= 1)
        return bc_formula_not(pool, formula);
    bool fits =
        bits < 0 ? formula->loops && bits >= -LARGEST_GAPPED_MASK && (bits & -bits) == -bits
                 : (bits & (bits + 1)) == 0 && formula->low >= 0 && formula->high <= (double)bits;
    return fits ? bc_formula_add(pool, bc_formula_constant(pool, (double)bits), -1, formula) : NULL;
}

/* An exact division multiplies by the divisor's inverse. Other huge factors make hashes. */
static const bc_formula *times_constant(bc_pool *pool, const bc_formula *formula, int64_t factor,
                                        unsigned size)
{
    if (factor > -LARGEST_FACTOR && factor < LARGEST_FACTOR)
        return bc_formula_scale(pool, formula, (double)factor);
    if (size == 8 && factor > INT32_MIN && factor <= UINT32_MAX)
        return bc_formula_scale(pool, formula, (double)factor); /* a division's first half */
    uint64_t inverse = (uint64_t)factor;
    for (int round = 0; round < 5; round++)
        inverse *= 2 - (uint64_t)factor * inverse;
    /* The top bits do not matter where the quotient has been shifted down. */
    int64_t divisor = size == 8 ? (int64_t)(inverse << SPARE_BITS) >> SPARE_BITS : (int32_t)inverse;
    if (factor % 2 == 0 || divisor <= -LARGEST_FACTOR || divisor >= LARGEST_FACTOR)
        return NULL;
    return bc_formula_scale(pool, formula, 1 / (double)divisor);
}

static const bc_formula *shifted_right(bc_pool *pool, const bc_value *value,
                                       const bc_formula *formula, int count)
{
    if (count == 8 * value->size - 1) {
        const bc_formula *sign = bc_formula_test(pool, BC_IS_NEGATIVE, false, formula, NULL, 0);
        return bc_formula_scale(pool, sign, value->operation == BC_OP_SHIFT_SIGNED ? -1 : 1);
    }
    if (value->operation == BC_OP_SHIFT_RIGHT && formula->low == -1 && formula->high == 0)
        return bc_formula_scale(pool, formula, 1 - ldexp(1, 8 * value->size - count));
    bool divides = formula->kind == BC_SUM && formula->count &&
                   fabs(formula->terms[0].scale) >= ldexp(1, count - LONGEST_SHIFT);
    /* What is computed in ways that are not followed may have several fields packed into it. */
    if (count >= CHAR_BIT && formula->kind == BC_SSA_VALUE && formula->number >= BC_REGISTERS &&
        !formula->loops)
        return NULL;
    if (count > LONGEST_SHIFT && !divides && !bc_is_number(formula))
        return NULL;
    return floor_of(pool, formula, ldexp(1, -count));
}

static const bc_formula *with_constant(bc_pool *pool, const bc_value *value, const bc_formula *left,
                                       int64_t constant)
{
    int bits = 8 * value->size;
    int count = (int)(constant & (bits == 64 ? 63 : 31));
    switch (value->operation) {
    case BC_OP_AND:
        if (left->low == -1 && left->high == 0) /* all ones or none, as sbb leaves */
            return bc_formula_scale(pool, left,
                                    -(double)(bits == 64 ? constant : (int32_t)constant));
        return masked(pool, left, (uint64_t)constant);
    case BC_OP_OR:
        return constant == -1 ? bc_formula_constant(pool, -1) : with_bits(pool, left, constant);
    case BC_OP_XOR:
        return flipped(pool, left, constant);
    case BC_OP_SHIFT_LEFT:
        return bc_formula_scale(pool, left, ldexp(1, count));
    case BC_OP_SHIFT_RIGHT:
    case BC_OP_SHIFT_SIGNED:
        return shifted_right(pool, value, left, count);
    case BC_OP_EXTRACT:
        left = floor_of(pool, left, ldexp(1, -(int)(constant & 63)));
        return (constant & 63) + (constant >> 8 & 63) < BC_HIGH_BIT
                   ? low_bits(pool, left, constant >> 8 & 63)
                   : left;
    case BC_OP_MULTIPLY:
        return times_constant(pool, left, constant, value->size);
    case BC_OP_MULTIPLY_WIDE:
        return floor_of(pool, left,
                        ldexp(bits == 64 ? (double)(uint64_t)constant : (uint32_t)constant, -bits));
    case BC_OP_MULTIPLY_WIDE_SIGNED:
        return floor_of(pool, left, ldexp((double)constant, -bits));
    case BC_OP_DIVIDE:
        return constant ? floor_of(pool, left, 1 / (double)constant) : NULL;
    default:
        return NULL;
    }
}

/* A size, perhaps with a loop's variable. Shifts by anything else pick bits. */
static bool is_plain_exponent(const bc_formula *formula)
{
    bc_sum_view sum;
    bc_view_sum(formula->kind == BC_REMAINDER ? bc_operand(formula, 0) : formula, &sum);
    unsigned fixed = 0;
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        if (!bc_is_symbol(term->node) || fabs(term->scale) > 2)
            return false;
        fixed += !term->node->loops;
    }
    return sum.count <= 2 && fixed <= 1;
}

/* The value whose sign is spread over this one, or BC_NONE. With `flipped`, its bits are then
 * flipped too. */
static uint32_t sign_spread_in(const bc_evolution *evolution, uint32_t number, bool flipped)
{
    const bc_value *value = &evolution->ssa->values[number];
    if (flipped) {
        bool is_not = value->kind == BC_VALUE_LINEAR && value->left == BC_NONE &&
                      value->scale == -1 && value->constant == -1;
        return is_not ? sign_spread_in(evolution, value->right, false) : BC_NONE;
    }
    int64_t count;
    bool spreads = value->kind == BC_VALUE_OPERATION && value->operation == BC_OP_SHIFT_SIGNED &&
                   bc_constant_operand(evolution, value->right, value->size, &count) &&
                   count == 8 * value->size - 1;
    return spreads ? value->left : BC_NONE;
}

/* Compilers clamp a number at zero by masking it with its own sign. */
static const bc_formula *clamp_of(bc_evolution *evolution, const bc_value *value, uint32_t loop)
{
    bc_pool *pool = evolution->context->pool;
    const uint32_t operands[] = {value->left, value->right};
    bool flips_left = value->operation == BC_OP_AND_NOT;
    for (unsigned mask = 0; mask < 2U - flips_left; mask++)
        for (int flipped = 0; flipped < 2; flipped++) {
            if (sign_spread_in(evolution, operands[mask], flipped) != operands[!mask])
                continue;
            const bc_formula *number = bc_formula_of(evolution, operands[!mask], loop);
            return flipped != flips_left ? bc_formula_max(pool, number, &bc_zero)
                                         : bc_formula_min(pool, number, &bc_zero);
        }
    return NULL;
}

const bc_formula *bc_operation_of(bc_evolution *evolution, const bc_value *value, uint32_t loop)
{
    bc_pool *pool = evolution->context->pool;
    unsigned operation = value->operation;
    bool multiplies = operation == BC_OP_MULTIPLY || operation == BC_OP_MULTIPLY_WIDE ||
                      operation == BC_OP_MULTIPLY_WIDE_SIGNED;
    int64_t constant;
    if (bc_constant_operand(evolution, value->right, value->size, &constant))
        return with_constant(pool, value, bc_formula_of(evolution, value->left, loop), constant);
    if ((multiplies || operation == BC_OP_AND) &&
        bc_constant_operand(evolution, value->left, value->size, &constant))
        return with_constant(pool, value, bc_formula_of(evolution, value->right, loop), constant);
    if (operation == BC_OP_AND || operation == BC_OP_AND_NOT)
        return clamp_of(evolution, value, loop);
    bool shifts_right = operation == BC_OP_SHIFT_RIGHT || operation == BC_OP_SHIFT_SIGNED;
    if (operation != BC_OP_MULTIPLY && operation != BC_OP_DIVIDE && operation != BC_OP_SHIFT_LEFT &&
        !shifts_right)
        return NULL;
    const bc_formula *left = bc_formula_of(evolution, value->left, loop);
    const bc_formula *right = bc_formula_of(evolution, value->right, loop);
    if (operation == BC_OP_MULTIPLY)
        return bc_formula_multiply(pool, left, right);
    if (operation == BC_OP_DIVIDE)
        return floor_of(pool, bc_formula_divide(pool, left, right), 1);
    if (!is_plain_exponent(right))
        return NULL;
    right = bc_formula_apply(pool, BC_POWER, bc_formula_scale(pool, right, shifts_right ? -1 : 1),
                             NULL);
    left = bc_formula_multiply(pool, left, right);
    return shifts_right ? floor_of(pool, left, 1) : left;
}
