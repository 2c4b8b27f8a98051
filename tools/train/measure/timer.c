/* Times a program at two lengths, several times under each of several memory layouts, and gives
 * a label only where they agree. */
#include "train/measure/timer.h"

#include "train/measure/arena.h"
#include "train/measure/harness.h"
#include "train/measure/vote.h"

#include <sys/param.h>

enum {
    /* A run's overhead varies by a few cycles, so it should be long; but twice the short run must
     * still fit the micro-op cache, which holds fewer instructions the longer they are. */
    LEAST_INSTRUCTIONS = 400,
    MOST_INSTRUCTIONS = 640,
    MOST_BYTES = 2048,
    SHORT_TRIPS = 300,
    LEAST_TICKS = 9000,    /* of a short timing; the counter moves in steps of up to 40 */
    MOST_WALKED_PAGES = 3, /* in half a run: 24 KB in all */
    LEAST_SAMPLES = 2,
    LEAST_LAYOUTS = 3,
    MOST_ATTEMPTS = 60,
    MOST_FAILED_LAYOUTS = 2,
};

typedef struct experiment {
    const core_clock *clock;
    const program *prepared;
    unsigned iterations; /* of the short run; the long one has twice as many */
    uint32_t repeats;    /* of each run, in one timing */
    run runs[RUN_LENGTHS];
} experiment;

static unsigned short_copies(const program *prepared)
{
    unsigned least = (LEAST_INSTRUCTIONS + prepared->instructions - 1) / prepared->instructions;
    if (prepared->accesses_memory) /* more copies may walk out of the first-level cache */
        return least;
    return MAX(least, MIN(MOST_INSTRUCTIONS / prepared->instructions, MOST_BYTES / prepared->size));
}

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

/* With several repeats, a timing follows a run of the same code, which the other length may have
 * evicted. */
static reason run_both(experiment *trial, uint32_t repeats)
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

/* Maps the pages, warms the caches and checks a loop's trips. */
static reason rehearse(experiment *trial)
{
    const program *prepared = trial->prepared;
    for (unsigned i = 0; prepared->is_loop && i < RUN_LENGTHS; i++)
        set_trips(&prepared->loop, trial->runs[i].registers, trial->iterations << i);
    reason why = run_both(trial, 1);
    if (!why && prepared->is_loop && !ran_its_trips(trial))
        return REASON_UNCOUNTED_LOOP;
    return why;
}

static void map_quiet_accesses(const program *prepared, const uint64_t *registers)
{
    for (size_t i = 0; i < prepared->quiet_access_count; i++) {
        const quiet_access *access = &prepared->quiet_accesses[i];
        uint64_t base = access->base == NO_REGISTER ? 0 : registers[access->base];
        uint64_t index = access->index == NO_REGISTER ? 0 : registers[access->index];
        arena_map(base + index * access->scale + access->displacement);
    }
}

static reason enter_layout(experiment *trial, unsigned layout)
{
    if (trial->prepared->is_loop)
        harness_load(trial->prepared, 1);
    arena_reset(layout, trial->runs[RUN_SHORT].registers);
    map_quiet_accesses(trial->prepared, trial->runs[RUN_SHORT].registers);
    trial->runs[RUN_LONG] = trial->runs[RUN_SHORT];
    return rehearse(trial);
}

/* The long run's second half shows whether the loop walks through more memory than the
 * first-level cache holds. */
static bool stays_in_cache(experiment *trial)
{
    unsigned trips = trial->iterations;
    trial->iterations = trips / 2;
    reason why = enter_layout(trial, 0);
    unsigned pages = arena_pages();
    trial->iterations = trips;
    why = why ? why : rehearse(trial);
    return why != REASON_TOO_MANY_PAGES && arena_pages() - pages <= MOST_WALKED_PAGES;
}

/* A loop's exit is predicted on some runs and not on others. More trips drown that, so long as
 * the loop stays in the cache. */
static void choose_trips(experiment *trial)
{
    if (!stays_in_cache(trial)) {
        /* No real loop walks the stack. A prologue closed into a loop keeps its trips, since
         * its cost depends on them and labels must be comparable. */
        if (trial->prepared->moves_stack)
            return;
        /* Predictors see the exit coming up to about 64 trips; no pair of runs straddles that. */
        static const unsigned fewer[] = {150, 76, 24, 12};
        for (size_t i = 0; i < sizeof fewer / sizeof *fewer; i++) {
            trial->iterations = fewer[i];
            if (stays_in_cache(trial))
                break;
        }
        return;
    }
    if (rehearse(trial)) /* again, now that no page is missing */
        return;
    for (uint64_t ticks = trial->runs[RUN_SHORT].ticks; ticks < LEAST_TICKS; ticks *= 2) {
        unsigned pages = arena_pages();
        trial->iterations *= 2;
        if (rehearse(trial) || arena_pages() - pages > MOST_WALKED_PAGES) {
            trial->iterations /= 2;
            return;
        }
    }
}

static timing time_layout(experiment *trial, unsigned layout)
{
    reason why = enter_layout(trial, layout);
    double samples[MOST_VOTES];
    size_t count = 0;
    clock_reading after = clock_read(trial->clock);
    for (int attempt = 0; !why && attempt < MOST_ATTEMPTS; attempt++) {
        unsigned pages = arena_pages();
        clock_reading before = clock_warm_up(trial->clock, after);
        why = run_both(trial, trial->repeats);
        after = clock_read(trial->clock);
        double short_ticks = (double)trial->runs[RUN_SHORT].ticks;
        double rate = clock_rate(trial->clock, before, after);
        if (short_ticks < LEAST_TICKS) {
            trial->repeats = (uint32_t)(trial->repeats * 1.1 * LEAST_TICKS / short_ticks) + 1;
        } else if (!why && rate > 0 && pages == arena_pages()) {
            double ticks = (double)trial->runs[RUN_LONG].ticks - short_ticks;
            samples[count++] = ticks * rate / trial->repeats / trial->iterations;
            double cycles = vote(samples, count, LEAST_SAMPLES);
            if (cycles > 0 || count == MOST_VOTES)
                return (timing){cycles > 0 ? REASON_NONE : REASON_UNSTABLE, cycles};
        }
    }
    return (timing){why ? why : REASON_NOISY, 0};
}

timing time_program(const core_clock *clock, const program *prepared)
{
    experiment trial = {.clock = clock, .prepared = prepared, .repeats = 1};
    load(&trial, prepared->is_loop ? SHORT_TRIPS : short_copies(prepared));
    if (prepared->is_loop)
        choose_trips(&trial);

    double layouts[MOST_VOTES];
    size_t failures = 0;
    for (unsigned count = 0; count < MOST_VOTES;) {
        timing result = time_layout(&trial, count + failures);
        if (result.why == REASON_NOISY || (result.why && ++failures > MOST_FAILED_LAYOUTS))
            return result;
        if (result.why)
            continue;
        layouts[count++] = result.cycles;
        double cycles = vote(layouts, count, LEAST_LAYOUTS);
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
