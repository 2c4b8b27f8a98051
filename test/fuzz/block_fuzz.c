/* Blocks: the input as a line of hex, and as machine code through every path of the library. */
#include "blockcost.h"
#include "common/disassemble.h"
#include "common/hex.h"
#include "common/memory.h"
#include "common/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_hex(const uint8_t *data, size_t size)
{
    uint8_t *code = allocate(size / 2, 1);
    size_t parsed;
    hex_parse((const char *)data, size, code, &parsed);
    require(parsed <= size / 2);
    free(code);

    char *text = allocate(2 * size, 1);
    code = allocate(size, 1);
    hex_format(text, data, size);
    require(!hex_parse(text, 2 * size, code, &parsed));
    require(parsed == size && !memcmp(code, data, size));
    free(text);
    free(code);
}

/* The three ways to cost a block must agree. */
static void check_code(const bc_table *table, const bc_options *options, const uint8_t *code,
                       size_t size)
{
    bc_instruction *instructions = allocate(size, sizeof *instructions);
    size_t count, good_size = 0;
    bc_cost raw, decoded, explained;
    require(bc_decode(table, code, size, instructions, size, &count) ==
            bc_predict(table, code, size, options, &raw));
    for (size_t i = 0; i < count; i++) {
        char text[DISASSEMBLY_SIZE];
        require(disassemble(code + good_size, size - good_size, 0, (assembly_syntax)(size & 1),
                            text) == instructions[i].length);
        good_size += instructions[i].length;
    }
    bc_step *steps = allocate(count, sizeof *steps);
    if (count) {
        require(bc_predict(table, code, good_size, options, &raw) == BC_OK);
        require(bc_predict_decoded(table, instructions, count, options, &decoded) == BC_OK);
        require(bc_explain(table, instructions, count, options, &explained, steps) == BC_OK);
        require(isfinite(raw.cycles) && raw.cycles >= 0 && raw.instructions == count);
        require(raw.cycles == decoded.cycles && raw.cycles == explained.cycles);
    }
    free(steps);
    free(instructions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const cpus[] = {"znver3", "skylake", "haswell", "x86-64-v4"};
    static bc_table *tables[4];
    check_hex(data, size);
    if (!size)
        return 0;
    unsigned choice = data[0], cpu = choice & 3;
    if (!tables[cpu])
        tables[cpu] = model_open_table(&(model_options){.cpu = cpus[cpu]});
    bc_options options = {.mode = (bc_mode)(choice >> 2 & 3),
                          .model = choice >> 5 == 7 ? BC_MODEL_LINEAR : BC_MODEL_FULL,
                          .alias = (bc_alias)(choice >> 4 & 1)};
    check_code(tables[cpu], &options, data + 1, size - 1);
    return 0;
}
