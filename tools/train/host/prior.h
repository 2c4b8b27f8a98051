/* Scores tables against labels, to choose where a fit starts and to show what it gained. */
#ifndef TRAIN_HOST_PRIOR_H
#define TRAIN_HOST_PRIOR_H

#include "common/labels.h"
#include "common/metrics.h"

metrics score_table(const bc_table *table, const label *labels, size_t count);
/* The shipped table for `cpu` if it has its own; otherwise the one that is nearest to the labels
 * that are not held out. */
const char *choose_prior(const char *cpu, const label *labels, size_t count);

#endif
