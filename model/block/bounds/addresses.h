/* Finds where a block's loads and stores fall, by running it on made-up register values. Sums
 * are exact and every other result is a hash of its inputs, so two addresses come out close only
 * if the code makes them so. Made-up values are aligned, as most real bases are. */
#ifndef BLOCKCOST_BOUNDS_ADDRESSES_H
#define BLOCKCOST_BOUNDS_ADDRESSES_H

#include "survey.h"

#include <string.h>

typedef struct bc_access {
    uint64_t address;
    int64_t stride; /* from one iteration to the next; huge if there is no pattern */
    uint16_t instruction;
    uint8_t size;
    bool loads, stores;
    bool aligned; /* a global, whose place is not known until it is linked */
} bc_access;

typedef struct bc_accesses {
    size_t count;
    bc_access list[BC_PIECE + 1];
} bc_accesses;

/* BHive fills memory and registers with one value, but points rsp and rbp into mid-page. */
enum { BC_REMEMBERED_STORES = 64, BC_BHIVE_VALUE = 0x2324000 };

typedef struct bc_machine {
    uint64_t registers[BC_REGISTER_SLOTS];
    uint64_t rip;
    uint64_t varies; /* all ones, or 0 where all registers and memory start out equal */
    uint64_t remembered;
    struct {
        uint64_t address, value;
    } stores[BC_REMEMBERED_STORES];
} bc_machine;

BC_INLINE uint64_t bc_made_up(uint64_t seed)
{
    seed = (seed ^ seed >> 29) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
    return seed & ~0xfffULL;
}

BC_INLINE uint64_t bc_address_of(const bc_machine *machine, const bc_instruction *instruction)
{
    uint64_t origin = machine->rip & -(uint64_t)bc_has(instruction, BC_RELATIVE);
    if (__builtin_expect(instruction->symbol, 0))
        origin = bc_made_up(~(uint64_t)instruction->symbol);
    return origin + machine->registers[instruction->base] +
           machine->registers[instruction->index] * instruction->scale +
           (uint64_t)(int64_t)instruction->displacement;
}

BC_INLINE uint64_t bc_initial_memory(const bc_machine *machine, const bc_instruction *instruction,
                                     uint64_t address)
{
    if (machine->varies)
        return bc_made_up(address);
    uint64_t word = (uint64_t)BC_BHIVE_VALUE >> address % 8 * 8;
    return instruction->access_size < 4 ? word & ((1U << instruction->access_size * 8) - 1) : word;
}

BC_INLINE uint64_t bc_initial_register(const bc_machine *machine, uint64_t slot)
{
    if (machine->varies)
        return bc_made_up((slot + 1) * 0x2545f4914f6cdd1d);
    return BC_BHIVE_VALUE + (slot == BC_SLOT_RSP ? 2048 : slot == BC_SLOT_RBP ? 2032 : 0);
}

BC_INLINE void bc_execute(bc_machine *machine, const bc_instruction *instruction, uint64_t address)
{
    size_t slot = address >> 2 & (BC_REMEMBERED_STORES - 1);
    bool known = machine->remembered >> slot & 1 && machine->stores[slot].address == address;
    uint64_t loaded =
        known ? machine->stores[slot].value : bc_initial_memory(machine, instruction, address);
    loaded &= -(uint64_t)bc_has(instruction, BC_LOAD);
    uint64_t kept = machine->registers[instruction->reads[0]];
    uint64_t given =
        machine->registers[instruction->reads[1]] + (uint64_t)(int64_t)instruction->immediate;
    bool in_place = bc_has(instruction, BC_STORE);
    uint64_t other = bc_made_up(kept + 3 * given + 5 * loaded + 1);
    uint64_t results[] = {
        [BC_VALUE_OTHER] = other,
        [BC_VALUE_MASKED] = instruction->immediate < 0 ? kept & given : other,
        [BC_VALUE_SUM] = kept + given + loaded,
        [BC_VALUE_DIFFERENCE] = kept - given + (in_place ? loaded : -loaded),
        [BC_VALUE_ADDRESS] = address,
        [BC_VALUE_LOADED] = loaded,
    };
    uint64_t result = results[instruction->value];
    machine->registers[BC_SLOT_RSP] += (uint64_t)(int64_t)instruction->stack_step;
    machine->registers[instruction->writes[1]] = other * 7;
    machine->registers[instruction->writes[0]] = result;
    if (in_place) {
        machine->remembered |= 1ULL << slot;
        machine->stores[slot].address = address;
        machine->stores[slot].value = result;
    }
}

/* Runs one iteration. Returns true if any address differs from the last iteration's. */
BC_INLINE bool bc_run_iteration(bc_machine *machine, const bc_survey *survey, bool executes,
                                bool first, bc_accesses *accesses)
{
    uint64_t moved = 0;
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const bc_instruction *instruction = &survey->instructions[i];
        machine->rip += instruction->length;
        uint64_t address = bc_address_of(machine, instruction);
        bc_access *access = &accesses->list[count];
        bool accesses_memory = instruction->access_size;
        uint64_t stride = first ? 0 : (address - access->address) & -(uint64_t)accesses_memory;
        if (first || accesses_memory)
            *access = (bc_access){address,
                                  (int64_t)stride,
                                  (uint16_t)i,
                                  instruction->access_size,
                                  bc_has(instruction, BC_LOAD),
                                  bc_has(instruction, BC_STORE),
                                  bc_has(instruction, BC_RELATIVE) & machine->varies};
        count += accesses_memory;
        moved |= stride;
        if (executes)
            bc_execute(machine, instruction, address);
    }
    /* BHive's copies of a block keep their displacements, so each reaches other data. */
    machine->rip -= survey->bytes & machine->varies;
    accesses->count = count;
    return moved;
}

BC_INLINE void bc_find_addresses(const bc_survey *survey, bc_accesses *accesses)
{
    bc_machine machine;
    machine.varies = survey->options.alias == BC_ALIAS_BHIVE ? 0 : ~0ULL;
    machine.rip = bc_made_up(BC_REGISTER_SLOTS);
    machine.remembered = 0;
    for (uint64_t rest = survey->live_in | BC_SLOT_BIT(BC_SLOT_RSP); rest; rest &= rest - 1) {
        uint64_t slot = (uint64_t)__builtin_ctzll(rest);
        machine.registers[slot] = bc_initial_register(&machine, slot);
    }
    machine.registers[BC_SLOT_CARRY] = machine.registers[BC_SLOT_FLAGS] = 0;
    machine.registers[BC_SLOT_NONE] = 0;

    uint32_t moving = BC_FLAG(BC_STACK) | (machine.varies ? 0 : BC_FLAG(BC_RELATIVE));
    if (!(survey->addressing & survey->written) && !(survey->flags & moving)) {
        bc_run_iteration(&machine, survey, false, true, accesses);
        return;
    }
    bc_run_iteration(&machine, survey, true, true, accesses);
    /* The first iteration may differ from the steady state, so strides come from the third. */
    for (int more = survey->options.mode == BC_MODE_ONCE ? 0 : 2; more; more--)
        if (!bc_run_iteration(&machine, survey, true, false, accesses))
            break;
}

#endif
