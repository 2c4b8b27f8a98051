/* The optimiser for a table's physical weights.
 *
 * A form's weight is its prior, plus a shift that it shares with all forms of equal priors, plus
 * a shift of its own. Both shifts pay for their size, so a form leaves its prior only on the
 * evidence of several blocks, and a rare form follows its family. */
#ifndef TRAIN_FIT_WEIGHTS_H
#define TRAIN_FIT_WEIGHTS_H

#include "samples.h"

typedef struct weight_trainer weight_trainer;

/* The samples' forms must all be in memory already. */
weight_trainer *weights_start(bc_table *table, const sample *samples, size_t count);
/* Where to add the loss's slope by each of a form's weights. Call once for each occurrence. */
float *weights_gradient(weight_trainer *trainer, const bc_form *form);
void weights_add_parameter_slope(weight_trainer *trainer, size_t parameter, float slope);
void weights_step(weight_trainer *trainer, float rate);
/* Brings every form up to date, and frees the trainer. */
void weights_finish(weight_trainer *trainer);

#endif
