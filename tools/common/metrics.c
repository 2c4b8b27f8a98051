/* How far predictions are from measurements. */
#include "common/metrics.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int compare_measured(const void *left, const void *right)
{
    return compare_numbers(&((const outcome *)left)->measured, &((const outcome *)right)->measured);
}

static int compare_predicted(const void *left, const void *right)
{
    return compare_numbers(&((const outcome *)left)->predicted,
                           &((const outcome *)right)->predicted);
}

static int compare_both(const void *left, const void *right)
{
    int order = compare_measured(left, right);
    return order ? order : compare_predicted(left, right);
}

static double tied_pairs(const outcome *sorted, size_t count,
                         int (*compare)(const void *, const void *))
{
    double pairs = 0, run = 0;
    for (size_t i = 1; i < count; i++) {
        run = compare(&sorted[i - 1], &sorted[i]) ? 0 : run + 1;
        pairs += run;
    }
    return pairs;
}

/* Merge-sorts by prediction, and returns how many pairs were out of order. */
static double sort_counting_inversions(outcome *items, outcome *spare, size_t count)
{
    if (count < 2)
        return 0;
    size_t half = count / 2;
    double inversions = sort_counting_inversions(items, spare, half) +
                        sort_counting_inversions(items + half, spare, count - half);
    for (size_t left = 0, right = half, out = 0; out < count; out++) {
        if (right == count || (left < half && items[left].predicted <= items[right].predicted)) {
            spare[out] = items[left++];
        } else {
            spare[out] = items[right++];
            inversions += (double)(half - left);
        }
    }
    memcpy(items, spare, count * sizeof *items);
    return inversions;
}

/* Knight's algorithm. */
static double kendall_tau(const outcome *outcomes, size_t count)
{
    outcome *sorted = allocate(2 * count, sizeof *sorted);
    memcpy(sorted, outcomes, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_both);
    double pairs = (double)count * (double)(count - 1) / 2;
    double tied_measured = tied_pairs(sorted, count, compare_measured);
    double tied_both = tied_pairs(sorted, count, compare_both);
    double discordant = sort_counting_inversions(sorted, sorted + count, count);
    double tied_predicted = tied_pairs(sorted, count, compare_predicted);
    free(sorted);
    double untied = pairs - tied_measured - tied_predicted + tied_both;
    double scale = sqrt((pairs - tied_measured) * (pairs - tied_predicted));
    return scale > 0 ? (untied - 2 * discordant) / scale : NAN;
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double relative_error(outcome outcome)
{
    return fabs(outcome.predicted - outcome.measured) / outcome.measured;
}

metrics metrics_of(const outcome *outcomes, size_t count)
{
    metrics result = {.count = count, .kendall_tau = NAN};
    if (!count)
        return result;
    double *errors = allocate(count, sizeof *errors);
    for (size_t i = 0; i < count; i++) {
        errors[i] = relative_error(outcomes[i]);
        result.mean_relative_error += errors[i];
        result.mean_absolute_error += fabs(outcomes[i].predicted - outcomes[i].measured);
        result.share_far_off += errors[i] > 0.3;
    }
    result.mean_relative_error /= (double)count;
    result.mean_absolute_error /= (double)count;
    result.share_far_off /= (double)count;
    result.median_relative_error = median_of(errors, count);
    result.kendall_tau = kendall_tau(outcomes, count);
    free(errors);
    return result;
}

metrics score_table(const bc_table *table, const label *labels, size_t count, bc_options options)
{
    outcome *outcomes = allocate(count, sizeof *outcomes);
    size_t scored = 0;
    for (size_t i = 0; i < count; i++) {
        options.mode = labels[i].mode;
        bc_cost cost;
        if (bc_predict(table, labels[i].code, labels[i].size, &options, &cost) == BC_OK)
            outcomes[scored++] = (outcome){labels[i].cycles, cost.cycles};
    }
    metrics result = scored ? metrics_of(outcomes, scored) : (metrics){0};
    free(outcomes);
    return result;
}
