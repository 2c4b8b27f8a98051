/* Pairs the loops of a function's two builds, and costs the head at the base's loop counts. In
 * branchy code those counts are estimates, which a harmless change can move a thousandfold. */
#ifndef DIFF_PAIRING_H
#define DIFF_PAIRING_H

#include "blockcost/diff/regions.h"

/* What becomes of a head's loop whose count is in doubt. */
typedef enum counting {
    OWN_COUNTS,
    BASE_COUNTS, /* it runs as often as its partner */
    SURE_COUNTS, /* likewise if it is surely the same loop, and otherwise it adds nothing */
    COUNTING_COUNT,
} counting;

typedef struct pairing {
    region_list lists[2];
    double base_total;
    double totals[COUNTING_COUNT]; /* the head's */
    /* What the head adds to loops that do as much work as before, and that called nothing. */
    double loop_growth;
    bool doubted;
} pairing;

pairing pair_regions(const diff_context *context, const balance *weighed);
/* For one of the head's regions. */
double counted_cycles(const region *part, counting counts);
void pairing_free(pairing *paired);

typedef struct form_change {
    const char *form;
    uint32_t counts[2];
} form_change;

/* Calls `visit` for each form that either region has. */
void each_form(const region *base, const region *head, void (*visit)(void *context, form_change),
               void *context);

#endif
