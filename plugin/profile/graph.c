/* Builds the graph of a record's blocks. */
#include "graph.h"

#include "allocate.h"

static void gather_edges(graph *flow)
{
    const bc_record *record = flow->record;
    bc_edge *end = record->edges + record->edge_count;
    for (const bc_edge *edge = record->edges; edge < end; edge++)
        flow->nodes[edge->from].edge_count++;
    bc_edge **next = flow->edges;
    for (node *each = flow->nodes; each < flow->nodes + record->block_count; each++) {
        each->edges = next;
        next += each->edge_count;
        each->edge_count = 0;
    }
    for (bc_edge *edge = record->edges; edge < end; edge++) {
        node *from = &flow->nodes[edge->from];
        if (edge->kind != BC_EDGE_UNWIND)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): set for every block above */
            from->edges[from->edge_count++] = edge;
    }
}

static uint32_t end_of_run(const function_sites *outline, uint32_t start)
{
    uint32_t last = start;
    EACH_IN_RUN(block, outline, start)
        last = block;
    return last;
}

/* The first label on the way from `to`, if no branch comes sooner. */
static uint32_t label_ahead(const graph *flow, uint32_t to)
{
    for (int steps = 0; to != BC_NONE && steps < LONGEST_RUN; steps++) {
        const node *next = &flow->nodes[to];
        if (next->label != BC_NONE)
            return next->label;
        to = next->edge_count == 1 ? next->edges[0]->to : BC_NONE;
    }
    return BC_NONE;
}

bool run_holds(const function_sites *outline, uint32_t start, uint32_t label)
{
    EACH_IN_RUN(block, outline, start)
        if (block == label)
            return true;
    return false;
}

int way_of_first_edge(const graph *flow, const node *self, uint32_t start)
{
    const function_sites *outline = flow->outline;
    const outline_site *choice = outline->blocks[end_of_run(outline, start)].choice;
    if (!choice || choice->ways != 2 || self->edge_count != 2)
        return -1;
    for (int way = 0; way < 2; way++)
        if (run_holds(outline, choice->targets[way], label_ahead(flow, self->edges[0]->to)) &&
            run_holds(outline, choice->targets[!way], label_ahead(flow, self->edges[1]->to)))
            return way;
    return -1;
}

/* The back end puts new blocks on a branch's edges, and may then copy the edge's target into one.
 * Returns that target, or BC_NONE. */
static uint32_t copied_target(const graph *flow, const node *self, uint32_t from)
{
    const outline_site *choice = flow->outline->blocks[end_of_run(flow->outline, from)].choice;
    if (!choice || self->edge_count != 2 || way_of_first_edge(flow, self, from) >= 0)
        return BC_NONE;
    for (uint32_t way = 0; way < choice->ways; way++)
        if (way_of_first_edge(flow, self, choice->targets[way]) >= 0)
            return choice->targets[way];
    return BC_NONE;
}

static void settle(graph *flow, uint32_t block, uint32_t inherited)
{
    node *self = &flow->nodes[block];
    if (self->label == BC_NONE)
        self->label = copied_target(flow, self, inherited);
    self->home = self->label == BC_NONE ? inherited : self->label;
    self->region = end_of_run(flow->outline, self->home);
}

/* A depth-first search from `root`. Ranks count down from `*rank`. */
static void search(graph *flow, uint32_t root, uint32_t *rank, uint32_t *stack)
{
    uint32_t depth = 0;
    settle(flow, root, 0);
    stack[depth++] = root;
    while (depth) {
        uint32_t block = stack[depth - 1];
        node *self = &flow->nodes[block];
        if (self->searched == self->edge_count) {
            self->rank = (*rank)--;
            depth--;
            continue;
        }
        uint32_t to = self->edges[self->searched++]->to;
        if (to != BC_NONE && flow->nodes[to].home == BC_NONE) {
            settle(flow, to, self->home);
            /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each block is pushed once */
            stack[depth++] = to;
        }
    }
}

graph graph_of(const function_sites *outline, bc_record *record, const machine_origin *origins)
{
    uint32_t count = record->block_count;
    graph flow = {.outline = outline,
                  .record = record,
                  .origins = origins,
                  .nodes = allocate(count, sizeof *flow.nodes),
                  .edges = (bc_edge **)allocate(record->edge_count, sizeof *flow.edges)};
    gather_edges(&flow);
    for (uint32_t block = 0; block < count; block++) {
        uint32_t label = (uint32_t)origins[block].ir_block;
        flow.nodes[block].label = label < outline->block_count ? label : BC_NONE;
        flow.nodes[block].home = BC_NONE;
    }
    uint32_t *stack = allocate(count, sizeof *stack);
    uint32_t rank = count;
    /* Landing pads are roots too. */
    for (uint32_t block = 0; block < count; block++)
        if (flow.nodes[block].home == BC_NONE)
            search(&flow, block, &rank, stack);
    free(stack);
    return flow;
}

void graph_free(graph *flow)
{
    free(flow->nodes);
    free((void *)flow->edges);
}
