/* Finds the places where a function's IR chooses between two or more ways. */
#include "sites.h"

#include "allocate.h"
#include "ir.h"
#include "numbering.h"

#include <string.h>

bool calls_prefix(LLVMValueRef value, const char *prefix)
{
    return LLVMIsACallInst(value) && LLVMIsAFunction(LLVMGetCalledValue(value)) &&
           !strncmp(function_name(LLVMGetCalledValue(value)), prefix, strlen(prefix));
}

LLVMIntPredicate extreme_predicate(LLVMValueRef value)
{
    static const struct {
        const char *scalar;
        LLVMIntPredicate predicate;
    } extremes[] = {{"llvm.smin.i", LLVMIntSLT},
                    {"llvm.smax.i", LLVMIntSGT},
                    {"llvm.umin.i", LLVMIntULT},
                    {"llvm.umax.i", LLVMIntUGT},
                    {"llvm.abs.i", LLVMIntSGT}};
    for (size_t i = 0; i < sizeof extremes / sizeof *extremes; i++)
        if (calls_prefix(value, extremes[i].scalar))
            return extremes[i].predicate;
    return 0;
}

static bool is_flag(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 1;
}

/* A select between flags is a logical and or or, and one on a vector of flags is a blend. */
static bool may_become_branch(LLVMValueRef select)
{
    return is_flag(LLVMGetOperand(select, 0)) && !is_flag(select);
}

/* Whether `value` had no number yet. `*count` is how many have. */
static bool is_new(numbering *seen, uint32_t *count, LLVMValueRef value)
{
    bool fresh = number_of(seen, value) == *count;
    *count += fresh;
    return fresh;
}

static void add_site(site_list *list, ir_site site)
{
    list->sites = with_room(list->sites, list->count, sizeof site);
    list->sites[list->count++] = site;
}

static void add_terminator(site_list *list, LLVMValueRef terminator)
{
    bool branch = LLVMIsABranchInst(terminator);
    if (!branch && !LLVMIsASwitchInst(terminator) && !LLVMIsAIndirectBrInst(terminator))
        return;
    unsigned successors = LLVMGetNumSuccessors(terminator);
    ir_site site = {.kind = branch ? SITE_BRANCH : SITE_SWITCH, .instruction = terminator};
    site.successors = allocate(successors, sizeof *site.successors);
    numbering seen = {0};
    for (unsigned i = 0; i < successors; i++) {
        unsigned successor = branch ? successors - 1 - i : i;
        LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, successor);
        if (is_new(&seen, &site.ways, LLVMBasicBlockAsValue(target)))
            site.successors[site.ways - 1] = successor;
    }
    numbering_free(&seen);
    if (site.ways >= 2)
        add_site(list, site);
    else
        free(site.successors);
}

site_list sites_of(LLVMValueRef function)
{
    site_list list = {0};
    EACH_BLOCK(block, function) {
        numbering conditions = {0};
        uint32_t condition_count = 0;
        EACH_INSTRUCTION(instruction, block) {
            if (LLVMIsASelectInst(instruction) && may_become_branch(instruction) &&
                is_new(&conditions, &condition_count, LLVMGetOperand(instruction, 0)))
                add_site(&list, (ir_site){SITE_SELECT, instruction, .ways = 2});
            else if (extreme_predicate(instruction))
                add_site(&list, (ir_site){SITE_EXTREME, instruction, .ways = 2});
        }
        numbering_free(&conditions);
        add_terminator(&list, LLVMGetBasicBlockTerminator(block));
    }
    return list;
}

void site_list_free(site_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->sites[i].successors);
    free(list->sites);
}

const char *owning_file(LLVMValueRef function)
{
    size_t length;
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
        return "";
    return LLVMGetSourceFileName(LLVMGetGlobalParent(function), &length);
}
