/* Guesses how branches go from the shape of the code. The guesses ignore layout and a compiler's
 * mild preferences, so that two builds of one function, read from any input, get the same. */
#include "analysis.h"

#include <string.h>

static const double COLD_ODDS = 1.0 / (1 << 20);
static const double SKIP_LOOP_ODDS = 1.0 / 256;
/* A producer's weight below the first share is believed; below the second, as for
 * __builtin_expect, it also makes the arc cold. */
static const double BELIEVED_SHARE = 0.1;
static const double COLD_SHARE = 0.001;

/* What lies ahead of a node, before its loop's next iteration. */
typedef struct outlook {
    bool doomed;    /* every path ends in a trap or a call that does not return */
    uint64_t loops; /* those that some path enters, by their numbers modulo 64 */
} outlook;

static bool names_cold_code(const char *symbol)
{
    return symbol && strstr(symbol, ".cold");
}

static bool ends_badly(const bc_analysis *analysis, const bc_node *node)
{
    if (node->count == 0)
        return true;
    uint32_t last = node->first + node->count - 1;
    /* Tracers such as XRay leave room for a patch after a return. */
    while (last > node->first && analysis->instructions[last].flow == BC_FLOW_NEXT &&
           analysis->effects[last].operation == BC_OP_NOTHING)
        last--;
    bc_flow flow = analysis->instructions[last].flow;
    if (flow == BC_FLOW_JUMP)
        return names_cold_code(analysis->references[last]);
    return flow != BC_FLOW_RETURN && flow != BC_FLOW_INDIRECT_JUMP && flow != BC_FLOW_BRANCH;
}

static bool is_doomed(const bc_analysis *analysis, const outlook *outlooks, const bc_arc *arc)
{
    if (arc->kind == BC_EDGE_UNWIND)
        return true;
    if (arc->to != BC_NONE)
        return outlooks[arc->to].doomed;
    const bc_node *node = &analysis->nodes[arc->from];
    if (arc->kind == BC_EDGE_BRANCH && node->branch != BC_NONE)
        return names_cold_code(analysis->references[node->branch]);
    return ends_badly(analysis, node);
}

/* Overflow and unordered comparisons are rare. */
static bool is_exceptional(const bc_analysis *analysis, const bc_arc *arc)
{
    unsigned condition;
    return bc_arc_condition(analysis, arc, &condition) &&
           (condition == BC_IF_OVERFLOW || condition == BC_IF_PARITY);
}

static uint64_t loops_along(const bc_analysis *analysis, const outlook *outlooks, const bc_arc *arc)
{
    if (arc->to == BC_NONE || arc->cold || bc_arc_exits(analysis, arc) ||
        bc_arc_goes_back(analysis, arc))
        return 0;
    return outlooks[arc->to].loops;
}

static void mark_cold_arcs(const bc_analysis *analysis, const bc_node *node, outlook *outlooks,
                           outlook *own)
{
    double total = 0;
    bool all_doomed = true;
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        total += arc->weight;
        all_doomed &= is_doomed(analysis, outlooks, arc);
    }
    own->doomed = node->arcs == node->arcs_end ? ends_badly(analysis, node) : all_doomed;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        /* A long loop's exit has a small share too. */
        bool rare = arc->weight < total * COLD_SHARE && !bc_arc_exits(analysis, arc);
        arc->cold = rare || arc->kind == BC_EDGE_UNWIND || is_exceptional(analysis, arc) ||
                    (!all_doomed && is_doomed(analysis, outlooks, arc));
    }
}

/* The loops that follow a loop, by any of its exits. */
static uint64_t loops_after(const bc_analysis *analysis, const bc_loop *loop,
                            const outlook *outlooks)
{
    const bc_loop *parent = loop->parent == BC_NONE ? NULL : &analysis->loops[loop->parent];
    uint64_t loops = 0;
    for (uint32_t i = loop->begin; i < loop->end; i++) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++)
            if (arc->to != BC_NONE && !arc->cold &&
                analysis->nodes[arc->to].position >= loop->end &&
                (!parent || bc_loop_holds(analysis, parent, arc->to)))
                loops |= outlooks[arc->to].loops;
    }
    return loops;
}

static void estimate_node(const bc_analysis *analysis, uint32_t index, outlook *outlooks)
{
    const bc_node *node = &analysis->nodes[index];
    outlook own = {0};
    mark_cold_arcs(analysis, node, outlooks, &own);

    unsigned warm = 0;
    double weights = 0;

    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        own.loops |= loops_along(analysis, outlooks, arc);
        warm += !arc->cold;
        weights += arc->weight;
    }
    /* At a guard, one way leads to all the loops that the other does, and more. */
    unsigned leading_to_all = 0;
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++)
        leading_to_all += !arc->cold && loops_along(analysis, outlooks, arc) == own.loops;
    bool guard = warm == 2 && leading_to_all == 1;
    double total = 0;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        if (arc->cold)
            arc->odds = COLD_ODDS;
        else if (guard && loops_along(analysis, outlooks, arc) != own.loops)
            arc->odds = SKIP_LOOP_ODDS;
        else if (warm == 2 && !guard && arc->weight < weights * BELIEVED_SHARE)
            arc->odds = COLD_ODDS + arc->weight / (weights - arc->weight);
        else
            arc->odds = 1;
        total += arc->odds;
    }
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        arc->odds /= total;
        arc->probability = arc->odds;
    }
    const bc_loop *loop = bc_loop_headed(analysis, node);
    if (loop)
        own = (outlook){.loops =
                            UINT64_C(1) << node->loop % 64 | loops_after(analysis, loop, outlooks)};
    outlooks[index] = own;
}

void bc_estimate_odds(bc_analysis *analysis)
{
    outlook *outlooks = bc_take_zeros(analysis, analysis->node_count, sizeof *outlooks);
    for (uint32_t i = analysis->order_count; i-- > 0;)
        estimate_node(analysis, analysis->order[i], outlooks);
}
