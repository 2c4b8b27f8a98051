/* What a profile counts in a function, and what it knows the function by. The profiling build and
 * the build that uses the profile both come here, so they agree. */
#ifndef PROFILE_SITES_H
#define PROFILE_SITES_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#define EACH_BLOCK(block, function)                                                                \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                      \
         (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); (instruction);                 \
         (instruction) = LLVMGetNextInstruction(instruction))

typedef enum site_kind {
    SITE_BRANCH,
    SITE_SWITCH,  /* or a computed goto */
    SITE_SELECT,  /* stands for all its block's selects on one condition */
    SITE_EXTREME, /* a minimum, maximum or absolute value: a select in disguise */
} site_kind;

typedef struct ir_site {
    site_kind kind;
    LLVMValueRef instruction;
    uint32_t ways;
    unsigned *successors; /* of a branch or switch: one for each way; a branch's way 1 is true */
} ir_site;

/* In the function's order. */
typedef struct site_list {
    ir_site *sites;
    size_t count;
} site_list;

site_list sites_of(LLVMValueRef function);
void site_list_free(site_list *list);

/* The comparison by which a SITE_EXTREME picks its first operand, or 0 for any other value. An
 * absolute value compares with zero. */
LLVMIntPredicate extreme_predicate(LLVMValueRef value);
/* Whether the value is a call to a function whose name starts with `prefix`. */
bool calls_prefix(LLVMValueRef value, const char *prefix);

/* Changes with the function's code, but not with its lines, names of locals or debug info. */
uint64_t hash_function(LLVMValueRef function);
/* The module's source file if the function is local to it, otherwise "". */
const char *owning_file(LLVMValueRef function);

#endif
