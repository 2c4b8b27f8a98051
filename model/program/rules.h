/* What a comparison assumes, and how much it lets pass. */
#ifndef BLOCKCOST_PROGRAM_RULES_H
#define BLOCKCOST_PROGRAM_RULES_H

#include "blockcost/function.h"

/* Odd, and short enough to run every remainder loop. */
enum { BC_SHORT_TRIPS = 15 };

typedef struct bc_rules {
    bc_function_options options; /* the binding; `trips` must not be 0 */
    double threshold;            /* the share by which a part may grow: 0.05 for 5% */
    double least_cycles;         /* per call */
} bc_rules;

#endif
