/* Time in the pipeline model. It is counted in ticks, so that fitted latencies and a sixth of a
 * dispatch cycle can be added without rounding. */
#ifndef BLOCKCOST_PIPELINE_TICKS_H
#define BLOCKCOST_PIPELINE_TICKS_H

#include <stdint.h>

#define BC_HOT static inline __attribute__((always_inline))
#define BC_COLD static __attribute__((noinline, unused))
#define BC_RARELY(condition) __builtin_expect(!!(condition), 0)

typedef int64_t bc_time;

enum { BC_TICK_BITS = 12, BC_CYCLE = 1 << BC_TICK_BITS };

/* A wait for a port delays everything that depends on the instruction, and often shows only when
 * one of those retires late. So the lowest bits of a result's time count the cycles of such waits,
 * along its chain, that have not been charged yet. */
enum { BC_DEBT = 31 };

/* A table's figure as a duration. */
static inline int32_t bc_ticks(float cycles)
{
    const float longest = 100000;
    return cycles > 0 ? (int32_t)((cycles < longest ? cycles : longest) * BC_CYCLE + 0.5f) : 0;
}

/* The same for what is added to a result's time, which must leave its debt alone. */
static inline int32_t bc_latency(float cycles)
{
    return (bc_ticks(cycles) + BC_DEBT / 2) & ~BC_DEBT;
}

/* A table's figure as a size that the model has room for. */
static inline uint32_t bc_size_within(float size, uint32_t least, uint32_t most)
{
    return size > (float)most ? most : size > (float)least ? (uint32_t)size : least;
}

BC_HOT bc_time bc_later(bc_time a, bc_time b)
{
    return a > b ? a : b;
}

BC_HOT bc_time bc_sooner(bc_time a, bc_time b)
{
    return a < b ? a : b;
}

BC_HOT int64_t bc_cycle_of(bc_time time)
{
    return time >> BC_TICK_BITS;
}

BC_HOT bc_time bc_round_down(bc_time time)
{
    return time & -(bc_time)BC_CYCLE;
}

/* The start of its cycle, with the same debt. */
BC_HOT bc_time bc_on_cycle(bc_time time)
{
    return time & (-(bc_time)BC_CYCLE | BC_DEBT);
}

/* Forgives the rounding in a sum of fractions that should make a whole cycle. */
BC_HOT bc_time bc_round_up(bc_time time)
{
    return bc_round_down(time + BC_CYCLE - BC_CYCLE / 32);
}

#endif
