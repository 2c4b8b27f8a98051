/* What the glue tells the C code as it watches a module's machine code go by. */
#ifndef PLUGIN_MACHINE_H
#define PLUGIN_MACHINE_H

#include "blockcost.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Need not end in a zero byte. */
struct text {
    const char *start;
    size_t size;
};

/* A source location; line 0 means none. */
struct place {
    LLVMMetadataRef file;
    uint32_t line, column;
};

/* Functions with bodies, and their blocks, are numbered before the back end changes them. This
 * marks the ones that it adds. */
enum { ADDED_BY_BACK_END = -1 };

struct machine_function {
    LLVMValueRef function;
    int32_t index;
    uint32_t block_count;
    struct text unit; /* the source file that was compiled */
    struct text default_cpu;
    bool avx512;
    bool counted;         /* by PGO */
    uint64_t entry_count; /* from PGO, or 0 */
};

struct machine_instruction {
    const uint8_t *bytes;
    size_t size;
    LLVMMetadataRef location; /* a DILocation, or NULL */
    bool conditional;
    struct text symbol; /* empty unless it addresses or calls one */
    int64_t addend;

    bool assembly; /* it comes from inline assembly; only then are the rest set */
    bool branches, continues;
    const char *statement; /* in the parsed text; NULL if a macro made it */
};

struct watch;

/* NULL if nobody wants this module's costs. */
struct watch *watch_begin(LLVMModuleRef module);
/* If not, the function's blocks may all be given as ADDED_BY_BACK_END. */
bool watch_wants_ir_blocks(const struct watch *watch, int32_t function);
/* The module is still whole at the first of these, but may be gone at the second. */
void watch_end_module(struct watch *watch);
void watch_end(struct watch *watch);

/* Blocks come in layout order, each before its edges and instructions. */
void watch_begin_function(struct watch *watch, const struct machine_function *machine);
void watch_block(struct watch *watch, uint32_t number, int32_t ir_block);
void watch_edge(struct watch *watch, bc_edge edge);
void watch_instruction(struct watch *watch, const struct machine_instruction *instruction);
/* Follows an `asm`'s instructions. `parsed` is its text with the operands filled in, or NULL if
 * LLVM did not parse it, and so showed no instruction. An `asm goto` has edges to its labels in C.
 */
void watch_inline_assembly(struct watch *watch, const char *source, const char *parsed,
                           bool is_goto);
void watch_end_function(struct watch *watch);

#ifdef __cplusplus
}
#endif

#endif
