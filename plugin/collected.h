/* A function's record, and what ties its blocks back to the compiler's. */
#ifndef PLUGIN_COLLECTED_H
#define PLUGIN_COLLECTED_H

#include "machine.h"

struct origin {
    uint32_t number; /* N in the assembly's %bb.N and .LBB0_N */
    int32_t ir_block;
    struct place start;  /* of its first instruction that has one */
    struct place branch; /* of its last conditional branch */
    /* Those two are in the user's code. This is where that branch was written, which may be in a
     * standard library's header. */
    struct place written;
};

/* What a record lacks of its function's inline assembly, as a set of bits. */
enum { ASSEMBLY_UNSEEN = 1, ASSEMBLY_BRANCHES = 2 };

struct collected {
    LLVMValueRef function;
    int32_t index;
    bc_record record;
    struct origin *origins; /* one for each of the record's blocks */
    unsigned assembly;
};

#endif
