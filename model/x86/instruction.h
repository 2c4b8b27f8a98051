/* The one description of an instruction: what the private fields of bc_instruction mean. Its
 * dependencies and traits are here, and its effect on values is in effect.h. */
#ifndef BLOCKCOST_INSTRUCTION_H
#define BLOCKCOST_INSTRUCTION_H

#include "blockcost/instruction.h"
#include "effect.h"

/* Registers as the dependency analysis numbers them. An unused read names BC_SLOT_NONE and an
 * unused write BC_SLOT_SINK, so that no loop has to ask. */
enum {
    BC_SLOT_RCX = 1,
    BC_SLOT_RSP = 4,
    BC_SLOT_RBP,
    BC_SLOT_VECTOR = 16,
    BC_SLOT_MASK = 48, /* shared with the MMX registers */
    BC_SLOT_CARRY = 56,
    BC_SLOT_FLAGS,
    BC_SLOT_X87,
    BC_SLOT_NONE = 62,
    BC_SLOT_SINK,
    BC_REGISTER_SLOTS,
};

/* reads[0] is the operand that the result replaces or merges into. writes[] holds the result, a
 * second result, the carry flag and the other flags. */
enum { BC_READS = 5, BC_WRITE_CARRY = 2, BC_WRITE_FLAGS = 3 };

/* Traits, which are counted over a block. */
enum {
    BC_INDEXED,
    BC_INDEXED_STORE,
    BC_LOAD,
    BC_STORE,
    BC_VECTOR,
    BC_MOVE,  /* register to register, whole */
    BC_IDIOM, /* its result does not depend on its operands */
    BC_STACK,
    BC_LENGTH_PREFIX, /* a prefix changes its immediate's length */
    BC_LONG_OPERANDS, /* a 64-bit immediate, or a 32-bit one beside a 32-bit displacement */
    BC_SETS_FLAGS,
    BC_TRAIT_INPUTS, /* the correction reads those above */
    BC_UNLAMINATED =
        BC_TRAIT_INPUTS, /* an index splits its load from its operation before dispatch */
    BC_RELATIVE,         /* addresses memory from rip */
    BC_TAKEN,            /* always */
    BC_CALL,
    BC_UNKNOWN,
    BC_TRAITS,
};

/* Further flags. */
enum {
    BC_BRANCH_KIND = BC_TRAITS,         /* three bits, one set: tests zero, carry or another flag */
    BC_FUSES_WITH = BC_BRANCH_KIND + 3, /* three bits: the kinds of branch that it fuses with */
    BC_LEGACY_SSE = BC_FUSES_WITH + 3,  /* and writes an xmm register */
    BC_WIDE_AVX,
    BC_CLEARS_UPPER,
    BC_NAMES_RSP,
    BC_FLOAT_DOMAIN,
    BC_INTEGER_DOMAIN,
    BC_MERGES_SCALAR, /* reads its destination only to keep the upper lanes */
    BC_SHIFTS_BY_CL,
    BC_KEEPS_LOW_ZEROS,      /* its result is aligned if its operands are */
    BC_IMMEDIATE_KEEPS_THEM, /* whatever its immediate is */
};

#define BC_FLAG(bit) (1U << (bit))
#define BC_SLOT_BIT(slot) (1ULL << (slot))
#define BC_REAL_SLOTS (BC_SLOT_BIT(BC_SLOT_NONE) - 1)

static inline bool bc_has(const bc_instruction *instruction, unsigned flag)
{
    return instruction->flags >> flag & 1;
}

/* What a push or pop adds to rsp. */
static inline int bc_stack_step(const bc_instruction *instruction)
{
    return 8 * ((instruction->operation == BC_OP_POP) - (instruction->operation == BC_OP_PUSH));
}

/* 128, 256 or 512 for packed vector work, and 0 for scalar code. */
static inline unsigned bc_packed_bits(const bc_instruction *instruction)
{
    return instruction->packed ? 64U << instruction->packed : 0;
}

/* A gather if it loads, and a scatter if it stores. */
static inline bool bc_has_vector_index(const bc_instruction *instruction)
{
    return instruction->index >= BC_SLOT_VECTOR && instruction->index < BC_SLOT_MASK;
}

/* Whether its result is its source, perhaps extended. */
static inline bool bc_copies(const bc_instruction *instruction)
{
    const uint64_t copies = 1ULL << BC_OP_MOVE | 1ULL << BC_OP_ZERO_EXTEND |
                            1ULL << BC_OP_SIGN_EXTEND | 1ULL << BC_OP_PUSH | 1ULL << BC_OP_POP;
    return copies >> instruction->operation & 1;
}

#endif
