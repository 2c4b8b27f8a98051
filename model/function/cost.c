/* Costs a function: runs the steps in analysis.h, then adds up blocks and lists callees. */
#include "analysis.h"

const char *bc_trips_name(bc_trips basis)
{
    static const char *const names[] = {"known", "profiled", "assumed", "guessed"};
    return (size_t)basis < sizeof names / sizeof *names ? names[basis] : "unknown";
}

/* The share of a node's runs in which its closing branch or jump leaves the function. */
static double tail_call_share(const bc_node *node, bool conditional)
{
    double taken = 0;
    bool stays = false;
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        if (arc->kind == BC_EDGE_BRANCH)
            taken += arc->probability;
        if (arc->kind != BC_EDGE_UNWIND && (arc->kind == BC_EDGE_BRANCH) == conditional)
            stays |= arc->to != BC_NONE;
    }
    if (stays)
        return 0;
    return conditional ? taken : 1 - taken;
}

static double call_share(const bc_analysis *analysis, const bc_node *node, uint32_t instruction)
{
    switch (analysis->instructions[instruction].flow) {
    case BC_FLOW_CALL:
    case BC_FLOW_INDIRECT_CALL:
        return 1;
    case BC_FLOW_BRANCH:
        return instruction == node->branch ? tail_call_share(node, true) : 0;
    case BC_FLOW_JUMP:
    case BC_FLOW_INDIRECT_JUMP:
        return instruction + 1 == node->first + node->count ? tail_call_share(node, false) : 0;
    default:
        return 0;
    }
}

static void list_callees(bc_analysis *analysis)
{
    bc_function_cost *result = analysis->result;
    uint32_t unnamed = analysis->record->storage->string_count;
    bc_callee **by_name = (bc_callee **)bc_take_zeros(analysis, unnamed + 1, sizeof *by_name);
    result->callees = bc_take(analysis, unnamed + 1, sizeof *result->callees);
    for (uint32_t index = 0; index < result->block_count; index++) {
        const bc_node *node = &analysis->nodes[index];
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            double share = call_share(analysis, node, i);
            if (share <= 0)
                continue;
            const char *name = analysis->references[i];
            bool named = name && *name && bc_effect_at(analysis, i)->index == BC_OPERAND_NONE;
            bc_callee **callee = &by_name[named ? bc_string_of(name)->number : unnamed];
            if (!*callee) {
                *callee = &result->callees[result->callee_count++];
                **callee = (bc_callee){.name = named ? name : ""};
            }
            (*callee)->frequency += share * result->blocks[index].frequency;
            (*callee)->sites++;
        }
    }
}

static void add_up(bc_analysis *analysis)
{
    bc_function_cost *result = analysis->result;
    double penalty = bc_table_describe(analysis->table)->mispredict_penalty;
    result->instructions = analysis->instruction_count;
    for (uint32_t i = 0; i < result->block_count; i++) {
        const bc_block_cost *block = &result->blocks[i];
        result->cycles += block->cycles;
        result->mispredict_cycles += block->mispredicts * penalty;
        result->executed += block->frequency * analysis->nodes[i].count;
        result->unknown += block->cost.unknown;
        result->undecoded += block->undecoded;
        if (block->loop != BC_NONE)
            result->loops[block->loop].cycles += block->cycles;
    }
    for (uint32_t i = result->loop_count; i-- > 0;)
        if (result->loops[i].parent != BC_NONE)
            result->loops[result->loops[i].parent].cycles += result->loops[i].cycles;
}

static bc_status analyse(bc_analysis *analysis)
{
    if (setjmp(analysis->out_of_memory))
        return BC_ERROR_MEMORY;
    bc_function_cost *result = analysis->result;
    result->block_count = analysis->record->block_count;
    result->blocks = bc_take(analysis, result->block_count, sizeof *result->blocks);
    bc_build_graph(analysis);
    bc_add_hubs(analysis);
    bc_find_loops(analysis);
    bc_estimate_odds(analysis);
    if (analysis->loop_count)
        bc_follow_counters(analysis);
    bc_solve_frequencies(analysis);
    bc_cost_paths(analysis);
    bc_hide_hubs(analysis);
    list_callees(analysis);
    add_up(analysis);
    return BC_OK;
}

bc_status bc_cost_function(const bc_table *table, const bc_record *record,
                           const bc_function_options *options, bc_function_cost *cost)
{
    bc_arena_clear(cost->storage);
    *cost = (bc_function_cost){.storage = cost->storage};
    bc_status status = bc_record_check(record);
    if (status != BC_OK || record->block_count == 0)
        return status;
    bc_analysis analysis = {.table = table, .record = record, .result = cost};
    if (options)
        analysis.options = *options;
    if (analysis.options.trips == 0)
        analysis.options.trips = BC_DEFAULT_TRIPS;
    status = analyse(&analysis);
    if (status != BC_OK)
        *cost = (bc_function_cost){.storage = cost->storage};
    return status;
}

void bc_function_cost_free(bc_function_cost *cost)
{
    bc_arena_free(cost->storage);
    *cost = (bc_function_cost){0};
}
