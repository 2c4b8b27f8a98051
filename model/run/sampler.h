/* Chooses how closely to model each pass of a thread.
 *
 * The thread's opening is timed whole. After that come samples: L1 is refilled, the caches and
 * predictors are warmed, then watched, and then the pipeline is filled and timed. Between samples,
 * passes are skipped: see skipped.h. Code that has seldom run is never skipped, so the predictors
 * meet it as they would on hardware.
 *
 * A sample starts when one sequence has run a certain number of instructions, not when the thread
 * has. So extra work in one place, such as reading a longer environment, moves no sample elsewhere,
 * and two runs time the same passes. */
#ifndef BLOCKCOST_RUN_SAMPLER_H
#define BLOCKCOST_RUN_SAMPLER_H

#include "run/pages.h"
#include "run/tally.h"

enum {
    BC_LONGEST_SAMPLED_SEQUENCE = 64,
    BC_OPENING = 1000000, /* instructions */
    BC_FILTER_LINES = 1024,
    BC_UPPER_UNCHANGED = UINT8_MAX,
};

/* All that a skipped pass needs to know of its sequence. */
typedef struct bc_outline {
    uint64_t address;
    uint16_t size, address_count;
    uint8_t length; /* in instructions */
    uint8_t flow;   /* of the last */
    uint8_t upper;  /* the bc_upper_halves that it leaves, or BC_UPPER_UNCHANGED */
} bc_outline;

/* Counts the passes through a sequence on one core. */
typedef struct bc_counter {
    bc_outline outline;
    bc_tally *tally;
    uint64_t passes;  /* counted, and not yet added to the tally */
    int32_t quiet;    /* instructions that it may run before the sampler must see it */
    int32_t deferred; /* further instructions, before it starts a sample */
    uint32_t random;
    float typical; /* the rough cycles of a pass, by which they are shared among callers */
    uint8_t doubt; /* right predictions, before its branch is left to the samples alone */
    uint8_t youth; /* passes that are still not to be skipped */
    bool steady;
} bc_counter;

/* Start with the first three fields, and zeros. All lengths are in instructions. */
typedef struct bc_sampler {
    bc_pipeline *pipeline;
    bc_pages *pages; /* of the process */
    int64_t opening_left;
    int64_t opening_added; /* for code that may run longer in another environment */
    int64_t skip_left;     /* positive only while skipping */
    int64_t sample_left, warming_left;
    int64_t fresh_for; /* how long it has been amid code that has seldom run */
    int64_t overdue;   /* `skip_left`, while not skipping */
    int64_t granted;   /* all that has been added to `skip_left` */
    uint32_t random;
    bool approaching; /* a sample starts when `overdue` runs out */
    bool out_of_memory;
    /* The lines that skipped passes touched last. */
    uint32_t filter[BC_FILTER_LINES], code_filter[BC_FILTER_LINES];
    /* Where what does not count goes. */
    bc_charge spare_charges[BC_LONGEST_SAMPLED_SEQUENCE];
} bc_sampler;

bc_outline bc_outline_of(const bc_sequence *sequence);
/* `seed` is a hash of what the sequence is, which should not change when it moves. Only a `steady`
 * sequence starts samples: one that is likely to run equally often in every environment. */
bc_counter bc_counter_open(bc_outline outline, bc_tally *tally, uint32_t seed, bool steady);
/* Adds the counter's passes to its tally. */
void bc_counter_settle(bc_counter *counter);

/* A predictor learns from every outcome of a branch that it often misses. Shown only the samples,
 * it would miss up to a third more. */
static inline void bc_counter_note_branch(bc_counter *counter, bool mispredicted)
{
    enum { DOUBT = 48 };
    counter->doubt = mispredicted ? DOUBT : counter->doubt - (counter->doubt > 0);
}

/* Call it for each pass through the whole of a counter's sequence. After true, give the pass to
 * bc_sampler_catch_up before the next bc_sampler_run. After false, give the pass to
 * bc_sampler_run. */
static inline bool bc_sampler_skips(bc_sampler *sampler, bc_counter *counter, bool counted)
{
    counter->passes += counted;
    counter->quiet -= counter->outline.length;
    sampler->skip_left -= counter->outline.length;
    return (counter->quiet | sampler->skip_left) >= 0 && (sampler->opening_left <= 0 || !counted);
}

/* How many instructions it has been given. */
static inline uint64_t bc_sampler_instructions(const bc_sampler *sampler)
{
    return (uint64_t)(sampler->granted - sampler->skip_left);
}

/* Gives the core the state of the upper halves that an untimed pass leaves. */
void bc_leave_upper_halves(bc_sampler *sampler, const bc_outline *outline);
/* The kernel has changed the pages of those bytes. */
void bc_sampler_map(bc_sampler *sampler, uint64_t start, uint64_t size, bc_page_state state);
/* Returns the pass's cycles, or their rough figure. */
float bc_sampler_run(bc_sampler *sampler, bc_counter *counter, const bc_pass *pass, bool counted);

#endif
