/* Finds the sizes that bound a function's loops, and restates formulas in named unknowns. */
#ifndef BLOCKCOST_FUNCTION_UNKNOWNS_H
#define BLOCKCOST_FUNCTION_UNKNOWNS_H

#include "evolution.h"

/* A symbol that some trip count depends on. */
typedef struct bc_size {
    const bc_formula *symbol;
    bool alone;       /* a count grows with it, other than as the end of a range */
    bool is_base;     /* the other end of a range is defined from it */
    double low, high; /* the values for which its loops run */
    uint32_t loop;    /* the last whose guards were looked at */
    /* If set, the symbol is `base + direction * distance`, and the distance is the unknown. */
    const bc_formula *base;
    double direction;
    double ceiling; /* above which some count makes no sense, whatever the others say */
    bool naming;    /* its base is being named, and may lie at an address that depends on it */
    double unit;    /* the bytes in one of that range's elements */
} bc_size;

typedef struct bc_loop_shape {
    const bc_formula *last; /* the trip count's, with outer loops' recurrences put in */
    bc_size *size;          /* the first that bounds it, or NULL */
    double width;           /* source iterations per iteration */
    /* If it moves on through an array: a phi that does, and the bytes that it moves by. The phi's
     * mean step in elements is kept if its steps are uneven. */
    uint32_t cursor;
    uint32_t base; /* the value that the cursor indexes, or 0 */
    double stride;
    const bc_formula *mean_step;
    bool follows_links;
    bool finishes;   /* it does what an earlier loop has left, and how much is not known */
    uint32_t turns;  /* the loops that share its string, one after another */
    uint32_t number; /* among the loops that do not count */
} bc_loop_shape;

enum { BC_INPUT_WORDS = 8 };

typedef struct bc_unknowns {
    bc_evolution *evolution;
    bc_loop_shape *loops;
    bc_memo_table sizes; /* bc_size by its symbol's key, and later by its unknown's too */
    bc_rewriter namer;
    bool took_odds;                  /* in place of some condition that has been named */
    uint64_t inputs[BC_INPUT_WORDS]; /* a Bloom filter of the loads and results that counts use */
    uint32_t numbered[BC_ORIGIN_OTHER + 1];
} bc_unknowns;

/* `unknowns` must then be ended, even if memory runs out. */
void bc_start_unknowns(bc_pool *pool, bc_unknowns *unknowns);
void bc_end_unknowns(bc_unknowns *unknowns);

/* sizes.c */
void bc_find_sizes(bc_evolution *evolution, bc_unknowns *unknowns);
/* width.c; sets the loops' widths, how they walk, and the units of ranges. */
void bc_find_widths(bc_unknowns *unknowns);
/* scans.c */
void bc_share_lengths(bc_unknowns *unknowns);

/* How many of `loop` and those around it take their input apart: they end on their data, and walk
 * no list. What is guessed inside such a loop is short. */
unsigned bc_scans_around(const bc_unknowns *unknowns, uint32_t loop);

/* One of a loop's limits in named unknowns. */
const bc_formula *bc_name_limit(bc_unknowns *unknowns, uint32_t loop, uint32_t limit);

/* A formula of the evolution pass, in named unknowns and loops' counters. A condition on sizes is
 * decided by them, one on arguments waits for a caller's constants, and any other is its odds. */
const bc_formula *bc_name_unknowns(bc_unknowns *unknowns, const bc_formula *formula);

/* A quick test: true only if the value rests on something that is neither a size nor an argument.*/
bool bc_is_data(const bc_unknowns *unknowns, uint32_t value);

static inline bc_size *bc_size_of(const bc_unknowns *unknowns, const bc_formula *symbol)
{
    const bc_memo_entry *entry = bc_memo_find(&unknowns->sizes, symbol->key);
    return entry ? (bc_size *)entry->pointer : NULL;
}

#endif
