/* Splits the code that was counted for a side into regions, which are loops and the code outside
 * them, and notes what the compiler decided in each. */
#ifndef DIFF_REGIONS_H
#define DIFF_REGIONS_H

#include "blockcost/diff/balance.h"

/* Each is counted over a region's instructions, but for the vector width, which is the widest. */
typedef enum decision {
    VECTOR_BITS,
    GATHERS,
    SCATTERS,
    SPILLS,
    RELOADS,
    CONDITIONAL_MOVES,
    BRANCHES,
    DIVISIONS,
    FUSED_MULTIPLY_ADDS,
    CALLS,
    DECISION_COUNT,
} decision;

extern const char *const decision_names[DECISION_COUNT];

typedef struct form_count {
    char form[BC_FORM_NAME_SIZE];
    uint32_t count;
} form_count;

/* A loop without its inner loops, or all the code outside loops. */
typedef struct region {
    bool is_loop;
    bool remainder;         /* it finishes or stands in for a wider loop */
    size_t parent;          /* the place in the list of the region around it */
    struct region *partner; /* see pairing.h */
    double scale;           /* likewise */
    char *file;
    uint32_t line, depth;
    double cycles; /* per call of the function compared */
    double mispredict_cycles;
    double odds; /* entries for each trip of the loop around it, or for each call */
    double entries, trips, width, cycles_per_source_iteration;
    bc_trips basis;
    const char *bottleneck, *cause;
    uint32_t decisions[DECISION_COUNT];
    form_count *forms; /* by name */
    size_t form_count, form_capacity;
} region;

typedef struct region_list {
    region *regions; /* the code outside loops, then each loop before its inner loops */
    size_t count, capacity;
    size_t blocks; /* of the function and the callees counted with it */
} region_list;

region_list find_regions(const diff_context *context, const side_total *total);
void region_free(region *part);

#endif
