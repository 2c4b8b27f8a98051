/* Estimates the cycles of a sequence's untimed passes. For each cause it is a regression estimate:
 * the sample's mean, corrected by how many more or fewer events the untimed passes had. */
#include "run/tally.h"

#include "table/table.h"

#include <math.h>
#include <stdlib.h>

/* From this many sampled events, a sequence's own cycles for each are better than the run's. */
enum { ENOUGH_EVENTS = 8 };
/* An opening pass is colder than a sampled one, so it matters only where there are few of those. */
static const double OPENING_WEIGHT = 1.0 / 64;

/* The event whose number explains a cause's cycles, or BC_EVENT_COUNT. */
static bc_event event_behind(bc_cause cause)
{
    switch (cause) {
    case BC_CAUSE_CODE_MISS:
        return BC_EVENT_CODE_MISS;
    case BC_CAUSE_MISPREDICT:
        return BC_EVENT_MISPREDICT;
    case BC_CAUSE_L2:
        return BC_EVENT_L2;
    case BC_CAUSE_L3:
        return BC_EVENT_L3;
    case BC_CAUSE_MEMORY:
        return BC_EVENT_MEMORY;
    case BC_CAUSE_TLB:
        return BC_EVENT_TLB;
    default:
        return BC_EVENT_COUNT;
    }
}

/* Prefetched lines and hits in the second TLB also cost cycles of these causes, but are no events.
 * So a ratio of the two can be far more than one more event could cost. */
static double most_cycles(const bc_parameters *core, bc_event event)
{
    switch (event) {
    case BC_EVENT_L2:
        return core->l2_latency;
    case BC_EVENT_L3:
        return core->l3_latency;
    case BC_EVENT_MEMORY:
        return core->memory_latency;
    case BC_EVENT_TLB:
        return core->page_walk_latency + core->l3_latency;
    default:
        return INFINITY;
    }
}

static double cycles_of(const bc_timed_passes *timed, uint32_t length, bc_cause cause)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; timed && i < length; i++)
        sum += timed->charges[i].cycles[cause];
    return (double)sum;
}

uint64_t bc_tally_timed_passes(const bc_tally *tally)
{
    return (tally->opening ? tally->opening->counts.passes : 0) +
           (tally->sampled ? tally->sampled->counts.passes : 0);
}

/* Each sequence counts as one pass, so that the rates are those of the many that seldom run. */
void bc_rates_add(bc_rates *rates, const bc_tally *tally)
{
    const bc_counts *watched = &tally->watched;
    rates->watched_instructions += watched->passes ? tally->length : 0;
    for (int event = 0; watched->passes && event < BC_EVENT_COUNT; event++)
        rates->watched_events[event] += (double)watched->events[event] / (double)watched->passes;

    const bc_timed_passes *timed = tally->sampled ? tally->sampled : tally->opening;
    if (!timed)
        return;
    double weight = tally->sampled ? 1 : OPENING_WEIGHT;
    rates->instructions += weight * tally->length;
    for (int cause = 0; cause < BC_CAUSE_COUNT; cause++) {
        bc_event event = event_behind(cause);
        double cycles = weight * cycles_of(timed, tally->length, cause);
        if (event == BC_EVENT_COUNT) {
            rates->cycles[cause] += cycles / (double)timed->counts.passes;
        } else if (timed->counts.events[event] && timed->counts.events[event] < ENOUGH_EVENTS) {
            double events = weight * (double)timed->counts.events[event];
            rates->cycles[cause] +=
                fmin(cycles, events * most_cycles(&rates->table->parameters, event));
            rates->events[event] += events;
        }
    }
}

static double ratio(double a, double b)
{
    return b > 0 ? a / b : 0;
}

/* Over all the passes after the opening. */
static double estimate_events(const bc_tally *tally, const bc_rates *rates, bc_event event)
{
    const bc_counts *watched = &tally->watched;
    double each = watched->passes ? (double)watched->events[event] / (double)watched->passes
                                  : tally->length * ratio(rates->watched_events[event],
                                                          rates->watched_instructions);
    uint64_t others =
        tally->passes - tally->fresh.passes - (tally->opening ? tally->opening->counts.passes : 0);
    return (double)tally->fresh.events[event] + (each * (double)others);
}

static double untimed_cycles(const bc_tally *tally, const bc_rates *rates, bc_cause cause)
{
    const bc_timed_passes *sample = tally->sampled;
    double passes = (double)(tally->passes - bc_tally_timed_passes(tally));
    double sampled_cycles = cycles_of(sample, tally->length, cause);
    double scale = sample ? passes / (double)sample->counts.passes : 0;
    bc_event event = event_behind(cause);
    if (event == BC_EVENT_COUNT)
        return sample ? scale * sampled_cycles
                      : passes * tally->length * ratio(rates->cycles[cause], rates->instructions);
    double sampled_events = sample ? (double)sample->counts.events[event] : 0;
    double each = ratio(rates->cycles[cause], rates->events[event]);
    if (sampled_events > 0)
        each +=
            ((sampled_cycles / sampled_events) - each) * fmin(1, sampled_events / ENOUGH_EVENTS);
    each = fmin(each, most_cycles(&rates->table->parameters, event));
    double surplus = estimate_events(tally, rates, event) - ((1 + scale) * sampled_events);
    return fmax(0, (scale * sampled_cycles) + (each * surplus));
}

/* Whether an instruction can bear a cause that no timed pass has placed. */
static bool can_bear(const bc_tally *tally, const uint8_t *accesses, uint32_t index, bc_cause cause)
{
    switch (cause) {
    case BC_CAUSE_CODE_MISS:
        return index == 0;
    case BC_CAUSE_MISPREDICT:
        return index == tally->length - 1;
    case BC_CAUSE_FORWARDING:
    case BC_CAUSE_STORES:
    case BC_CAUSE_L2:
    case BC_CAUSE_L3:
    case BC_CAUSE_MEMORY:
    case BC_CAUSE_TLB:
        return accesses[index];
    default:
        return true;
    }
}

/* Shares cycles among the instructions as the timed passes did. */
static void spread(const bc_tally *tally, const uint8_t *accesses, bc_cause cause, double cycles,
                   double *unrounded, bc_charge *charges)
{
    double left = 0, bearers = 0;
    for (uint32_t i = 0; i < tally->length; i++) {
        left += (double)charges[i].cycles[cause];
        bearers += can_bear(tally, accesses, i, cause);
    }
    for (uint32_t i = 0; i < tally->length; i++) {
        double share = left > 0      ? (double)charges[i].cycles[cause] / left
                       : bearers > 0 ? can_bear(tally, accesses, i, cause) / bearers
                                     : 1.0 / tally->length;
        *unrounded += share * cycles;
        uint64_t whole = (uint64_t)*unrounded;
        *unrounded -= (double)whole;
        charges[i].cycles[cause] += whole;
    }
}

void bc_tally_estimate(const bc_tally *tally, const uint8_t *accesses, bc_rates *rates,
                       bc_charge *charges)
{
    for (uint32_t i = 0; i < tally->length; i++)
        for (int cause = 0; cause < BC_CAUSE_COUNT; cause++)
            charges[i].cycles[cause] =
                (tally->opening ? tally->opening->charges[i].cycles[cause] : 0) +
                (tally->sampled ? tally->sampled->charges[i].cycles[cause] : 0);
    bool all_timed = tally->passes == bc_tally_timed_passes(tally);
    for (int cause = 0; !all_timed && cause < BC_CAUSE_COUNT; cause++) {
        double cycles = untimed_cycles(tally, rates, cause);
        if (cycles > 0)
            spread(tally, accesses, cause, cycles, &rates->unrounded[cause], charges);
    }
    double entry = rates->table->parameters.kernel_entry;
    charges[tally->length - 1].cycles[BC_CAUSE_SERIAL] +=
        (uint64_t)(entry * (double)tally->system_calls);
    if (tally->faults)
        spread(tally, accesses, BC_CAUSE_TLB, entry * (double)tally->faults,
               &rates->unrounded[BC_CAUSE_TLB], charges);
}

void bc_tally_free(bc_tally *tally)
{

    free(tally->opening);
    free(tally->sampled);
    *tally = (bc_tally){0};
}
