/* The bimodal and gshare predictors: a table of two-bit counters. */
#include "branch/predictor.h"

#include <stdlib.h>
#include <string.h>

enum { WEAKLY_NOT_TAKEN = 1, WEAKLY_TAKEN = 2 };

typedef struct counters {
    bc_predictor base;
    uint64_t history;
    uint64_t index_mask;
    uint64_t history_mask; /* 0 for bimodal */
    uint8_t table[];
} counters;

static size_t run(bc_predictor *predictor, bc_branch *branches, size_t count)
{
    static const uint8_t next[2][4] = {{0, 0, 1, 2}, {1, 2, 3, 3}};
    counters *self = (counters *)predictor;
    uint64_t history = self->history;
    size_t misses = 0;
    for (bc_branch *branch = branches; branch < branches + count; branch++) {
        bool taken = branch->taken;
        uint8_t *counter = &self->table[(branch->address ^ history) & self->index_mask];
        branch->missed = (*counter >= WEAKLY_TAKEN) != taken;
        misses += branch->missed;
        *counter = next[taken][*counter];
        history = (history << 1 | taken) & self->history_mask;
    }
    self->history = history;
    return misses;
}

bc_predictor *bc_counters_create(unsigned bits, bool with_history)
{
    size_t size = (size_t)1 << bits;
    counters *self = malloc(sizeof *self + size);
    if (!self)
        return NULL;
    *self = (counters){.base = {.info.bytes = (size + 3) / 4, .run = run},
                       .index_mask = size - 1,
                       .history_mask = with_history ? size - 1 : 0};
    memset(self->table, WEAKLY_NOT_TAKEN, size);
    return &self->base;
}
