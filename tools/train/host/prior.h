/* Chooses the table from which a fit starts. */
#ifndef TRAIN_HOST_PRIOR_H
#define TRAIN_HOST_PRIOR_H

#include "common/labels.h"

/* The shipped table for `cpu` if it has its own; otherwise the one that is nearest to the labels
 * that are not held out. */
const char *choose_prior(const char *cpu, const label *labels, size_t count);

#endif
