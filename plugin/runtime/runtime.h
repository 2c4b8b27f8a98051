/* The contract between instrumented code and the profile runtime.
 *
 * Each thread has its own array of 64-bit cells for each module, so counting needs no locked
 * instruction. After the fixed cells come the functions, in the order of the module's description:
 * one cell for calls, then for each site one cell a way and CELLS_AFTER_WAYS more. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include <stdint.h>

enum {
    CELL_MASK,  /* a site calls blockcost_profile_event when its new count & this is 0 */
    CELL_SPARE, /* counts arrivals at a switch's target from anywhere else */
    FIXED_CELLS,
};

/* Weighted by the share of the run that each sample stands for. */
enum { CELL_SAMPLED, CELL_MISSED, CELLS_AFTER_WAYS };

/* In place of a number of ways. */
enum { WAYS_OF_SELECT = 0 };

#pragma GCC visibility push(default)

/* Returns this thread's cells, and stores them in the module's thread-local `slot`. `description`
 * is a profile with every count 0, and `identity` its hash. */
uint64_t *blockcost_profile_attach(uint64_t **slot, const char *description, uint64_t identity,
                                   uint32_t cell_count);
/* `site` is the site's first cell, and `cell` the one just counted. */
void blockcost_profile_event(uint64_t *cells, uint32_t site, uint32_t ways, uint32_t cell);
/* Adds what has been counted since the last call to the profile. Safe in a signal handler. */
void blockcost_profile_write(void);

#pragma GCC visibility pop

#endif
