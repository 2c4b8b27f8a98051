/* Turns branch probabilities and trip counts into block frequencies, in one pass: each loop is
 * solved for a single iteration, and then scaled by its trips. */
#include "analysis.h"

#include <math.h>

enum { LONGEST_TEST = 4 };

void bc_gather_mass(bc_analysis *analysis, uint32_t index)
{
    bc_node *node = &analysis->nodes[index];
    node->mass = index == 0;
    for (uint32_t i = node->first_in; i != BC_NONE; i = analysis->arcs[i].next_in)
        if (!bc_arc_goes_back(analysis, &analysis->arcs[i]))
            node->mass += analysis->arcs[i].flow;
    bc_loop *loop = bc_loop_headed(analysis, node);
    if (loop) {
        loop->entry_mass = node->mass;
        node->mass = 1;
    }
}

/* Multiplies the flow of the loop's exits by `factor`, and returns their sum. */
static double scale_exits(bc_analysis *analysis, const bc_loop *loop, double factor)
{
    double sum = 0;
    for (uint32_t i = loop->begin; i < loop->end; i++) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
            if (!bc_loop_holds(analysis, loop, arc->to)) {
                arc->flow *= factor;
                sum += arc->flow;
            }
        }
    }
    return sum;
}

double bc_balance_exits(bc_analysis *analysis, const bc_loop *loop)
{
    double leaving = scale_exits(analysis, loop, 1);
    if (leaving < 1 / BC_HIGHEST_FREQUENCY)
        return 0;
    scale_exits(analysis, loop, loop->entry_mass / leaving);
    return leaving;
}

/* Returns whether a real run says how the node's branch goes. */
static bool apply_profile(const bc_analysis *analysis, const bc_node *node)
{
    double total = 0;
    unsigned branches = 0;
    unsigned others = 0;
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        total += arc->weight;
        branches += arc->kind == BC_EDGE_BRANCH;
        others += arc->kind == BC_EDGE_NEXT || arc->kind == BC_EDGE_JUMP;
    }
    bool weighed = analysis->record->profiled && total > 0;
    if (!weighed && !(node->site && node->site->executed && branches == 1 && others == 1))
        return false;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        if (weighed) {
            arc->probability = arc->weight / total;
        } else if (arc->kind != BC_EDGE_UNWIND) {
            double taken = fmin(1, (double)node->site->taken / (double)node->site->executed);
            arc->probability = arc->kind == BC_EDGE_BRANCH ? taken : 1 - taken;
        }
    }
    return true;
}

/* Exits got their probabilities last, so the arcs that stay in the loop must give way. */
static void make_room_for_exits(const bc_analysis *analysis, const bc_node *node)
{
    double leaving = 0;
    double staying = 0;
    if (node->loop == BC_NONE)
        return;
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++)
        *(bc_arc_exits(analysis, arc) ? &leaving : &staying) += arc->probability;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end && leaving > 0 && staying > 0; arc++)
        if (!bc_arc_exits(analysis, arc))
            arc->probability *= fmax(0, 1 - leaving) / staying;
}

static void spread_mass(bc_analysis *analysis, uint32_t position)
{
    const bc_node *node = &analysis->nodes[analysis->order[position]];
    bc_gather_mass(analysis, analysis->order[position]);
    make_room_for_exits(analysis, node);
    bool measured = apply_profile(analysis, node);
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        arc->flow = node->mass * arc->probability;
        if (measured && arc->probability > 0 && bc_arc_exits(analysis, arc))
            analysis->loops[node->loop].basis = BC_TRIPS_PROFILED;
    }
    for (uint32_t i = node->loop; i != BC_NONE && analysis->loops[i].end == position + 1;
         i = analysis->loops[i].parent) {
        bc_loop *loop = &analysis->loops[i];
        double leaving = bc_balance_exits(analysis, loop);
        if (loop->basis == BC_TRIPS_PROFILED && leaving > 0)
            loop->trips = fmax(1, 1 / leaving);
    }
}

/* Whether the header is only the loop's test, which runs once more than its body. */
static bool tests_first(const bc_analysis *analysis, const bc_loop *loop)
{
    const bc_node *header = &analysis->nodes[analysis->order[loop->begin]];
    double leaving = 0;
    for (const bc_arc *arc = header->arcs; arc < header->arcs_end; arc++)
        leaving += bc_arc_exits(analysis, arc) ? arc->probability : 0;
    return loop->end > loop->begin + 1 && header->count <= LONGEST_TEST &&
           leaving * loop->trips > 0.9 && loop->basis != BC_TRIPS_GUESSED;
}

static double iterations_of(const bc_function_cost *result, uint32_t loop)
{
    if (loop == BC_NONE)
        return 1;
    return fmin(BC_HIGHEST_FREQUENCY, result->loops[loop].entries * result->loops[loop].trips);
}

void bc_solve_frequencies(bc_analysis *analysis)
{
    bc_function_cost *result = analysis->result;
    for (uint32_t i = 0; i < analysis->order_count; i++)
        spread_mass(analysis, i);
    if (analysis->record->profiled && analysis->loop_count)
        bc_solve_profiled_flow(analysis);

    result->loops = bc_take(analysis, analysis->loop_count, sizeof *result->loops);
    result->loop_count = analysis->loop_count;
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        const bc_loop *loop = &analysis->loops[i];
        double entries = loop->entry_mass * iterations_of(result, loop->parent);
        result->loops[i] = (bc_loop_cost){.header = analysis->order[loop->begin],
                                          .parent = loop->parent,
                                          .depth = loop->depth,
                                          .innermost = loop->innermost,
                                          .basis = loop->basis,
                                          .entries = entries,
                                          .trips = entries > 0 ? loop->trips : 0,
                                          .width = loop->width};
        if (analysis->record->profiled && entries == 0)
            result->loops[i].basis = BC_TRIPS_PROFILED;
        result->assumed |= result->loops[i].basis >= BC_TRIPS_ASSUMED;
    }
    for (uint32_t i = 0; i < analysis->order_count; i++) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        bc_block_cost *block = &result->blocks[analysis->order[i]];
        block->loop = node->loop;
        block->frequency = node->mass * iterations_of(result, node->loop);
    }
    for (uint32_t i = 0; i < analysis->loop_count; i++)
        if (result->loops[i].trips >= 1 && tests_first(analysis, &analysis->loops[i]))
            result->loops[i].trips--;
}
