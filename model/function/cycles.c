/* Costs blocks and loops. A loop's iterations are split into a few paths, and each is costed as a
 * loop of its own, so that recurrences may cross blocks. Floating-point code outside loops is
 * costed by paths too. All other runs of a block count as one pass amid other code. */
#include "cycles.h"
#include "overlap.h"
#include "pass.h"
#include "policy.h"
#include "table/table.h"
#include "tight_loop.h"

#include <math.h>

/* Rarer paths than this share of a loop's iterations are left to their blocks' own costs. Paths
 * that are equally likely, as a switch's are, are thus treated alike. */
static const double RAREST_PATH = 0.06;
/* What is left of an outer loop's blocks, costed one by one, where they fill an inner loop's gaps.
 */
static const double LEAST_OWN_SHARE = 0.5;
/* Nothing runs ahead of a branch that is mispredicted more often than this. */
static const double BLOCKING_RATE = 0.1;

/* One way round a loop. */
typedef struct path {
    bc_instruction *instructions;
    uint32_t *blocks; /* the loop's own */
    uint32_t *inner;  /* the innermost loops that it runs through, once each */
    uint32_t *edges;
    uint32_t instruction_count, block_count, inner_count, edge_count;
    uint32_t last_inner; /* the first instruction of the last of those loops */
} path;

typedef struct loop_state {
    bc_instruction *instructions; /* of its likeliest path, if it is innermost */
    uint32_t instruction_count;
} loop_state;

typedef struct costing {
    bc_context *context;
    const bc_cfg *cfg;
    const bc_frequencies *frequencies;
    bc_cycles *result;
    double *flows;   /* of each edge in an iteration, less what paths have claimed */
    double *claimed; /* the part of each block's mass that paths have */
    const bc_dependence *dependences;
    loop_state *loops;
    bc_iteration *iterations;
    path path;
} costing;

static bc_cost predict(const bc_context *context, const bc_instruction *instructions, size_t count,
                       bc_mode mode)
{
    bc_options options = {.mode = mode, .model = context->options.model};
    bc_cost cost;
    if (count && bc_predict_decoded(context->table, instructions, count, &options, &cost) == BC_OK)
        return cost;
    return (bc_cost){.cause = "", .mode = mode};
}

static double mispredict_rate(const bc_site *site)
{
    if (!site)
        return 0;
    if (site->executed)
        return fmin(1, (double)site->mispredicted / (double)site->executed);
    return site->unpredictable ? BC_UNPREDICTABLE_RATE : 0;
}

static void append(path *path, const bc_instruction *instructions, uint32_t count)
{
    memcpy(path->instructions + path->instruction_count, instructions,
           count * sizeof *instructions);
    path->instruction_count += count;
}

static const bc_cfg_edge *likelier(const costing *pass, const bc_cfg_edge *best,
                                   const bc_cfg_edge *edge)
{
    const bc_cfg_edge *edges = pass->cfg->edges;
    return !best || pass->flows[edge - edges] > pass->flows[best - edges] ? edge : best;
}

/* The edge with most flow that goes on round `loop`, from a block or from the loop that it heads.*/
static const bc_cfg_edge *likeliest_edge(const costing *pass, uint32_t loop,
                                         const bc_cfg_block *block)
{
    const bc_cfg_edge *best = NULL;
    if (block->loop != loop) {
        BC_EACH_EXIT(edge, &pass->cfg->loops[block->loop])
            best = likelier(pass, best, edge);
        return best;
    }
    BC_EACH_EDGE(edge, block)
        if (edge->exits == BC_NONE && (!edge->back || edge->to == pass->cfg->loops[loop].header))
            best = likelier(pass, best, edge);
    return best;
}

/* A loop is costed as ending in a taken branch, but the block before a header may fall into it. */
static void end_at_taken_branch(const path *path)
{
    bc_instruction *first = path->instructions;
    bc_instruction *end = first + path->instruction_count;
    bc_instruction *cut = end;
    while (cut > first && !cut[-1].taken && cut[-1].flow != BC_FLOW_JUMP &&
           cut[-1].flow != BC_FLOW_INDIRECT_JUMP)
        cut--;
    if (cut == first || cut == end)
        return;
    /* The path's room is for twice the instructions. */
    memcpy(end, first, (size_t)(cut - first) * sizeof *first);
    memmove(first, cut, path->instruction_count * sizeof *first);
}

/* Runs through each innermost loop on the way so many times. With BC_NONE, goes through the
 * function and leaves its loops out. */
static void trace_path(costing *pass, uint32_t index, unsigned trips)
{
    const bc_cfg *cfg = pass->cfg;
    path *path = &pass->path;
    path->instruction_count = path->block_count = path->inner_count = path->edge_count = 0;
    for (uint32_t at = index == BC_NONE ? 0 : cfg->loops[index].header;;) {
        const bc_cfg_block *block = &cfg->blocks[at];
        const bc_cfg_edge *edge = likeliest_edge(pass, index, block);
        if (block->loop == index) {
            uint32_t start = path->instruction_count;
            append(path, cfg->instructions + block->first, block->count);
            path->instruction_count =
                start + (uint32_t)bc_leave_block(path->instructions + start, block->count,
                                                 edge ? edge->kind : BC_EDGE_NEXT);
            path->blocks[path->block_count++] = at;
        } else if (pass->loops[block->loop].instructions) {
            const loop_state *inner = &pass->loops[block->loop];
            path->last_inner = path->instruction_count;
            for (unsigned i = 0; i < trips; i++)
                append(path, inner->instructions, inner->instruction_count);
            path->inner[path->inner_count++] = block->loop;
        }
        if (edge)
            path->edges[path->edge_count++] = (uint32_t)(edge - cfg->edges);
        if (!edge || edge->back || edge->to == BC_NONE)
            return;
        at = edge->to;
    }
}

/* The path's share of the iterations that no other has claimed. */
static double flow_of_path(const costing *pass)
{
    double flow = 1;
    for (uint32_t i = 0; i < pass->path.edge_count; i++)
        flow = fmin(flow, pass->flows[pass->path.edges[i]]);
    return flow;
}

static void keep_likeliest(costing *pass, uint32_t index, const bc_cost *cost)
{
    const path *path = &pass->path;
    uint32_t *blocks = bc_take(pass->context, path->block_count, sizeof *blocks);
    uint32_t length = 0;
    for (uint32_t i = 0; i < path->block_count; i++)
        if (path->blocks[i] < pass->context->record->block_count)
            blocks[length++] = path->blocks[i];
    pass->result->loops[index] = (bc_loop_cycles){*cost, blocks, length, &bc_one, 0};
    if (pass->cfg->loops[index].innermost && pass->cfg->loops[index].parent != BC_NONE) {
        size_t size = path->instruction_count * sizeof *path->instructions;
        pass->loops[index].instructions =
            memcpy(bc_take(pass->context, 1, size), path->instructions, size);
        pass->loops[index].instruction_count = path->instruction_count;
    }
}

/* Whether the inner loops' recurrences carry on from one iteration of the path to the next. If so,
 * the path's own grows with their trips. */
static bool chains_inner_loops(costing *pass, uint32_t index, const bc_cost *cost)
{
    const double nearly = 0.75;
    double each = 0;
    for (uint32_t i = 0; i < pass->path.inner_count; i++) {
        const bc_cost *inner = &pass->result->loops[pass->path.inner[i]].cost;
        if (pass->iterations[pass->path.inner[i]].hideable > 0)
            each = fmax(each, inner->bounds[BC_BOUND_RECURRENCE]);
    }
    if (each == 0 || cost->bounds[BC_BOUND_RECURRENCE] < nearly * each)
        return false;
    trace_path(pass, index, 2);
    bc_cost longer =
        predict(pass->context, pass->path.instructions, pass->path.instruction_count, BC_MODE_LOOP);
    return longer.bounds[BC_BOUND_RECURRENCE] - cost->bounds[BC_BOUND_RECURRENCE] >= nearly * each;
}

/* Returns the path's cycles without those of its inner loops, which are counted on their own. */
static double add_to_iteration(costing *pass, uint32_t index, const bc_cost *cost, double share,
                               double alone)
{
    const path *path = &pass->path;
    bc_iteration *mean = &pass->iterations[index];
    double cycles = bc_cycles_of_pass(pass->context, path->instructions, cost);
    double busy = bc_busy_cycles(cost);
    mean->micro_ops += share * cost->micro_ops;
    mean->latency += share * cost->latency;
    mean->recurrence += share * cost->bounds[BC_BOUND_RECURRENCE];
    mean->reduces |=
        pass->dependences[index].on_result &&
        bc_waiting_operations(path->instructions, path->instructions + path->instruction_count);
    for (uint32_t i = 0; i < path->inner_count; i++) {
        const bc_cost *inner = &pass->result->loops[path->inner[i]].cost;
        cycles -= inner->cycles;
        busy -= bc_busy_cycles(inner);
        mean->micro_ops -= share * inner->micro_ops;
        mean->inner_cycles += share * inner->cycles;
    }
    if (path->inner_count) {
        cycles = fmax(cycles, LEAST_OWN_SHARE * alone);
        mean->hideable += share * fmax(0, cycles - fmax(busy, LEAST_OWN_SHARE * alone));
    } else if (cost->bottleneck == BC_BOUND_RECURRENCE && cost->bounds[BC_BOUND_PENALTIES] == 0) {
        /* The correction stretches the work as it does the chain. A stall holds up other work
         * too.*/
        mean->hideable += share * cost->cycles * (1 - busy / cost->bounds[BC_BOUND_RECURRENCE]);
        mean->micro_ops += share * (bc_room_taken(pass->context, path->instructions,
                                                  path->instruction_count, cost->micro_ops) -
                                    cost->micro_ops);
    }
    return cycles;
}

static double cycles_alone(const costing *pass)
{
    double alone = 0;
    for (uint32_t i = 0; i < pass->path.block_count; i++)
        alone += pass->result->blocks[pass->path.blocks[i]].alone.cycles;
    return alone;
}

/* Until the end, a block's `per_run` holds its cycles in an iteration, or in a call. */
static void charge_path(costing *pass, double cycles, double share)
{
    const path *path = &pass->path;
    double alone = cycles_alone(pass);
    for (uint32_t i = 0; i < path->block_count && alone > 0; i++) {
        bc_block_cycles *block = &pass->result->blocks[path->blocks[i]];
        pass->claimed[path->blocks[i]] += share;
        block->per_run += share * cycles * block->alone.cycles / alone;
    }
    for (uint32_t i = 0; i < path->edge_count; i++)
        pass->flows[path->edges[i]] -= share;
}

static bool waits_for_result(const costing *pass)
{
    for (uint32_t i = 0; i < pass->path.inner_count; i++)
        if (pass->dependences[pass->path.inner[i]].on_result)
            return true;
    return false;
}

static double closing_latency(const costing *pass)
{
    const path *path = &pass->path;
    bc_cost cost = predict(pass->context, path->instructions + path->last_inner,
                           path->instruction_count - path->last_inner, BC_MODE_ONCE);
    return cost.latency - pass->result->loops[path->inner[path->inner_count - 1]].cost.cycles;
}

static void cost_loop(costing *pass, uint32_t index)
{
    double left = 1;
    for (unsigned count = 0; left >= RAREST_PATH; count++) {
        trace_path(pass, index, 1);
        double share = flow_of_path(pass);
        if (share >= RAREST_PATH && waits_for_result(pass))
            pass->iterations[index].closing_latency += share * closing_latency(pass);
        end_at_taken_branch(&pass->path);
        if (count && share < RAREST_PATH)
            break;
        bc_cost cost = predict(pass->context, pass->path.instructions, pass->path.instruction_count,
                               BC_MODE_LOOP);
        bc_adjust_tight_loop(pass->context->table, pass->path.instructions,
                             pass->path.instruction_count, &cost);
        if (count == 0)
            keep_likeliest(pass, index, &cost);
        if (share < RAREST_PATH)
            break;
        double cycles = add_to_iteration(pass, index, &cost, share, cycles_alone(pass));
        cycles += bc_straddle_cycles(pass->context->table, pass->path.instructions,
                                     pass->path.instruction_count, cost.cycles);
        bool chained = chains_inner_loops(pass, index, &cost);
        for (uint32_t i = 0; i < pass->path.inner_count; i++)
            pass->iterations[pass->path.inner[i]].chained |= chained;
        charge_path(pass, cycles, share);
        left -= share;
    }
}

/* Where the front end has run ahead, the work that is waiting hides some of the penalty. */
static double exit_cycles(const costing *pass, uint32_t index)
{
    const bc_loop_frequency *loop = &pass->frequencies->loops[index];
    const bc_cost *cost = &pass->result->loops[index].cost;
    const bc_parameters *core = &pass->context->table->parameters;
    if (loop->trips <= core->learnt_trips || loop->measured || loop->trip_count->loops ||
        !pass->cfg->loops[index].innermost || cost->micro_ops <= 0)
        return 0;
    double lead = bc_overlap_window(pass->context) / cost->micro_ops *
                  fmax(cost->cycles - cost->bounds[BC_BOUND_FRONT_END], 0);
    /* That work has been counted as hidden already, if the loop overlaps what follows it. */
    double exposed = bc_formula_value(&pass->context->binding, pass->result->loops[index].exposed);
    lead = fmax(lead - fmax(1 - exposed, 0) * loop->trips * cost->cycles, 0);
    return fmax(core->mispredict_penalty + bc_restart_cycles(pass->context->table, cost->cycles) -
                    core->load_latency - lead,
                0);
}

/* Whether blocks outside loops compute on floats. Such chains are long, and run from block to
 * block.
 */
static bool has_long_chains(const costing *pass)
{
    enum { LONG_LATENCY = 10 };
    const bc_cfg *cfg = pass->cfg;
    for (uint32_t i = 0; i < cfg->block_count && cfg->block_count > 1; i++) {
        const bc_cfg_block *block = &cfg->blocks[i];
        if (pass->result->blocks[i].alone.latency < LONG_LATENCY || block->loop != BC_NONE)
            continue;
        for (uint32_t j = block->first; j < block->first + block->count; j++)
            if (bc_has(&cfg->instructions[j], BC_FLOAT_DOMAIN))
                return true;
    }
    return false;
}

static void cost_whole_calls(costing *pass)
{
    for (double left = 1; left >= RAREST_PATH;) {
        trace_path(pass, BC_NONE, 0);
        double share = flow_of_path(pass);
        if (share < RAREST_PATH)
            break;
        bc_cost cost = predict(pass->context, pass->path.instructions, pass->path.instruction_count,
                               BC_MODE_ONCE);
        charge_path(pass, bc_cycles_of_pass(pass->context, pass->path.instructions, &cost), share);
        left -= share;
    }
}

static void cost_paths(costing *pass, bool outside_loops)
{
    bc_context *context = pass->context;
    const bc_cfg *cfg = pass->cfg;
    BC_NEW(context, pass->flows, cfg->edge_count);
    pass->dependences = bc_find_dependences(pass->frequencies);
    BC_NEW(context, pass->result->loops, cfg->loop_count);
    pass->path =
        (path){.instructions = bc_take(context, cfg->instruction_count, 2 * sizeof(bc_instruction)),
               .blocks = bc_take(context, cfg->block_count, sizeof(uint32_t)),
               .inner = bc_take(context, cfg->loop_count, sizeof(uint32_t)),
               .edges = bc_take(context, cfg->block_count, sizeof(uint32_t))};
    for (uint32_t position = 0; position < cfg->order_count; position++) {
        BC_EACH_EDGE(edge, bc_block_at(cfg, position)) {
            double mass = edge->exits == BC_NONE ? bc_mass_of(cfg, pass->frequencies, edge->from)
                                                 : pass->frequencies->blocks[edge->source].mass;
            pass->flows[edge - cfg->edges] =
                mass * pass->frequencies->edges[edge - cfg->edges].share;
        }
    }
    for (uint32_t i = cfg->loop_count; i-- > 0;)
        cost_loop(pass, i);
    if (outside_loops)
        cost_whole_calls(pass);
}

static void finish_block(costing *pass, uint32_t index)
{
    const bc_cfg_block *block = &pass->cfg->blocks[index];
    bc_block_cycles *own = &pass->result->blocks[index];
    double claimed = pass->claimed[index];
    double mass = fmax(claimed, bc_mass_of(pass->cfg, pass->frequencies, index));
    double alone =
        bc_cycles_of_pass(pass->context, pass->cfg->instructions + block->first, &own->alone);
    own->per_run = claimed > 0 ? (own->per_run + (mass - claimed) * alone) / mass : alone;
    own->mispredicts = mispredict_rate(block->site);
    if (block->loop != BC_NONE) {
        pass->iterations[block->loop].cycles += mass * own->per_run;
        pass->iterations[block->loop].chained |= own->mispredicts > BLOCKING_RATE;
    }
}

static void cost_alone(const bc_context *context, const bc_cfg *cfg, bc_block_cycles *results)
{
    enum { BATCH = 32 };
    const bc_options options = {.mode = BC_MODE_ONCE, .model = context->options.model};
    for (uint32_t first = 0; first < cfg->block_count; first += BATCH) {
        uint32_t count = cfg->block_count - first < BATCH ? cfg->block_count - first : BATCH;
        bc_decoded_block blocks[BATCH];
        bc_cost costs[BATCH];
        for (uint32_t i = 0; i < count; i++)
            blocks[i] = (bc_decoded_block){cfg->instructions + cfg->blocks[first + i].first,
                                           cfg->blocks[first + i].count};
        (void)bc_predict_decoded_batch(context->table, blocks, count, &options, costs, NULL);
        for (uint32_t i = 0; i < count; i++) {
            costs[i].mode = BC_MODE_ONCE; /* even if the block is empty */
            results[first + i] = (bc_block_cycles){.alone = costs[i]};
        }
    }
}

void bc_cost_blocks(const bc_frequencies *frequencies, bc_cycles *cycles)
{
    const bc_cfg *cfg = frequencies->unknowns->evolution->cfg;
    bc_context *context = frequencies->unknowns->evolution->context;
    costing pass = {.context = context, .cfg = cfg, .frequencies = frequencies, .result = cycles};
    BC_NEW(context, pass.claimed, cfg->block_count);
    BC_NEW(context, pass.loops, cfg->loop_count);
    BC_NEW(context, pass.iterations, cfg->loop_count);
    cycles->blocks = bc_take(context, cfg->block_count, sizeof *cycles->blocks);
    cost_alone(context, cfg, cycles->blocks);
    bool chains = has_long_chains(&pass);
    if (cfg->loop_count || chains)
        cost_paths(&pass, chains);
    for (uint32_t i = 0; i < cfg->block_count; i++)
        finish_block(&pass, i);
    const bc_formula **exposed =
        bc_find_exposed_shares(frequencies, pass.iterations, pass.dependences);
    for (uint32_t i = 0; i < cfg->loop_count; i++) {
        cycles->loops[i].exposed = exposed[i];
        cycles->loops[i].exit_cycles = exit_cycles(&pass, i);
        /* A block that is a whole loop has that loop's bottleneck. */
        if (cfg->loops[i].end == cfg->loops[i].begin + 1)
            cycles->blocks[cfg->loops[i].header].alone = cycles->loops[i].cost;
    }
}
