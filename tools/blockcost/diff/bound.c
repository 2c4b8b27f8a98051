/* Guesses the loop bound that a call passes. A callee alone is costed at the assumed bound, but
 * once inlined it may have the caller's constant; comparing those would give any verdict. */
#include "blockcost/diff/balance.h"

#include "common/instruction.h"

#include <string.h>

enum { ARGUMENTS = 6, LARGEST_UNROLLED = 256 };

static int argument_number(ZydisRegister operand)
{
    static const ZydisRegister order[ARGUMENTS] = {ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI,
                                                   ZYDIS_REGISTER_RDX, ZYDIS_REGISTER_RCX,
                                                   ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand);
    for (int i = 0; i < ARGUMENTS; i++)
        if (order[i] == whole)
            return i;
    return -1;
}

/* The constants in the argument registers at the call at `offset`; 0 for anything else. */
static void find_constants(const bc_record *record, uint32_t offset, uint32_t constants[ARGUMENTS])
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < record->block_count && record->blocks[i].offset <= offset; i++)
        at = record->blocks[i].offset;
    instruction next;
    const ZydisDecodedOperand *operands = next.operands;
    for (; instruction_decode(record->code + at, record->code_size - at, &next) &&
           at + next.info.length <= offset;
         at += next.info.length) {
        if (next.info.mnemonic == ZYDIS_MNEMONIC_CALL)
            memset(constants, 0, ARGUMENTS * sizeof *constants);
        bool writes = next.info.operand_count_visible &&
                      operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                      operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        int argument = writes ? argument_number(operands[0].reg.value) : -1;
        if (argument < 0)
            continue;
        bool constant = next.info.mnemonic == ZYDIS_MNEMONIC_MOV &&
                        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                        operands[1].imm.value.u <= INT32_MAX;
        constants[argument] = constant ? (uint32_t)operands[1].imm.value.u : 0;
    }
}

/* The length of a fixed loop that only the inlined build has, or 0. */
static uint32_t new_length(const function_summary *caller, const function_summary *inlined)
{
    bool taken[KNOWN_LOOPS] = {0};
    for (size_t i = 0; i < KNOWN_LOOPS; i++) {
        size_t j = 0;
        while (j < KNOWN_LOOPS &&
               (taken[j] || caller->known_lengths[j] != inlined->known_lengths[i]))
            j++;
        if (j == KNOWN_LOOPS)
            return inlined->known_lengths[i];
        taken[j] = true;
    }
    return 0;
}

uint32_t bound_passed(const diff_context *context, diff_function *caller, diff_function *inlined,
                      const char *callee, conditions under)
{
    const function_summary *calling = summary_of(context, caller, under);
    const function_summary *holding = summary_of(context, inlined, under);
    if (holding->assumed_iterations > calling->assumed_iterations * 1.1 + 1)
        return 0;
    bc_record *record = &thread_scratch()->record;
    parse_stored(record, caller->record);
    uint32_t constants[ARGUMENTS] = {0};
    for (uint32_t i = 0; i < record->reference_count; i++)
        if (!strcmp(record->references[i].symbol, callee)) {
            find_constants(record, record->references[i].offset, constants);
            break;
        }
    /* A loop's length may leave out its remainder. With no new loop, the callee's was unrolled
     * whole, or the callee is new. */
    uint32_t length = new_length(calling, holding);
    uint32_t bound = length;
    for (int i = 0; i < ARGUMENTS; i++) {
        bool fits = length ? constants[i] < 2 * (uint64_t)length
                           : constants[i] <= LARGEST_UNROLLED && inlined->size > caller->size;
        if (fits && constants[i] > bound)
            bound = constants[i];
    }
    return bound;
}
