/* Costs a function by running the passes. */
#include "analysis.h"
#include "record.h"
#include "threading.h"

#include <math.h>

const char *bc_trips_name(bc_trips basis)
{
    static const char *const names[] = {"known", "profiled", "assumed", "guessed"};
    return (size_t)basis < sizeof names / sizeof *names ? names[basis] : "unknown";
}

static bc_status run_passes(bc_analysis *analysis, bc_function_cost *cost,
                            void (*inspect)(bc_analysis *, void *), void *inspector)
{
    bc_context *context = &analysis->context;
    const bc_cfg *cfg = &analysis->cfg;
    if (setjmp(context->out_of_memory))
        return BC_ERROR_MEMORY;
    bc_build_cfg(context, &analysis->cfg);
    bc_merge_threaded_loops(context, &analysis->cfg);
    for (uint32_t position = 0; position < cfg->order_count; position++)
        cost->undecoded += bc_block_at(cfg, position)->undecoded;
    if (cost->undecoded)
        return BC_ERROR_INVALID;
    bc_estimate_probabilities(context, cfg, &analysis->estimates);
    bc_build_ssa(context, cfg, &analysis->ssa);
    bc_analyse_evolution(context, cfg, &analysis->estimates, &analysis->ssa, &analysis->evolution);
    bc_find_sizes(&analysis->evolution, &analysis->unknowns);
    bc_solve_frequencies(&analysis->unknowns, &analysis->frequencies);
    bc_cost_blocks(&analysis->frequencies, &analysis->cycles);
    bc_summarise(analysis, cost);
    bc_list_calls(analysis, cost);
    if (inspect)
        inspect(analysis, inspector);
    return bc_pool_status(context->pool);
}

bc_status bc_analyse(const bc_table *table, const bc_record *record,
                     const bc_function_options *options, bc_function_cost *cost,
                     void (*inspect)(bc_analysis *analysis, void *context), void *context)
{
    bc_pool *pool = cost->pool ? cost->pool : bc_pool_new();
    *cost = (bc_function_cost){.formula = &bc_zero, .pool = pool};
    bc_status status = pool ? bc_record_check(record) : BC_ERROR_MEMORY;
    if (status == BC_OK &&
        (record->code_size > BC_LARGEST_FUNCTION || record->block_count > BC_LARGEST_FUNCTION))
        status = BC_ERROR_LIMIT;
    if (status == BC_OK && record->block_count) {
        bc_analysis analysis;
        bc_context *given = &analysis.context;
        bc_pool_clear(pool);
        given->table = table;
        given->record = record;
        given->pool = pool;
        given->options = options ? *options : (bc_function_options){0};
        given->binding = (bc_binding){.trips = given->options.trips,
                                      .values = given->options.values,
                                      .value_count = given->options.value_count};
        bc_start_unknowns(pool, &analysis.unknowns);
        status = run_passes(&analysis, cost, inspect, context);
        bc_end_unknowns(&analysis.unknowns);
        pool->binding = given->binding;
    }
    if (status != BC_OK)
        *cost = (bc_function_cost){.cycles = NAN, .undecoded = cost->undecoded, .pool = pool};
    return status;
}

bc_status bc_cost_function(const bc_table *table, const bc_record *record,
                           const bc_function_options *options, bc_function_cost *cost)
{
    return bc_analyse(table, record, options, cost, NULL, NULL);
}

void bc_function_cost_free(bc_function_cost *cost)
{
    bc_pool_free(cost->pool);
    *cost = (bc_function_cost){0};
}
