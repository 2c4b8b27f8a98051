/* What all the passes through one sequence cost. Every pass is counted. Some are watched, so their
 * misses and mispredictions are known, and fewer are timed. The rest is estimated from those. */
#ifndef BLOCKCOST_RUN_TALLY_H
#define BLOCKCOST_RUN_TALLY_H

#include "blockcost/pipeline.h"

typedef struct bc_counts {
    uint64_t passes;
    uint64_t events[BC_EVENT_COUNT];
} bc_counts;

typedef struct bc_timed_passes {
    bc_counts counts;
    uint64_t cycles;
    bc_charge charges[]; /* by instruction */
} bc_timed_passes;

/* Start with the length, and zeros. */
typedef struct bc_tally {
    uint32_t length;               /* in instructions */
    uint64_t passes;               /* of every kind */
    uint64_t faults, system_calls; /* of all of them */
    /* Passes after the opening whose events are known, timed or not: all of those amid code that
     * has seldom run, and others chosen by chance. */
    bc_counts fresh, watched;
    /* Passes at the start of a thread, which stand only for themselves; and passes chosen by
     * chance, which also stand for the untimed ones. NULL until there is one. */
    bc_timed_passes *opening, *sampled;
} bc_tally;

/* What cycles and events came to in the sequences that were timed, for use in those that were timed
 * seldom or never. Start with the table, and zeros. */
typedef struct bc_rates {
    const bc_table *table;
    double instructions, cycles[BC_CAUSE_COUNT], events[BC_EVENT_COUNT];
    double watched_instructions, watched_events[BC_EVENT_COUNT];
    double unrounded[BC_CAUSE_COUNT]; /* carried from each estimate to the next */
} bc_rates;

uint64_t bc_tally_timed_passes(const bc_tally *tally);
void bc_rates_add(bc_rates *rates, const bc_tally *tally);
/* Fills in each instruction's cycles over all passes. `accesses` is as for bc_sequence_new. Add
 * every tally to the rates first. */
void bc_tally_estimate(const bc_tally *tally, const uint8_t *accesses, bc_rates *rates,
                       bc_charge *charges);
void bc_tally_free(bc_tally *tally);

#endif
