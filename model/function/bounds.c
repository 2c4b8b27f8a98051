/* Gives values to the unknowns that bound loops. A lone unknown is the assumed bound itself; the
 * two ends of a range are that many elements apart. */
#include "follow.h"

#include <math.h>

enum {
    WIDEST_LOOP = 512,
    WIDEST_OUTER_LOOP = 64,
    BYTE_BOUND = 64, /* the most that is assumed of a count loaded from one byte */
    LEAST_TRIPS_DUE = 8,
    LEAST_UNROLLING = 4, /* fewer scalar accesses side by side are a structure's fields */
};

/* Bytes that an address moves by in each iteration, or 0. */
static double stride_of(const bc_value *address, uint32_t loop)
{
    double stride = 0;
    for (unsigned i = 0; i < address->count; i++) {
        const bc_symbol *symbol = address->symbols[i];
        if (symbol->loop != loop)
            continue;
        if (!symbol->step || symbol->step->count)
            return 0;
        stride += address->factors[i] * (double)symbol->step->constant;
    }
    return fabs(stride);
}

/* What an address multiplies the loop's index by, which is at least an element's size. */
static double scale_of(const bc_value *address, uint32_t loop)
{
    for (unsigned i = 0; i < address->count; i++)
        if (address->symbols[i]->loop == loop && address->factors[i] > 1)
            return address->factors[i];
    return INFINITY;
}

double bc_streaming_width(bc_follower *follower, uint32_t loop)
{
    bc_loop_facts *facts = &follower->facts[loop];
    double narrowest = INFINITY;
    double element = INFINITY;
    double bytes = 0;
    for (const bc_access *access = facts->accesses; access; access = access->next) {
        double stride = stride_of(access->address, loop);
        if (stride < 1 || stride > narrowest)
            continue;
        if (stride < narrowest) {
            element = facts->element ? facts->element : INFINITY;
            bytes = 0;
        }
        narrowest = stride;
        element = fmin(element, fmin(access->size, scale_of(access->address, loop)));
        bytes += access->size;
    }
    if (bytes < narrowest || !follower->analysis->loops[loop].innermost)
        return 1;
    uint32_t elements = (uint32_t)(narrowest / element);
    if (facts->element || element <= 8)
        facts->most_width = elements;
    return elements ? elements & -elements : 1;
}

/* The exit's distance, signed so that it is positive while iterations remain. */
static bc_value remaining(const bc_exit *exit)
{
    bc_value distance = bc_substitute(&exit->distance, BC_USE_START);
    return bc_value_times(&distance, exit->step > 0 ? -1 : 1);
}

static bool bounded_by_unknown(const bc_exit *exit)
{
    return exit->kind == BC_EXIT_UNBOUNDED && exit->step != 0;
}

static bool is_range(const bc_value *distance)
{
    bool plus = false;
    bool minus = false;
    for (unsigned i = 0; i < distance->count; i++) {
        plus |= distance->factors[i] > 0;
        minus |= distance->factors[i] < 0;
    }
    return plus && minus;
}

static bool is_pointer_range(const bc_value *distance)
{
    bool pointer = false;
    for (unsigned i = 0; i < distance->count; i++)
        pointer |= distance->symbols[i]->pointer;
    return pointer && is_range(distance);
}

/* An element is as large as the smallest step of the loops over its range suggests. */
static void note_units(const bc_follower *follower, uint32_t loop)
{
    const bc_loop_facts *facts = &follower->facts[loop];
    double width = follower->analysis->loops[loop].width;
    if (!facts->element && width < LEAST_UNROLLING)
        width = 1;
    for (const bc_exit *exit = facts->exits; exit; exit = exit->next) {
        if (!bounded_by_unknown(exit))
            continue;
        bc_value distance = remaining(exit);
        for (unsigned i = 0; is_pointer_range(&distance) && i < distance.count; i++) {
            bc_symbol *symbol = distance.symbols[i];
            double unit = fmax(1, round(fabs(exit->step / distance.factors[i]) / width));
            if (symbol->unit == 0 || unit < symbol->unit)
                symbol->unit = (float)fmin(unit, 1 << 20);
        }
    }
}

static uint32_t depth_of(const bc_follower *follower, const bc_symbol *symbol)
{
    return symbol->loop == BC_NONE ? 0 : follower->analysis->loops[symbol->loop].depth;
}

/* The end of a range to assume: the one that changes most often, or else the far one. */
static unsigned end_to_assume(const bc_follower *follower, const bc_value *distance)
{
    unsigned best = 0;
    uint32_t best_rank = 0;
    for (unsigned i = 0; i < distance->count; i++) {
        const bc_symbol *symbol = distance->symbols[i];
        uint32_t rank =
            4 * depth_of(follower, symbol) + 2 * !symbol->carried + (distance->factors[i] > 0);
        if (rank >= best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* An unknown that changes in an outer loop has its assumed value only as a rule. */
static void assume(bc_follower *follower, bc_symbol *symbol, bc_value value)
{
    value.doubts = BC_ASSUMED | (symbol->loop == BC_NONE ? 0 : BC_TYPICAL);
    symbol->assumed = bc_keep(follower, value);
}

static bc_symbol *assume_range(bc_follower *follower, const bc_value *distance)
{
    unsigned index = end_to_assume(follower, distance);
    bc_symbol *end = distance->symbols[index];
    double factor = distance->factors[index];
    double unit = is_pointer_range(distance) ? fmax(1, end->unit) : 1;
    bc_value value = bc_value_times(distance, -1 / factor);
    bc_value self = bc_value_of(end);
    bc_value_add(&value, &self, -bc_factor_of(&value, end));
    value.constant = (int64_t)copysign(unit * follower->analysis->options.trips, factor);
    assume(follower, end, value);
    return end;
}

/* The value for a byte that is a whole count, or one of the bytes that a count is made of. */
static double byte_of(double bound, const bc_value *distance, unsigned index)
{
    double place = 1;
    for (unsigned i = 0; i < distance->count; i++)
        place = fmax(place, distance->factors[index] / distance->factors[i]);
    return distance->count == 1 ? fmin(bound, BYTE_BOUND) : fmod(floor(bound / place), 256);
}

static bc_symbol *assume_counts(bc_follower *follower, const bc_value *distance)
{
    for (unsigned i = 0; i < distance->count; i++) {
        bc_symbol *symbol = distance->symbols[i];
        double bound = follower->analysis->options.trips;
        if (symbol->size == 1)
            bound = byte_of(bound, distance, i);
        double start =
            fmax(-0x1p40, fmin(0x1p40, -(double)distance->constant / distance->factors[i]));
        if (distance->factors[i] < 0)
            bound = start > 1 ? 0 : -bound; /* it is where the count starts */
        else if (start >= fmax(bound, BC_DEFAULT_TRIPS))
            bound += start; /* the count starts beyond the bound */
        assume(follower, symbol, bc_constant((int64_t)bound, 0));
    }
    return distance->symbols[0];
}

static void assume_for_exit(bc_follower *follower, uint32_t index, const bc_exit *exit)
{
    bc_loop *loop = &follower->analysis->loops[index];
    bc_value whole = remaining(exit);
    bc_value open = bc_substitute(&whole, BC_USE_ASSUMED);
    if (open.count) {
        follower->facts[index].bound =
            is_range(&open) ? assume_range(follower, &open) : assume_counts(follower, &open);
        open = bc_substitute(&whole, BC_USE_ASSUMED);
    }
    /* The second walk needs a first idea of the trips, for typical values. */
    if (open.count == 0)
        loop->trips = fmax(1, floor((double)open.constant / fabs(exit->step)) + 1);
    for (unsigned i = 0; i < whole.count; i++) {
        bc_symbol *symbol = whole.symbols[i];
        if (!symbol->assumed)
            continue;
        double unit = is_pointer_range(&whole) ? fmax(1, symbol->unit) : 1;
        double width = fmax(1, round(fabs(exit->step / whole.factors[i]) / unit));
        if (follower->facts[index].most_width)
            width = fmin(width, follower->facts[index].most_width); /* as in a loop to n / 2 */
        if (width <= (loop->innermost ? WIDEST_LOOP : WIDEST_OUTER_LOOP))
            loop->width = width;
        if (!follower->facts[index].bound)
            follower->facts[index].bound = symbol;
    }
}

bool bc_assume_bounds(bc_follower *follower)
{
    const bc_analysis *analysis = follower->analysis;
    bool more = follower->vectors;
    for (uint32_t i = 0; i < analysis->loop_count; i++)
        note_units(follower, i);
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        for (const bc_exit *exit = follower->facts[i].exits; exit; exit = exit->next) {
            more |= exit->kind == BC_EXIT_UNBOUNDED;
            if (bounded_by_unknown(exit))
                assume_for_exit(follower, i, exit);
        }
    }
    return more;
}

bool bc_lower_bounds(bc_follower *follower, uint32_t lower, unsigned doubts)
{
    const bc_analysis *analysis = follower->analysis;
    /* A main loop whose bound showed only in the second walk comes just before its remainders. */
    bool running = false;
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        const bc_loop *loop = &analysis->loops[i];
        bc_symbol *bound = follower->facts[i].bound;
        if (loop->entry_mass > 0)
            running = !bound && loop->basis == BC_TRIPS_ASSUMED;
        if (bound && (loop->entry_mass > 0 || running))
            bound->reached = true;
    }
    bool lowered = false;
    for (uint32_t i = 0; i < analysis->loop_count && lower < analysis->options.trips; i++) {
        bc_symbol *bound = follower->facts[i].bound;
        /* A loop that is wider than the bound is rightly skipped. */
        if (!bound || bound->reached || analysis->loops[i].trips < LEAST_TRIPS_DUE)
            continue;
        bc_value value = *bound->assumed;
        double unit = value.count ? fmax(1, bound->unit) : 1;
        value.constant = (int64_t)copysign(unit * lower, (double)value.constant);
        value.doubts |= doubts;
        bound->assumed = bc_keep(follower, value);
        lowered = true;
    }
    return lowered;
}
