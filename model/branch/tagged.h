/* A tagged geometric predictor (Seznec and Michaud's TAGE), as current cores have. Each table is
 * looked up under a longer stretch of the path, and the longest that matches decides. Unlike a
 * perceptron, it learns a pattern from seeing it once or twice. */
#ifndef BLOCKCOST_BRANCH_TAGGED_H
#define BLOCKCOST_BRANCH_TAGGED_H

#include "path.h"

enum { BC_TAGGED_TABLES = 6 };

typedef struct bc_tagged {
    uint16_t *entries;
    uint32_t table_size;
    int32_t trusts_new; /* whether new entries have lately been right more often than older ones */
} bc_tagged;

/* Returns false if memory runs out. */
bool bc_tagged_init(bc_tagged *tagged, float kib);
void bc_tagged_free(bc_tagged *tagged);

/* What is kept for each branch, apart from the tables. */
typedef struct bc_branch_record {
    uint16_t runs;
    uint16_t bias : 2;     /* from 0 (not taken) to 3 */
    uint16_t varies : 1;   /* it has gone more than one way */
    uint16_t changed : 13; /* the epoch in which its way last changed, modulo 2^13 */
} bc_branch_record;

typedef struct bc_verdict {
    bool missed;
    uint8_t table;  /* whose entry overturned the branch's bias, from 1; or 0 */
    uint32_t entry; /* its index among all tables' */
} bc_verdict;

/* Predicts a branch at a place on the path, and learns its outcome. `branch` is a hash of its
 * address. */
bc_verdict bc_tagged_step(bc_tagged *tagged, const bc_path *path, uint32_t place, uint32_t branch,
                          bc_branch_record *own, bool taken);

#endif
