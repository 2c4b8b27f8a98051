/* The perceptron predictor of Jimenez and Lin. It works on 16 weights at a time with SSE2, which
 * every x86-64 CPU has. */
#include "branch/predictor.h"

#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 16, MAX_VECTORS = (BC_MAX_WEIGHTS + LANES - 1) / LANES };

/* Lane 0 holds the bias, whose input is always +1, and lane N the weight of the Nth last branch.
 * Lanes past the history stay 0. */
typedef struct perceptron {
    bc_predictor base;
    unsigned history, rows, vectors;
    __m128i used[MAX_VECTORS];     /* all ones in the lanes that hold weights */
    __m128i negative[MAX_VECTORS]; /* all ones where the input is -1: not taken */
    __m128i weights[];
} perceptron;

static size_t row_of(const perceptron *self, uint64_t address)
{
    return (size_t)(address % self->rows) * self->vectors;
}

/* SSE2 sums only unsigned bytes. Adding 128 makes a weight w unsigned, and flipping all its bits
 * then gives 127 - w, so each negative input leaves the sum short by 1. */
static inline int dot_product(const __m128i *row, const __m128i *negative, unsigned vectors)
{
    __m128i zero = _mm_setzero_si128();
    __m128i sums = zero;
    __m128i shortfall = zero;
    for (unsigned i = 0; i < vectors; i++) {
        __m128i flip = _mm_xor_si128(negative[i], _mm_set1_epi8(INT8_MIN));
        sums = _mm_add_epi32(sums, _mm_sad_epu8(_mm_xor_si128(row[i], flip), zero));
        shortfall = _mm_sub_epi8(shortfall, negative[i]);
    }
    sums = _mm_add_epi32(sums, _mm_sad_epu8(shortfall, zero));
    sums = _mm_add_epi32(sums, _mm_srli_si128(sums, 8));
    return _mm_cvtsi128_si32(sums) - (int)(128 * LANES * vectors);
}

static inline void train(const perceptron *self, __m128i *row, const __m128i *negative,
                         unsigned vectors, bool taken)
{
    __m128i outcome = _mm_set1_epi32(taken - 1);
    for (unsigned i = 0; i < vectors; i++) {
        __m128i step = _mm_or_si128(_mm_xor_si128(negative[i], outcome), _mm_set1_epi8(1));
        row[i] = _mm_adds_epi8(row[i], _mm_and_si128(step, self->used[i]));
    }
}

static inline void remember(__m128i *negative, unsigned vectors, bool taken)
{
    for (int i = (int)vectors - 1; i > 0; i--)
        negative[i] = _mm_or_si128(_mm_slli_si128(negative[i], 1),
                                   _mm_srli_si128(negative[i - 1], LANES - 1));
    negative[0] =
        _mm_or_si128(_mm_slli_si128(negative[0], 1), _mm_cvtsi32_si128((taken - 1) & 0xff00));
}

__attribute__((always_inline)) static inline size_t
run_vectors(perceptron *self, bc_branch *branches, size_t count, unsigned vectors)
{
    int threshold = (int)((193 * self->history) + 1400) / 100;
    __m128i negative[MAX_VECTORS] = {0};
    for (unsigned i = 0; i < vectors; i++)
        negative[i] = self->negative[i];
    size_t misses = 0;
    for (bc_branch *branch = branches; branch < branches + count; branch++) {
        bool taken = branch->taken;
        __m128i *row = self->weights + row_of(self, branch->address);
        int output = dot_product(row, negative, vectors);
        branch->missed = (output >= 0) != taken;
        misses += branch->missed;
        /* This is a miss, or an output within the threshold. */
        if (output * ((2 * taken) - 1) <= threshold)
            train(self, row, negative, vectors, taken);
        remember(negative, vectors, taken);
    }
    for (unsigned i = 0; i < vectors; i++)
        self->negative[i] = negative[i];
    return misses;
}

/* A constant width keeps the history in registers. */
static size_t run(bc_predictor *predictor, bc_branch *branches, size_t count)
{
    perceptron *self = (perceptron *)predictor;
    switch (self->vectors) {
    case 2:
        return run_vectors(self, branches, count, 2);
    case 4:
        return run_vectors(self, branches, count, 4);
    default:
        return run_vectors(self, branches, count, self->vectors);
    }
}

static size_t list_weights(const bc_predictor *predictor, uint64_t address, bc_weight *weights)
{
    const perceptron *self = (const perceptron *)predictor;
    const int8_t *row = (const int8_t *)(self->weights + row_of(self, address));
    for (unsigned age = 0; age <= self->history; age++)
        weights[age] = (bc_weight){.newest = age, .oldest = age, .value = row[age]};
    return self->history + 1;
}

bc_predictor *bc_perceptron_create(unsigned history, unsigned bytes)
{
    unsigned width = history + 1;
    unsigned rows = bytes / width;
    unsigned vectors = (width + LANES - 1) / LANES;
    perceptron *self = calloc(1, sizeof *self + ((size_t)rows * vectors * LANES));
    if (!self)
        return NULL;
    self->base =
        (bc_predictor){.info.bytes = (size_t)rows * width, .run = run, .weights = list_weights};
    self->history = history;
    self->rows = rows;
    self->vectors = vectors;
    memset(self->used, -1, width);
    memset((char *)self->negative + 1, -1, history);
    return &self->base;
}
