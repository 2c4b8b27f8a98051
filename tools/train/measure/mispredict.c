/* Times one branch on random data, which it mispredicts half the time, and on alternating data,
 * which it takes as often and never mispredicts. */
#include "train/measure/mispredict.h"

#include "common/metrics.h"
#include "train/random.h"

enum { BRANCHES = 4096, SAMPLES = 201, MOST_ATTEMPTS = 100000 };

__attribute__((noinline)) static double time_branches(const uint8_t *data)
{
    const uint8_t *end = data + BRANCHES;
    unsigned taken = 0;
    uint64_t start = clock_ticks();
    __asm__ volatile(".p2align 6\n"
                     "1:  cmpb $0, (%0)\n"
                     "    je 2f\n"
                     "    inc %1\n"
                     "2:  inc %0\n"
                     "    cmp %2, %0\n"
                     "    jne 1b"
                     : "+&r"(data), "+&r"(taken)
                     : "r"(end)
                     : "cc", "memory");
    return (double)(clock_ticks() - start);
}

double measure_mispredict_penalty(const core_clock *clock)
{
    uint8_t alternating[BRANCHES], random[BRANCHES];
    double samples[SAMPLES];
    size_t count = 0;
    uint64_t state = 1;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && count < SAMPLES; attempt++) {
        /* New data every time, or the predictor learns it. */
        for (size_t i = 0; i < BRANCHES; i++) {
            alternating[i] = i & 1;
            random[i] = random_next(&state) & 1;
        }
        time_branches(alternating);
        clock_reading before = clock_warm_up(clock, clock_read(clock));
        double predicted = time_branches(alternating);
        double ticks = time_branches(random) - predicted;
        double rate = clock_rate(clock, before, clock_read(clock));
        if (rate > 0)
            samples[count++] = ticks * rate / (BRANCHES / 2.0);
    }
    return count == SAMPLES ? median_of(samples, count) : 0;
}
