/* Books execution and memory ports cycle by cycle, and counts what waits in the schedulers.
 *
 * A table gives each form's share of each group of ports: one of four ALUs is a quarter of a cycle.
 * An instruction issues in the first cycle in which none of its groups is full, and whatever does
 * not fit there is booked in the cycles after. Older instructions book first. */
#ifndef BLOCKCOST_PIPELINE_PORTS_H
#define BLOCKCOST_PIPELINE_PORTS_H

#include "table/table.h"
#include "ticks.h"

#include <emmintrin.h>

enum {
    BC_WHOLE_CYCLE = 120, /* of a resource; divisible by any number of ports up to six */
    BC_NEARLY_FULL = 111, /* counts as full, since a fitted share may fall a little short */
    BC_CALENDAR = 4096,   /* cycles */
    BC_SWEEP = 64,        /* cycles between sweeps of those that have passed */
    BC_HORIZON = BC_CALENDAR - 2 * BC_SWEEP,
    BC_MEMORY_RESOURCES = BC_MAX_RESOURCES - BC_EXECUTION_RESOURCES,
};

typedef union bc_shares {
    __m128i all;
    uint8_t of[BC_EXECUTION_RESOURCES];
} bc_shares;

typedef union bc_memory_shares {
    uint32_t all;
    uint8_t of[BC_MEMORY_RESOURCES];
} bc_memory_shares;

static inline uint8_t *bc_memory_share(bc_memory_shares *shares, size_t column)
{
    return &shares->of[column - BC_EXECUTION_RESOURCES];
}

/* The queues that micro-ops leave out of order. Each is counted in 16 bits of one word. */
typedef enum bc_scheduler {
    BC_MAIN_SCHEDULER,
    BC_VECTOR_SCHEDULER,
    BC_PENDING_LOADS,
    BC_SCHEDULERS
} bc_scheduler;

/* A count starts its size below this bit, and so sets it when the queue overflows. */
#define BC_OVERFLOWS 0x0000800080008000ULL

BC_HOT uint64_t bc_entry_in(bc_scheduler scheduler)
{
    return 1ULL << 16 * scheduler;
}

typedef struct bc_bookings {
    bc_shares execution;
    bc_memory_shares memory;
    union {
        uint64_t all;
        uint16_t of[BC_SCHEDULERS];
    } leaving;
} bc_bookings;

typedef struct bc_ports {
    int64_t swept;   /* the calendar starts at this cycle */
    int64_t horizon; /* nothing is booked past it; only long chains of misses reach so far */
    int64_t drained; /* `waiting` has lost what left before this cycle */
    uint64_t waiting;
    /* For each resource, cycles that are known to be full, so that a search can pass over them. */
    struct bc_full_cycles {
        int64_t first, end;
    } full[BC_MAX_RESOURCES];
    bc_bookings calendar[BC_CALENDAR];
} bc_ports;

BC_HOT bc_bookings *bc_bookings_in(bc_ports *ports, int64_t cycle)
{
    return &ports->calendar[cycle & (BC_CALENDAR - 1)];
}

/* Starts from all zeros. */
void bc_ports_init(bc_ports *ports, const bc_parameters *core);
/* Forgets the cycles before `now`. It must be called before dispatch is BC_SWEEP past the last. */
void bc_sweep_ports(bc_ports *ports, int64_t now);
/* The first cycle from `now` on in which no scheduler overflows. */
int64_t bc_scheduler_room(bc_ports *ports, int64_t now);
/* Books what is left of shares from `cycle` on. */
void bc_book_rest(bc_ports *ports, int64_t cycle, __m128i rest);
void bc_book_memory_rest(bc_ports *ports, int64_t cycle, bc_memory_shares shares);
/* Books all of `cycles` beyond the `first` of each resource, for a form that holds one that long.
 */
void bc_book_long(bc_ports *ports, int64_t first, const float *cycles, uint32_t unlimited);

BC_HOT __m128i bc_booked(const bc_bookings *bookings, bool memory)
{
    return memory ? _mm_cvtsi32_si128((int)bookings->memory.all) : bookings->execution.all;
}

/* A bit for each resource that is wanted and full. */
BC_HOT unsigned bc_full_resources(__m128i booked, __m128i wanted)
{
    __m128i full = _mm_cmpgt_epi8(booked, _mm_set1_epi8(BC_NEARLY_FULL - 1));
    return (unsigned)_mm_movemask_epi8(
        _mm_and_si128(full, _mm_cmpgt_epi8(wanted, _mm_setzero_si128())));
}

/* Adds shares to a cycle's, and returns what did not fit. */
BC_HOT __m128i bc_add_shares(__m128i *booked, __m128i wanted)
{
    __m128i sum = _mm_adds_epu8(*booked, wanted);
    *booked = _mm_min_epu8(sum, _mm_set1_epi8(BC_WHOLE_CYCLE));
    return _mm_sub_epi8(sum, *booked);
}

BC_HOT bool bc_any_share(__m128i shares)
{
    return _mm_movemask_epi8(_mm_cmpgt_epi8(shares, _mm_setzero_si128()));
}

/* The first cycle after `cycle`, which is full, that has room. `memory` says which ports. */
int64_t bc_next_free_cycle(bc_ports *ports, int64_t cycle, __m128i wanted, bool memory);

/* The resources that an instruction wanted and found full just before it issued, as bits. */
unsigned bc_blocking_resources(bc_ports *ports, bc_time issue, bc_shares execution,
                               bc_memory_shares memory);

BC_HOT int64_t bc_cycle_within(const bc_ports *ports, bc_time time)
{
    return bc_sooner(bc_cycle_of(time), ports->horizon);
}

/* The time of issue after a wait for a port, which adds to the operands' debt. */
BC_HOT bc_time bc_delayed_by(bc_time ready, int64_t cycles)
{
    return bc_sooner(ready + cycles, ready | BC_DEBT) + cycles * BC_CYCLE;
}

/* Returns the time of issue, and leaves the scheduler then. */
BC_HOT bc_time bc_book_execution(bc_ports *ports, bc_time ready, __m128i wanted, unsigned scheduler)
{
    int64_t cycle = bc_cycle_within(ports, ready);
    bc_bookings *bookings = bc_bookings_in(ports, cycle);
    if (BC_RARELY(bc_full_resources(bookings->execution.all, wanted))) {
        int64_t free = bc_next_free_cycle(ports, cycle, wanted, false);
        ready = bc_delayed_by(bc_on_cycle(ready), free - cycle);
        bookings = bc_bookings_in(ports, cycle = free);
    }
    __m128i rest = bc_add_shares(&bookings->execution.all, wanted);
    if (BC_RARELY(bc_any_share(rest)))
        bc_book_rest(ports, cycle + 1, rest);
    bookings->leaving.of[scheduler]++;
    return ready;
}

BC_HOT void bc_finish_load(bc_ports *ports, bc_time freed)
{
    bc_bookings_in(ports, bc_cycle_within(ports, freed))->leaving.of[BC_PENDING_LOADS]++;
}

/* The same for a load or store. If it `waits`, it does so in the first scheduler. */
BC_HOT bc_time bc_book_memory(bc_ports *ports, bc_time ready, bc_memory_shares shares, bool waits)
{
    __m128i wanted = _mm_cvtsi32_si128((int)shares.all);
    int64_t cycle = bc_cycle_within(ports, ready);
    bc_bookings *bookings = bc_bookings_in(ports, cycle);
    if (BC_RARELY(bc_full_resources(bc_booked(bookings, true), wanted))) {
        int64_t free = bc_next_free_cycle(ports, cycle, wanted, true);
        ready = bc_delayed_by(bc_on_cycle(ready), free - cycle);
        bookings = bc_bookings_in(ports, cycle = free);
    }
    __m128i booked = bc_booked(bookings, true);
    bc_memory_shares rest = {(uint32_t)_mm_cvtsi128_si32(bc_add_shares(&booked, wanted))};
    bookings->memory.all = (uint32_t)_mm_cvtsi128_si32(booked);
    if (BC_RARELY(rest.all))
        bc_book_memory_rest(ports, cycle + 1, rest);
    bookings->leaving.of[BC_MAIN_SCHEDULER] += waits;
    return ready;
}

#endif
