/* The way into the kernel and back, as the cheapest of system calls takes it. */
#include "train/calibrate/sizes.h"
#include "train/measure/stopwatch.h"

#include <unistd.h>

enum { CALLS = 16, SAMPLES = 101 };

static void call_kernel(void *context)
{
    (void)context;
    for (int i = 0; i < CALLS; i++)
        getppid();
}

void measure_kernel_entry(const core_clock *clock, bc_parameters *core)
{
    core->kernel_entry = (float)(stopwatch_cycles(clock, call_kernel, NULL, SAMPLES) / CALLS);
}
