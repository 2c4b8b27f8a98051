/* Finds a function in the profile, and outlines its IR before the back end changes it. */
#include "outline.h"

#include "allocate.h"
#include "ir.h"
#include "numbering.h"
#include "sites.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* x86's condition codes, as bits. */
enum {
    BELOW = 1 << 2,
    EQUAL = 1 << 4,
    NOT_EQUAL = 1 << 5,
    BELOW_EQUAL = 1 << 6,
    ABOVE = 1 << 7,
    SIGN = 1 << 8,
    PARITY = 1 << 10,
    LESS = 1 << 12,
    LESS_EQUAL = 1 << 14,
    GREATER = 1 << 15,

    UNEQUAL = NOT_EQUAL | BELOW /* from bt */ | PARITY,
    STRICT = BELOW | ABOVE | LESS | GREATER | SIGN,
    SMALLER = BELOW | BELOW_EQUAL | LESS | LESS_EQUAL | SIGN | EQUAL /* from a shift */,
};

/* The back end swaps two variables at will, which keeps a comparison strict. A constant stays on
 * the right but may move by one, which keeps the comparison's direction. */
static int integer_conditions(LLVMIntPredicate predicate, bool with_constant)
{
    switch (predicate) {
    case LLVMIntEQ:
        return ~UNEQUAL;
    case LLVMIntNE:
        return UNEQUAL;
    case LLVMIntULT:
    case LLVMIntSLT:
        return with_constant ? SMALLER : STRICT;
    case LLVMIntULE:
    case LLVMIntSLE:
        return with_constant ? SMALLER : ~STRICT;
    case LLVMIntUGT:
    case LLVMIntSGT:
        return with_constant ? ~SMALLER : STRICT;
    default:
        return with_constant ? ~SMALLER : ~STRICT;
    }
}

static int real_conditions(LLVMRealPredicate predicate)
{
    switch (predicate) {
    case LLVMRealOLT:
    case LLVMRealOGT:
    case LLVMRealULT:
    case LLVMRealUGT:
        return STRICT;
    case LLVMRealOEQ:
    case LLVMRealUEQ:
    case LLVMRealORD:
        return ~UNEQUAL;
    case LLVMRealONE:
    case LLVMRealUNE:
    case LLVMRealUNO:
        return UNEQUAL;
    default:
        return ~STRICT;
    }
}

static uint16_t true_conditions(const ir_site *site)
{
    LLVMValueRef test = site->instruction;
    if (site->kind == SITE_SELECT)
        test = LLVMGetOperand(test, 0);
    if (LLVMIsAFreezeInst(test))
        test = LLVMGetOperand(test, 0);
    if (LLVMIsAFCmpInst(test))
        return real_conditions(LLVMGetFCmpPredicate(test));
    LLVMIntPredicate predicate =
        LLVMIsAICmpInst(test) ? LLVMGetICmpPredicate(test) : extreme_predicate(test);
    return predicate ? integer_conditions(predicate, LLVMIsAConstantInt(LLVMGetOperand(test, 1)))
                     : UNEQUAL;
}

static unsigned unpredictable_kind(LLVMValueRef function)
{
    return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(function)), "unpredictable",
                                    strlen("unpredictable"));
}

/* Runs on every function of every compile, so it allocates nothing. */
static bool has_unpredictable(LLVMValueRef function)
{
    unsigned kind = unpredictable_kind(function);
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (LLVMGetMetadata(instruction, kind))
                return true;
    return false;
}

static uint32_t block_number(numbering *blocks, LLVMBasicBlockRef block)
{
    return number_of(blocks, LLVMBasicBlockAsValue(block));
}

static void outline_site_of(function_sites *outline, numbering *blocks, const ir_site *from)
{
    LLVMValueRef instruction = from->instruction;
    outline_site *site = &outline->sites[outline->site_count++];
    site->ways = from->ways;
    site->unpredictable = LLVMGetMetadata(instruction, unpredictable_kind(instruction));
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    if (place) {
        site->line = LLVMDILocationGetLine(place);
        site->column = LLVMDILocationGetColumn(place);
    }
    outline_block *block =
        &outline->blocks[block_number(blocks, LLVMGetInstructionParent(instruction))];
    if (!from->successors) {
        site->true_conditions = true_conditions(from);
        if (!block->select_count++)
            block->selects = site;
        return;
    }
    block->choice = site;
    block->next = BC_NONE;
    site->targets = allocate(site->ways, sizeof *site->targets);
    for (uint32_t way = 0; way < site->ways; way++)
        site->targets[way] =
            block_number(blocks, LLVMGetSuccessor(instruction, from->successors[way]));
}

static void outline_function(function_sites *outline, LLVMValueRef function, const site_list *list)
{
    numbering blocks = {0};
    EACH_BLOCK(block, function)
        block_number(&blocks, block);
    outline->block_count = LLVMCountBasicBlocks(function);
    outline->blocks = allocate(outline->block_count, sizeof *outline->blocks);
    /* An invoke's first successor is where it returns to. */
    EACH_BLOCK(block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        outline->blocks[block_number(&blocks, block)].next =
            LLVMGetNumSuccessors(terminator)
                ? block_number(&blocks, LLVMGetSuccessor(terminator, 0))
                : BC_NONE;
    }
    outline->sites = allocate(list->count, sizeof *outline->sites);
    for (size_t i = 0; i < list->count; i++)
        outline_site_of(outline, &blocks, &list->sites[i]);
    numbering_free(&blocks);
}

/* The hash already says so, unless the profile was edited. */
static bool fits(const bc_function_profile *counted, const site_list *list)
{
    if (counted->site_count != list->count)
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (counted->sites[i].ways != list->sites[i].ways)
            return false;
    return true;
}

function_sites *profile_sites(LLVMValueRef function, const bc_profile *profile)
{
    if (!profile && !has_unpredictable(function))
        return NULL;
    function_sites *outline = allocate(1, sizeof *outline);
    site_list list = sites_of(function);
    outline_function(outline, function, &list);
    const bc_function_profile *counted = NULL;
    if (profile)
        outline->state = bc_profile_find(profile, function_name(function), owning_file(function),
                                         hash_function(function), &counted);
    if (counted && !fits(counted, &list)) {
        outline->state = BC_PROFILE_STALE;
    } else if (counted) {
        outline->calls = counted->calls;
        for (uint32_t i = 0; i < outline->site_count; i++)
            outline->sites[i].counts = &counted->sites[i];
    }
    site_list_free(&list);
    return outline;
}

void profile_sites_free(function_sites *sites)
{
    if (!sites)
        return;
    for (uint32_t i = 0; i < sites->site_count; i++)
        free(sites->sites[i].targets);
    free(sites->sites);
    free(sites->blocks);
    free(sites);
}
