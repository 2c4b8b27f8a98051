/* Lists a function's calls with their arguments, and its callees. */
#include "analysis.h"
#include "record.h"

#include <math.h>

/* The share of a block's runs in which its closing branch or jump leaves the function, or NULL. */
static const bc_formula *tail_call_share(const bc_analysis *analysis, const bc_cfg_block *block,
                                         bool conditional)
{
    bc_pool *pool = analysis->context.pool;
    const bc_formula *taken = &bc_zero;
    BC_EACH_EDGE(edge, block) {
        const bc_edge_frequency *way = &analysis->frequencies.edges[edge - analysis->cfg.edges];
        if (edge->kind == BC_EDGE_BRANCH)
            taken =
                block->loop == BC_NONE ? way->chance : bc_formula_constant(pool, way->probability);
        if (edge->kind != BC_EDGE_UNWIND && (edge->kind == BC_EDGE_BRANCH) == conditional &&
            edge->to != BC_NONE)
            return NULL;
    }
    return conditional ? taken : bc_formula_not(pool, taken);
}

/* Most registers hold no argument, so only values that are quick to follow get a formula. */
static bool is_plain(const bc_analysis *analysis, uint32_t number)
{
    enum { LONGEST_CHAIN = 6, FEW_BLOCKS = 12, SOME_BLOCKS = 40 };
    const bc_value *values = analysis->ssa.values;
    uint32_t most_blocks = FEW_BLOCKS;
    for (unsigned steps = 0; steps < LONGEST_CHAIN && number != BC_NONE; steps++) {
        const bc_value *value = &values[bc_original(&analysis->ssa, number)];
        if (value->from_arguments || value->kind == BC_VALUE_SYMBOL)
            return true;
        if (value->kind == BC_VALUE_INITIAL)
            return value->left >= BC_FIRST_CELL;
        if (value->kind == BC_VALUE_RESULT)
            return strcmp(bc_symbol_at(&analysis->cfg, value->third), "strlen") == 0;
        if (value->kind == BC_VALUE_SELECT || value->kind == BC_VALUE_SET ||
            (value->kind == BC_VALUE_PHI && analysis->cfg.block_count <= most_blocks))
            return true;
        const bc_formula *known = analysis->evolution.formulas[value - values];
        if (value->kind == BC_VALUE_CARRIED)
            return known && (!known->loops ||
                             bc_solved_variable(&analysis->evolution, (uint32_t)(value - values)));
        if (value->kind != BC_VALUE_LINEAR && value->kind != BC_VALUE_LOAD &&
            value->kind != BC_VALUE_OPERATION)
            return known;
        /* What is computed from two values is more likely to be a size. */
        bool computes =
            value->kind != BC_VALUE_LOAD && value->left != BC_NONE && value->right != BC_NONE;
        most_blocks = computes ? SOME_BLOCKS : most_blocks;
        if (computes && analysis->cfg.block_count > most_blocks &&
            values[value->right].kind == BC_VALUE_PHI &&
            !analysis->evolution.formulas[value->right])
            return false;
        number = value->left == BC_NONE ? value->right : value->left;
    }
    return false;
}

/* Whether the callee is given a structure in which the loop keeps its place, and so may move it.*/
static bool shares_cursor(const bc_analysis *analysis, const bc_use *use)
{
    const bc_ssa *ssa = &analysis->ssa;
    uint64_t roots = 0; /* a bit for each argument's number, modulo 64 */
    for (unsigned i = 0; i < use->argument_count; i++)
        roots |= UINT64_C(1) << use->values[i] % 64;
    for (uint32_t i = 0; i < ssa->cell_count; i++) {
        if (!(roots >> ssa->cells[i].root % 64 & ssa->cells[i].stored))
            continue;
        bool given = false;
        for (unsigned j = 0; j < use->argument_count; j++)
            given |= use->values[j] == ssa->cells[i].root;
        uint32_t held = given ? bc_value_after(ssa, use->block, BC_FIRST_CELL + i) : BC_NONE;
        if (given && ssa->values[held].kind == BC_VALUE_LINEAR)
            held = ssa->values[held].left;
        if (held != BC_NONE && bc_solved_variable(&analysis->evolution, held))
            return true;
    }
    return false;
}

/* Stands for any argument that changes in a loop and is not followed. */
static const bc_formula *varying_argument(bc_analysis *analysis, const bc_use *use)
{
    uint32_t loop = analysis->cfg.blocks[use->block].loop;
    if (loop == BC_NONE)
        return NULL;
    bool scans = bc_scans_around(&analysis->unknowns, loop) || shares_cursor(analysis, use);
    if (!analysis->varying[scans])
        analysis->varying[scans] =
            bc_formula_unknown(analysis->context.pool,
                               &(bc_unknown){.origin = scans ? BC_ORIGIN_TRIPS : BC_ORIGIN_OTHER,
                                             .index = BC_IN_CALLEE,
                                             .varies = true,
                                             .nesting = scans});
    return analysis->varying[scans];
}

/* What a register last passed. Most keep their value from one call to the next. */
typedef struct passed_value {
    uint32_t value, loop;
    const bc_formula *formula;
} passed_value;

static const bc_formula *argument_of(bc_analysis *analysis, uint32_t value, uint32_t loop,
                                     const bc_formula *varying, passed_value *last)
{
    enum { LARGEST_ARGUMENT = 60 };
    if (last->formula && last->value == value && last->loop == loop)
        return last->formula;
    if (!is_plain(analysis, value)) {
        bool varies = loop != BC_NONE &&
                      analysis->cfg.blocks[analysis->ssa.values[value].block].loop != BC_NONE;
        return varies ? varying : NULL;
    }
    const bc_formula *formula = bc_formula_of(&analysis->evolution, value, loop);
    /* Too large a formula may still have a narrow range. */
    if (formula->size > LARGEST_ARGUMENT)
        return formula->high - formula->low < BC_DEFAULT_TRIPS
                   ? bc_formula_constant(analysis->context.pool,
                                         floor((formula->low + formula->high) / 2))
                   : NULL;
    formula =
        bc_at_middle(&analysis->frequencies, loop, bc_name_unknowns(&analysis->unknowns, formula));
    *last = (passed_value){value, loop, formula};
    return formula;
}

/* The symbol that is called, or NULL. Without a PLT, its address may be kept in a register. */
static const bc_reference *callee_of(const bc_analysis *analysis, const bc_use *use)
{
    const bc_cfg *cfg = &analysis->cfg;
    const bc_ssa *ssa = &analysis->ssa;
    const bc_instruction *call = &cfg->instructions[use->instruction];
    if (cfg->references[use->instruction] || call->flow != BC_FLOW_INDIRECT_CALL ||
        call->left >= BC_REGISTERS)
        return call->index == BC_SLOT_NONE ? cfg->references[use->instruction] : NULL;
    const bc_cfg_block *block = &cfg->blocks[use->block];
    for (uint32_t i = use->instruction; i < block->first + block->count; i++)
        if (cfg->instructions[i].written >> call->left & 1)
            return NULL;
    const bc_value *value = &ssa->values[bc_value_after(ssa, use->block, call->left)];
    if (value->kind == BC_VALUE_INITIAL && value->left >= BC_FIRST_CELL)
        value = &ssa->values[ssa->cells[value->left - BC_FIRST_CELL].address];
    else if (value->kind == BC_VALUE_LOAD)
        value = &ssa->values[value->left];
    return value->kind == BC_VALUE_SYMBOL ? cfg->references[value->third] : NULL;
}

static bool describe_call(bc_analysis *analysis, const bc_use *use, passed_value last[BC_ARGUMENTS],
                          bc_call *call)
{
    const bc_cfg *cfg = &analysis->cfg;
    const bc_cfg_block *block = &cfg->blocks[use->block];
    const bc_instruction *instruction = &cfg->instructions[use->instruction];
    bool tail = instruction->operation != BC_OP_CALL;
    const bc_formula *share =
        tail ? tail_call_share(analysis, block, instruction->flow == BC_FLOW_BRANCH) : &bc_one;
    if (!share)
        return false;
    const bc_reference *reference = callee_of(analysis, use);
    *call = (bc_call){.block = use->block,
                      .offset = cfg->offsets[use->instruction],
                      .name = reference ? reference->symbol : "",
                      .addend = reference ? reference->addend : 0,
                      .tail = tail,
                      .argument_count = (uint8_t)use->argument_count,
                      .runs = bc_per_call(&analysis->frequencies, use->block, share)};
    call->frequency = bc_formula_value(&analysis->context.binding, call->runs);
    const bc_formula *varying = varying_argument(analysis, use);
    bool told = false;
    for (unsigned i = 0; i < use->argument_count; i++) {
        call->arguments[i] = argument_of(analysis, use->values[i], block->loop, varying, &last[i]);
        told |= call->arguments[i] == varying;
    }
    /* A scan whose arguments never change goes on by what the first points to. */
    if (varying && !told && varying->unknown->nesting)
        call->arguments[0] = varying;
    return true;
}

static void list_callees(bc_context *context, bc_function_cost *cost)
{
    uint32_t unnamed = context->record->storage->string_count;
    bc_callee **by_name = (bc_callee **)bc_take_zeros(context, unnamed + 1, sizeof *by_name);
    cost->callees = bc_take(context, cost->call_count, sizeof *cost->callees);
    for (const bc_call *call = cost->calls; call < cost->calls + cost->call_count; call++) {
        bc_callee **callee = &by_name[*call->name ? bc_string_of(call->name)->number : unnamed];
        if (!*callee) {
            *callee = &cost->callees[cost->callee_count++];
            **callee = (bc_callee){.name = call->name};
        }
        (*callee)->frequency += call->frequency;
        (*callee)->sites++;
    }
}

void bc_list_calls(bc_analysis *analysis, bc_function_cost *cost)
{
    const bc_uses *calls = &analysis->ssa.calls;
    if (calls->count == 0)
        return;
    analysis->varying[0] = analysis->varying[1] = NULL;
    /* The uses are in the order of the blocks' positions, and are wanted in that of the code. */
    const bc_use **firsts;
    BC_NEW(&analysis->context, firsts, analysis->cfg.block_count);
    const bc_use *end = calls->items + calls->count;
    for (uint32_t i = calls->count; i-- > 0;)
        firsts[calls->items[i].block] = &calls->items[i];
    cost->calls = bc_take(&analysis->context, calls->count, sizeof *cost->calls);
    passed_value last[BC_ARGUMENTS] = {{0}};
    for (uint32_t i = 0; i < analysis->cfg.block_count; i++)
        for (const bc_use *use = firsts[i]; use && use < end && use->block == i; use++)
            cost->call_count += describe_call(analysis, use, last, &cost->calls[cost->call_count]);
    list_callees(&analysis->context, cost);
}
