/* Turns a listing's measurements into a table's weights. */
#ifndef TRAIN_PRIORS_DERIVE_H
#define TRAIN_PRIORS_DERIVE_H

#include "cores.h"
#include "listing.h"

/* Adds a form to `table` for each listed one that the core has. */
void derive_forms(bc_table *table, const core *facts, const listing *list);

#endif
