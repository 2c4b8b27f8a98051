/* Reads and writes an instruction's operands while following counters. Variables on the stack are
 * kept in a few slots; any other load gives a symbol, the same one for the same address. */
#include "follow.h"

#include <string.h>

static bc_symbol *new_symbol(bc_follower *follower, uint32_t loop)
{
    bc_symbol *symbol = bc_take(follower->analysis, 1, sizeof *symbol);
    *symbol = (bc_symbol){.number = follower->symbol_count++, .loop = loop};
    return symbol;
}

static bc_value value_or_assumption(bc_symbol *symbol)
{
    bc_value value = bc_value_of(symbol);
    return symbol->assumed ? bc_substitute(&value, BC_USE_ASSUMED) : value;
}

static bc_value unknown_at(bc_follower *follower, bc_symbol **symbol, uint32_t loop)
{
    if (!*symbol)
        *symbol = new_symbol(follower, loop);
    return value_or_assumption(*symbol);
}

bc_value bc_unknown_result(bc_follower *follower, uint32_t instruction, uint32_t loop)
{
    return unknown_at(follower, &follower->results[2 * (size_t)instruction + 1], loop);
}

bc_value bc_second_result(bc_follower *follower, uint32_t instruction)
{
    return unknown_at(follower, &follower->results[2 * (size_t)instruction], follower->loop);
}

static bool changes_in(const bc_follower *follower, const bc_value *value, uint32_t loop)
{
    for (unsigned i = 0; i < value->count; i++)
        if (bc_changes_in(follower->analysis, value->symbols[i], loop))
            return true;
    /* A value that stands for several may be a different one each time. */
    return value->count == 0 && (value->doubts & BC_ROUGH);
}

uint32_t bc_loop_changing(const bc_follower *follower, const bc_value *left, const bc_value *right)
{
    uint32_t loop = follower->loop;
    while (loop != BC_NONE && !changes_in(follower, left, loop) &&
           !changes_in(follower, right, loop))
        loop = follower->analysis->loops[loop].parent;
    return loop;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32);
}

/* The table has room for a global and a load from every instruction. */
static bc_symbol **symbol_for_key(bc_follower *follower, uint64_t key)
{
    for (uint64_t i = key;; i++) {
        bc_known_address *entry = &follower->addresses[i & follower->address_mask];
        if (!entry->symbol || entry->key == key) {
            entry->key = key;
            return &entry->symbol;
        }
    }
}

static bc_value global_address(bc_follower *follower, uint32_t name, int64_t offset)
{
    bc_symbol **symbol = symbol_for_key(follower, mix(1, name));
    if (!*symbol)
        *symbol = new_symbol(follower, BC_NONE);
    bc_value address = value_or_assumption(*symbol);
    bc_value_add(&address, &(bc_value){.constant = offset}, 1);
    return address;
}

bc_value bc_address_of(bc_follower *follower, const bc_state *state, uint32_t index)
{
    const bc_analysis *analysis = follower->analysis;
    const bc_instruction *instruction = &analysis->instructions[index];
    const bc_effect *effect = bc_effect_at(analysis, index);
    bc_value address = bc_constant(instruction->displacement, 0);
    if (instruction->symbol)
        address = global_address(follower, instruction->symbol, address.constant);
    else if (effect->base == BC_OPERAND_RIP)
        address = global_address(follower, 0,
                                 address.constant + analysis->offsets[index] + instruction->length);
    if (effect->base < BC_REGISTERS)
        bc_value_add(&address, state->registers[effect->base], 1);
    if (effect->index < BC_REGISTERS)
        bc_value_add(&address, state->registers[effect->index], effect->scale);
    return address;
}

const bc_value **bc_find_place(bc_state *state, bc_place place)
{
    if (!place.on_stack)
        return &state->registers[place.offset];
    for (uint32_t i = 0; i < state->slot_count; i++)
        if (state->slots[i].offset == place.offset)
            return &state->slots[i].value;
    return NULL;
}

static bool in_frame(const bc_follower *follower, const bc_value *address)
{
    return address->count == 1 && address->symbols[0] == &follower->arguments[BC_RSP] &&
           address->factors[0] == 1;
}

static bc_value load(bc_follower *follower, bc_state *state, uint32_t instruction)
{
    bc_symbol **symbol = &follower->results[2 * (size_t)instruction];
    unsigned base = bc_effect_at(follower->analysis, instruction)->base;
    if (*symbol && base != BC_RSP && base != BC_RBP)
        return value_or_assumption(*symbol);
    bc_value address = bc_address_of(follower, state, instruction);
    bc_place place = {true, (int32_t)address.constant};
    const bc_value **slot = in_frame(follower, &address) ? bc_find_place(state, place) : NULL;
    if (slot)
        return **slot;
    if (!*symbol) {
        bool rough = address.doubts & BC_ROUGH;
        uint64_t key = mix(mix(2, rough ? instruction + 1 : 0), (uint64_t)address.constant);
        for (unsigned i = 0; i < address.count; i++) {
            uint32_t factor;
            memcpy(&factor, &address.factors[i], sizeof factor);
            key = mix(key, (uint64_t)address.symbols[i]->number << 32 | factor);
        }
        bc_symbol **known = symbol_for_key(follower, key);
        if (!*known) {
            *known = new_symbol(follower, rough ? follower->loop
                                                : bc_loop_changing(follower, &address, &address));
            (*known)->field = address.count == 1 && !rough;
            (*known)->size = bc_effect_at(follower->analysis, instruction)->access;
        }
        *symbol = *known;
    }
    return value_or_assumption(*symbol);
}

static bc_value immediate(bc_follower *follower, uint32_t index, unsigned operand)
{
    const bc_analysis *analysis = follower->analysis;
    const bc_instruction *instruction = &analysis->instructions[index];
    int64_t number = instruction->immediate;
    if (instruction->symbol && !bc_effect_at(analysis, index)->access)
        return global_address(follower, instruction->symbol, number);
    if (operand == BC_OPERAND_WIDE_IMMEDIATE)
        memcpy(&number,
               analysis->record->code + analysis->offsets[index] + instruction->length -
                   sizeof number,
               sizeof number);
    return bc_constant(number, analysis->references[index] && !instruction->symbol ? BC_ROUGH : 0);
}

bc_value bc_read(bc_follower *follower, bc_state *state, uint32_t instruction, unsigned operand,
                 unsigned size)
{
    bc_value value;
    if (operand < BC_REGISTERS) {
        value = *state->registers[operand];
    } else if (operand == BC_OPERAND_MEMORY) {
        value = load(follower, state, instruction);
        value.doubts |= BC_STORED;
    } else if (operand == BC_OPERAND_IMMEDIATE || operand == BC_OPERAND_WIDE_IMMEDIATE) {
        value = immediate(follower, instruction, operand);
    } else if (operand == BC_OPERAND_ONE) {
        value = bc_constant(1, 0);
    } else {
        value = bc_unknown_result(follower, instruction, follower->loop);
    }
    if (value.count == 0)
        value.constant = bc_signed(value.constant, size);
    return value;
}

static void store(bc_follower *follower, bc_state *state, uint32_t instruction,
                  const bc_value *value)
{
    const bc_effect *effect = bc_effect_at(follower->analysis, instruction);
    if (!bc_may_be_spill(effect))
        return;
    bc_value address = bc_address_of(follower, state, instruction);
    if (!in_frame(follower, &address))
        return;
    bc_slot slot = {.offset = (int32_t)address.constant,
                    .displacement = follower->analysis->instructions[instruction].displacement};
    bool integer = effect->access <= 8 && effect->operation != BC_OP_OTHER;
    if (integer)
        slot.value = bc_keep(follower, *value);
    for (uint32_t i = state->slot_count; i-- > 0;) {
        bc_slot *old = &state->slots[i];
        if (integer && old->offset == slot.offset) {
            *old = slot;
            return;
        }
        if ((uint32_t)old->offset - (uint32_t)slot.offset < effect->access)
            *old = state->slots[--state->slot_count];
    }
    if (integer)
        state->slots[state->slot_count < BC_MOST_SLOTS ? state->slot_count++
                                                       : state->evictions++ % BC_MOST_SLOTS] = slot;
}

void bc_write(bc_follower *follower, bc_state *state, uint32_t instruction, unsigned operand,
              bc_value value)
{
    if (value.count == 0)
        value.constant = (int64_t)bc_unsigned(value.constant,
                                              bc_effect_at(follower->analysis, instruction)->size);
    if (operand < BC_REGISTERS)
        state->registers[operand] = bc_keep(follower, value);
    else if (operand == BC_OPERAND_MEMORY)
        store(follower, state, instruction, &value);
}
