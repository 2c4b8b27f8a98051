/* What an instruction does to integer values: `target = left OPERATION right`. These fields of
 * bc_instruction hold it:
 *
 *     operation            a bc_operation
 *     target, left, right  operands, numbered as below
 *     size, right_size     the bytes of `target` and `right`; 0 if they are wider than an integer
 *     condition            a bc_condition, for BC_OP_BRANCH, BC_OP_SELECT and BC_OP_SET
 *     written              a bit for each general register that it changes
 *     element              the bytes of the narrowest lane that it computes on; 0 if scalar
 *     packed               the width of its packed vector work: see bc_packed_bits
 */
#ifndef BLOCKCOST_X86_EFFECT_H
#define BLOCKCOST_X86_EFFECT_H

typedef enum bc_operation {
    BC_OP_OTHER,   /* its results are unknown */
    BC_OP_NOTHING, /* it changes no integer register, flag or memory */
    BC_OP_NOP,
    BC_OP_MOVE,
    BC_OP_ZERO_EXTEND,
    BC_OP_SIGN_EXTEND,
    BC_OP_ADDRESS,
    BC_OP_ADD,
    BC_OP_ADD_CARRY,
    BC_OP_SUBTRACT,
    BC_OP_SUBTRACT_CARRY,
    BC_OP_INCREMENT,
    BC_OP_DECREMENT,
    BC_OP_NEGATE,
    BC_OP_NOT,
    BC_OP_AND,
    BC_OP_AND_NOT,
    BC_OP_OR,
    BC_OP_XOR,
    BC_OP_SHIFT_LEFT,
    BC_OP_SHIFT_RIGHT,
    BC_OP_SHIFT_SIGNED,
    BC_OP_EXTRACT,
    BC_OP_MULTIPLY,
    BC_OP_MULTIPLY_WIDE, /* `target` takes the high half */
    BC_OP_MULTIPLY_WIDE_SIGNED,
    BC_OP_DIVIDE,
    BC_OP_COMPARE,
    BC_OP_TEST,
    BC_OP_TEST_BIT,
    BC_OP_SELECT,
    BC_OP_SET,
    BC_OP_EXCHANGE,
    BC_OP_PUSH,
    BC_OP_POP,
    BC_OP_CALL,
    BC_OP_BRANCH,
    BC_OP_REPEAT, /* `rep movs` or `rep stos`, of rcx elements of `size` bytes */
    /* These two change only vector or x87 registers. */
    BC_OP_FLOAT_DIVIDE,
    BC_OP_FUSED_MULTIPLY_ADD,
} bc_operation;

/* An operand is a register's number in the instruction set (0 to 15), or one of these. */
enum {
    BC_RAX = 0,
    BC_RCX = 1,
    BC_RDX = 2,
    BC_RSP = 4,
    BC_RBP = 5,
    BC_REGISTERS = 16,
    BC_OPERAND_NONE = BC_REGISTERS,
    BC_OPERAND_MEMORY,
    BC_OPERAND_IMMEDIATE,
    BC_OPERAND_WIDE_IMMEDIATE, /* the last eight bytes of the instruction */
    BC_OPERAND_ONE,
    BC_OPERAND_OTHER, /* a vector register, ah, ... */
};

/* As in the instruction set: the low bit negates. */
typedef enum bc_condition {
    BC_IF_OVERFLOW = 0,
    BC_IF_BELOW = 2,
    BC_IF_EQUAL = 4,
    BC_IF_BELOW_OR_EQUAL = 6,
    BC_IF_SIGN = 8,
    BC_IF_PARITY = 10,
    BC_IF_LESS = 12,
    BC_IF_LESS_OR_EQUAL = 14,
} bc_condition;

/* The System V calling convention for integers and pointers. */
enum {
    BC_ARGUMENT_REGISTERS = 6,
    BC_STACK_SLOT = 8, /* bytes; the first slot above rsp on entry holds the return address */
};

static inline unsigned bc_argument_register(unsigned argument)
{
    enum { RSI = 6, RDI = 7, R8 = 8, R9 = 9 };
    static const unsigned char registers[] = {RDI, RSI, BC_RDX, BC_RCX, R8, R9};
    return registers[argument];
}

/* The argument that a register passes, or BC_ARGUMENT_REGISTERS if none. */
static inline unsigned bc_register_argument(unsigned number)
{
    unsigned argument = 0;
    while (argument < BC_ARGUMENT_REGISTERS && bc_argument_register(argument) != number)
        argument++;
    return argument;
}

#endif
