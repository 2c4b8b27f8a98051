/* The blocks that `host` times. */
#ifndef TRAIN_HOST_PLAN_H
#define TRAIN_HOST_PLAN_H

#include "train/blocks.h"

typedef enum block_source {
    SOURCE_PROGRAMS,
    SOURCE_CLOSED, /* programs' blocks, made into loops */
    SOURCE_LOOPS,  /* programs' own loops */
    SOURCE_PROBES,
    SOURCE_RANDOM,
    SOURCE_COUNT,
} block_source;

/* The sources are interleaved, so that the rate so far predicts the time left. */
typedef struct host_plan {
    block_list blocks;
    block_source *sources; /* one for each block */
    size_t counts[SOURCE_COUNT];
    size_t forms, files;
} host_plan;

/* Plans at most `budget` blocks, the same each time. Real code comes from `programs` or, if there
 * are none, from the system. Returns false after reporting an unreadable one. */
bool plan_make(host_plan *plan, size_t budget, char *const *programs, size_t program_count);
void plan_free(host_plan *plan);

#endif
