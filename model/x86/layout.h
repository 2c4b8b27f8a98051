/* Finds where an encoding keeps its displacement, immediate and index. */
#ifndef BLOCKCOST_X86_LAYOUT_H
#define BLOCKCOST_X86_LAYOUT_H

#include "decoded.h"
#include "entry.h"

/* The visible one, or NULL. */
const ZydisDecodedOperand *bc_memory_operand(const bc_decoded *decoded);
/* Whether the SIB byte can change the form, or the length alone. */
bool bc_sib_decides_form(const bc_decoded *decoded);
/* Whether REX.X, or its like in another prefix, is set. */
bool bc_has_high_index(const bc_decoded *decoded);

/* Also clears what the layout will fill in the instruction, whose features are already there. */
bc_layout bc_find_layout(const bc_core *core, const bc_decoded *decoded, const uint8_t *code,
                         bc_instruction *instruction);
bc_sib_parts bc_split_sib(unsigned byte, bool high_index);

#endif
