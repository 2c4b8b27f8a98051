/* A function's control flow as the optimiser left it, with each site's counts. It outlives the IR
 * that it describes, which the back end goes on to change. */
#ifndef PROFILE_OUTLINE_H
#define PROFILE_OUTLINE_H

#include "profile.h"

typedef struct outline_site {
    uint32_t ways;
    uint32_t *targets;            /* a block for each way; NULL for a select */
    const bc_site_counts *counts; /* NULL without a profile */
    bool unpredictable;
    uint32_t line, column;
    /* For a select, bit N is set if x86's condition code N would mean that it is true. */
    uint16_t true_conditions;
} outline_site;

typedef struct outline_block {
    uint32_t next;              /* where it goes if it has no choice, or BC_NONE */
    const outline_site *choice; /* its branch or switch, or NULL */
    const outline_site *selects;
    uint32_t select_count;
} outline_block;

struct function_sites {
    bc_profile_state state;
    uint64_t calls;
    outline_block *blocks;
    outline_site *sites;
    uint32_t block_count, site_count;
};

#endif
