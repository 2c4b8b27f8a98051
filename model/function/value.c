/* Arithmetic on linear forms. */
#include "value.h"

#include <math.h>

enum { MOST_SUBSTITUTIONS = 32 };
/* A smaller factor is what is left of a sign bit shifted down; a larger one is part of a hash. */
static const double SMALLEST_FACTOR = 1.0 / (1 << 24);
static const double LARGEST_FACTOR = 1e20;

static int64_t scale_constant(int64_t constant, double factor)
{
    if (fabs(factor) < 0x1p63 && factor == (double)(int64_t)factor)
        return (int64_t)((uint64_t)constant * (uint64_t)(int64_t)factor);
    double product = (double)constant * factor;
    return fabs(product) < 0x1p63 ? (int64_t)product : 0;
}

static void remove_term(bc_value *value, unsigned index)
{
    value->count--;
    for (unsigned i = index; i < value->count; i++) {
        value->symbols[i] = value->symbols[i + 1];
        value->factors[i] = value->factors[i + 1];
    }
}

static void add_term(bc_value *sum, bc_symbol *symbol, double factor)
{
    for (unsigned i = 0; i < sum->count; i++) {
        if (sum->symbols[i] == symbol) {
            factor += sum->factors[i];
            remove_term(sum, i);
            break;
        }
    }
    if (fabs(factor) < SMALLEST_FACTOR)
        return;
    if (sum->count == BC_MOST_TERMS) {
        sum->doubts |= BC_ROUGH;
        remove_term(sum, 0);
    }
    if (fabs(factor) > LARGEST_FACTOR) {
        sum->doubts |= BC_ROUGH;
        factor = LARGEST_FACTOR;
    }
    unsigned at = sum->count++;
    for (; at > 0 && sum->symbols[at - 1]->number > symbol->number; at--) {
        sum->symbols[at] = sum->symbols[at - 1];
        sum->factors[at] = sum->factors[at - 1];
    }
    sum->symbols[at] = symbol;
    sum->factors[at] = (float)factor;
}

void bc_value_add(bc_value *sum, const bc_value *other, double factor)
{
    sum->constant =
        (int64_t)((uint64_t)sum->constant + (uint64_t)scale_constant(other->constant, factor));
    sum->doubts |= other->doubts;
    for (unsigned i = 0; i < other->count; i++)
        add_term(sum, other->symbols[i], other->factors[i] * factor);
}

bc_value bc_value_times(const bc_value *value, double factor)
{
    bc_value product = {0};
    bc_value_add(&product, value, factor);
    return product;
}

bc_value bc_value_minus(const bc_value *left, const bc_value *right)
{
    bc_value difference = *left;
    bc_value_add(&difference, right, -1);
    return difference;
}

bool bc_same_terms(const bc_value *left, const bc_value *right)
{
    if (left->count != right->count)
        return false;
    for (unsigned i = 0; i < left->count; i++)
        if (left->symbols[i] != right->symbols[i] || left->factors[i] != right->factors[i])
            return false;
    return true;
}

float bc_factor_of(const bc_value *value, const bc_symbol *symbol)
{
    for (unsigned i = 0; i < value->count; i++)
        if (value->symbols[i] == symbol)
            return value->factors[i];
    return 0;
}

static const bc_value *stand_in(const bc_symbol *symbol, unsigned uses)
{
    if ((uses & BC_USE_LAST) && symbol->last)
        return symbol->last;
    if ((uses & BC_USE_TYPICAL) && symbol->typical)
        return symbol->typical;
    if ((uses & BC_USE_START) && symbol->step)
        return symbol->start;
    return uses & BC_USE_ASSUMED ? symbol->assumed : NULL;
}

bc_value bc_substitute(const bc_value *value, unsigned uses)
{
    bc_value result = *value;
    unsigned budget = MOST_SUBSTITUTIONS;
    for (unsigned i = result.count; i-- > 0 && budget;) {
        const bc_value *replacement = stand_in(result.symbols[i], uses);
        if (replacement) {
            double factor = result.factors[i];
            remove_term(&result, i);
            bc_value_add(&result, replacement, factor);
            i = result.count;
            budget--;
        }
    }
    return result;
}

/* A loop's bound says most about what follows, and an unknown may yet turn out to be one. */
static int interest(const bc_value *value)
{
    if ((value->doubts & (BC_ASSUMED | BC_ROUGH)) == BC_ASSUMED)
        return 2;
    return value->count > 0;
}

bc_value bc_value_either(const bc_value *first, const bc_value *second)
{
    bool alike = bc_same_terms(first, second);
    if (alike && first->constant == second->constant) {
        bc_value same = *first;
        same.doubts |= second->doubts;
        return same;
    }
    int lead = interest(second) - interest(first);
    /* A counter that only some paths advance is taken to advance. */
    bool further = alike && fabs((double)second->constant) > fabs((double)first->constant);
    bc_value chosen = lead > 0 || (lead == 0 && further) ? *second : *first;
    chosen.doubts |= interest(&chosen) == 2 ? BC_TYPICAL : BC_ROUGH;
    chosen.doubts |= (first->doubts | second->doubts) & BC_HALVED;
    return chosen;
}

static uint64_t field_mask(int64_t control)
{
    unsigned length = (uint8_t)(control >> 8);
    return length < 64 ? (UINT64_C(1) << length) - 1 : UINT64_MAX;
}

static unsigned shift_count(int64_t count, unsigned size)
{
    return (unsigned)count & (size == 8 ? 63 : 31);
}

int64_t bc_compute(bc_operation operation, int64_t left, int64_t right, unsigned size)
{
    uint64_t first = bc_unsigned(left, size);
    uint64_t second = bc_unsigned(right, size);
    switch (operation) {
    case BC_OP_AND:
        return left & right;
    case BC_OP_AND_NOT:
        return ~left & right;
    case BC_OP_OR:
        return left | right;
    case BC_OP_XOR:
        return left ^ right;
    case BC_OP_SHIFT_LEFT:
        return (int64_t)(first << shift_count(right, size));
    case BC_OP_SHIFT_RIGHT:
        return (int64_t)(first >> shift_count(right, size));
    case BC_OP_SHIFT_SIGNED:
        return left >> shift_count(right, size);
    case BC_OP_EXTRACT:
        return (int64_t)(first >> shift_count(right, size) & field_mask(right));
    case BC_OP_MULTIPLY_WIDE:
        return (int64_t)((unsigned __int128)first * second >> 8 * size);
    case BC_OP_MULTIPLY_WIDE_SIGNED:
        return (int64_t)((__int128)left * right >> 8 * size);
    case BC_OP_DIVIDE:
        return second ? (int64_t)(first / second) : 0;
    default:
        return (int64_t)(first * second);
    }
}

/* Low bits are a remainder, about half their range; clearing them changes a count little. */
static bc_value after_mask(const bc_value *value, int64_t mask)
{
    if (mask >= 0 && mask < (mask & 1 ? UINT16_MAX : 8))
        return bc_constant(mask / 2 & mask, value->doubts & BC_HALVED);
    return *value;
}

/* Compilers divide a difference of pointers exactly, by multiplying with the divisor's inverse. */
static double multiplier_meant(int64_t multiplier)
{
    uint64_t inverse = (uint64_t)multiplier;
    for (int i = 0; i < 5; i++)
        inverse *= 2 - (uint64_t)multiplier * inverse;
    inverse &= UINT64_MAX >> 8; /* the difference was shifted down first, so high bits are free */
    return (multiplier & 1) && inverse < 65536 ? 1 / (double)inverse : (double)multiplier;
}

static bool commutes(bc_operation operation)
{
    return operation == BC_OP_AND || operation == BC_OP_OR || operation == BC_OP_MULTIPLY ||
           operation == BC_OP_MULTIPLY_WIDE || operation == BC_OP_MULTIPLY_WIDE_SIGNED;
}

static double factor_meant(bc_operation operation, int64_t number, unsigned size)
{
    switch (operation) {
    case BC_OP_SHIFT_LEFT:
        return (double)(UINT64_C(1) << shift_count(number, size));
    case BC_OP_SHIFT_RIGHT:
    case BC_OP_SHIFT_SIGNED:
    case BC_OP_EXTRACT:
        return 1 / (double)(UINT64_C(1) << shift_count(number, size));
    case BC_OP_MULTIPLY:
        return multiplier_meant(number);
    case BC_OP_MULTIPLY_WIDE:
        return ldexp((double)bc_unsigned(number, size), -8 * (int)size);
    case BC_OP_MULTIPLY_WIDE_SIGNED:
        return ldexp((double)number, -8 * (int)size);
    case BC_OP_DIVIDE:
        return number ? 1 / (double)number : 0;
    default:
        return 0;
    }
}

bool bc_approximate(bc_operation operation, const bc_value *left, const bc_value *right,
                    unsigned size, bc_value *result)
{
    if (right->count && commutes(operation)) {
        const bc_value *other = left;
        left = right;
        right = other;
    }
    if (right->count)
        return false;
    int64_t number = right->constant;
    bool exact = false;
    if (operation == BC_OP_AND) {
        *result = after_mask(left, number);
        exact = number == 0 || number == -1;
    } else if (operation == BC_OP_OR) {
        *result = *left;
        bc_value_add(result, right, 1);
        exact = number == 0;
    } else {
        double factor = factor_meant(operation, number, size);
        if (factor == 0)
            return false;
        *result = bc_value_times(left, factor);
        if (operation == BC_OP_EXTRACT)
            *result = after_mask(result, (int64_t)field_mask(number));
        exact =
            fabs(factor) >= 1 && fabs(factor) < 1 / SMALLEST_FACTOR && operation != BC_OP_EXTRACT;
    }
    result->doubts |= right->doubts | (exact ? 0 : BC_ROUGH);
    return true;
}
