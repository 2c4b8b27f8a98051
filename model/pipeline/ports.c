/* The rarer work on the ports' calendar. */
#include "ports.h"

#include <string.h>

void bc_ports_init(bc_ports *ports, const bc_parameters *core)
{
    enum { LARGEST = 1024 };
    const float sizes[BC_SCHEDULERS] = {core->scheduler, core->vector_scheduler,
                                        core->pending_loads};
    ports->horizon = BC_HORIZON;
    ports->waiting = BC_OVERFLOWS;
    for (bc_scheduler which = 0; which < BC_SCHEDULERS; which++) {
        uint32_t size = sizes[which] > 0 ? bc_size_within(sizes[which], 2, LARGEST) : LARGEST;
        ports->waiting -= (size + 1) * bc_entry_in(which);
    }
}

static void drain(bc_ports *ports, int64_t now)
{
    int64_t end = bc_sooner(now, ports->swept + BC_CALENDAR);
    uint64_t left = 0;
    for (int64_t cycle = ports->drained; cycle < end; cycle++)
        left += bc_bookings_in(ports, cycle)->leaving.all;
    ports->waiting -= left;
    ports->drained = bc_later(ports->drained, now);
}

void bc_sweep_ports(bc_ports *ports, int64_t now)
{
    drain(ports, now);
    int64_t end = bc_sooner(now, ports->swept + BC_CALENDAR);
    int64_t wrap = bc_sooner(end, (ports->swept | (BC_CALENDAR - 1)) + 1);
    memset(bc_bookings_in(ports, ports->swept), 0,
           (size_t)(wrap - ports->swept) * sizeof(bc_bookings));
    memset(ports->calendar, 0, (size_t)(end - wrap) * sizeof(bc_bookings));
    ports->swept = now;
    ports->horizon = now + BC_HORIZON;
}

int64_t bc_scheduler_room(bc_ports *ports, int64_t now)
{
    drain(ports, now);
    while (ports->waiting & BC_OVERFLOWS)
        ports->waiting -= bc_bookings_in(ports, ports->drained++)->leaving.all;
    return ports->drained;
}

int64_t bc_next_free_cycle(bc_ports *ports, int64_t cycle, __m128i wanted, bool memory)
{
    int64_t horizon = ports->horizon;
    struct bc_full_cycles *known = ports->full + (memory ? BC_EXECUTION_RESOURCES : 0);
    for (unsigned full;
         cycle < horizon &&
         (full = bc_full_resources(bc_booked(bc_bookings_in(ports, cycle), memory), wanted));) {
        struct bc_full_cycles *run = &known[__builtin_ctz(full)];
        bool joins = (cycle >= run->first - 1) & (cycle <= run->end);
        run->first = joins ? bc_sooner(run->first, cycle) : cycle;
        cycle = run->end = joins ? bc_later(run->end, cycle + 1) : cycle + 1;
    }
    return cycle;
}

unsigned bc_blocking_resources(bc_ports *ports, bc_time issue, bc_shares execution,
                               bc_memory_shares memory)
{
    const bc_bookings *before = bc_bookings_in(ports, bc_cycle_of(issue) - 1);
    return bc_full_resources(before->execution.all, execution.all) |
           bc_full_resources(bc_booked(before, true), _mm_cvtsi32_si128((int)memory.all))
               << BC_EXECUTION_RESOURCES;
}

void bc_book_rest(bc_ports *ports, int64_t cycle, __m128i rest)
{
    for (; bc_any_share(rest) && cycle < ports->horizon; cycle++)
        rest = bc_add_shares(&bc_bookings_in(ports, cycle)->execution.all, rest);
}

void bc_book_memory_rest(bc_ports *ports, int64_t cycle, bc_memory_shares shares)
{
    __m128i rest = _mm_cvtsi32_si128((int)shares.all);
    for (; bc_any_share(rest) && cycle < ports->horizon; cycle++) {
        bc_memory_shares *memory = &bc_bookings_in(ports, cycle)->memory;
        __m128i booked = _mm_cvtsi32_si128((int)memory->all);
        rest = bc_add_shares(&booked, rest);
        memory->all = (uint32_t)_mm_cvtsi128_si32(booked);
    }
}

void bc_book_long(bc_ports *ports, int64_t first, const float *cycles, uint32_t unlimited)
{
    for (size_t resource = 0; resource < BC_MAX_RESOURCES; resource++) {
        if (cycles[resource] <= 1 || unlimited >> resource & 1)
            continue;
        int64_t rest = (int64_t)((cycles[resource] - 1) * BC_WHOLE_CYCLE + 0.5f);
        for (int64_t cycle = first + 1; rest && cycle < ports->horizon; cycle++) {
            bc_bookings *bookings = bc_bookings_in(ports, cycle);
            uint8_t *booked = resource < BC_EXECUTION_RESOURCES
                                  ? &bookings->execution.of[resource]
                                  : &bookings->memory.of[resource - BC_EXECUTION_RESOURCES];
            int64_t fits = bc_sooner(rest, BC_WHOLE_CYCLE - *booked);
            *booked += fits;
            rest -= fits;
        }
    }
}
