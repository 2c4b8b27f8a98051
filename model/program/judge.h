/* Finds the parts of a function that one build has made slower than the other. */
#ifndef BLOCKCOST_PROGRAM_JUDGE_H
#define BLOCKCOST_PROGRAM_JUDGE_H

#include "program/pairing.h"
#include "program/rules.h"

/* From the weakest. */
typedef enum bc_evidence {
    BC_EVIDENCE_NONE,
    BC_EVIDENCE_OFFSET,  /* it is slower, but the loops around or inside it save as much */
    BC_EVIDENCE_GUESSED, /* only if an assumed count, chance or callee's cost is right */
    BC_EVIDENCE_SURE,
} bc_evidence;

/* A pair of regions, and the path through them that grew most. */
typedef struct bc_slowdown {
    struct bc_slowdown *next;
    bc_evidence evidence;
    bc_region *region; /* the slower build's */
    bc_region *other;  /* the other's */
    const bc_way *arm; /* of that build, or NULL for the mean of all paths */
    double from, to;   /* cycles for each source iteration of the faster build */
    double weight;
    bool recounted; /* by counts that cannot be compared */
} bc_slowdown;

typedef struct bc_slowdowns {
    bc_slowdown *first;
    bc_slowdown worst;   /* the weightiest of those with the strongest evidence */
    bool may_cross;      /* the side may be the faster with shorter loops */
    unsigned degrees[2]; /* of the work that must run, if that grows; otherwise 0 */
} bc_slowdowns;

/* Where `side` is the slower. The outlines' paths must be costed. */
bc_slowdowns bc_find_slowdowns(bc_comparison *both, const bc_rules *rules, int side);
/* The part whose typical cost moved most, with the figures of its cheapest paths. */
bc_slowdown bc_most_changed(const bc_comparison *both, int side);
/* Far beyond any error of the model. */
bool bc_is_gross(const bc_slowdown *found);
/* Whether one build's typical total is far enough below the other's to change a verdict. */
bool bc_is_clearly_cheaper(bc_comparison *both, const bc_rules *rules, int side);

#endif
