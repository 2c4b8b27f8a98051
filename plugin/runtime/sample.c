/* Runs the predictor on bursts of a thread's branches. The first bursts adjoin, so a short run is
 * simulated whole; the gaps then widen until one branch in 64 is. */
#include "branch/profile.h"
#include "state.h"

#include <stddef.h>

enum {
    BURST_LENGTH = 1 << 15,
    WIDEST_GAP = 63,
    ADJOINING_BURSTS = 4,
    /* In a gap, each counter reports once in this many counts, which keeps the time. */
    GAP_TICK = 1 << 10,
    TICKS_A_BURST = BURST_LENGTH / GAP_TICK,
};

static void set_mask(thread_state *thread, uint64_t mask)
{
    thread->mask = mask;
    for (counters *each = thread->counters; each; each = each->next_in_thread)
        __atomic_store_n(&each->cells[CELL_MASK], mask, __ATOMIC_RELAXED);
}

/* Gaps vary by half a burst either way. Even ones would fall in step with a loop over an array,
 * and show the predictor the same part of it every time. */
static uint32_t ticks_in_gap(const thread_state *thread)
{
    uint32_t jitter = bc_hash_number(0, thread->bursts) % TICKS_A_BURST;
    return (thread->gap * TICKS_A_BURST) + jitter - (TICKS_A_BURST / 2);
}

static void advance_clock(thread_state *thread)
{
    if (++thread->elapsed < (thread->mask ? ticks_in_gap(thread) : BURST_LENGTH))
        return;
    thread->elapsed = 0;
    if (thread->mask) {
        set_mask(thread, 0);
    } else if (++thread->bursts >= ADJOINING_BURSTS) {
        thread->gap += thread->gap < WIDEST_GAP;
        set_mask(thread, GAP_TICK - 1);
    }
}

/* A switch is predicted as a tree of branches, one for each bit of the way that it went. */
static bool predict(thread_state *thread, uint64_t address, uint32_t ways, uint32_t way)
{
    if (ways == WAYS_OF_SELECT)
        return bc_hashed_step(&thread->selects, address, way);
    bool missed = false;
    for (int bit = 31 - __builtin_clz(ways - 1); bit >= 0; bit--) {
        bool taken = (way >> bit) & 1;
        missed |= bc_hashed_step(&thread->branches, address, taken);
        bc_hashed_observe(&thread->selects, address, taken);
        address = (address * 3) + taken;
    }
    return missed;
}

static void add(uint64_t *cell, uint64_t amount)
{
    __atomic_store_n(cell, __atomic_load_n(cell, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
}

static void sample(counters *owner, uint32_t site, uint32_t ways, uint32_t way)
{
    thread_state *thread = owner->thread;
    bool missed = predict(thread, owner->identity + site, ways, way);
    /* After a gap the history is wrong until it has filled again. */
    if (thread->gap && thread->elapsed < BC_HASHED_HISTORY)
        return;
    uint64_t *after_ways = owner->cells + site + (ways == WAYS_OF_SELECT ? 2 : ways);
    uint64_t weight = thread->gap + 1;
    add(&after_ways[CELL_SAMPLED], weight);
    add(&after_ways[CELL_MISSED], weight * missed);
}

/* A signal handler that re-enters this can spoil a prediction, but no count. */
void blockcost_profile_event(uint64_t *cells, uint32_t site, uint32_t ways, uint32_t cell)
{
    counters *owner = (counters *)((char *)cells - offsetof(counters, cells));
    thread_state *thread = owner->thread;
    if (cell == CELL_SPARE)
        return;
    if (!thread->mask)
        sample(owner, site, ways, cell - site);
    advance_clock(thread);
}
