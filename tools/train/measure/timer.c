/* Times a program at two lengths, several times under each of several memory layouts, and gives
 * a label only where they agree. */
#include "train/measure/timer.h"

#include "train/measure/arena.h"
#include "train/measure/harness.h"
#include "train/measure/vote.h"

enum {
    SHORT_INSTRUCTIONS = 400, /* fills the pipeline; twice as many still fit the micro-op cache */
    SHORT_TRIPS = 300,
    LEAST_TICKS = 9000, /* of a short timing; the counter moves in steps of up to 40 */
    CACHED_PAGES = 7,
    MOST_ATTEMPTS = 60,
    MOST_FAILED_LAYOUTS = 2,
};

typedef struct experiment {
    const core_clock *clock;
    const program *prepared;
    unsigned iterations; /* of the short run; the long one has twice as many */
    run runs[RUN_LENGTHS];
} experiment;

static void load(experiment *trial, unsigned iterations)
{
    trial->iterations = iterations;
    harness_load(trial->prepared, iterations);
}

static void set_trips(const loop_control *loop, uint64_t *registers, unsigned trips)
{
    uint64_t distance = (uint64_t)loop->step * trips;
    if (loop->limit_register == NO_REGISTER)
        registers[loop->counter] = loop->limit - distance;
    else
        registers[loop->limit_register] = registers[loop->counter] + distance;
}

/* A loop may stop a trip early or late, so long as both runs do. The counter may be 32 bits. */
static bool ran_its_trips(const experiment *trial)
{
    const loop_control *loop = &trial->prepared->loop;
    uint32_t moved[RUN_LENGTHS];
    for (size_t i = 0; i < RUN_LENGTHS; i++)
        moved[i] = trial->runs[i].counter - trial->runs[i].registers[loop->counter];
    return moved[RUN_LONG] - moved[RUN_SHORT] == (uint32_t)(loop->step * trial->iterations);
}

static reason run_both(experiment *trial, uint32_t repeats)
{
    trial->runs[RUN_SHORT].repeats = trial->runs[RUN_LONG].repeats = repeats;
    reason why = harness_run(RUN_SHORT, &trial->runs[RUN_SHORT]);
    return why ? why : harness_run(RUN_LONG, &trial->runs[RUN_LONG]);
}

/* Also maps the pages and warms the caches. */
static reason enter_layout(experiment *trial, unsigned layout)
{
    const program *prepared = trial->prepared;
    run *runs = trial->runs;
    arena_reset(layout, runs[RUN_SHORT].registers);
    runs[RUN_LONG] = runs[RUN_SHORT];
    for (unsigned i = 0; prepared->is_loop && i < RUN_LENGTHS; i++)
        set_trips(&prepared->loop, runs[i].registers, trial->iterations << i);
    reason why = run_both(trial, 2);
    if (!why && prepared->is_loop && !ran_its_trips(trial))
        return REASON_UNCOUNTED_LOOP;
    return why;
}

/* A loop's exit is predicted on some runs and not on others. More trips drown that, where they
 * do not also walk out of the first-level cache. */
static void lengthen_loop(experiment *trial)
{
    if (enter_layout(trial, 0) || run_both(trial, 1))
        return;
    unsigned pages = arena_pages();
    uint64_t ticks = trial->runs[RUN_SHORT].ticks;
    for (; ticks < LEAST_TICKS; ticks *= 2) {
        trial->iterations *= 2;
        if (enter_layout(trial, 0) || (arena_pages() > pages && arena_pages() > CACHED_PAGES)) {
            trial->iterations /= 2;
            return;
        }
    }
}

/* Each timing follows a run of the same code, because the other length may have evicted it. */
static reason time_both(experiment *trial, uint32_t repeats)
{
    reason why = REASON_NONE;
    for (run_length length = RUN_SHORT; !why && length < RUN_LENGTHS; length++) {
        run *current = &trial->runs[length];
        current->repeats = 1;
        why = repeats > 1 ? harness_run(length, current) : REASON_NONE;
        current->repeats = repeats;
        why = why ? why : harness_run(length, current);
    }
    return why;
}

static timing time_layout(experiment *trial, unsigned layout)
{
    if (trial->prepared->is_loop)
        load(trial, trial->iterations);
    reason why = enter_layout(trial, layout);
    double samples[MOST_VOTES];
    size_t count = 0;
    uint32_t repeats = 1;
    clock_reading after = clock_read(trial->clock);
    for (int attempt = 0; !why && attempt < MOST_ATTEMPTS; attempt++) {
        unsigned pages = arena_pages();
        why = time_both(trial, repeats);
        double short_ticks = (double)trial->runs[RUN_SHORT].ticks;
        if (short_ticks < LEAST_TICKS) {
            repeats = (uint32_t)(repeats * 1.2 * LEAST_TICKS / short_ticks) + 1;
            continue;
        }
        clock_reading before = after;
        after = clock_read(trial->clock);
        double rate = clock_rate(trial->clock, before, after);
        if (why || rate == 0 || pages != arena_pages())
            continue;
        double ticks = (double)trial->runs[RUN_LONG].ticks - short_ticks;
        samples[count++] = ticks * rate / repeats / trial->iterations;
        double cycles = vote(samples, count);
        if (cycles > 0 || count == MOST_VOTES)
            return (timing){cycles > 0 ? REASON_NONE : REASON_UNSTABLE, cycles};
    }
    return (timing){why ? why : REASON_NOISY, 0};
}

timing time_program(const core_clock *clock, const program *prepared)
{
    experiment trial = {.clock = clock, .prepared = prepared};
    unsigned copies = (SHORT_INSTRUCTIONS + prepared->instructions - 1) / prepared->instructions;
    load(&trial, prepared->is_loop ? SHORT_TRIPS : copies);
    if (prepared->is_loop)
        lengthen_loop(&trial);

    double layouts[MOST_VOTES];
    size_t failures = 0;
    for (unsigned count = 0; count < MOST_VOTES;) {
        timing result = time_layout(&trial, count + failures);
        if (result.why == REASON_NOISY || (result.why && ++failures > MOST_FAILED_LAYOUTS))
            return result;
        if (result.why)
            continue;
        layouts[count++] = result.cycles;
        double cycles = vote(layouts, count);
        if (cycles > 0)
            return (timing){REASON_NONE, cycles};
    }
    return (timing){REASON_LAYOUT_DEPENDENT, 0};
}

reason try_program(const program *prepared)
{
    experiment trial = {.prepared = prepared};
    load(&trial, 1);
    return enter_layout(&trial, 0);
}
