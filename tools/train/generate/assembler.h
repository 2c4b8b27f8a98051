/* Builds a short block, one instruction at a time. */
#ifndef TRAIN_GENERATE_ASSEMBLER_H
#define TRAIN_GENERATE_ASSEMBLER_H

#include "common/instruction.h"
#include "train/blocks.h"

enum { DRAFT_LIMIT = 1024 }; /* bytes */

/* Start with all zeros. */
typedef struct draft {
    uint8_t code[DRAFT_LIMIT];
    size_t size;
    unsigned instructions;
    bool failed; /* some instruction had no encoding, or no room */
} draft;

ZydisEncoderOperand register_operand(ZydisRegister name);
ZydisEncoderOperand memory_operand(ZydisRegister base, int displacement, unsigned bytes);
ZydisEncoderOperand immediate_operand(int64_t value);

void draft_encode(draft *block, const ZydisEncoderRequest *request);
/* Operands are in Intel's order, and end with an unused one. */
void draft_instruction(draft *block, ZydisMnemonic mnemonic, const ZydisEncoderOperand *operands);
#define ASSEMBLE(block, mnemonic, ...)                                                             \
    draft_instruction(block, mnemonic, (ZydisEncoderOperand[]){__VA_ARGS__, {0}})
void draft_nops(draft *block, unsigned count);
/* Adds the block to the list, unless it failed, and empties the draft. */
void draft_finish(draft *block, block_list *list);

#endif
