/* Costs blocks and loops. A loop's iterations are split into a few paths, and each is costed as a
 * loop of its own, so that recurrences may cross blocks. All other runs of a block count as one
 * pass amid other code. */
#include "analysis.h"

#include <math.h>
#include <string.h>

enum { MOST_PATHS = 4 };
/* Rarer paths than this share of a loop's iterations are left to their blocks' own costs. */
static const double RAREST_PATH = 0.04;
/* Waiting micro-ops fill the schedulers before they fill the window. */
static const double WAITING_SHARE = 0.45;

/* One way round a loop. */
typedef struct path {
    bc_instruction *instructions;
    uint32_t *nodes; /* the loop's own */
    uint32_t *inner; /* the innermost loops that it runs through, once each */
    bc_arc **arcs;
    uint32_t instruction_count, node_count, inner_count, arc_count;
} path;

typedef struct loop_state {
    bc_instruction *instructions; /* of its likeliest path, if it is innermost */
    uint32_t instruction_count;
    bool chained;    /* its recurrence carries on through its parent's iterations */
    double hideable; /* cycles per iteration that it only waits for its recurrence */
    double micro_ops;
} loop_state;

typedef struct costing {
    bc_analysis *analysis;
    double *unclaimed; /* each node's mass that no path has */
    double *cycles;    /* each node's, per iteration of its loop */
    loop_state *loops;
    path path;
} costing;

static bc_cost predict(const bc_analysis *analysis, const bc_instruction *instructions,
                       size_t count, bc_mode mode)
{
    bc_options options = {.mode = mode, .model = analysis->options.model};
    bc_cost cost;
    if (count && bc_predict_decoded(analysis->table, instructions, count, &options, &cost) == BC_OK)
        return cost;
    return (bc_cost){.cause = "", .mode = mode};
}

/* The share of a chain's latency that the code before and after it cannot hide. */
static double exposed_share(const bc_analysis *analysis, double micro_ops)
{
    return micro_ops / (micro_ops + WAITING_SHARE * bc_table_describe(analysis->table)->window + 1);
}

static double one_pass(const bc_analysis *analysis, const bc_cost *cost)
{
    return fmax(cost->cycles, cost->latency * exposed_share(analysis, cost->micro_ops));
}

static double mispredict_rate(const bc_site *site)
{
    if (!site)
        return 0;
    if (site->executed)
        return fmin(1, (double)site->mispredicted / (double)site->executed);
    return site->unpredictable ? 0.5 : 0;
}

static void append(path *path, const bc_instruction *instructions, uint32_t count)
{
    memcpy(path->instructions + path->instruction_count, instructions,
           count * sizeof *instructions);
    path->instruction_count += count;
}

/* The arc with most flow from positions [begin, end) that goes on round `loop`. */
static bc_arc *likeliest_arc(const bc_analysis *analysis, const bc_loop *loop, uint32_t begin,
                             uint32_t end)
{
    bc_arc *best = NULL;
    for (uint32_t i = begin; i < end; i++) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
            if (!bc_loop_holds(analysis, loop, arc->to))
                continue;
            uint32_t target = analysis->nodes[arc->to].position;
            if ((target >= end || target == loop->begin) && (!best || arc->flow > best->flow))
                best = arc;
        }
    }
    return best;
}

static void trace_path(costing *costing, uint32_t index)
{
    const bc_analysis *analysis = costing->analysis;
    const bc_loop *loop = &analysis->loops[index];
    path *path = &costing->path;
    path->instruction_count = path->node_count = path->inner_count = path->arc_count = 0;
    uint32_t header = analysis->order[loop->begin];
    uint32_t at = header;
    do {
        const bc_node *node = &analysis->nodes[at];
        uint32_t end = node->loop == index ? node->position + 1 : analysis->loops[node->loop].end;
        bc_arc *arc = likeliest_arc(analysis, loop, node->position, end);
        if (node->loop == index) {
            uint32_t start = path->instruction_count;
            append(path, analysis->instructions + node->first, node->count);
            path->instruction_count =
                start + (uint32_t)bc_leave_block(path->instructions + start, node->count,
                                                 arc ? arc->kind : BC_EDGE_NEXT);
            path->nodes[path->node_count++] = at;
        } else if (costing->loops[node->loop].instructions) {
            const loop_state *inner = &costing->loops[node->loop];
            append(path, inner->instructions, inner->instruction_count);
            path->inner[path->inner_count++] = node->loop;
        }
        if (!arc)
            break;
        path->arcs[path->arc_count++] = arc;
        at = arc->to;
    } while (at != header);
}

/* Takes the path's share of the iterations out of its arcs' flow. The last iteration leaves by
 * an exit rather than round the path, so flow is measured against what stays in the loop. */
static double claim_flow(const path *path, double staying)
{
    double flow = staying;
    for (uint32_t i = 0; i < path->arc_count; i++)
        flow = fmin(flow, path->arcs[i]->flow);
    for (uint32_t i = 0; i < path->arc_count; i++)
        path->arcs[i]->flow -= flow;
    return staying > 0 ? flow / staying : 1;
}

static void keep_likeliest(costing *costing, uint32_t index, const bc_cost *cost)
{
    bc_analysis *analysis = costing->analysis;
    const path *path = &costing->path;
    bc_loop_cost *result = &analysis->result->loops[index];
    size_t size = path->node_count * sizeof *path->nodes;
    result->cost = *cost;
    result->path = memcpy(bc_take(analysis, 1, size), path->nodes, size);
    result->path_length = path->node_count;
    if (result->innermost && result->parent != BC_NONE) {
        size = path->instruction_count * sizeof *path->instructions;
        costing->loops[index].instructions =
            memcpy(bc_take(analysis, 1, size), path->instructions, size);
        costing->loops[index].instruction_count = path->instruction_count;
    }
}

/* The path's cycles without those of its inner loops, which are counted on their own. */
static double own_cycles(costing *costing, const bc_cost *cost, double alone)
{
    const path *path = &costing->path;
    double cycles = cost->cycles;
    for (uint32_t i = 0; i < path->inner_count; i++) {
        const bc_cost *inner = &costing->analysis->result->loops[path->inner[i]].cost;
        cycles -= inner->cycles;
        costing->loops[path->inner[i]].chained |=
            cost->bounds[BC_BOUND_RECURRENCE] >= 0.9 * inner->bounds[BC_BOUND_RECURRENCE];
    }
    return path->inner_count ? fmax(cycles, alone) : cycles;
}

/* The core fetches one 64-byte line a cycle, so a tight loop that straddles two takes a cycle more.
 * Where it will lie is not known. Compilers align loops, which averts most such straddles. */
static double straddle_cycles(const path *path, double cycles)
{
    enum { LINE = 64 };
    const double unaverted = 0.25;
    unsigned bytes = 0;
    for (uint32_t i = 0; i < path->instruction_count; i++)
        bytes += path->instructions[i].length;
    unsigned fewest_lines = (bytes + LINE - 1) / LINE;
    double chance = unaverted * ((bytes + LINE - 1) % LINE) / LINE;
    return chance * fmin(fmax(fewest_lines + 1 - cycles, 0), 1);
}

static void charge_path(costing *costing, uint32_t index, const bc_cost *cost, double share)
{
    const bc_analysis *analysis = costing->analysis;
    const bc_block_cost *blocks = analysis->result->blocks;
    const path *path = &costing->path;
    double alone = 0;
    for (uint32_t i = 0; i < path->node_count; i++)
        alone += blocks[path->nodes[i]].cost.cycles;
    double cycles = own_cycles(costing, cost, alone) + straddle_cycles(path, cost->cycles);
    for (uint32_t i = 0; i < path->node_count && alone > 0; i++) {
        uint32_t node = path->nodes[i];
        double mass = fmin(share, costing->unclaimed[node]);
        costing->unclaimed[node] -= mass;
        costing->cycles[node] += mass * cycles * blocks[node].cost.cycles / alone;
    }
    if (analysis->loops[index].innermost && cost->bottleneck == BC_BOUND_RECURRENCE) {
        double busy = 0;
        for (int bound = 0; bound < BC_BOUND_COUNT; bound++)
            if (bound != BC_BOUND_RECURRENCE)
                busy = fmax(busy, cost->bounds[bound]);
        costing->loops[index].hideable += share * (cost->cycles - busy);
    }
    costing->loops[index].micro_ops += share * cost->micro_ops;
}

static double staying_flow(const bc_analysis *analysis, const bc_loop *loop)
{
    double flow = 0;
    const bc_node *header = &analysis->nodes[analysis->order[loop->begin]];
    for (uint32_t i = header->first_in; i != BC_NONE; i = analysis->arcs[i].next_in)
        if (bc_arc_goes_back(analysis, &analysis->arcs[i]))
            flow += analysis->arcs[i].flow;
    return flow;
}

static void cost_loop(costing *costing, uint32_t index)
{
    bc_analysis *analysis = costing->analysis;
    const path *path = &costing->path;
    double staying = staying_flow(analysis, &analysis->loops[index]);
    double left = 1;
    for (unsigned count = 0; count < MOST_PATHS && left >= RAREST_PATH; count++) {
        trace_path(costing, index);
        double share = claim_flow(path, staying);
        if (count && share < RAREST_PATH)
            break;
        bc_cost cost = predict(analysis, path->instructions, path->instruction_count, BC_MODE_LOOP);
        if (count == 0)
            keep_likeliest(costing, index, &cost);
        charge_path(costing, index, &cost, share);
        left -= share;
    }
}

/* A loop that waits for its recurrence overlaps with the code around it, such as its own next
 * entry, the more so the shorter it is. Returns the share of its cycles that remains. */
static double after_overlap(const costing *costing, uint32_t index)
{
    const bc_analysis *analysis = costing->analysis;
    const loop_state *loop = &costing->loops[index];
    double cycles = analysis->result->loops[index].cycles_per_iteration;
    if (loop->chained || loop->hideable <= 0 || cycles <= 0)
        return 1;
    return fmax(1 - loop->hideable / cycles,
                exposed_share(analysis, analysis->loops[index].trips * loop->micro_ops));
}

static void finish_loops(costing *costing)
{
    const bc_analysis *analysis = costing->analysis;
    bc_loop_cost *loops = analysis->result->loops;
    for (uint32_t i = analysis->loop_count; i-- > 0;) {
        const bc_loop *loop = &analysis->loops[i];
        loops[i].cycles_per_source_iteration = loops[i].cycles_per_iteration / loop->width;
        if (loop->parent != BC_NONE)
            loops[loop->parent].cycles_per_iteration += loop->entry_mass * loop->trips *
                                                        loops[i].cycles_per_iteration *
                                                        after_overlap(costing, i);
    }
}

static void finish_blocks(costing *costing)
{
    const bc_analysis *analysis = costing->analysis;
    bc_function_cost *result = analysis->result;
    double penalty = bc_table_describe(analysis->table)->mispredict_penalty;
    for (uint32_t i = 0; i < analysis->node_count; i++) {
        const bc_node *node = &analysis->nodes[i];
        bc_block_cost *block = &result->blocks[i];
        double rate = mispredict_rate(node->site);
        costing->cycles[i] += costing->unclaimed[i] * one_pass(analysis, &block->cost);
        if (block->cost.bounds[BC_BOUND_PENALTIES] > 0)
            costing->cycles[i] += node->mass * bc_string_cycles(analysis, node);
        block->mispredicts = block->frequency * rate;
        if (node->loop != BC_NONE) {
            result->loops[node->loop].cycles_per_iteration +=
                costing->cycles[i] + node->mass * rate * penalty;
            if (rate > 0.1)
                costing->loops[node->loop].chained = true; /* nothing runs ahead of a miss */
        }
    }
    for (uint32_t i = 0; i < analysis->node_count; i++) {
        const bc_node *node = &analysis->nodes[i];
        bc_block_cost *block = &result->blocks[i];
        double share = node->loop == BC_NONE ? 1 : after_overlap(costing, node->loop);
        if (node->mass > 0)
            block->cycles = costing->cycles[i] * share / node->mass * block->frequency +
                            block->mispredicts * penalty;
    }
}

void bc_cost_paths(bc_analysis *analysis)
{
    bc_function_cost *result = analysis->result;
    uint32_t count = analysis->node_count;
    costing costing = {
        .analysis = analysis,
        .unclaimed = bc_take(analysis, count, sizeof(double)),
        .cycles = bc_take_zeros(analysis, count, sizeof(double)),
        .loops = bc_take_zeros(analysis, analysis->loop_count, sizeof(loop_state)),
        .path = {
            .instructions = bc_take(analysis, analysis->instruction_count, sizeof(bc_instruction)),
            .nodes = bc_take(analysis, count, sizeof(uint32_t)),
            .inner = bc_take(analysis, analysis->loop_count, sizeof(uint32_t)),
            .arcs = (bc_arc **)bc_take(analysis, count, sizeof(bc_arc *)),
        }};
    for (uint32_t i = 0; i < count; i++) {
        const bc_node *node = &analysis->nodes[i];
        costing.unclaimed[i] = node->mass;
        result->blocks[i].cost =
            predict(analysis, analysis->instructions + node->first, node->count, BC_MODE_ONCE);
    }
    for (uint32_t i = analysis->loop_count; i-- > 0;)
        cost_loop(&costing, i);
    finish_blocks(&costing);
    finish_loops(&costing);
    /* A block that is a whole loop has that loop's bottleneck. */
    for (uint32_t i = 0; i < analysis->loop_count; i++)
        if (analysis->loops[i].end == analysis->loops[i].begin + 1)
            result->blocks[result->loops[i].header].cost = result->loops[i].cost;
}
