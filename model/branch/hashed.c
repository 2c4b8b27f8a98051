/* The hashed perceptron (Tarjan and Skadron), with Seznec's geometric history lengths and adaptive
 * threshold. */
#include "branch/hashed.h"

#include <stdlib.h>

enum { PRESSURE_LIMIT = 4, LEAST_THRESHOLD = 12 };

static const uint32_t multiplier = 0x9e3779b1;

/* Each table sees the last `length` branches but the newest `skipped`. Tables that skip find a
 * correlation that lies behind unpredictable branches. */
static const struct stretch {
    uint8_t skipped, length;
    uint32_t power; /* multiplier to the power of length - skipped */
} stretches[BC_HASHED_TABLES] = {
    {0, 0, 0x00000001},   {0, 6, 0x5ecd5121},    {0, 8, 0x4b180981},   {0, 11, 0xb018c991},
    {7, 14, 0x6364b0d1},  {0, 19, 0xfc2bab11},   {0, 25, 0x8d5e6e31},  {17, 34, 0x3215dcb1},
    {0, 45, 0x407531f1},  {0, 60, 0x731e1f41},   {39, 79, 0x18beaf81}, {0, 106, 0x534717e1},
    {0, 141, 0xce4f03f1}, {94, 188, 0x6fef09a1}, {0, 250, 0xc9d2a2e1},
};

static uint32_t scramble(uint64_t address)
{
    return (uint32_t)((~address * 0xd6e8feb86659fd93) >> 32);
}

static uint32_t index_in(const bc_hashed *hashed, int table, uint32_t branch)
{
    const struct stretch *stretch = &stretches[table];
    const uint32_t *now = hashed->paths + BC_HASHED_HISTORY + hashed->position;
    uint32_t history = now[-stretch->skipped] - (now[-stretch->length] * stretch->power);
    return (history + (branch * multiplier)) >> (32 - BC_HASHED_INDEX_BITS + hashed->halvings);
}

/* The bias, in table 0, counts threefold: it is all that a new path has to go on. */
static int scale_of(int table)
{
    return table == 0 ? 3 : 1;
}

/* Keeps training on misses and training on weak guesses equally frequent. */
static void adapt_threshold(bc_hashed *hashed, bool missed)
{
    hashed->pressure += missed ? 1 : -1;
    if (abs(hashed->pressure) < PRESSURE_LIMIT)
        return;
    hashed->pressure = 0;
    if (missed)
        hashed->threshold++;
    else if (hashed->threshold > 0)
        hashed->threshold--;
}

void bc_hashed_observe(bc_hashed *hashed, uint64_t address, bool taken)
{
    uint32_t event = scramble(address) * (1 + (2 * taken));
    uint32_t path = (hashed->paths[hashed->position] * multiplier) + event;
    hashed->position = (hashed->position + 1) % BC_HASHED_HISTORY;
    hashed->paths[hashed->position] = path;
    hashed->paths[hashed->position + BC_HASHED_HISTORY] = path;
}

bool bc_hashed_step(bc_hashed *hashed, uint64_t address, bool taken)
{
    uint32_t branch = scramble(address);
    uint32_t indexes[BC_HASHED_TABLES];
    int sum = 0;
#pragma GCC unroll 16
    for (int table = 0; table < BC_HASHED_TABLES; table++) {
        indexes[table] = index_in(hashed, table, branch);
        sum += scale_of(table) * hashed->weights[table][indexes[table]];
    }
    bc_hashed_observe(hashed, address, taken);

    /* As on a CPU, a branch never seen before is predicted not taken. */
    bool missed = (sum > 0) != taken;
    if (missed | (abs(sum) <= LEAST_THRESHOLD + hashed->threshold)) {
        int step = (2 * taken) - 1;
#pragma GCC unroll 16
        for (int table = 0; table < BC_HASHED_TABLES; table++) {
            int8_t *weight = &hashed->weights[table][indexes[table]];
            int8_t moved;
            if (!__builtin_add_overflow(*weight, (int8_t)step, &moved))
                *weight = moved;
        }
        adapt_threshold(hashed, missed);
    }
    return missed;
}

void bc_hashed_weights(const bc_hashed *hashed, uint64_t address, bc_weight *weights)
{
    for (int table = 0; table < BC_HASHED_TABLES; table++) {
        const struct stretch *stretch = &stretches[table];
        uint32_t index = index_in(hashed, table, scramble(address));
        weights[table] = (bc_weight){
            .newest = stretch->length ? stretch->skipped + 1 : 0,
            .oldest = stretch->length,
            .value = (int16_t)(scale_of(table) * hashed->weights[table][index]),
        };
    }
}
