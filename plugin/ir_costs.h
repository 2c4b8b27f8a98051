/* A function's costs in terms of its IR blocks. */
#ifndef PLUGIN_IR_COSTS_H
#define PLUGIN_IR_COSTS_H

#include <llvm-c/Types.h>
#include <stdint.h>

struct ir_block {
    LLVMBasicBlockRef block;
    double cycles;    /* for one run */
    double frequency; /* runs per call */
    const char *bottleneck;
};

struct ir_function {
    LLVMValueRef function;
    double cycles;
    const char *table;
    struct ir_block *blocks; /* in the function's order */
    uint32_t block_count;
    int32_t *owners; /* for each machine block, the index of the IR block that pays for it */
};

#endif
