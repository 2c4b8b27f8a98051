/* Eight floats at a time. */
#ifndef BLOCKCOST_BOUNDS_LANES_H
#define BLOCKCOST_BOUNDS_LANES_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

/* Everything that takes lanes is inlined, so their calling convention does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define BC_INLINE static inline __attribute__((always_inline))

enum { BC_LANES = 8 };
typedef float bc_lanes __attribute__((vector_size(32), may_alias, aligned(32)));
typedef int32_t bc_lane_mask __attribute__((vector_size(32), may_alias, aligned(32)));

BC_INLINE float bc_max(float a, float b)
{
    return a > b ? a : b;
}

BC_INLINE float bc_min(float a, float b)
{
    return a < b ? a : b;
}

BC_INLINE bc_lanes bc_all(float value)
{
    return (bc_lanes){value, value, value, value, value, value, value, value};
}

#define BC_LOW(lanes) __builtin_shufflevector(lanes, lanes, 0, 1, 2, 3)
#define BC_HIGH(lanes) __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7)

BC_INLINE bc_lanes bc_lanes_max(bc_lanes a, bc_lanes b)
{
#ifdef __AVX__
    return _mm256_max_ps(a, b);
#else
    return __builtin_shufflevector(_mm_max_ps(BC_LOW(a), BC_LOW(b)),
                                   _mm_max_ps(BC_HIGH(a), BC_HIGH(b)), 0, 1, 2, 3, 4, 5, 6, 7);
#endif
}

BC_INLINE bc_lanes bc_lanes_min(bc_lanes a, bc_lanes b)
{
    return -bc_lanes_max(-a, -b);
}

BC_INLINE float bc_largest_lane(bc_lanes lanes)
{
    __m128 four = _mm_max_ps(BC_LOW(lanes), BC_HIGH(lanes));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return bc_max(two[0], two[1]);
}

BC_INLINE float bc_lane_sum(bc_lanes lanes)
{
    __m128 four = BC_LOW(lanes) + BC_HIGH(lanes);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

/* A bit for each lane of `lanes` that equals `value`. */
BC_INLINE unsigned bc_lanes_equal(bc_lanes lanes, float value)
{
    __m128 wanted = _mm_set1_ps(value);
    return (unsigned)(_mm_movemask_ps(_mm_cmpeq_ps(BC_LOW(lanes), wanted)) |
                      _mm_movemask_ps(_mm_cmpeq_ps(BC_HIGH(lanes), wanted)) << 4);
}

#endif
