/* A function's cost and callees under given conditions, worked out once. */
#include "blockcost/diff/summary.h"

#include "common/memory.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void cost_under(const diff_context *context, const diff_function *function, conditions under,
                costed_function *costed)
{
    bc_record *record = &costed->record;
    parse_stored(record, function->record);
    if (under.plain) {
        record->profiled = false;
        record->calls = record->site_count = 0;
        for (uint32_t i = 0; i < record->edge_count; i++)
            record->edges[i].weight = 0;
        for (uint32_t i = 0; i < record->block_count; i++)
            record->blocks[i].trips = 0;
    }
    costed->table = context->table;
    cost_record(context->table, record, function->snippet, under.trips, &costed->cost);
}

static void summarise_loops(function_summary *summary, const bc_function_cost *cost)
{
    double cycles[KNOWN_LOOPS] = {0};
    for (uint32_t i = 0; i < cost->loop_count; i++) {
        const bc_loop_cost *loop = &cost->loops[i];
        double length = loop->trips * loop->width;
        summary->loop_counts += sqrt(loop->entries * length);
        if (loop->basis == BC_TRIPS_ASSUMED || loop->basis == BC_TRIPS_GUESSED)
            summary->assumed_iterations += loop->entries * length;
        if (loop->basis != BC_TRIPS_KNOWN || !(length >= 1 && length < UINT32_MAX))
            continue;
        size_t place = KNOWN_LOOPS;
        for (; place && loop->cycles > cycles[place - 1]; place--)
            if (place < KNOWN_LOOPS) {
                cycles[place] = cycles[place - 1];
                summary->known_lengths[place] = summary->known_lengths[place - 1];
            }
        if (place < KNOWN_LOOPS) {
            cycles[place] = loop->cycles;
            summary->known_lengths[place] = (uint32_t)llround(length);
        }
    }
}

static int compare_calls(const void *left, const void *right)
{
    uint64_t first = ((const call_total *)left)->identity;
    uint64_t second = ((const call_total *)right)->identity;
    return (first > second) - (first < second);
}

static function_summary *summarise(const diff_context *context, const diff_function *function,
                                   const bc_function_cost *cost)
{
    size_t size = sizeof(function_summary) + cost->callee_count * sizeof(call_total);
    for (uint32_t i = 0; i < cost->callee_count; i++)
        size += strlen(cost->callees[i].name) + 1;
    function_summary *summary = allocate(1, size);
    summary->cycles = cost->cycles;
    summary->assumed = cost->assumed;
    summary->unknown = cost->unknown;
    summary->call_count = cost->callee_count;
    summarise_loops(summary, cost);
    char *names = (char *)(summary->calls + cost->callee_count);
    for (uint32_t i = 0; i < cost->callee_count; i++) {
        const bc_callee *call = &cost->callees[i];
        diff_function *callee = side_resolve(&context->sides[function->side], function, call->name);
        summary->calls[i] = (call_total){callee ? callee->identity : identity_of_name(call->name),
                                         names, callee, call->frequency, call->sites};
        names = stpcpy(names, call->name) + 1;
    }
    qsort(summary->calls, summary->call_count, sizeof(call_total), compare_calls);
    return summary;
}

const function_summary *summary_of(const diff_context *context, diff_function *function,
                                   conditions under)
{
    for (const function_summary *known = function->summaries; known; known = known->next)
        if (known->under.trips == under.trips && known->under.plain == under.plain)
            return known;
    costed_function *costed = thread_scratch();
    cost_under(context, function, under, costed);
    function_summary *summary = summarise(context, function, &costed->cost);
    summary->under = under;
    while (!atomic_compare_exchange_weak(&function->summaries, &summary->next, summary))
        continue;
    return summary;
}

void summaries_free(const diff_side *side)
{
    for (size_t i = 0; i < side->count; i++)
        for (function_summary *summary = side->functions[i]->summaries, *next; summary;
             summary = next) {
            next = summary->next;
            free(summary);
        }
}

static uint64_t hash_instructions(const diff_context *context, const diff_function *function)
{
    bc_record *record = &thread_scratch()->record;
    parse_stored(record, function->record);
    uint64_t hash = 0;
    bc_instruction *decoded = allocate(record->code_size, sizeof *decoded);
    size_t count = 0;
    bc_decode(context->table, record->code, record->code_size, decoded, record->code_size, &count);
    const uint8_t *code = record->code;
    for (size_t i = 0; i < count; code += decoded[i++].length) {
        bc_flow flow = bc_instruction_flow(&decoded[i]);
        hash = flow == BC_FLOW_BRANCH || flow == BC_FLOW_JUMP
                   ? XXH3_64bits_withSeed(&flow, sizeof flow, hash)
                   : XXH3_64bits_withSeed(code, decoded[i].length, hash);
    }
    free(decoded);
    return hash;
}

bool same_instructions(const diff_context *context, diff_function *const pair[2])
{
    return hash_instructions(context, pair[BASE]) == hash_instructions(context, pair[HEAD]);
}
