/* Measures the core's widths, queues, caches and branch unit. Each function sets the parameters
 * that it can tell, and leaves the others. Call them in this order: each reads what the earlier
 * ones found. */
#ifndef TRAIN_CALIBRATE_SIZES_H
#define TRAIN_CALIBRATE_SIZES_H

#include "table/parameters.h"
#include "train/measure/clock.h"

/* A circle of pointers through more memory than the caches hold. */
typedef struct far_memory {
    uint8_t *start;
    size_t size;
    void *places[2]; /* far apart, and in no cache */
} far_memory;

void measure_widths(const core_clock *clock, bc_parameters *core);
/* Fills `far`, whose pages the caller unmaps. */
void measure_caches(const core_clock *clock, bc_parameters *core, far_memory *far);
void measure_tlbs(const core_clock *clock, bc_parameters *core);
void measure_queues(const core_clock *clock, bc_parameters *core, far_memory *far);
void measure_branch_unit(const core_clock *clock, bc_parameters *core);
void measure_kernel_entry(const core_clock *clock, bc_parameters *core);

#endif
