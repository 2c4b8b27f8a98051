/* A collected function with its costs, as remarks, metadata and printing all need them. */
#ifndef PLUGIN_COSTED_H
#define PLUGIN_COSTED_H

#include "collected.h"
#include "settings.h"

/* Starts as all zeros, and may be reused. */
struct costed {
    struct collected *function;
    const struct settings *settings;
    const bc_table *table;
    bc_function_options options;
    bc_function_cost cost;
    /* For each block, what limits it: its loop if it is on that loop's likeliest path, otherwise
     * the block alone. */
    const bc_cost **limits;
};

void costed_free(struct costed *costed);

struct ranked {
    double cycles; /* per call */
    uint32_t block;
};

/* Puts the costliest first, if the user asked for only the hottest. */
void rank_blocks(const struct settings *settings, struct ranked *blocks, uint32_t count);

#endif
