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
} core_clock;

typedef struct clock_reading {
    double cycles_per_tick;
    double nop_rate;
} clock_reading;

/* Takes about a twentieth of a second. */
core_clock clock_calibrate(void);
/* Takes a few microseconds. */
clock_reading clock_read(const core_clock *clock);
bool clock_is_quiet(const core_clock *clock, clock_reading reading);
/* The cycles per tick between two readings, or 0 if a timing made there cannot be trusted. */
double clock_rate(const core_clock *clock, clock_reading before, clock_reading after);

#endif
