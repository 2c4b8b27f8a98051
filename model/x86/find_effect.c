/* Reduces Zydis's description of an instruction to its effect on integer values. */
#include "decoded.h"
#include "instruction.h"

#include <string.h>

static uint8_t register_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return BC_OPERAND_OTHER;
    return (uint8_t)(whole - ZYDIS_REGISTER_RAX);
}

static uint8_t operand_number(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return BC_OPERAND_MEMORY;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return BC_OPERAND_IMMEDIATE;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH))
        return BC_OPERAND_OTHER;
    return register_number(operand->reg.value);
}

static bc_operation operation_of(const ZydisDecodedInstruction *instruction)
{
    static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
        [ZYDIS_MNEMONIC_MOV] = BC_OP_MOVE,
        [ZYDIS_MNEMONIC_MOVZX] = BC_OP_ZERO_EXTEND,
        [ZYDIS_MNEMONIC_MOVSX] = BC_OP_SIGN_EXTEND,
        [ZYDIS_MNEMONIC_MOVSXD] = BC_OP_SIGN_EXTEND,
        [ZYDIS_MNEMONIC_CDQE] = BC_OP_SIGN_EXTEND,
        [ZYDIS_MNEMONIC_CWDE] = BC_OP_SIGN_EXTEND,
        [ZYDIS_MNEMONIC_LEA] = BC_OP_ADDRESS,
        [ZYDIS_MNEMONIC_ADD] = BC_OP_ADD,
        [ZYDIS_MNEMONIC_ADC] = BC_OP_ADD_CARRY,
        [ZYDIS_MNEMONIC_SUB] = BC_OP_SUBTRACT,
        [ZYDIS_MNEMONIC_SBB] = BC_OP_SUBTRACT_CARRY,
        [ZYDIS_MNEMONIC_INC] = BC_OP_INCREMENT,
        [ZYDIS_MNEMONIC_DEC] = BC_OP_DECREMENT,
        [ZYDIS_MNEMONIC_NEG] = BC_OP_NEGATE,
        [ZYDIS_MNEMONIC_NOT] = BC_OP_NOT,
        [ZYDIS_MNEMONIC_AND] = BC_OP_AND,
        [ZYDIS_MNEMONIC_ANDN] = BC_OP_AND_NOT,
        [ZYDIS_MNEMONIC_OR] = BC_OP_OR,
        [ZYDIS_MNEMONIC_XOR] = BC_OP_XOR,
        [ZYDIS_MNEMONIC_SHL] = BC_OP_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHLX] = BC_OP_SHIFT_LEFT,
        [ZYDIS_MNEMONIC_SHR] = BC_OP_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SHRX] = BC_OP_SHIFT_RIGHT,
        [ZYDIS_MNEMONIC_SAR] = BC_OP_SHIFT_SIGNED,
        [ZYDIS_MNEMONIC_SARX] = BC_OP_SHIFT_SIGNED,
        [ZYDIS_MNEMONIC_BEXTR] = BC_OP_EXTRACT,
        [ZYDIS_MNEMONIC_IMUL] = BC_OP_MULTIPLY,
        [ZYDIS_MNEMONIC_MUL] = BC_OP_MULTIPLY_WIDE,
        [ZYDIS_MNEMONIC_MULX] = BC_OP_MULTIPLY_WIDE,
        [ZYDIS_MNEMONIC_DIV] = BC_OP_DIVIDE,
        [ZYDIS_MNEMONIC_IDIV] = BC_OP_DIVIDE,
        [ZYDIS_MNEMONIC_CMP] = BC_OP_COMPARE,
        [ZYDIS_MNEMONIC_TEST] = BC_OP_TEST,
        [ZYDIS_MNEMONIC_BT] = BC_OP_TEST_BIT,
        [ZYDIS_MNEMONIC_XCHG] = BC_OP_EXCHANGE,
        [ZYDIS_MNEMONIC_PUSH] = BC_OP_PUSH,
        [ZYDIS_MNEMONIC_POP] = BC_OP_POP,
        [ZYDIS_MNEMONIC_CALL] = BC_OP_CALL,
        [ZYDIS_MNEMONIC_NOP] = BC_OP_NOP,
    };
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_CMOV:
        return BC_OP_SELECT;
    case ZYDIS_CATEGORY_STRINGOP:
        return instruction->attributes & ZYDIS_ATTRIB_HAS_REP ? BC_OP_REPEAT : BC_OP_OTHER;
    case ZYDIS_CATEGORY_SETCC:
        return BC_OP_SET;
    case ZYDIS_CATEGORY_COND_BR: /* but for loop, jrcxz and xbegin, which test no flags */
        return (instruction->opcode & 0xf0) <= 0x80 ? BC_OP_BRANCH : BC_OP_OTHER;
    default:
        return operations[instruction->mnemonic];
    }
}

static unsigned integer_size(const ZydisDecodedOperand *operand)
{
    return operand->size <= 64 ? operand->size / 8 : 0;
}

static void describe_operands(const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands, bc_instruction *effect)
{
    unsigned visible = instruction->operand_count_visible;
    if (effect->operation == BC_OP_MULTIPLY && visible == 1)
        effect->operation = BC_OP_MULTIPLY_WIDE_SIGNED;
    if (effect->operation == BC_OP_SIGN_EXTEND)
        visible = 2; /* cdqe hides both */
    if (effect->operation == BC_OP_REPEAT)
        effect->size = integer_size(&operands[0]);
    if (visible == 0)
        return;
    const ZydisDecodedOperand *last = &operands[visible - 1];
    effect->target = operand_number(&operands[0]);
    effect->left = visible >= 3 ? operand_number(&operands[1]) : effect->target;
    effect->right = operand_number(last);
    effect->size = integer_size(&operands[0]);
    effect->right_size = integer_size(last);
    if (instruction->mnemonic == ZYDIS_MNEMONIC_MULX) {
        effect->left = BC_RDX;
    } else if (effect->operation == BC_OP_MULTIPLY_WIDE ||
               effect->operation == BC_OP_MULTIPLY_WIDE_SIGNED ||
               effect->operation == BC_OP_DIVIDE) {
        effect->left = BC_RAX;
        effect->target = effect->operation == BC_OP_DIVIDE ? BC_RAX : BC_RDX;
    }
    if (effect->right == BC_OPERAND_IMMEDIATE && instruction->raw.imm[0].size == 0)
        effect->right = BC_OPERAND_ONE;
    if (effect->right == BC_OPERAND_IMMEDIATE && instruction->raw.imm[0].size == 64)
        effect->right = BC_OPERAND_WIDE_IMMEDIATE;
}

static unsigned size_of_letter(char letter)
{
    static const char letters[] = "bwdq";
    const char *found = strchr(letters, letter);
    return found ? 1U << (found - letters) : 0;
}

/* Zydis gives many packed integer instructions the wrong element size, but their names tell. */
static uint8_t element_by_name(const char *name)
{
    size_t length = strlen(name);
    if (strstr(name, "shufb") || strstr(name, "blend") || strstr(name, "msk") ||
        strstr(name, "permil") || strstr(name, "permp"))
        return 0;
    unsigned last = size_of_letter(name[length - 1]);
    bool converts = strstr(name, "unpck") || strstr(name, "pmov") || strstr(name, "sad");
    unsigned before = converts ? size_of_letter(name[length - 2]) : 0;
    return (uint8_t)(before && before < last ? before : last);
}

/* Moves and bitwise operations are chosen with no regard to their data's type. */
static uint8_t element_of(const ZydisDecodedInstruction *instruction,
                          const ZydisDecodedOperand *operands)
{
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_LOGICAL || category == ZYDIS_CATEGORY_LOGICAL_FP ||
        category == ZYDIS_CATEGORY_DATAXFER)
        return 0;
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    if (instruction->operand_count_visible && operands[0].size >= 128 &&
        name[name[0] == 'v'] == 'p')
        return element_by_name(name);
    unsigned bits = 0;
    for (unsigned i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
            operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
            continue;
        if (operand->element_count < 2 || operand->element_size > 64)
            return 0;
        if (bits == 0 || operand->element_size < bits)
            bits = operand->element_size;
    }
    return (uint8_t)(bits / 8);
}

static bc_operation float_operation_of(const bc_decoded *decoded)
{
    ZydisInstructionCategory category = decoded->head.meta.category;
    const char *name = decoded->mnemonic;
    if (strstr(name, "div"))
        return BC_OP_FLOAT_DIVIDE;
    return category == ZYDIS_CATEGORY_VFMA || category == ZYDIS_CATEGORY_FMA4
               ? BC_OP_FUSED_MULTIPLY_ADD
               : BC_OP_NOTHING;
}

/* Scalar code also copies, clears and masks whole registers, so only a memory operand of such an
 * instruction shows that it is packed. */
static unsigned packed_width_of(const bc_decoded *decoded)
{
    const char *name = decoded->mnemonic + (*decoded->mnemonic == 'v');
    const char *end = name + strlen(name) - 2;
    if (*name != 'p' && (!strcmp(end, "ss") || !strcmp(end, "sd") || strstr(name, "2si")))
        return 0;
    bool plumbing = strstr(name, "xor") || strstr(name, "mov") ||
                    decoded->head.meta.category == ZYDIS_CATEGORY_LOGICAL_FP;
    unsigned bits = 0;
    for (unsigned i = 0; i < decoded->head.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if ((!plumbing || operand->type == ZYDIS_OPERAND_TYPE_MEMORY) && operand->size > bits)
            bits = operand->size;
    }
    return (bits >= 128) + (bits >= 256) + (bits >= 512);
}

void bc_add_effect(const bc_decoded *decoded, bc_instruction *instruction)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    instruction->operation = (uint8_t)operation_of(head);
    instruction->target = instruction->left = instruction->right = BC_OPERAND_NONE;
    bool conditional = instruction->operation == BC_OP_BRANCH ||
                       instruction->operation == BC_OP_SELECT ||
                       instruction->operation == BC_OP_SET;
    instruction->condition = conditional ? head->opcode & 15 : 0;
    instruction->element = element_of(head, decoded->operands);
    describe_operands(head, decoded->operands, instruction);
    if (IS(INC) || IS(DEC))
        instruction->immediate = 1;
    for (unsigned i = 0; i < head->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) {
            uint8_t number = register_number(operand->reg.value);
            if (number < BC_REGISTERS)
                instruction->written |= (uint16_t)(1U << number);
        }
    }
    /* Code reads any other register after a call only if it knows that the callee keeps it. */
    if (instruction->operation == BC_OP_CALL)
        instruction->written = 1U << BC_RAX | 1U << BC_RDX;
    if (instruction->operation == BC_OP_OTHER && !instruction->written &&
        !bc_has(instruction, BC_STORE) && !bc_has(instruction, BC_SETS_FLAGS))
        instruction->operation = float_operation_of(decoded);
    instruction->packed = bc_has(instruction, BC_VECTOR) ? packed_width_of(decoded) : 0;
}
