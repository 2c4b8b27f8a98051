/* How long a miss takes: its latency, less what a prefetcher saved, and its wait for a miss buffer
 * and for bandwidth. */
#ifndef BLOCKCOST_PIPELINE_MISSES_H
#define BLOCKCOST_PIPELINE_MISSES_H

#include "caches.h"

/* A time, and what to blame for it. */
typedef struct bc_delay {
    bc_time until;
    bc_cause cause;
} bc_delay;

enum { BC_MOST_MISS_BUFFERS = 64, BC_ARRIVALS = 256 };

typedef struct bc_misses {
    /* Beyond the latency of an L1 hit. */
    int32_t latency[BC_LEVELS], walk_latency[BC_LEVELS], tlb_latency;
    int32_t code_latency[BC_LEVELS]; /* beyond a hit in the micro-op cache */
    int32_t line_time[BC_LEVELS];
    uint32_t buffer_count;

    bc_time bus_free[BC_LEVELS];
    uint32_t next_buffer;
    bc_time buffer_free[BC_MOST_MISS_BUFFERS];
    /* The lines that were last asked for, which later accesses must wait for as well. */
    struct bc_arrival {
        uint64_t line;
        bc_delay delay;
    } arrivals[BC_ARRIVALS];
    /* When each stream's last misses came. */
    struct bc_stream_times {
        uint32_t count;
        bc_time times[BC_FARTHEST_PREFETCH + 1];
    } streams[BC_STREAMS + BC_STRIDES];
} bc_misses;

/* Starts from all zeros. */
void bc_misses_init(bc_misses *misses, const bc_parameters *core);

/* When an access that starts at `start` can go on as an L1 hit would. `now` is the time of its
 * dispatch, which never falls from one call to the next. */
bc_delay bc_time_miss(bc_misses *misses, bc_lookup found, uint64_t line, bc_time start,
                      bc_time now);

/* The same for a line that the caches hold, but that may be still on its way. */
BC_HOT bc_delay bc_time_hit(const bc_misses *misses, uint64_t line, bc_time start)
{
    const struct bc_arrival *arrival = &misses->arrivals[line % BC_ARRIVALS];
    if (BC_RARELY((arrival->delay.until > start) & (arrival->line == line)))
        return arrival->delay;
    return (bc_delay){start, BC_CAUSE_CHAIN};
}

static inline bc_time bc_translation_time(const bc_misses *misses, bc_lookup found)
{
    return found.missed_tlb ? misses->tlb_latency + misses->walk_latency[found.walk] : 0;
}

/* From naming a line of code that misses to having its first instructions decoded. */
static inline bc_time bc_code_delay(const bc_misses *misses, bc_lookup found)
{
    return bc_translation_time(misses, found) + misses->code_latency[found.line];
}

#endif
