/* Fits a table to labels. */
#ifndef TRAIN_FIT_FIT_H
#define TRAIN_FIT_FIT_H

#include "common/labels.h"

/* All zeros, but for `cpu`, gives the defaults. */
typedef struct fit_options {
    const char *cpu;  /* the name that the table gets */
    const char *data; /* what its header says of the labels; NULL for their number alone */
    bc_alias alias;
    uint64_t seed;
    bool tuning;                 /* leave the tuning tenth out too, and score on that */
    bool keep_full, keep_linear; /* as in the prior */
    bool no_floor, no_trim;      /* for the linear model */
    bool no_correction;          /* for the full one */
} fit_options;

int fit_command(int argc, char **argv);

/* Turns `table`, the prior, into the fitted table, with its held-out error in the header
 * (bc_table_describe). Trains on the labels that are not held out. Reports a failure and returns
 * false. Save the result with table_write, and close it: cost code with the saved table. */
bool fit_table(bc_table *table, const label *labels, size_t count, const fit_options *options);

#endif
