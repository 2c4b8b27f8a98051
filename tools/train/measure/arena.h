/* The memory that a block sees. It exists only in the sandboxed worker. */
#ifndef TRAIN_MEASURE_ARENA_H
#define TRAIN_MEASURE_ARENA_H

#include "common/instruction.h"
#include "train/measure/reason.h"

/* All are below 2 GB, so that 32-bit arithmetic and scaled indexes still give addresses. The
 * worker's own memory lies far above, at random addresses. */
enum {
    PAGE_SIZE_BYTES = 4096,
    ARENA_GLOBALS = 0x6e000000,
    ARENA_THREAD_POINTER = 0x6e803800,
    ARENA_CODE = 0x70000000,
};

/* Drops every page, and draws the first register values and the memory contents for `layout`. */
void arena_reset(unsigned layout, uint64_t registers[GENERAL_REGISTERS]);
/* Maps and fills the page at a faulting address. Safe in a signal handler. */
reason arena_map(uintptr_t address);
unsigned arena_pages(void);

#endif
