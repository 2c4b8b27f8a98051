/* A costed function's instructions, as people read them. */
#ifndef REPORT_LISTING_H
#define REPORT_LISTING_H

#include "blockcost/costing/costing.h"
#include "common/disassemble.h"

typedef struct listed_instruction {
    uint32_t block, offset;
    char *text;    /* with block labels and symbols in place of addresses */
    double cycles; /* its share of its block's, per call */
    bool critical; /* on the chain that limits its loop */
    bool unknown, jumps;
} listed_instruction;

typedef struct listing {
    listed_instruction *instructions; /* by offset */
    size_t count, capacity;
} listing;

listing list_function(const costed_function *function, bool snippet, assembly_syntax syntax);
void listing_free(listing *list);

#endif
