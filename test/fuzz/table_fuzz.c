/* Weight tables: whichever one parses must give sane costs. */
#include "blockcost.h"

#include <math.h>
#include <stdlib.h>

static void cost_a_block(const bc_table *table)
{
    /* add %rax,(%rdi); imul %rax,%rax; vaddps %ymm0,%ymm0,%ymm0; push %rax; dec %rcx; jne start */
    static const uint8_t code[] = {0x48, 0x01, 0x07, 0x48, 0x0f, 0xaf, 0xc0, 0xc5, 0xfc,
                                   0x58, 0xc0, 0x50, 0x48, 0xff, 0xc9, 0x75, 0xef};
    bc_instruction instructions[sizeof code];
    bc_step steps[sizeof code];
    size_t count;
    if (bc_decode(table, code, sizeof code, instructions, sizeof code, &count) != BC_OK)
        abort();
    for (int i = 0; i < 8; i++) {
        bc_options options = {.mode = (bc_mode)(i & 3), .model = (bc_model)(i >> 2)};
        bc_cost cost;
        if (bc_explain(table, instructions, count, &options, &cost, steps) != BC_OK ||
            !isfinite(cost.cycles) || cost.cycles < 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bc_table *table;
    bc_error error = {0};
    if (bc_table_parse((const char *)data, size, &table, &error) == BC_OK) {
        cost_a_block(table);
        bc_table_close(table);
    } else if (!*error.message) {
        abort();
    }
    return 0;
}
