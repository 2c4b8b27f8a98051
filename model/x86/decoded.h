/* An instruction as Zydis gives it, and what the library makes of that. */
#ifndef BLOCKCOST_DECODED_H
#define BLOCKCOST_DECODED_H

#include "blockcost/instruction.h"
#include "core.h"

#include <Zydis/Zydis.h>

typedef struct bc_decoded {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *mnemonic; /* Zydis's name, unless the instruction is newer than Zydis */
} bc_decoded;

bc_status bc_decode_fully(const uint8_t *code, size_t size, bc_decoded *decoded);

#define IS(name) (decoded->head.mnemonic == ZYDIS_MNEMONIC_##name)

/* True if its last two register operands are one register, and that changes what it does:
 * `xor eax, eax`, `mov eax, eax`. */
bool bc_repeats_register(const bc_decoded *decoded);
/* False if its description is the same whether or not it repeats a register. */
bool bc_repeating_matters(const bc_decoded *decoded);
/* True for those whose result is then a constant. */
bool bc_is_idiom(const bc_decoded *decoded);
bool bc_has_idiom(const char *mnemonic);

/* The register's slot, or BC_SLOT_NONE. */
uint8_t bc_slot_of(ZydisRegister reg);

void bc_name_form(const bc_decoded *decoded, char name[BC_FORM_NAME_SIZE]);

/* Fills in registers, flags and flow. `displacement` and `immediate` get only what is implied by
 * the opcode (-8 for push, 1 for inc), not what the bytes hold. */
void bc_extract_features(const bc_core *core, const bc_decoded *decoded,
                         bc_instruction *instruction);

/* The parts of that which concern integer values and vector registers. */
void bc_add_effect(const bc_decoded *decoded, bc_instruction *instruction);
void bc_add_vector_features(const bc_core *core, const bc_decoded *decoded,
                            bc_instruction *instruction);
/* The traits that the instruction has only if its address has an index. */
uint32_t bc_indexed_traits(const bc_core *core, const bc_decoded *decoded,
                           const bc_instruction *instruction);

#endif
