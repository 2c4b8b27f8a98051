/* What is learned of a record's branches while they are matched to the IR's sites. */
#ifndef PROFILE_MATCH_H
#define PROFILE_MATCH_H

#include "graph.h"

/* Ways from `lowest` to `highest`; none if `lowest` is BC_NONE. */
typedef struct ways {
    uint32_t lowest, highest;
} ways;

/* Where an edge leads. */
typedef struct lead {
    uint32_t inner; /* another branch of the region, or BC_NONE */
    ways reach;
    bool direct; /* with no block on the way */
    double count;
} lead;

typedef struct fork_state {
    ways reach;
    bool decides;
    uint32_t parents; /* deciding branches that lead here; they share its count */
    double count, misses;
    bool counted; /* its leads' counts are a site's */
} fork_state;

/* An IR block that one of a region's ways reaches through plain jumps. */
typedef struct mark {
    const outline_site *choice;
    uint32_t way, distance;
} mark;

typedef struct matcher {
    graph flow;
    lead *leads;       /* as flow.edges */
    fork_state *forks; /* as flow.nodes */
    mark *marks;       /* as the outline's blocks */
    uint32_t *uses;    /* as the outline's sites */
} matcher;

/* A region's blocks that have two or more edges, in order of rank. */
typedef struct region {
    const outline_site *choice;
    const uint32_t *blocks;
    uint32_t count;
} region;

static inline lead *leads_of(const matcher *match, uint32_t block)
{
    return match->leads + (match->flow.nodes[block].edges - match->flow.edges);
}

/* Fills in the leads of the region's branches, and which of them decide its choice. */
void classify_region(matcher *match, const region *part);

#endif
