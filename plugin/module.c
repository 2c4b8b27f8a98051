/* Turns the costs of machine blocks into costs of IR blocks, for metadata, printing and queries. */
#include "module.h"

#include "allocate.h"
#include "child.h"
#include "cost.h"
#include "glue/glue.h"
#include "ir.h"
#include "print.h"
#include "profile/profile.h"
#include "remarks.h"

#include <llvm-c/Core.h>
#include <stdio.h>
#include <string.h>

struct visit {
    const struct settings *settings;
    struct costed costed;
    void (*act)(const struct visit *visit, const struct ir_function *function);
    void (*finish)(void *visit, const struct total *total); /* once all have been acted on */
    struct totals totals;
    const struct module_answers *answers;
};

/* The IR block that pays for each machine block. One that the back end added belongs with a
 * predecessor, or else with the block before it, so that totals still add up. */
static int32_t *find_owners(const struct collected *function)
{
    const bc_record *record = &function->record;
    int32_t *owners = allocate(record->block_count, sizeof *owners);
    for (uint32_t i = 0; i < record->block_count; i++)
        owners[i] = function->origins[i].ir_block;
    for (const bc_edge *edge = record->edges; edge < record->edges + record->edge_count; edge++)
        if (edge->to != BC_NONE && owners[edge->to] == ADDED_BY_BACK_END)
            owners[edge->to] = owners[edge->from];
    for (uint32_t i = 0; i < record->block_count; i++)
        if (owners[i] == ADDED_BY_BACK_END)
            owners[i] = i ? owners[i - 1] : 0;
    return owners;
}

/* An IR block runs as often as its most frequent machine block, and has that one's bottleneck. */
static struct ir_block *cost_ir_blocks(const struct costed *costed, const int32_t *owners,
                                       uint32_t count)
{
    struct ir_block *blocks = allocate(count, sizeof *blocks);
    for (uint32_t i = 0; i < costed->cost.block_count; i++) {
        const bc_block_cost *part = &costed->cost.blocks[i];
        struct ir_block *block = &blocks[owners[i]];
        block->cycles += part->cycles;
        if (block->bottleneck && part->frequency <= block->frequency)
            continue;
        block->frequency = part->frequency;
        block->bottleneck = bc_bound_name(costed->limits[i]->bottleneck);
    }
    for (uint32_t i = 0; i < costed->cost.block_count; i++) {
        const bc_block_cost *part = &costed->cost.blocks[i];
        if (blocks[owners[i]].frequency == 0)
            blocks[owners[i]].cycles += part->cost.cycles;
    }

    LLVMBasicBlockRef each = LLVMGetFirstBasicBlock(costed->function->function);
    for (struct ir_block *block = blocks; each; block++, each = LLVMGetNextBasicBlock(each)) {
        block->block = each;
        if (block->frequency > 0)
            block->cycles /= block->frequency;
        if (!block->bottleneck)
            block->bottleneck = "no code";
    }
    return blocks;
}

static void visit_function(void *data, struct collected *collected)
{
    struct visit *visit = data;
    if (!cost_function(&visit->costed, collected, visit->settings))
        return;
    uint32_t count = LLVMCountBasicBlocks(collected->function);
    int32_t *owners = find_owners(collected);
    struct ir_function function = {collected->function,
                                   visit->costed.cost.cycles,
                                   bc_table_describe(visit->costed.table)->label,
                                   cost_ir_blocks(&visit->costed, owners, count),
                                   count,
                                   owners};
    visit->act(visit, &function);
    totals_add(&visit->totals, &visit->costed);
    free(function.blocks);
    free(owners);
}

static void visit_module(LLVMModuleRef module, struct visit *visit)
{
    collect_in_child(module, &(struct collector){visit->settings, visit_function, visit});
    totals_finish(&visit->totals, visit->finish, visit);
    totals_free(&visit->totals);
    costed_free(&visit->costed);
}

/* To five digits, which LLVM can nearly always print in decimal rather than hexadecimal. */
static LLVMMetadataRef number_node(LLVMContextRef context, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.4e", number);
    LLVMTypeRef type = LLVMDoubleTypeInContext(context);
    return LLVMValueAsMetadata(LLVMConstReal(type, strtod(digits, NULL)));
}

static LLVMMetadataRef text_node(LLVMContextRef context, const char *text)
{
    return LLVMMDStringInContext2(context, text, strlen(text));
}

static unsigned metadata_kind(LLVMContextRef context)
{
    return LLVMGetMDKindIDInContext(context, "blockcost", strlen("blockcost"));
}

static void annotate(const struct visit *visit, const struct ir_function *function)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function->function));
    unsigned kind = metadata_kind(context);
    for (uint32_t i = 0; i < function->block_count; i++) {
        const struct ir_block *block = &function->blocks[i];
        LLVMMetadataRef fields[] = {number_node(context, block->cycles),
                                    number_node(context, block->frequency),
                                    text_node(context, block->bottleneck)};
        LLVMSetMetadata(LLVMGetBasicBlockTerminator(block->block), kind,
                        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, 3)));
    }
    remark_on_function(&visit->costed, glue_remark_outputs(context));
}

static void annotate_total(void *visit, const struct total *total)
{
    (void)visit;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(total->function));
    bc_formula_text formula;
    bc_formula_to_text(BC_TEXT_WHOLE, total->pool, total->options, total->inclusive->formula,
                       &formula);
    LLVMMetadataRef fields[] = {
        number_node(context, total->cycles), text_node(context, total->table),
        number_node(context, total->inclusive->cycles), text_node(context, formula.text)};
    LLVMGlobalSetMetadata(total->function, metadata_kind(context),
                          LLVMMDNodeInContext2(context, fields, sizeof fields / sizeof *fields));
    remark_on_callees(total, glue_remark_outputs(context));
}

void module_annotate(LLVMModuleRef module, const struct settings *settings)
{
    visit_module(module,
                 &(struct visit){.settings = settings, .act = annotate, .finish = annotate_total});
}

static void print(const struct visit *visit, const struct ir_function *function)
{
    print_function(&visit->costed, function);
}

static void print_total(void *visit, const struct total *total)
{
    (void)visit;
    print_inclusive(total);
}

void module_print(LLVMModuleRef module, const struct settings *settings)
{
    visit_module(module,
                 &(struct visit){.settings = settings, .act = print, .finish = print_total});
}

static void answer(const struct visit *visit, const struct ir_function *function)
{
    visit->answers->keep(visit->answers->data, function);
}

static void answer_total(void *data, const struct total *total)
{
    const struct module_answers *answers = ((const struct visit *)data)->answers;
    answers->keep_inclusive(answers->data, total->function, total->inclusive->cycles);
}

void module_query(LLVMModuleRef module, const struct module_answers *answers)
{
    struct visit visit = {
        .settings = settings_of_flags(), .act = answer, .finish = answer_total, .answers = answers};
    visit_module(module, &visit);
}

bool module_finish(LLVMModuleRef module, bool before_link)
{
    if (settings_of_flags()->instrument && !before_link)
        return profile_instrument(module);
    notice_costs_expected();
    return false;
}
