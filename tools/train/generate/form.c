/* Describes a decoded instruction as a form, and encodes a form with chosen operands. */
#include "train/generate/form.h"

static register_bank bank_of(ZydisRegisterClass class)
{
    switch (class) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return BANK_GENERAL;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return BANK_VECTOR;
    case ZYDIS_REGCLASS_MASK:
        return BANK_MASK;
    default:
        return BANK_NONE;
    }
}

static bool is_division(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV;
}

static bool is_slow(const ZydisDecodedInstruction *info, const instruction_form *form)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_XCHG:
        return form->stores;
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_MOVNTDQ:
    case ZYDIS_MNEMONIC_MOVNTI:
    case ZYDIS_MNEMONIC_MOVNTPD:
    case ZYDIS_MNEMONIC_MOVNTPS:
    case ZYDIS_MNEMONIC_MOVNTSD:
    case ZYDIS_MNEMONIC_MOVNTSS:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_VMOVNTPS:
        return true;
    default:
        return info->attributes & (ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_XACQUIRE) ||
               info->meta.category == ZYDIS_CATEGORY_AVX2GATHER ||
               info->meta.category == ZYDIS_CATEGORY_GATHER ||
               info->meta.category == ZYDIS_CATEGORY_SCATTER || is_division(info->mnemonic);
    }
}

static void describe_operand(const instruction *decoded, size_t index, instruction_form *form)
{
    const ZydisDecodedOperand *operand = &decoded->operands[index];
    bool read =
        operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
    bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        form->has_address |= index < decoded->info.operand_count_visible;
        form->loads |= read;
        form->stores |= written;
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return;
    register_bank bank = bank_of(ZydisRegisterGetClass(operand->reg.value));
    if (bank == BANK_VECTOR || bank == BANK_MASK)
        form->family =
            decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? FAMILY_SSE : FAMILY_AVX;
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
        operand->encoding != ZYDIS_OPERAND_ENCODING_MASK)
        form->operands[index] = (form_operand){bank, read, written};
}

bool form_from_instruction(const instruction *decoded, instruction_form *form)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    *form = (instruction_form){0};
    if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(
            info, decoded->operands, info->operand_count_visible, &form->request)))
        return false;
    if (info->meta.isa_ext == ZYDIS_ISA_EXT_AVX)
        form->family = FAMILY_AVX;
    for (size_t i = 0; i < info->operand_count; i++)
        describe_operand(decoded, i, form);
    form->reads_flags = info->cpu_flags && info->cpu_flags->tested;
    form->writes_flags = info->cpu_flags && info->cpu_flags->modified;
    form->slow = is_slow(info, form);

    draft trial = {0};
    operand_choice choice = independent_operands(form, 0);
    form_emit(&trial, form, &choice);
    return !trial.failed;
}

ZydisRegister slot_register(ZydisRegisterClass class, unsigned slot)
{
    /* Registers that instructions use implicitly come last. k1 is the write mask. */
    static const uint8_t numbers[][SLOT_COUNT] = {
        [BANK_GENERAL] = {8, 9, 10, 11, 12, 13, 14, RBX, RBP, RCX, RDX, RAX},
        [BANK_VECTOR] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0},
        [BANK_MASK] = {2, 3, 4, 2, 3, 4, 2, 3, 5, 6, 7, 0},
    };
    enum { HIGH_BYTE_REGISTERS = 4 };
    uint8_t number = numbers[bank_of(class)][slot];
    if (class == ZYDIS_REGCLASS_GPR8 && number >= RSP)
        number += HIGH_BYTE_REGISTERS;
    return ZydisRegisterEncode(class, number);
}

static void choose_address(ZydisEncoderOperand *operand, const operand_choice *choice)
{
    enum { ZERO_VECTOR = 15 }; /* in no slot */
    ZydisRegisterClass index_class = ZydisRegisterGetClass(operand->mem.index);
    bool gathers = bank_of(index_class) == BANK_VECTOR;
    operand->mem.base = choice->base ? choice->base : ZYDIS_REGISTER_RSI;
    operand->mem.index = gathers ? ZydisRegisterEncode(index_class, ZERO_VECTOR) : choice->index;
    operand->mem.scale = operand->mem.index ? 1 : 0;
    operand->mem.displacement = (int64_t)choice->element * operand->mem.size;
}

/* The quotient must fit, and the divisor must not be 0. */
static void prepare_division(draft *block, ZydisEncoderOperand *divisor)
{
    if (divisor->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (general_register(divisor->reg.value) == RAX ||
         general_register(divisor->reg.value) == RDX))
        divisor->reg.value = slot_register(ZydisRegisterGetClass(divisor->reg.value), 0);
    ZydisEncoderOperand high = register_operand(ZYDIS_REGISTER_EDX);
    ASSEMBLE(block, ZYDIS_MNEMONIC_MOV, *divisor, immediate_operand(7));
    ASSEMBLE(block, ZYDIS_MNEMONIC_AND, register_operand(ZYDIS_REGISTER_EAX),
             immediate_operand(0x1ff));
    ASSEMBLE(block, ZYDIS_MNEMONIC_XOR, high, high);
}

/* cl would start as 0, and on Zen a shift by 0 costs whatever next reads the flags 30 cycles. */
static void prepare_shift_count(draft *block)
{
    ASSEMBLE(block, ZYDIS_MNEMONIC_MOV, register_operand(ZYDIS_REGISTER_ECX), immediate_operand(3));
}

/* A gather or scatter clears its mask as it goes. */
static void prepare_mask(draft *block, const ZydisEncoderRequest *request)
{
    ZydisEncoderOperand mask = request->operands[2];
    if (request->allowed_encodings == ZYDIS_ENCODABLE_ENCODING_EVEX) {
        ZydisEncoderOperand any = register_operand(ZYDIS_REGISTER_K0);
        ASSEMBLE(block, ZYDIS_MNEMONIC_KXNORW, request->operands[1], any, any);
    } else {
        ASSEMBLE(block, ZYDIS_MNEMONIC_VPCMPEQD, mask, mask, mask);
    }
}

void form_emit(draft *block, const instruction_form *form, const operand_choice *choice)
{
    ZydisEncoderRequest request = form->request;
    bool gathers = false, shifts = false;
    for (size_t i = 0; i < request.operand_count; i++) {
        ZydisEncoderOperand *operand = &request.operands[i];
        if (form->operands[i].bank) {
            operand->reg.value =
                slot_register(ZydisRegisterGetClass(operand->reg.value), choice->slots[i]);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            shifts |= operand->reg.value == ZYDIS_REGISTER_CL;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            choose_address(operand, choice);
            gathers = bank_of(ZydisRegisterGetClass(operand->mem.index)) == BANK_VECTOR;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && choice->small_immediate &&
                   operand->imm.u > 1 && operand->imm.u <= INT8_MAX) {
            operand->imm.s = choice->small_immediate; /* a shift by 1 is a form of its own */
        }
    }
    if (is_division(request.mnemonic))
        prepare_division(block, &request.operands[0]);
    if (shifts)
        prepare_shift_count(block);
    if (gathers)
        prepare_mask(block, &request);
    draft_encode(block, &request);
}

operand_choice independent_operands(const instruction_form *form, unsigned copy)
{
    operand_choice choice = {.element = (int)copy, .small_immediate = 3};
    unsigned sources = 0, results = 0;
    for (size_t i = 0; i < FORM_OPERANDS; i++) {
        if (form->operands[i].written)
            choice.slots[i] = (copy + results++ * FIRST_SOURCE_SLOT / 2) % FIRST_SOURCE_SLOT;
        else if (form->operands[i].bank)
            choice.slots[i] = FIRST_SOURCE_SLOT + sources++;
    }
    return choice;
}
