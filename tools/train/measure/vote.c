/* Finds the value that most timings agree on. */
#include "train/measure/vote.h"

#include "common/metrics.h"

#include <math.h>

enum { MAJORITY = 6 };

static const double CLOSE = 0.015; /* from the least to the greatest */
static const double NEAR = 0.035;  /* from the median */

double vote(double *values, size_t count, size_t least)
{
    if (count < least)
        return 0;
    double median = median_of(values, count), sum = 0;
    size_t agreeing = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(values[i] - median) < NEAR * median) {
            sum += values[i];
            agreeing++;
        }
    }
    if (agreeing >= MAJORITY || values[count - 1] - values[0] < CLOSE * median)
        return sum / (double)agreeing;
    return 0;
}
