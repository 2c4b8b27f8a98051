/* A chain of multiplies takes a known number of cycles whatever else runs, so it measures the
 * core's clock. A run of nops is as fast as the core can dispatch, so it halves as soon as the
 * core's other hardware thread has work. */
#include "train/measure/clock.h"

#include "common/metrics.h"

#include <math.h>

enum { UNROLL = 120, MULTIPLY_TRIPS = 16, NOP_TRIPS = 60, CALIBRATIONS = 8192 };

static const double CLOCK_TOLERANCE = 0.012;
static const double QUIET_SHARE = 0.93;

#define TIMED_LOOP(name, body)                                                                     \
    __attribute__((noinline)) static double name(unsigned trips)                                   \
    {                                                                                              \
        unsigned value = 1;                                                                        \
        uint64_t start = clock_ticks();                                                            \
        __asm__ volatile(".p2align 6\n1: .rept %c2\n" body "\n.endr\ndec %0\njnz 1b"               \
                         : "+r"(trips), "+a"(value)                                                \
                         : "i"(UNROLL)                                                             \
                         : "cc");                                                                  \
        return (double)(clock_ticks() - start);                                                    \
    }

TIMED_LOOP(time_adds, "add %1, %1")
TIMED_LOOP(time_multiplies, "imul %1, %1")
TIMED_LOOP(time_nops, ".byte 0x0f, 0x1f, 0x00")

clock_reading clock_read(const core_clock *clock)
{
    double multiplies = time_multiplies(MULTIPLY_TRIPS) - clock->overhead;
    double nops = time_nops(NOP_TRIPS) - clock->overhead;
    double cycles_per_tick = clock->multiply_latency * UNROLL * MULTIPLY_TRIPS / multiplies;
    return (clock_reading){cycles_per_tick, UNROLL * NOP_TRIPS / (nops * cycles_per_tick)};
}

core_clock clock_calibrate(void)
{
    static double samples[CALIBRATIONS];
    enum { FEW = 1024 };
    core_clock clock = {0};
    /* The counter moves in steps, which a mean sees through and a median does not. */
    for (size_t i = 0; i < FEW; i++)
        samples[i] = 2 * time_multiplies(1) - time_multiplies(2);
    median_of(samples, FEW);
    for (size_t i = FEW / 8; i < FEW - FEW / 8; i++)
        clock.overhead += samples[i] / (FEW * 0.75);

    /* 3 on nearly every core; an add takes 1 on all. */
    for (size_t i = 0; i < FEW; i++)
        samples[i] = time_multiplies(MULTIPLY_TRIPS) / time_adds(3 * MULTIPLY_TRIPS) * 3;
    clock.multiply_latency = round(median_of(samples, FEW));

    /* The very fastest readings are those whose multiplies were interrupted. */
    for (size_t i = 0; i < CALIBRATIONS; i++)
        samples[i] = clock_read(&clock).nop_rate;
    median_of(samples, CALIBRATIONS);
    clock.quiet_nop_rate = samples[CALIBRATIONS - CALIBRATIONS / 20];
    return clock;
}

bool clock_is_quiet(const core_clock *clock, clock_reading reading)
{
    return reading.nop_rate >= QUIET_SHARE * clock->quiet_nop_rate;
}

double clock_rate(const core_clock *clock, clock_reading before, clock_reading after)
{
    if (!clock_is_quiet(clock, before) || !clock_is_quiet(clock, after) ||
        fabs(before.cycles_per_tick / after.cycles_per_tick - 1) > CLOCK_TOLERANCE)
        return 0;
    return (before.cycles_per_tick + after.cycles_per_tick) / 2;
}
