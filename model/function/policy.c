/* The values assumed for unknowns. */
#include "policy.h"

#include <math.h>

/* A bound that is read afresh in each iteration of an outer loop, such as a row's length in a
 * sparse matrix, divides the data up. It is not the size of the data over again. */
static const double LARGEST_PART = 16;

/* How loops that do not count nest is largely an accident of compilation. So each adds less than
 * the one around it, and any nest of them comes to under four times the outermost. */
static double uncounted_trips(const bc_unknown *unknown, double size)
{
    if (unknown->nesting)
        return 1 + 1.0 / unknown->nesting / unknown->nesting;
    return fmax(1, round(log2(size)));
}

static double size_in_range(const bc_unknown *unknown, double size)
{
    if (unknown->varies)
        size = fmin(size,
                    unknown->nesting ? fmax(1, BC_TOKEN_LENGTH / unknown->nesting) : LARGEST_PART);
    double value = size * fmax(1, unknown->unit);
    if (unknown->low == 0 && unknown->high == 0)
        return value;
    /* A small lower limit belongs to a guard that a small size should be seen to fail. */
    if (unknown->low > fmax(value, BC_DEFAULT_TRIPS))
        value += unknown->low;
    return fmin(value, unknown->high);
}

double bc_assumed_value(const bc_unknown *unknown, double size)
{
    switch (unknown->origin) {
    case BC_ORIGIN_TRIPS:
        return uncounted_trips(unknown, size);
    case BC_ORIGIN_RECURSION:
        return fmax(1, round(log2(size)));
    default:
        return size_in_range(unknown, size);
    }
}
