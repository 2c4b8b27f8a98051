/* Turns time-stamp ticks into core cycles, and tells when the core is not ours alone. */
#ifndef TRAIN_MEASURE_CLOCK_H
#define TRAIN_MEASURE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <x86intrin.h>

static inline uint64_t clock_ticks(void)
{
    _mm_lfence();
    uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

/* What has been learned of this core. */
typedef struct core_clock {
    double overhead;         /* ticks that an empty timing takes */
    double multiply_latency; /* cycles */
    double quiet_nop_rate;   /* nops a cycle while the core's other thread is idle */
    double full_work_rate;   /* rounds of heavy work a cycle while the core is not throttled */
} core_clock;

typedef struct clock_reading {
    double cycles_per_tick;
    double nop_rate, work_rate;
} clock_reading;

/* Takes about a tenth of a second. */
core_clock clock_calibrate(void);
/* Takes a few microseconds. */
clock_reading clock_read(const core_clock *clock);
/* If `latest` shows a throttled core, works hard for a few milliseconds to lift that. Returns the
 * reading that is then the latest. */
clock_reading clock_warm_up(const core_clock *clock, clock_reading latest);
/* The cycles per tick between two readings, or 0 if a timing made there cannot be trusted. */
double clock_rate(const core_clock *clock, clock_reading before, clock_reading after);

#endif
