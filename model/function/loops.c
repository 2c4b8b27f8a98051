/* Finds loops as strongly connected components, so that a cycle with two entries is one too.
 * Taking the header out of a loop leaves its inner loops as the components of the rest. */
#include "analysis.h"

enum { FINISHED = INT32_MAX };

typedef struct visit {
    uint32_t number; /* in order of discovery, from 1; 0 before and FINISHED after */
    uint32_t lowest; /* the earliest unfinished node that it reaches */
    uint32_t caller;
    uint32_t below; /* on the stack of nodes whose component is not yet known */
    bc_arc *arc;    /* the last that was followed */
    bool cyclic;
} visit;

/* Tarjan's algorithm, with its recursion kept in `visits`. It finds components last to first. */
typedef struct search {
    bc_analysis *analysis;
    visit *visits;
    uint32_t region; /* a loop, or BC_NONE for the function */
    uint32_t visited;
    uint32_t top;
    uint32_t position; /* of the last node placed */
} search;

static void discover(search *search, uint32_t node, uint32_t caller)
{
    search->visited++;
    search->visits[node] = (visit){.number = search->visited,
                                   .lowest = search->visited,
                                   .caller = caller,
                                   .below = search->top,
                                   .arc = search->analysis->nodes[node].arcs_end};
    search->top = node;
}

static void place_component(search *search, uint32_t root)
{
    bc_analysis *analysis = search->analysis;
    uint32_t end = search->position;
    uint32_t node;
    do {
        node = search->top;
        search->top = search->visits[node].below;
        search->visits[node].number = FINISHED;
        analysis->order[--search->position] = node;
    } while (node != root);

    bc_loop *parent = search->region == BC_NONE ? NULL : &analysis->loops[search->region];
    if ((end - search->position == 1 && !search->visits[root].cyclic) ||
        (parent && parent->depth == BC_DEEPEST_LOOP))
        return;
    if (parent)
        parent->innermost = false;
    analysis->loops[analysis->loop_count++] = (bc_loop){.begin = search->position,
                                                        .end = end,
                                                        .parent = search->region,
                                                        .depth = parent ? parent->depth + 1 : 1,
                                                        .innermost = true,
                                                        .trips = 1,
                                                        .width = 1};
}

static void search_from(search *search, uint32_t root)
{
    visit *visits = search->visits;
    discover(search, root, BC_NONE);
    for (uint32_t node = root; node != BC_NONE;) {
        visit *here = &visits[node];
        if (here->arc == search->analysis->nodes[node].arcs) {
            if (here->lowest == here->number)
                place_component(search, node);
            node = here->caller;
            if (node != BC_NONE && here->lowest < visits[node].lowest)
                visits[node].lowest = here->lowest;
            continue;
        }
        uint32_t next = (--here->arc)->to;
        if (next == BC_NONE)
            continue;
        here->cyclic |= next == node;
        if (visits[next].number == 0) {
            discover(search, next, node);
            node = next;
        } else if (visits[next].number < here->lowest) {
            here->lowest = visits[next].number;
        }
    }
}

/* Puts the loops from `first` on in the order of their positions. */
static void reverse_loops(bc_analysis *analysis, uint32_t first)
{
    for (uint32_t last = analysis->loop_count; first + 1 < last; first++, last--) {
        bc_loop loop = analysis->loops[first];
        analysis->loops[first] = analysis->loops[last - 1];
        analysis->loops[last - 1] = loop;
    }
}

static void search_loop(search *search, uint32_t index)
{
    bc_analysis *analysis = search->analysis;
    const bc_loop *loop = &analysis->loops[index];
    bc_node *header = &analysis->nodes[analysis->order[loop->begin]];
    header->loop = index;
    for (uint32_t i = loop->begin + 1; i < loop->end; i++) {
        analysis->nodes[analysis->order[i]].loop = index;
        search->visits[analysis->order[i]].number = 0;
    }
    search->region = index;
    search->position = loop->end;
    search->visited = 0;
    uint32_t first = analysis->loop_count;
    for (const bc_arc *arc = header->arcs_end; arc-- != header->arcs;)
        if (arc->to != BC_NONE && search->visits[arc->to].number == 0)
            search_from(search, arc->to);
    reverse_loops(analysis, first);
}

static void link_arcs(bc_analysis *analysis)
{
    for (uint32_t i = analysis->order_count; i-- > 0;) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
            if (arc->to == BC_NONE)
                continue;
            for (uint32_t loop = analysis->nodes[arc->to].loop;
                 loop != BC_NONE && !bc_loop_holds(analysis, &analysis->loops[loop], arc->from);
                 loop = analysis->loops[loop].parent)
                arc->to = analysis->order[analysis->loops[loop].begin];
            arc->next_in = analysis->nodes[arc->to].first_in;
            analysis->nodes[arc->to].first_in = (uint32_t)(arc - analysis->arcs);
        }
    }
}

void bc_find_loops(bc_analysis *analysis)
{
    uint32_t count = analysis->node_count;
    analysis->order = bc_take(analysis, count, sizeof *analysis->order);
    analysis->loops = bc_take(analysis, count, sizeof *analysis->loops);
    search search = {.analysis = analysis,
                     .visits = bc_take_zeros(analysis, count, sizeof(visit)),
                     .region = BC_NONE,
                     .position = count};
    search_from(&search, 0);
    reverse_loops(analysis, 0);

    uint32_t unreached = search.position;
    analysis->order += unreached;
    analysis->order_count = count - unreached;
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        analysis->loops[i].begin -= unreached;
        analysis->loops[i].end -= unreached;
    }
    for (uint32_t i = 0; i < analysis->loop_count; i++)
        search_loop(&search, i);
    for (uint32_t i = 0; i < analysis->order_count; i++)
        analysis->nodes[analysis->order[i]].position = i;
    link_arcs(analysis);
}
