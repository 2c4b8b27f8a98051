/* Plans which ALUs a group takes, and does the rarer bookings. */
#include "units.h"

#include <string.h>

/* The table names a group of ALUs by their numbers, as in "alu03". */
static unsigned alus_named(const char *name)
{
    unsigned alus = 0;
    if (strncmp(name, "alu", strlen("alu")) != 0)
        return 0;
    for (const char *digit = name + strlen("alu"); *digit >= '0' && *digit < '0' + BC_ALUS; digit++)
        alus |= 1U << (*digit - '0');
    return alus;
}

void bc_units_init(bc_units *units, const bc_table *table)
{
    enum { FULL = 0x80, LARGEST = 64 };
    const bc_parameters *core = &table->parameters;
    for (size_t i = 0; i < BC_EXECUTION_RESOURCES && units->class_count < BC_ALU_CLASSES; i++) {
        unsigned alus = alus_named(table->resources[i]);
        if (alus && (units->class_count || alus == BC_ALL_ALUS)) {
            units->class_alus[units->class_count] = (uint8_t)alus;
            units->class_resources[units->class_count++] = (uint8_t)i;
        }
    }
    units->waiting = (FULL - bc_size_within(core->scheduler / BC_ALUS, 2, LARGEST)) * 0x01010101U;
}

void bc_sweep_units(bc_units *units, int64_t first, int64_t now)
{
    int64_t end = bc_sooner(now, first + BC_CALENDAR);
    for (int64_t cycle = first & -BC_WORD_CYCLES; cycle + BC_WORD_CYCLES <= end;
         cycle += BC_WORD_CYCLES)
        memset(bc_busy_word(units, 0, cycle), 0, sizeof *units->busy);
}

/* Tries every way to give the operations different ALUs, with the lowest numbers first. */
uint16_t bc_plan_alus(const bc_units *units, unsigned pattern, unsigned fullest)
{
    unsigned first = (fullest + 1) % BC_ALUS;
    unsigned count = pattern ? (unsigned)(31 - __builtin_clz(pattern)) / BC_ALU_CLASS_BITS : 0;
    unsigned best = 1U << first, least = UINT32_MAX;
    for (unsigned way = 0; count && way < 1U << count * BC_ALU_CLASS_BITS; way++) {
        unsigned plan = 0, taken = 0, distance = 0, i = 0;
        for (; i < count; i++) {
            unsigned shift = (count - 1 - i) * BC_ALU_CLASS_BITS;
            unsigned alu = (way >> shift) % BC_ALUS;
            if (!((units->class_alus[(pattern >> shift) % BC_ALU_CLASSES] & ~taken) >> alu & 1))
                break;
            taken |= 1U << alu;
            plan |= 1U << (i * BC_ALUS + alu);
            distance += (alu - first) % BC_ALUS;
        }
        if (i == count && distance < least) {
            least = distance;
            best = plan;
        }
    }
    return (uint16_t)best;
}

/* Nothing is booked past the horizon's word. */
int64_t bc_book_unit_later(bc_units *units, unsigned unit, int64_t cycle, int64_t horizon)
{
    for (cycle &= -BC_WORD_CYCLES; (cycle += BC_WORD_CYCLES) <= horizon;) {
        uint64_t *word = bc_busy_word(units, unit, cycle);
        if (~*word) {
            cycle += __builtin_ctzll(~*word);
            *word |= *word + 1;
            break;
        }
    }
    return cycle;
}

void bc_occupy_address_units(bc_units *units, int64_t cycle, unsigned share, int64_t horizon)
{
    unsigned unit = units->address_unit;
    for (units->address_debt += share; units->address_debt >= BC_ADDRESS_SHARE;
         units->address_debt -= BC_ADDRESS_SHARE)
        bc_book_unit(units, BC_ALUS + unit++ % BC_ADDRESS_UNITS, cycle, horizon);
}
