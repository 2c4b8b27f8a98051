/* Summarises a pair of regions for people: where they are, what limits them, and what the compiler
 * decided in each. */
#include "program/explain.h"

#include "x86/effect.h"
#include "x86/instruction.h"

#include <stdlib.h>

/* A form, and how often each build has it. */
typedef struct form_use {
    bc_instruction example;
    uint32_t counts[2];
} form_use;

typedef struct form_list {
    form_use *uses;
    size_t count, capacity;
} form_list;

static void count_decisions(uint32_t *decisions, const bc_instruction *instruction, bool framed)
{
    bool loads = bc_has(instruction, BC_LOAD);
    bool stores = bc_has(instruction, BC_STORE);
    bool slot = bc_uses_stack_slot(instruction) ||
                (framed && instruction->base == BC_SLOT_RBP && !bc_has(instruction, BC_INDEXED));
    bc_flow flow = bc_instruction_flow(instruction);
    if (bc_packed_bits(instruction) > decisions[BC_VECTOR_BITS])
        decisions[BC_VECTOR_BITS] = bc_packed_bits(instruction);
    decisions[BC_GATHERS] += bc_has_vector_index(instruction) && !stores;
    decisions[BC_SCATTERS] += bc_has_vector_index(instruction) && stores;
    decisions[BC_SPILLS] += slot && stores;
    decisions[BC_RELOADS] += slot && loads;
    decisions[BC_CONDITIONAL_MOVES] += instruction->operation == BC_OP_SELECT;
    decisions[BC_BRANCHES] += flow == BC_FLOW_BRANCH;
    decisions[BC_DIVISIONS] +=
        instruction->operation == BC_OP_DIVIDE || instruction->operation == BC_OP_FLOAT_DIVIDE;
    decisions[BC_FUSED_MULTIPLY_ADDS] += instruction->operation == BC_OP_FUSED_MULTIPLY_ADD;
    decisions[BC_CALLS] += flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL;
}

static bool has_frame_pointer(const bc_analysed *code)
{
    const bc_instruction *first = code->digests->instructions;
    for (const bc_instruction *each = first; each < first + code->digests->count; each++)
        if (each->operation == BC_OP_MOVE && each->target == BC_RBP && bc_has(each, BC_MOVE) &&
            each->read_set >> BC_SLOT_RSP & 1)
            return true;
    return false;
}

/* A region has few distinct forms. */
static void count_form(bc_workspace *work, form_list *forms, const bc_instruction *each, int side)
{
    size_t at = 0;
    while (at < forms->count && forms->uses[at].example.form != each->form)
        at++;
    if (at == forms->capacity) {
        form_use *larger = BC_TAKE(work, form_use, forms->capacity = 2 * at + 16);
        for (size_t i = 0; i < at; i++)
            larger[i] = forms->uses[i];
        forms->uses = larger;
    }
    forms->count += at == forms->count;
    forms->uses[at].example = *each;
    forms->uses[at].counts[side]++;
}

static void add_blocks(bc_comparison *both, const bc_region *region, bc_region_summary *summary,
                       form_list *forms)
{
    const bc_analysed *last = region->instance->code;
    const bc_block_cost *dearest = NULL;
    bool framed = has_frame_pointer(last);
    double penalty = bc_table_describe(both->work->table)->mispredict_penalty;
    for (uint32_t i = 0; i < region->node_count; i++) {
        const bc_node *node = region->nodes[i];
        const bc_analysed *code = node->instance->code;
        if (!bc_is_block(node) || node->doomed || !(node->reach > 0))
            continue;
        if (code != last)
            framed = has_frame_pointer(last = code);
        const bc_block_cost *block = &code->cost->blocks[node->block];
        summary->cycles += block->cycles;
        summary->mispredict_cycles += block->mispredicts * penalty;
        dearest = !dearest || block->cycles > dearest->cycles ? block : dearest;
        for (size_t j = bc_digest_of(node)->count; j--;) {
            count_decisions(summary->decisions, &bc_digest_of(node)->instructions[j], framed);
            count_form(both->work, forms, &bc_digest_of(node)->instructions[j],
                       code->function->side);
        }
    }
    const bc_cost *limit = region->cost ? &region->cost->cost : dearest ? &dearest->cost : NULL;
    bool limited = limit && limit->instructions;
    summary->bottleneck = limited ? bc_bound_name(limit->bottleneck) : "";
    summary->cause = limited && limit->cause ? limit->cause : "";
}

uint32_t bc_own_loop_number(const bc_region *region)
{
    return region->cost && !region->instance->caller
               ? (uint32_t)(region->cost - region->instance->code->cost->loops)
               : BC_NONE;
}

static bc_region_summary summarise(bc_comparison *both, bc_explanation *why,
                                   const bc_region *region, form_list *forms)
{
    const bc_loop_cost *loop = region->cost;
    const bc_line *line = loop ? bc_loop_line(region->instance->code->record, loop) : NULL;
    bc_region_summary summary = {.file = bc_keep_text(both, why, line ? line->file : ""),
                                 .line = line ? line->line : 0,
                                 .is_loop = loop,
                                 .loop = bc_own_loop_number(region)};
    add_blocks(both, region, &summary, forms);
    if (loop) {
        summary.entries = loop->entries;
        summary.trips = region->iterations / region->width;
        summary.width = region->width;
        summary.cycles_per_source_iteration = bc_source_iteration_cycles(region);
        summary.basis = loop->basis;
    }
    return summary;
}

static int compare_changes(const void *left, const void *right)
{
    const bc_form_change *first = left;
    const bc_form_change *second = right;
    long long order = llabs((long long)second->counts[BC_HEAD] - second->counts[BC_BASE]) -
                      llabs((long long)first->counts[BC_HEAD] - first->counts[BC_BASE]);
    return order ? BC_ORDER(order, 0) : strcmp(first->form, second->form);
}

void bc_summarise_regions(bc_comparison *both, bc_explanation *why, bc_region *const pair[2],
                          bc_finding *finding)
{
    form_list forms = {0};
    for (int side = BC_BASE; side <= BC_HEAD; side++)
        finding->regions[side] = summarise(both, why, pair[side], &forms);
    finding->forms = bc_take_from(both->work, &why->storage, forms.count, sizeof *finding->forms);
    for (const form_use *use = forms.uses; use && use < forms.uses + forms.count; use++) {
        if (use->counts[BC_BASE] == use->counts[BC_HEAD])
            continue;
        bc_form_change *change = &finding->forms[finding->form_count++];
        bc_instruction_form(&use->example, change->form);
        memcpy(change->counts, use->counts, sizeof change->counts);
    }
    qsort(finding->forms, finding->form_count, sizeof *finding->forms, compare_changes);
}
