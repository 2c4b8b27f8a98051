/* A tagged geometric predictor (Seznec and Michaud's TAGE), as current cores have. Each table is
 * looked up under a longer stretch of the path, and the longest that matches decides. Unlike a
 * perceptron, it learns a pattern from seeing it once or twice. */
#ifndef BLOCKCOST_BRANCH_TAGGED_H
#define BLOCKCOST_BRANCH_TAGGED_H

#include <stdbool.h>
#include <stdint.h>

enum { BC_TAGGED_TABLES = 6, BC_LONGEST_HISTORY = 96, BC_PATH_KEPT = 256 };
#define BC_PATH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

typedef struct bc_path_end {
    uint64_t hash;
    uint32_t place; /* how many branches have been taken */
} bc_path_end;

/* A polynomial hash of all the taken branches up to each of the latest places. Any two of these
 * give the hash of the branches between them. */
typedef struct bc_path {
    bc_path_end end;
    uint64_t hashes[BC_PATH_KEPT];
} bc_path;

/* Returns the new end, for the caller to keep. A branch that is not taken leaves the path as it is.
 * There is no test of that, as the outcome is as hard for the host to predict as for the model. */
static inline bc_path_end bc_extend_path(bc_path *path, bc_path_end at, bool taken, uint64_t from,
                                         uint64_t to)
{
    uint64_t hash = (at.hash + (from ^ to << 1)) * BC_PATH_FACTOR;
    path->hashes[(at.place + 1) % BC_PATH_KEPT] = hash;
    return (bc_path_end){at.hash ^ ((at.hash ^ hash) & -(uint64_t)taken), at.place + taken};
}

/* A number of taken branches, up to BC_LONGEST_HISTORY. */
typedef struct bc_span {
    uint64_t power; /* of the path's factor */
    uint32_t length;
} bc_span;

/* It folds to a constant if `length` is one. */
static inline __attribute__((always_inline)) bc_span bc_span_of(uint32_t length)
{
    uint64_t power = 1, square = BC_PATH_FACTOR;
#pragma GCC unroll 8
    for (unsigned bit = 1; bit <= BC_LONGEST_HISTORY; bit *= 2, square *= square)
        power *= length & bit ? square : 1;
    return (bc_span){power, length};
}

/* The hash of the branches in the span before a place; its high bits are the best. */
static inline uint64_t bc_history(const bc_path *path, uint32_t place, bc_span span)
{
    return path->hashes[place % BC_PATH_KEPT] -
           (path->hashes[(place - span.length) % BC_PATH_KEPT] * span.power);
}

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
