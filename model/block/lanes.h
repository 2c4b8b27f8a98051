/* Eight floats at a time. */
#ifndef BLOCKCOST_BOUNDS_LANES_H
#define BLOCKCOST_BOUNDS_LANES_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

/* Everything that takes lanes is inlined, so their calling convention does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define BC_INLINE static inline __attribute__((always_inline))

/* The time of an event that does not happen. */
#define BC_NEVER (-1e30f)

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
#ifdef __AVX__
    return _mm256_min_ps(a, b);
#else
    return __builtin_shufflevector(_mm_min_ps(BC_LOW(a), BC_LOW(b)),
                                   _mm_min_ps(BC_HIGH(a), BC_HIGH(b)), 0, 1, 2, 3, 4, 5, 6, 7);
#endif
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

BC_INLINE bc_lane_mask bc_widen_bytes(const uint8_t bytes[BC_LANES])
{
#ifdef __AVX2__
    return (bc_lane_mask)_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes));
#else
    return (bc_lane_mask){bytes[0], bytes[1], bytes[2], bytes[3],
                          bytes[4], bytes[5], bytes[6], bytes[7]};
#endif
}

BC_INLINE bc_lanes bc_widen_counts(const uint16_t counts[BC_LANES])
{
#ifdef __AVX2__
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)counts)));
#else
    return (bc_lanes){counts[0], counts[1], counts[2], counts[3],
                      counts[4], counts[5], counts[6], counts[7]};
#endif
}

BC_INLINE bc_lane_mask bc_round_lanes(bc_lanes lanes)
{
#ifdef __AVX__
    return (bc_lane_mask)_mm256_cvtps_epi32(lanes);
#else
    return (bc_lane_mask)__builtin_shufflevector(_mm_cvtps_epi32(BC_LOW(lanes)),
                                                 _mm_cvtps_epi32(BC_HIGH(lanes)), 0, 1, 2, 3);
#endif
}

BC_INLINE unsigned bc_lane_bits(bc_lanes mask)
{
#ifdef __AVX__
    return (unsigned)_mm256_movemask_ps(mask);
#else
    return (unsigned)(_mm_movemask_ps(BC_LOW(mask)) | _mm_movemask_ps(BC_HIGH(mask)) << 4);
#endif
}

/* A bit for each lane that is `least` or more. */
BC_INLINE unsigned bc_lanes_above(bc_lanes lanes, float least)
{
    return bc_lane_bits(lanes - least) ^ 0xff;
}

#endif
