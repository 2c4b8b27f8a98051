/* Runs a block on made-up register values, to find where its loads and stores fall. Sums are exact
 * and every other result is a hash of its inputs, so two addresses come out close only if the code
 * makes them so. Made-up values are aligned, as most real bases are. */
#ifndef BLOCKCOST_MACHINE_H
#define BLOCKCOST_MACHINE_H

#include "blockcost/block.h"
#include "pick.h"
#include "x86/instruction.h"

#include <string.h>

enum { BC_REMEMBERED_STORES = 64 };

typedef struct bc_machine {
    _Alignas(32) uint32_t registers[BC_REGISTER_SLOTS];
    uint32_t rip; /* of the block's start */
    bc_alias alias;
    struct {
        uint32_t address, value;
    } stores[BC_REMEMBERED_STORES + 1]; /* the last takes what is no store */
} bc_machine;

void bc_machine_start(bc_machine *machine, bc_alias alias);
/* Runs one iteration, and gives the address of each instruction's memory operand. */
void bc_machine_run(bc_machine *machine, const bc_instruction *instructions, size_t count,
                    uint32_t *addresses);

/* The steps of those two, for a caller that runs only some of the instructions. */

/* BHive fills memory and registers with one value, but points rsp and rbp into mid-page. */
enum { BC_BHIVE_VALUE = 0x2324000, BC_FIRST_RIP = 0x7b000000 };

extern const uint32_t bc_initial_registers[BC_ALIAS_BHIVE + 1][BC_REGISTER_SLOTS];

static inline uint32_t bc_made_up(uint32_t seed)
{
    return (uint32_t)((seed + 0x632be59bULL) * 0x9e3779b97f4a7c15 >> 32) & ~0xffU;
}

/* `rip` is the instruction's end. */
static inline uint32_t bc_operand_address(const uint32_t *registers, uint32_t rip,
                                          const bc_instruction *instruction)
{
    uint32_t origin = rip & -(uint32_t)bc_has(instruction, BC_RELATIVE);
    if (__builtin_expect(instruction->symbol, 0))
        origin = bc_made_up(~instruction->symbol);
    return origin + registers[instruction->base] +
           registers[instruction->index] * instruction->scale + (uint32_t)instruction->displacement;
}

/* What a load finds where the block has stored nothing. */
static inline uint32_t bc_initial_memory(bc_alias alias, const bc_instruction *load,
                                         uint32_t address)
{
    if (alias == BC_ALIAS_DISTINCT)
        return bc_made_up(address);
    uint32_t word = (uint32_t)((uint64_t)BC_BHIVE_VALUE >> address % 8 * 8);
    return load->access_size < 4 ? word & ((1U << load->access_size * 8) - 1) : word;
}

/* Updates the registers, given what is at the instruction's address. Returns its result. */
static inline uint32_t bc_machine_step(uint32_t *registers, const bc_instruction *instruction,
                                       uint32_t address, uint32_t loaded)
{
    enum { OTHER, SUM, DIFFERENCE, ADDRESS, LOADED, MASKED };
    /* By operation: without a load, and with one. */
    static const uint8_t rules[UINT8_MAX + 1][2] = {
        [BC_OP_MOVE] = {SUM, LOADED},
        [BC_OP_ZERO_EXTEND] = {SUM, LOADED},
        [BC_OP_SIGN_EXTEND] = {SUM, LOADED},
        [BC_OP_PUSH] = {SUM, LOADED},
        [BC_OP_POP] = {SUM, LOADED},
        [BC_OP_ADD] = {SUM, SUM},
        [BC_OP_INCREMENT] = {SUM, SUM},
        [BC_OP_SUBTRACT] = {DIFFERENCE, DIFFERENCE},
        [BC_OP_DECREMENT] = {DIFFERENCE, DIFFERENCE},
        [BC_OP_ADDRESS] = {ADDRESS, ADDRESS},
        [BC_OP_AND] = {MASKED, OTHER},
    };
    uint32_t kept =
        registers[instruction->reads[0]] + (loaded & -(uint32_t)bc_has(instruction, BC_LOAD));
    uint32_t given = registers[instruction->reads[1]] + (uint32_t)instruction->immediate;
    uint32_t other = bc_made_up(kept + 3 * given);
    uint32_t results[] = {
        [OTHER] = other & -(uint32_t)!bc_has(instruction, BC_IDIOM),
        [SUM] = kept + given,
        [DIFFERENCE] = kept - given,
        [ADDRESS] = address,
        [LOADED] = loaded,
        [MASKED] = bc_pick(instruction->immediate < 0, kept & given, other),
    };
    uint32_t result = results[rules[instruction->operation][bc_has(instruction, BC_LOAD)]];
    registers[BC_SLOT_RSP] += (uint32_t)bc_stack_step(instruction);
    registers[instruction->writes[1]] = -other;
    registers[instruction->writes[0]] = result;
    return result;
}

#endif
