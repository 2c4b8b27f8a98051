/* Decides conditions from the flags, where the assumed bounds settle them. */
#include "follow.h"

#include <math.h>

/* Where it is added to a counter, the counter advances. */
static const bc_value UNDECIDED = {.constant = 1, .doubts = BC_ROUGH};

static bool holds(unsigned condition, int64_t left, int64_t right, const bc_flags *flags)
{
    bool below = bc_unsigned(left, flags->size) < bc_unsigned(right, flags->size);
    below ^= flags->carry == BC_CARRY_INVERTED;
    left = bc_signed(left, flags->size);
    right = bc_signed(right, flags->size);
    switch (condition) {
    case BC_IF_BELOW:
        return below;
    case BC_IF_EQUAL:
        return left == right;
    case BC_IF_BELOW_OR_EQUAL:
        return below || left == right;
    case BC_IF_SIGN:
        return bc_signed((int64_t)((uint64_t)left - (uint64_t)right), flags->size) < 0;
    case BC_IF_LESS:
        return left < right;
    default:
        return left <= right;
    }
}

/* What a value would be if all pointers were far apart, and all other unknowns small. */
static int64_t if_far_apart(const bc_value *value)
{
    double sum = (double)value->constant;
    for (unsigned i = 0; i < value->count; i++) {
        const bc_symbol *symbol = value->symbols[i];
        sum += value->factors[i] * (symbol->pointer ? 0x1p36 * (symbol->number % 4096 + 1) : 64);
    }
    return (int64_t)fmax(-0x1p62, fmin(0x1p62, sum));
}

static bool compares_pointers(const bc_value *difference)
{
    bool plus = false;
    bool minus = false;
    for (unsigned i = 0; i < difference->count; i++) {
        plus |= difference->symbols[i]->pointer && difference->factors[i] == 1;
        minus |= difference->symbols[i]->pointer && difference->factors[i] == -1;
    }
    return plus && minus;
}

/* Vectorisers make a copy of a loop for a stride of one, and check that others are not negative.
 * An unknown stride is taken to be neither. */
static bool tests_stride(unsigned test, const bc_value *left, const bc_value *right)
{
    if (left->count != 1 || !left->symbols[0]->stride || right->count)
        return false;
    return test == BC_IF_EQUAL ? right->constant == 1
                               : (test == BC_IF_SIGN || test == BC_IF_LESS) && right->constant == 0;
}

bc_value bc_typical(const bc_follower *follower, const bc_value *value)
{
    if (value->count == 0)
        return *value;
    bool outer = follower->loop != BC_NONE && !follower->analysis->loops[follower->loop].innermost;
    return bc_substitute(value, BC_USE_LAST | (outer ? BC_USE_TYPICAL : 0));
}

bc_value bc_decide(const bc_follower *follower, const bc_flags *flags, unsigned condition)
{
    unsigned test = condition & ~1U;
    bool on_carry = test == BC_IF_BELOW || test == BC_IF_BELOW_OR_EQUAL;
    if (test == BC_IF_OVERFLOW)
        return bc_constant(condition & 1, BC_TYPICAL);
    if (!flags->left || test == BC_IF_PARITY || (on_carry && flags->carry == BC_CARRY_UNKNOWN))
        return UNDECIDED;
    bc_value left = bc_typical(follower, flags->left);
    bc_value right = bc_typical(follower, flags->right);
    bc_value difference = bc_value_minus(&left, &right);
    unsigned doubts = difference.doubts & ~BC_HALVED;
    bool outcome;
    if (left.count == 0 && right.count == 0) {
        outcome = holds(test, left.constant, right.constant, flags);
    } else if (difference.count == 0 && flags->carry != BC_CARRY_INVERTED) {
        outcome = holds(on_carry ? test == BC_IF_BELOW ? BC_IF_LESS : BC_IF_LESS_OR_EQUAL : test,
                        difference.constant, 0, flags);
    } else if ((on_carry || (test == BC_IF_EQUAL && difference.constant)) && flags->size == 8 &&
               follower->vectors && compares_pointers(&difference)) {
        /* A vectoriser's check for overlap: different pointers are taken not to alias. */
        outcome = holds(test, if_far_apart(&left), if_far_apart(&right), flags);
        doubts = BC_ASSUMED;
    } else if (tests_stride(test, &left, &right)) {
        outcome = false;
        doubts = BC_ASSUMED | BC_TYPICAL;
    } else {
        return UNDECIDED;
    }
    if ((doubts & (BC_STORED | BC_ASSUMED)) == BC_STORED)
        doubts |= BC_ROUGH;
    return doubts & BC_ROUGH ? UNDECIDED : bc_constant(outcome ^ (condition & 1), doubts);
}
