/* A block made ready to run: all that the sandbox needs to know of it. */
#ifndef TRAIN_MEASURE_PROGRAM_H
#define TRAIN_MEASURE_PROGRAM_H

#include "common/instruction.h"
#include "train/measure/reason.h"

enum {
    BLOCK_LIMIT = 4096, /* bytes */
    PROGRAM_LIMIT = BLOCK_LIMIT + 16,
    QUIET_ACCESS_LIMIT = 32,
    PATCH_LIMIT = BLOCK_LIMIT / 4,
};

/* A change that each copy of the block needs. */
typedef struct patch {
    enum { PATCH_RIP_RELATIVE, PATCH_FS_PREFIX } kind;
    uint16_t offset; /* of the displacement or prefix */
    uint16_t end;    /* of the instruction */
    uint16_t slot;   /* where a rip-relative operand points, within the page of globals */
} patch;

/* How to make a loop run a chosen number of trips: it ends when `counter` reaches its limit. */
typedef struct loop_control {
    int counter;
    int limit_register; /* NO_REGISTER if `limit` is a constant */
    int64_t limit;
    int64_t step;
} loop_control;

/* An address that a prefetch or a masked move uses. These raise no fault on a missing page, but
 * can take hundreds of cycles over it, so the page is mapped beforehand. */
typedef struct quiet_access {
    int base, index; /* registers, or NO_REGISTER */
    int scale, displacement;
} quiet_access;

typedef struct program {
    uint32_t size, instructions, patch_count, quiet_access_count;
    bool is_loop, accesses_memory, moves_stack;
    loop_control loop;
    quiet_access quiet_accesses[QUIET_ACCESS_LIMIT];
    uint8_t code[PROGRAM_LIMIT];
    patch patches[PATCH_LIMIT];
} program;

#endif
