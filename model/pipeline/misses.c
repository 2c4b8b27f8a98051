/* Times the misses that caches.c finds. */
#include "misses.h"

void bc_misses_init(bc_misses *misses, const bc_parameters *core)
{
    const float latencies[BC_LEVELS] = {0, core->l2_latency, core->l3_latency,
                                        core->memory_latency};
    const float line_cycles[BC_LEVELS] = {0, core->l2_line_cycles, core->l3_line_cycles,
                                          core->memory_line_cycles};
    for (bc_level level = BC_IN_L2; level < BC_LEVELS; level++) {
        misses->latency[level] = bc_latency(latencies[level] - core->load_latency);
        misses->code_latency[level] = bc_latency(latencies[level] + core->decode_switch);
        misses->walk_latency[level] = bc_latency(core->page_walk_latency - core->l2_tlb_latency +
                                                 latencies[level] - core->l2_latency);
        misses->line_time[level] = bc_latency(line_cycles[level]);
    }
    misses->tlb_latency = bc_latency(core->l2_tlb_latency);
    misses->buffer_count = bc_size_within(core->miss_buffers, 1, BC_MOST_MISS_BUFFERS);
}

/* When the line was first asked for: by a prefetcher, at an earlier miss of its stream. */
static bc_time request_time(bc_misses *misses, bc_lookup found, bc_time start)
{
    enum { KEPT = BC_FARTHEST_PREFETCH + 1 };
    struct bc_stream_times *stream = &misses->streams[found.stream];
    stream->times[++stream->count % KEPT] = start;
    return bc_sooner(start, stream->times[(stream->count - found.foreseen) % KEPT]);
}

bc_delay bc_time_miss(bc_misses *misses, bc_lookup found, uint64_t line, bc_time start, bc_time now)
{
    bc_time translation = bc_translation_time(misses, found);
    bc_delay delay = {start + translation, translation ? BC_CAUSE_TLB : BC_CAUSE_CHAIN};
    if (found.line == BC_IN_L1) {
        bc_delay hit = bc_time_hit(misses, line, start);
        return hit.until > delay.until ? hit : delay;
    }
    bc_time asked = request_time(misses, found, delay.until);
    bc_time latency = misses->latency[found.line];
    if (!found.foreseen) {
        bc_time *buffer = &misses->buffer_free[misses->next_buffer];
        misses->next_buffer = (misses->next_buffer + 1) % misses->buffer_count;
        asked = bc_later(asked, *buffer);
        *buffer = asked + latency;
    }
    bc_time *bus = &misses->bus_free[found.line];
    *bus = bc_later(*bus, bc_sooner(now, asked) + latency) + misses->line_time[found.line];
    bc_time arrival = bc_later(asked + latency, *bus - misses->line_time[found.line]);
    if (arrival - delay.until > translation)
        delay.cause = BC_CAUSE_L2 + found.line - BC_IN_L2;
    delay.until = bc_later(delay.until, arrival & ~(bc_time)BC_DEBT);
    misses->arrivals[line % BC_ARRIVALS] = (struct bc_arrival){line, delay};
    return delay;
}
