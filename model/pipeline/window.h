/* What instructions hold from dispatch until they retire: entries of the window and the load queue,
 * and registers. A cycle's group gives them back together. */
#ifndef BLOCKCOST_PIPELINE_WINDOW_H
#define BLOCKCOST_PIPELINE_WINDOW_H

#include "ports.h"

/* Each is counted in 16 bits of one word. */
typedef enum bc_held {
    BC_WINDOW_ENTRIES,
    BC_LOAD_ENTRIES,
    BC_INTEGER_REGISTERS,
    BC_VECTOR_REGISTERS,
    BC_HELD_KINDS,
} bc_held;

enum { BC_LONGEST_QUEUE = 1024 };

typedef struct bc_window {
    uint64_t taken; /* since the start; it may wrap around */
    uint64_t limit; /* what `taken` may reach, with a guard bit over each count */
    uint64_t sizes; /* with the same bits */
    uint32_t oldest, next;
    struct bc_held_group {
        uint64_t limit; /* once it has retired */
        bc_time freed;
    } groups[BC_LONGEST_QUEUE];
} bc_window;

#define BC_WINDOW_GUARDS 0x8000800080008000ULL

static inline uint64_t bc_entries_in(bc_held held, unsigned count)
{
    return (uint64_t)count << 16 * held;
}

/* Starts from all zeros. */
static inline void bc_window_init(bc_window *window, const bc_parameters *core)
{
    enum { LEAST = 8 };
    const float sizes[BC_HELD_KINDS] = {core->window, core->load_queue, core->integer_registers,
                                        core->vector_registers};
    window->sizes = BC_WINDOW_GUARDS;
    for (bc_held held = 0; held < BC_HELD_KINDS; held++) {
        float size = sizes[held] > 0 ? sizes[held] : BC_LONGEST_QUEUE;
        window->sizes += bc_entries_in(held, bc_size_within(size, LEAST, BC_LONGEST_QUEUE));
    }
    window->limit = window->sizes;
}

/* Ends a group, whose entries are free again at `freed`. */
BC_HOT void bc_end_group(bc_window *window, bc_time freed)
{
    window->groups[window->next++ % BC_LONGEST_QUEUE] =
        (struct bc_held_group){window->taken + window->sizes, freed};
}

/* The first time from `now` on when nothing is used up. Sets `*loads` if the load queue was. */
BC_HOT bc_time bc_window_room(bc_window *window, bc_time now, bool *loads)
{
    /* Keeping up with retirement leaves the loop below to real stalls. */
    const struct bc_held_group *group = &window->groups[window->oldest % BC_LONGEST_QUEUE];
    bool free = group->freed <= now;
    window->limit = free ? group->limit : window->limit;
    window->oldest += free;
    for (uint64_t lacking; (lacking = ~(window->limit - window->taken) & BC_WINDOW_GUARDS) ||
                           window->next - window->oldest == BC_LONGEST_QUEUE;) {
        group = &window->groups[window->oldest++ % BC_LONGEST_QUEUE];
        window->limit = group->limit;
        now = bc_later(now, group->freed);
        *loads = lacking & bc_entries_in(BC_LOAD_ENTRIES, UINT16_MAX);
    }
    return now;
}

#endif
