/* A record's blocks as a graph, each tied to the IR block whose branch it works towards.
 *
 * A run of IR blocks joined by plain jumps, and the branch or switch that ends it, become a region
 * of machine blocks. The back end may merge and copy those blocks, invert the branch, split its
 * condition, lower a switch to a tree, and add branches of its own. */
#ifndef PROFILE_GRAPH_H
#define PROFILE_GRAPH_H

#include "outline.h"

/* How many plain jumps are followed. The back end merges and copies over far fewer. */
enum { LONGEST_RUN = 32 };

typedef struct node {
    uint32_t label;  /* its IR block, or BC_NONE if the back end made it */
    uint32_t home;   /* its label, or else that of the block it was reached from */
    uint32_t region; /* the IR block that ends the run from `home` */
    uint32_t rank;   /* in reverse post-order */
    bc_edge **edges; /* without those to landing pads */
    uint32_t edge_count;
    uint32_t searched; /* edges, while ranking */
} node;

typedef struct graph {
    const function_sites *outline;
    bc_record *record;
    const machine_origin *origins;
    node *nodes; /* one for each of the record's blocks */
    bc_edge **edges;
} graph;

graph graph_of(const function_sites *outline, bc_record *record, const machine_origin *origins);
void graph_free(graph *flow);

#define EACH_IN_RUN(block, outline, start)                                                         \
    for (uint32_t block = (start), steps = 0; (block) != BC_NONE && steps < LONGEST_RUN;           \
         (block) = (outline)->blocks[block].next, steps++)

bool run_holds(const function_sites *outline, uint32_t start, uint32_t label);
/* If a machine branch goes to the same two places as the IR branch that ends the run from `start`,
 * the way that its first edge stands for; otherwise -1. */
int way_of_first_edge(const graph *flow, const node *self, uint32_t start);

/* The select that a block's branch was made from, or NULL. Call in order of rank; `uses`, one for
 * each site and at first all zeros, spreads look-alike branches over look-alike selects. */
const outline_site *select_behind(const graph *flow, uint32_t block, uint32_t *uses);
/* Whether the block's conditional branch is taken when that select is true. */
bool taken_when_true(const graph *flow, uint32_t block, const outline_site *select);

#endif
