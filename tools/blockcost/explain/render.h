/* Prints a block's explanation. */
#ifndef BLOCKCOST_EXPLAIN_RENDER_H
#define BLOCKCOST_EXPLAIN_RENDER_H

#include "blockcost.h"
#include "common/disassemble.h"

typedef struct explanation {
    const bc_table *table;
    bc_options options;
    bc_cost cost;
    const uint8_t *code;
    const bc_instruction *instructions;
    const bc_step *steps;
    size_t count;
} explanation;

void render_explanation(const explanation *e, assembly_syntax syntax);

#endif
