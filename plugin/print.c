/* One line for a function, then one for each loop and each IR block. */
#include "print.h"

#include "allocate.h"
#include "formula_text.h"
#include "ir.h"
#include "numbers.h"

#include <llvm-c/Core.h>
#include <stdio.h>

static const char *name_of(LLVMValueRef value)
{
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return size ? name : NULL;
}

/* The numbers that unnamed blocks have in the function's text, which the C API does not give. */
static unsigned *number_blocks(const struct ir_function *function)
{
    unsigned *numbers = allocate(function->block_count, sizeof *numbers);
    unsigned next = 0;
    for (LLVMValueRef value = LLVMGetFirstParam(function->function); value;
         value = LLVMGetNextParam(value))
        next += !name_of(value);
    for (uint32_t i = 0; i < function->block_count; i++) {
        LLVMBasicBlockRef block = function->blocks[i].block;
        numbers[i] = next;
        next += !name_of(LLVMBasicBlockAsValue(block));
        for (LLVMValueRef value = LLVMGetFirstInstruction(block); value;
             value = LLVMGetNextInstruction(value))
            next += !name_of(value) && LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVoidTypeKind;
    }
    return numbers;
}

static void print_label(FILE *out, const char *kind, const struct ir_block *block, unsigned number)
{
    const char *name = name_of(LLVMBasicBlockAsValue(block->block));
    if (name)
        fprintf(out, "  %s %%%s:", kind, name);
    else
        fprintf(out, "  %s %%%u:", kind, number);
}

static void print_number(FILE *out, const char *key, double number)
{
    char text[NUMBER_SIZE];
    put_decimal(text, number);
    fprintf(out, " %s=%s", key, text);
}

static void print_loop(FILE *out, const bc_loop_cost *loop)
{
    print_number(out, "cycles", loop->cycles_per_source_iteration);
    print_number(out, "width", loop->width);
    print_number(out, "entries", loop->entries);
    print_number(out, "trips", loop->trips);
    fprintf(out, " (%s) bottleneck=%s\n", bc_trips_name(loop->basis),
            bc_bound_name(loop->cost.bottleneck));
}

static void print_blocks(FILE *out, const struct settings *settings,
                         const struct ir_function *function, const unsigned *numbers)
{
    const struct ir_block *blocks = function->blocks;
    struct ranked *order = allocate(function->block_count, sizeof *order);
    for (uint32_t i = 0; i < function->block_count; i++)
        order[i] = (struct ranked){.cycles = blocks[i].cycles * blocks[i].frequency, .block = i};
    rank_blocks(settings, order, function->block_count);
    for (uint32_t i = 0; i < function->block_count && i < settings->hottest; i++) {
        const struct ir_block *block = &blocks[order[i].block];
        print_label(out, "block", block, numbers[order[i].block]);
        print_number(out, "cycles", block->cycles);
        print_number(out, "frequency", block->frequency);
        fprintf(out, " bottleneck=%s\n", block->bottleneck);
    }
    free(order);
}

void print_function(const struct costed *costed, const struct ir_function *function)
{
    /* stderr is unbuffered. */
    char *text;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    fprintf(out, "function %s:", costed->function->record.name);
    print_number(out, "cycles", function->cycles);
    bc_formula_text formula;
    bc_formula_to_text(BC_TEXT_WHOLE, costed->cost.pool, &costed->options, costed->cost.formula,
                       &formula);
    fprintf(out, " unknown=%u table=%s formula=%s\n", costed->cost.unknown, function->table,
            formula.text);

    unsigned *numbers = number_blocks(function);
    for (uint32_t i = 0; i < costed->cost.loop_count; i++) {
        const bc_loop_cost *loop = &costed->cost.loops[i];
        int32_t header = function->owners[loop->header];
        print_label(out, "loop", &function->blocks[header], numbers[header]);
        print_loop(out, loop);
    }
    print_blocks(out, costed->settings, function, numbers);
    free(numbers);
    fclose(out);
    fputs(allocated(text), stderr);
    free(text);
}

void print_inclusive(const struct total *total)
{
    if (!total->counts_callees)
        return;
    char cycles[NUMBER_SIZE];
    bc_formula_text formula;
    bc_formula_to_text(BC_TEXT_WHOLE, total->pool, total->options, total->inclusive->formula,
                       &formula);
    put_decimal(cycles, total->inclusive->cycles);
    fprintf(stderr, "inclusive %s: cycles=%s formula=%s\n", function_name(total->function), cycles,
            formula.text);
}
