/* How far predictions are from measurements. */
#ifndef COMMON_METRICS_H
#define COMMON_METRICS_H

#include "common/labels.h"

#include <stddef.h>

typedef struct outcome {
    double measured; /* positive */
    double predicted;
} outcome;

/* Shares and relative errors are fractions, not percentages. */
typedef struct metrics {
    size_t count;
    double mean_relative_error; /* MAPE */
    double median_relative_error;
    double mean_absolute_error;
    double share_far_off; /* by over 30% */
    double kendall_tau;   /* tau-b; NAN if either side is constant */
} metrics;

double relative_error(outcome outcome);
/* Takes n log n time. */
metrics metrics_of(const outcome *outcomes, size_t count);
/* Sorts `values`. `count` must not be 0. */
double median_of(double *values, size_t count);
/* Costs each label in its own mode. All zeros if none decodes. */
metrics score_table(const bc_table *table, const label *labels, size_t count, bc_options options);

#endif
