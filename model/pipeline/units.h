/* The ALUs and address units of a core that gives each operation its unit at dispatch, as Zen 3
 * does. An operation then waits for that unit, even while another stands idle.
 *
 * Each scheduler feeds one ALU and, but for the last, one address unit. A cycle's dispatch sends
 * each unit one operation at most. It takes as many ALUs as it needs, going round from the one
 * after the fullest scheduler, and deals them out in the order of their numbers.
 *
 * So an operation's ALU depends on those that follow it in its group, which a stream has not shown
 * yet. A group is expected to be like the last one that started at the same address. */
#ifndef BLOCKCOST_PIPELINE_UNITS_H
#define BLOCKCOST_PIPELINE_UNITS_H

#include "ports.h"

enum {
    BC_ALUS = 4,
    BC_ADDRESS_UNITS = 3,
    BC_ALL_ALUS = (1 << BC_ALUS) - 1,
    BC_ALU_SHARE = BC_WHOLE_CYCLE / BC_ALUS,
    BC_ADDRESS_SHARE = BC_WHOLE_CYCLE / BC_ADDRESS_UNITS,
    /* An operation's class says which ALUs can do it. Class 0 is for any. */
    BC_ALU_CLASS_BITS = 2,
    BC_ALU_CLASSES = 1 << BC_ALU_CLASS_BITS,
    /* A group's pattern is a 1, and then the class of each of its operations. */
    BC_ALU_PATTERNS = 2 << BC_ALUS * BC_ALU_CLASS_BITS,
    BC_REMEMBERED_GROUPS = 4096,
    BC_WORD_CYCLES = 64,
};

typedef struct bc_units {
    uint8_t class_count;                     /* 0 if the core chooses at issue */
    uint8_t class_alus[BC_ALU_CLASSES];      /* a bit for each */
    uint8_t class_resources[BC_ALU_CLASSES]; /* their group in the table */

    /* The group being dispatched. */
    uint32_t pattern, place; /* its index in `patterns` */
    uint32_t plan;           /* a set of one ALU for each operation to come, from the low bits up */
    uint32_t free_alus;

    uint32_t address_unit; /* they are taken in turn */
    uint32_t address_debt; /* shares of them that are yet to be booked */

    /* A byte for each scheduler. In `waiting`, its top bit is set when the scheduler is full. */
    uint32_t waiting, leaving[BC_CALENDAR];
    int64_t drained; /* `waiting` has lost what left before this cycle */

    /* A bit for each cycle: of the ALUs, and then of the address units. */
    uint64_t busy[BC_CALENDAR / BC_WORD_CYCLES][2 * BC_ALUS];
    uint16_t plans[BC_ALU_PATTERNS][BC_ALUS]; /* by the fullest scheduler; filled as needed */
    uint16_t patterns[BC_REMEMBERED_GROUPS];
} bc_units;

/* Starts from all zeros. */
void bc_units_init(bc_units *units, const bc_table *table);
/* Forgets the cycles from `first` to before `now`. */
void bc_sweep_units(bc_units *units, int64_t first, int64_t now);
uint16_t bc_plan_alus(const bc_units *units, unsigned pattern, unsigned fullest);
/* For a unit that is busy from `cycle` to the end of its word. */
int64_t bc_book_unit_later(bc_units *units, unsigned unit, int64_t cycle, int64_t horizon);
/* Takes a share of the address units from `cycle` on, for work that is not dispatched to them. */
void bc_occupy_address_units(bc_units *units, int64_t cycle, unsigned share, int64_t horizon);

static inline uint16_t bc_place_of_group(uint64_t code)
{
    return (code ^ code / BC_REMEMBERED_GROUPS) % BC_REMEMBERED_GROUPS;
}

/* The first cycle from `now` on in which every scheduler has room. */
BC_HOT int64_t bc_units_have_room(bc_units *units, int64_t now)
{
    const uint32_t full = 0x80808080;
    uint32_t waiting = units->waiting;
    int64_t cycle = bc_later(units->drained, now - BC_CALENDAR);
    for (; cycle < now || waiting & full; cycle++) {
        waiting -= units->leaving[(uint64_t)cycle % BC_CALENDAR];
        units->leaving[(uint64_t)cycle % BC_CALENDAR] = 0;
    }
    units->waiting = waiting;
    return units->drained = cycle;
}

/* The last of them, if several are as full. */
BC_HOT unsigned bc_fullest_scheduler(uint32_t waiting)
{
    __m128i counts =
        _mm_unpacklo_epi8(_mm_cvtsi32_si128(0x03020100), _mm_cvtsi32_si128((int)waiting));
    counts = _mm_max_epi16(counts, _mm_srli_epi64(counts, 32));
    counts = _mm_max_epi16(counts, _mm_srli_epi64(counts, 16));
    return (unsigned)_mm_cvtsi128_si32(counts) % BC_ALUS;
}

BC_HOT void bc_plan_group(bc_units *units, unsigned place)
{
    units->patterns[units->place] = (uint16_t)units->pattern;
    unsigned expected = units->patterns[place] % BC_ALU_PATTERNS;
    unsigned fullest = bc_fullest_scheduler(units->waiting);
    uint16_t *plan = &units->plans[expected][fullest];
    if (BC_RARELY(!*plan))
        *plan = bc_plan_alus(units, expected, fullest);
    units->plan = *plan;
    units->place = place;
    units->pattern = 1;
    units->free_alus = BC_ALL_ALUS;
}

/* The planned one; or, in a group that is not as expected, any that will do. */
BC_HOT unsigned bc_take_alu(bc_units *units, unsigned class)
{
    unsigned able = units->class_alus[class];
    unsigned free = able & units->free_alus;
    unsigned choices = (free & units->plan) | free << BC_ALUS | able << 2 * BC_ALUS;
    unsigned alu = (unsigned)__builtin_ctz(choices) % BC_ALUS;
    units->plan >>= BC_ALUS;
    units->free_alus &= ~(1U << alu);
    units->pattern = units->pattern << BC_ALU_CLASS_BITS | class;
    return alu;
}

BC_HOT unsigned bc_take_address_unit(bc_units *units)
{
    unsigned unit = units->address_unit;
    units->address_unit = unit == BC_ADDRESS_UNITS - 1 ? 0 : unit + 1;
    return BC_ALUS + unit;
}

BC_HOT uint64_t *bc_busy_word(bc_units *units, unsigned unit, int64_t cycle)
{
    return &units->busy[(uint64_t)cycle % BC_CALENDAR / BC_WORD_CYCLES][unit];
}

/* Books the unit's first free cycle from `cycle` on, and returns it. */
BC_HOT int64_t bc_book_unit(bc_units *units, unsigned unit, int64_t cycle, int64_t horizon)
{
    uint64_t *word = bc_busy_word(units, unit, cycle);
    uint64_t carried = *word + (1ULL << (uint64_t)cycle % BC_WORD_CYCLES);
    uint64_t free = carried & ~*word;
    if (BC_RARELY(!free))
        return bc_book_unit_later(units, unit, cycle, horizon);
    *word |= carried;
    return (cycle & -BC_WORD_CYCLES) + __builtin_ctzll(free);
}

/* Returns the time of issue, until which the operation waits in the unit's scheduler. */
BC_HOT bc_time bc_issue_to(bc_units *units, const bc_ports *ports, unsigned unit, bc_time ready)
{
    static const uint32_t entries[] = {1, 1 << 8, 1 << 16, 1 << 24, 1, 1 << 8, 1 << 16};
    int64_t first = bc_cycle_within(ports, ready);
    int64_t cycle = bc_book_unit(units, unit, first, ports->horizon);
    units->waiting += entries[unit];
    units->leaving[(uint64_t)cycle % BC_CALENDAR] += entries[unit];
    return bc_delayed_by(ready, cycle - first);
}

#endif
