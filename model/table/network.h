/* The correction: a small network that reads a block's terms. */
#ifndef BLOCKCOST_TABLE_NETWORK_H
#define BLOCKCOST_TABLE_NETWORK_H

#include "terms.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The inputs are the terms, padded to whole vectors of eight. The traits take two such vectors. */
enum { BC_INPUTS = (BC_TERM(indexed) + 7) / 8 * 8 + 16, BC_HIDDEN = 32, BC_HIDDEN2 = 16 };

/* Each layer's last row is its bias. An input that the table does not name has a row of zeros. */
typedef struct bc_network {
    _Alignas(32) float first[BC_INPUTS + 1][BC_HIDDEN];
    float second[BC_HIDDEN + 1][BC_HIDDEN2];
    float output[2][BC_HIDDEN2];
} bc_network;

enum {
    BC_NETWORK_WEIGHTS = sizeof(bc_network) / sizeof(float),
    BC_INPUT_WEIGHTS = BC_INPUTS * BC_HIDDEN, /* they come first */
};

/* The same in fixed point, with this many bits after the point. A row holds each unit's weights for
 * two inputs. */
enum { BC_WEIGHT_BITS = 12, BC_VALUE_BITS = 10 };

typedef union bc_fixed_row {
    _Alignas(32) int16_t weights[BC_HIDDEN][2];
    int32_t biases[BC_HIDDEN];
} bc_fixed_row;

typedef struct bc_fixed_network {
    bc_fixed_row first[BC_INPUTS / 2 + 1], second[BC_HIDDEN / 2 + 1];
    _Alignas(32) int16_t output[BC_HIDDEN2];
    float factor;
} bc_fixed_network;

/* A table has a correction for each kind of block of which it had enough labels. */
typedef enum bc_correction_kind {
    BC_FOR_UNROLLED,
    BC_FOR_LOOPS,
    BC_FOR_REGISTERS, /* unrolled, with no load or store; without it, the first serves those too */
    BC_CORRECTIONS,
    BC_NO_CORRECTION = BC_CORRECTIONS,
} bc_correction_kind;

typedef struct bc_correction {
    bool present;
    bool inputs[BC_INPUTS]; /* the terms that it was trained on */
    bc_fixed_network fixed;
    bc_network network;
} bc_correction;

void bc_fix_network(const bc_network *network, bc_fixed_network *result);
/* "unrolled", "loop" or "registers". */
const char *bc_correction_name(bc_correction_kind kind);
/* The name by which a table knows a term, for `term` below BC_TERMS. */
const char *bc_term_name(size_t term);

#endif
