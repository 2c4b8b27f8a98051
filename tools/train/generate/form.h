/* An instruction form: an opcode with its operands' kinds, whose registers can be chosen. */
#ifndef TRAIN_GENERATE_FORM_H
#define TRAIN_GENERATE_FORM_H

#include "train/generate/assembler.h"

enum { FORM_OPERANDS = ZYDIS_ENCODER_MAX_OPERANDS };

typedef enum register_bank { BANK_NONE, BANK_GENERAL, BANK_VECTOR, BANK_MASK } register_bank;

/* SSE and AVX are never mixed: the transition would cost more than all the rest. */
typedef enum form_family { FAMILY_INTEGER, FAMILY_SSE, FAMILY_AVX, FAMILY_COUNT } form_family;

typedef struct form_operand {
    register_bank bank; /* BANK_NONE unless it is a register that can be chosen */
    bool read, written;
} form_operand;

typedef struct instruction_form {
    ZydisEncoderRequest request;
    form_operand operands[FORM_OPERANDS];
    form_family family;
    bool has_address; /* a memory operand, or lea's */
    bool loads, stores;
    bool reads_flags, writes_flags;
    bool slow; /* so slow on every core that it hides whatever runs beside it */
} instruction_form;

/* A slot names one register in each bank. Slots never give rsi and rdi, which hold addresses,
 * nor r15, which is left for a loop's counter. */
enum { SLOT_COUNT = 12, FIRST_SOURCE_SLOT = 8 };

typedef struct operand_choice {
    unsigned slots[FORM_OPERANDS];
    ZydisRegister base, index; /* no base means rsi */
    int element;               /* the displacement, in units of the operand's size */
    int small_immediate;       /* for an 8-bit immediate; 0 keeps the form's own */
} operand_choice;

/* False if the instruction cannot be encoded again with other operands. */
bool form_from_instruction(const instruction *decoded, instruction_form *form);
ZydisRegister slot_register(ZydisRegisterClass class, unsigned slot);
/* Also emits what must come first: a division's operands, a shift's count or a gather's mask. */
void form_emit(draft *block, const instruction_form *form, const operand_choice *choice);
/* Operands that tie this copy to no other `copy`, up to FIRST_SOURCE_SLOT. */
operand_choice independent_operands(const instruction_form *form, unsigned copy);

#endif
