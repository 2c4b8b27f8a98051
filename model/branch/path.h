/* The history of taken branches, under which predictors look branches up. It is kept in two ways:
 * exactly, as a hash, and folded as on Zen 5, which confuses some paths. */
#ifndef BLOCKCOST_BRANCH_PATH_H
#define BLOCKCOST_BRANCH_PATH_H

#include <stdbool.h>
#include <stdint.h>

/* In taken branches. A folded history also has the latest BC_UNFOLDED exactly. */
enum { BC_UNFOLDED = 18, BC_LONGEST_HISTORY = 136, BC_PATH_KEPT = 256 };
#define BC_PATH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

typedef struct bc_path_point {
    /* A polynomial hash of all the taken branches so far. Any two of these give the hash of the
     * branches between them. */
    uint64_t hash;
    uint64_t folded; /* the low end of a register that each branch shifts by one bit */
} bc_path_point;

typedef struct bc_path {
    uint32_t place; /* how many branches have been taken */
    bool folds;     /* the longer histories are the folded ones */
    bc_path_point points[BC_PATH_KEPT];
} bc_path;

/* What a branch adds to the folded history: bits 1, 2^3, 4^5, 6^7 and 8 of the address of its last
 * byte. Its target plays no part. */
static inline unsigned bc_footprint(uint64_t end)
{
    /* Tabulated by those eight bits. Each macro gives the entries for two more of them. */
#define BC_UP_TO_2(f) (f), (f) ^ 1, (f) ^ 2, (f) ^ 3
#define BC_UP_TO_4(f) BC_UP_TO_2(f), BC_UP_TO_2((f) ^ 2), BC_UP_TO_2((f) ^ 4), BC_UP_TO_2((f) ^ 6)
#define BC_UP_TO_6(f) BC_UP_TO_4(f), BC_UP_TO_4((f) ^ 4), BC_UP_TO_4((f) ^ 8), BC_UP_TO_4((f) ^ 12)
    static const uint8_t footprints[] = {BC_UP_TO_6(0), BC_UP_TO_6(8), BC_UP_TO_6(16),
                                         BC_UP_TO_6(24)};
    return footprints[(uint8_t)((end - 1) >> 1)];
}

/* The point after a branch that ends at `from` is taken. */
static inline bc_path_point bc_point_after(bc_path_point at, uint64_t from, uint64_t to)
{
    return (bc_path_point){(at.hash + (from ^ to << 1)) * BC_PATH_FACTOR,
                           at.folded << 1 ^ bc_footprint(from)};
}

static inline bc_path_point bc_point_at(const bc_path *path, uint32_t place)
{
    return path->points[place % BC_PATH_KEPT];
}

/* A branch that is not taken leaves the path as it is. There is no test of that, as the outcome is
 * as hard for the host to predict as for the model. */
static inline void bc_extend_path(bc_path *path, bool taken, uint64_t from, uint64_t to)
{
    path->points[(path->place + 1) % BC_PATH_KEPT] =
        bc_point_after(bc_point_at(path, path->place), from, to);
    path->place += taken;
}

#define BC_HISTORY __attribute__((always_inline)) static inline

/* These two hash so many branches before a place, which should be a constant. The high bits are the
 * best. */
BC_HISTORY uint64_t bc_exact_history(const bc_path *path, uint32_t place, uint32_t length)
{
    uint64_t power = 1, square = BC_PATH_FACTOR;
#pragma GCC unroll 8
    for (unsigned bit = 1; bit <= BC_LONGEST_HISTORY; bit *= 2, square *= square)
        power *= length & bit ? square : 1;
    return bc_point_at(path, place).hash - (bc_point_at(path, place - length).hash * power);
}

BC_HISTORY uint64_t bc_folded_history(const bc_path *path, uint32_t place, uint32_t length)
{
    enum { PIECE = 48, UNSETTLED = 4 }; /* bits; the next footprints still change the lowest */
    static const uint64_t factors[] = {0xd6e8feb86659fd93, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb};
    uint64_t hash = bc_exact_history(path, place, BC_UNFOLDED);
#pragma GCC unroll 3
    for (uint32_t back = 0; back < length; back += PIECE) {
        uint32_t bits = length - back < PIECE + UNSETTLED ? length - back : PIECE + UNSETTLED;
        uint64_t piece = bc_point_at(path, place - back).folded & ((UINT64_C(1) << bits) - 1);
        hash += (piece >> (back ? UNSETTLED : 0)) * factors[back / PIECE];
    }
    /* A product's middle bits, which make tags, would lack a piece's oldest. */
    return hash ^ hash >> 24;
}

#endif
