/* The memory of one comparison, which serves one function after another. */
#ifndef BLOCKCOST_PROGRAM_WORKSPACE_H
#define BLOCKCOST_PROGRAM_WORKSPACE_H

#include "blockcost/function.h"
#include "function/arena.h"

#include <setjmp.h>

/* The most functions that one comparison analyses: the pair, and callees. */
enum { BC_MOST_ANALYSES = 96 };

/* Start with the table and all zeros. One thread at a time may use it. */
typedef struct bc_workspace {
    const bc_table *table;
    bc_arena *arena;
    bc_pool *pool;
    bc_binding bindings[3];
    bc_record records[BC_MOST_ANALYSES];
    bc_function_cost costs[BC_MOST_ANALYSES];
    jmp_buf out_of_memory;
} bc_workspace;

/* Takes back what the last job was given, and runs this one. If memory runs out the job ends there,
 * so it must hold none but the workspace's. */
bc_status bc_workspace_run(bc_workspace *work, void (*job)(bc_workspace *work, void *context),
                           void *context);
void bc_workspace_free(bc_workspace *work);

/* For the running job. */
void bc_require_memory(bc_workspace *work, bool enough);
/* Zeroed. */
__attribute__((returns_nonnull)) void *bc_take_from(bc_workspace *work, bc_arena **arena,
                                                    size_t count, size_t size);
#define BC_TAKE(work, type, count) ((type *)bc_take_from(work, &(work)->arena, count, sizeof(type)))

#endif
