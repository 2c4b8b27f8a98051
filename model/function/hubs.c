/* Compilers copy an interpreter's dispatch into each of its handlers, which then all jump to one
 * another. Those copies are given one empty node to go through, so that the handlers make a single
 * loop, as they do where the dispatch is not copied. Hubs are numbered after the record's blocks.
 */
#include "analysis.h"

#include <string.h>

enum { FEWEST_TARGETS = 3 };

static bool dispatches(const bc_node *node)
{
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++)
        if (arc->kind != BC_EDGE_JUMP || arc->to == BC_NONE)
            return false;
    return node->arcs_end - node->arcs >= FEWEST_TARGETS;
}

static bool same_targets(const bc_node *left, const bc_node *right)
{
    ptrdiff_t count = left->arcs_end - left->arcs;
    bool same = count == right->arcs_end - right->arcs;
    for (ptrdiff_t i = 0; same && i < count; i++)
        same = left->arcs[i].to == right->arcs[i].to;
    return same;
}

/* Nodes that dispatch to the same targets. */
typedef struct group {
    const bc_node *first;
    uint32_t hub; /* 0 until there is a second */
} group;

static void redirect(bc_node *node, bc_arc *arc, uint32_t from, uint32_t hub)
{
    *arc = (bc_arc){.from = from, .entry = hub, .to = hub, .kind = BC_EDGE_JUMP, .weight = 1};
    node->arcs = arc;
    node->arcs_end = arc + 1;
}

/* The hub takes over the arcs of its first node, which gets a spare one from the second. */
static void join(bc_analysis *analysis, uint32_t index, uint32_t first, uint32_t number)
{
    bc_node *node = &analysis->nodes[index];
    bc_node *hub = &analysis->nodes[number];
    bool is_new = !hub->arcs;
    if (is_new) {
        *hub = (bc_node){.branch = BC_NONE,
                         .arcs = analysis->nodes[first].arcs,
                         .arcs_end = analysis->nodes[first].arcs_end,
                         .first_in = BC_NONE,
                         .position = BC_NONE,
                         .loop = BC_NONE};
        analysis->result->blocks[number] = (bc_block_cost){.loop = BC_NONE};
    }
    for (ptrdiff_t i = 0; i < hub->arcs_end - hub->arcs; i++) {
        hub->arcs[i].from = number;
        hub->arcs[i].weight += node->arcs[i].weight;
    }
    if (is_new)
        redirect(&analysis->nodes[first], node->arcs + 1, first, number);
    redirect(node, node->arcs, index, number);
}

static void *extended(bc_analysis *analysis, const void *items, size_t size)
{
    return memcpy(bc_take_zeros(analysis, analysis->node_count, size), items,
                  analysis->record->block_count * size);
}

void bc_add_hubs(bc_analysis *analysis)
{
    uint32_t count = analysis->record->block_count;
    uint32_t dispatchers = 0;
    for (uint32_t i = 0; i < count; i++)
        dispatchers += dispatches(&analysis->nodes[i]);
    if (dispatchers < 2)
        return;

    const bc_node *blocks = analysis->nodes;
    group *by_target = bc_take_zeros(analysis, count, sizeof *by_target);
    group **groups = (group **)bc_take_zeros(analysis, count, sizeof *groups);
    for (uint32_t i = 0; i < count; i++) {
        if (!dispatches(&blocks[i]))
            continue;
        /* Different tables often share a target, their default, but seldom their middle one. */
        group *found = &by_target[blocks[i].arcs[(blocks[i].arcs_end - blocks[i].arcs) / 2].to];
        if (!found->first) {
            found->first = &blocks[i];
        } else if (same_targets(found->first, &blocks[i])) {
            found->hub = found->hub ? found->hub : analysis->node_count++;
            groups[i] = found;
        }
    }
    analysis->nodes = extended(analysis, blocks, sizeof *blocks);
    analysis->result->blocks = extended(analysis, analysis->result->blocks, sizeof(bc_block_cost));
    for (uint32_t i = 0; i < count; i++)
        if (groups[i])
            join(analysis, i, (uint32_t)(groups[i]->first - blocks), groups[i]->hub);
}

void bc_hide_hubs(bc_analysis *analysis)
{
    if (analysis->node_count == analysis->record->block_count)
        return;
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        bc_loop_cost *loop = &analysis->result->loops[i];
        uint32_t *path = bc_take(analysis, loop->path_length, sizeof *path);
        uint32_t length = 0;
        for (uint32_t step = 0; step < loop->path_length; step++)
            if (!bc_is_hub(analysis, loop->path[step]))
                path[length++] = loop->path[step];
        loop->path = path;
        loop->path_length = length;
        /* A hub's loop always holds a block too, and no hub leads to another. */
        if (bc_is_hub(analysis, loop->header))
            loop->header = length ? path[0] : analysis->order[analysis->loops[i].begin + 1];
    }
}
