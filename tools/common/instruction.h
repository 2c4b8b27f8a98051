/* One instruction as Zydis sees it, with all its operands. */
#ifndef COMMON_INSTRUCTION_H
#define COMMON_INSTRUCTION_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

/* General registers go by their number in the encoding. */
enum { NO_REGISTER = -1, RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, GENERAL_REGISTERS = 16 };

typedef struct instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* hidden ones included */
} instruction;

bool instruction_decode(const uint8_t *code, size_t size, instruction *decoded);
/* The general register that holds `name`, or NO_REGISTER. */
int general_register(ZydisRegister name);
/* Sets of general registers, a bit each. Those used include address registers. */
unsigned registers_used(const instruction *decoded);
unsigned registers_written(const instruction *decoded);
/* Loads or stores, implicitly or not. */
bool accesses_memory(const instruction *decoded);
/* Whether it can change the instruction pointer. */
bool transfers_control(const instruction *decoded);

#endif
