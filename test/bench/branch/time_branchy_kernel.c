/* Prints the cycles that one call of a kernel takes. A profiling build of the library runs here
 * too, so that it sees the same data.
 *
 *     time_branchy_kernel LIBRARY KERNEL sorted|periodic|random CALLS
 */
#include "common/memory.h"
#include "common/metrics.h"
#include "common/options.h"
#include "train/measure/clock.h"

#include <dlfcn.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>

/* Too many random values for a CPU to learn by heart, and few enough for its L2 cache. */
enum { COUNT = 1 << 16, PERIOD = 24, WARM_UP_CALLS = 3, TRIES_A_CALL = 200 };
enum { SORTED, PERIODIC, RANDOM };

typedef long kernel_function(const int *data, long count, int *scratch);

static void fill(int *data, int pattern)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < COUNT; i++)
        if (pattern == SORTED)
            data[i] = i / (COUNT / 256);
        else if (pattern == PERIODIC && i >= PERIOD)
            data[i] = data[i - PERIOD];
        else
            data[i] = (int)(erand48(seed) * 256);
}

int main(int argc, char **argv)
{
    static int data[COUNT];
    static int scratch[COUNT];
    if (argc != 5)
        error(2, 0, "usage: time_branchy_kernel LIBRARY KERNEL sorted|periodic|random CALLS");
    void *library = dlopen(argv[1], RTLD_NOW);
    kernel_function *kernel = library ? (kernel_function *)dlsym(library, argv[2]) : NULL;
    if (!kernel) {
        error(0, 0, "%s", dlerror());
        return 2;
    }
    fill(data, option_choice("the data", argv[3], "sorted|periodic|random"));
    size_t calls = (size_t)option_integer("CALLS", argv[4], 1, 1 << 20);

    core_clock clock = clock_calibrate();
    double *cycles = allocate(calls, sizeof *cycles);
    for (int i = 0; i < WARM_UP_CALLS; i++)
        kernel(data, COUNT, scratch);
    for (size_t i = 0, tries = 0; i < calls; tries++) {
        if (tries > TRIES_A_CALL * calls)
            error(2, 0, "the machine is too noisy");
        clock_reading before = clock_warm_up(&clock, clock_read(&clock));
        uint64_t start = clock_ticks();
        kernel(data, COUNT, scratch);
        uint64_t ticks = clock_ticks() - start;
        cycles[i] = (double)ticks * clock_rate(&clock, before, clock_read(&clock));
        i += cycles[i] > 0;
    }
    printf("%.0f\n", median_of(cycles, calls));
    free(cycles);
    return 0;
}
