/* Turns what Zydis says of an instruction into the registers and flags that the model uses. */
#include "decoded.h"
#include "instruction.h"
#include "x87.h"

#include <string.h>

uint8_t bc_slot_of(ZydisRegister reg)
{
    uint8_t id = (uint8_t)ZydisRegisterGetId(reg);
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8:
        return id < 4 ? id : id - 4;
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return id;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return BC_SLOT_VECTOR + id;
    case ZYDIS_REGCLASS_MMX:
    case ZYDIS_REGCLASS_MASK:
        return BC_SLOT_MASK + id;
    case ZYDIS_REGCLASS_X87:
        return BC_SLOT_STACK + id;
    default:
        return BC_SLOT_NONE;
    }
}

static void add_read(bc_instruction *instruction, uint8_t slot)
{
    uint8_t *unused = memchr(instruction->reads + 1, BC_SLOT_NONE, BC_READS - 1);
    if (unused)
        *unused = slot;
}

static void drop_reads(bc_instruction *instruction)
{
    memset(instruction->reads, BC_SLOT_NONE, BC_READS);
}

static bc_flow flow_of(const bc_decoded *decoded)
{
    bool direct = decoded->head.raw.imm[0].is_relative;
    switch (decoded->head.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return direct ? BC_FLOW_BRANCH : BC_FLOW_NEXT;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return direct ? BC_FLOW_JUMP : IS(XABORT) ? BC_FLOW_NEXT : BC_FLOW_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return direct ? BC_FLOW_CALL : BC_FLOW_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET:
        return BC_FLOW_RETURN;
    default:
        return IS(UD0) || IS(UD1) || IS(UD2) || IS(INT3) || IS(HLT) ? BC_FLOW_TRAP : BC_FLOW_NEXT;
    }
}

static void add_memory(const bc_decoded *decoded, const ZydisDecodedOperand *operand,
                       bc_instruction *instruction)
{
    instruction->base = bc_slot_of(operand->mem.base);
    instruction->index = bc_slot_of(operand->mem.index);
    instruction->scale = operand->mem.scale;
    if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP)
        instruction->flags |= BC_FLAG(BC_RELATIVE);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
        decoded->head.meta.category == ZYDIS_CATEGORY_PREFETCH)
        return;
    instruction->access_size = (uint8_t)(operand->size < 512 ? (operand->size + 7) / 8 : 64);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        instruction->flags |= BC_FLAG(BC_LOAD);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        instruction->flags |= BC_FLAG(BC_STORE);
}

/* A write keeps part of the old value if it is conditional, narrower than 32 bits, or a legacy
 * SSE write to some lanes only. */
static bool keeps_old_value(const bc_core *core, const bc_decoded *decoded,
                            const ZydisDecodedOperand *operand)
{
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE || IS(BSF) || IS(BSR))
        return true;
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
        return !core->renames_bytes;
    case ZYDIS_REGCLASS_XMM:
        return decoded->head.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && operand->size < 128 &&
               !IS(CVTPD2PS) && !IS(CVTPD2DQ) && !IS(CVTTPD2DQ) && !IS(MOVQ) && !IS(MOVD);
    default:
        return (IS(POPCNT) && core->false_popcnt) ||
               ((IS(LZCNT) || IS(TZCNT)) && core->false_lzcnt);
    }
}

static void add_register(const bc_core *core, const bc_decoded *decoded,
                         const ZydisDecodedOperand *operand, bc_instruction *instruction)
{
    uint8_t slot = bc_slot_of(operand->reg.value);
    bool no_mask =
        operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && operand->reg.value == ZYDIS_REGISTER_K0;
    /* The stack engine keeps push and pop from waiting for each other through rsp. */
    bool stack_engine =
        slot == BC_SLOT_RSP && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (slot == BC_SLOT_NONE || no_mask || stack_engine)
        return;
    if (slot >= BC_SLOT_VECTOR)
        instruction->flags |= BC_FLAG(BC_VECTOR);
    if (slot == BC_SLOT_RSP)
        instruction->flags |= BC_FLAG(BC_NAMES_RSP);
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ||
                 keeps_old_value(core, decoded, operand);
    if (writes && instruction->writes[0] == BC_SLOT_SINK) {
        instruction->writes[0] = slot;
        instruction->reads[0] = reads ? slot : BC_SLOT_NONE;
        return;
    }
    if (writes && instruction->writes[1] == BC_SLOT_SINK)
        instruction->writes[1] = slot;
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        add_read(instruction, slot);
}

/* The carry flag is renamed apart from the others, so inc does not chain through it. */
static void add_flags(const bc_decoded *decoded, bc_instruction *instruction)
{
    const ZydisAccessedFlags *flags = decoded->head.cpu_flags;
    const uint32_t others =
        ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF;
    if (!flags)
        return;
    uint32_t written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    if (IS(ADOX))
        written |= ZYDIS_CPUFLAG_OF;
    if (flags->tested & ZYDIS_CPUFLAG_CF)
        add_read(instruction, BC_SLOT_CARRY);
    if (flags->tested & others)
        add_read(instruction, BC_SLOT_FLAGS);
    if (written & ZYDIS_CPUFLAG_CF)
        instruction->writes[BC_WRITE_CARRY] = BC_SLOT_CARRY;
    if (written & others && decoded->head.meta.category != ZYDIS_CATEGORY_BITBYTE)
        instruction->writes[BC_WRITE_FLAGS] = BC_SLOT_FLAGS;
    if (written & (others | ZYDIS_CPUFLAG_CF))
        instruction->flags |= BC_FLAG(BC_SETS_FLAGS);
}

static void add_operands(const bc_core *core, const bc_decoded *decoded,
                         bc_instruction *instruction)
{
    bool stack = IS(PUSH) || IS(POP);
    bool has_memory = false;
    for (size_t i = 0; i < decoded->head.operand_count && !IS(NOP); i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            add_register(core, decoded, operand, instruction);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !has_memory &&
                   (stack || !hidden)) {
            add_memory(decoded, operand, instruction);
            has_memory = true;
            if (hidden && IS(PUSH))
                instruction->displacement = -8;
        }
    }
    if (stack)
        instruction->flags |= BC_FLAG(BC_STACK);
    add_flags(decoded, instruction);
}

/* Where the hardware's dependencies are not the architecture's. */
static void adjust_dependencies(const bc_core *core, const bc_decoded *decoded,
                                bc_instruction *instruction)
{
    uint8_t *reads = instruction->reads;
    if (bc_is_idiom(decoded)) {
        drop_reads(instruction);
        instruction->flags |= BC_FLAG(BC_IDIOM);
    } else if (!core->intel_rules && (IS(SBB) || IS(CMP)) && bc_repeats_register(decoded) &&
               decoded->head.operand_width >= 32) {
        drop_reads(instruction);
        reads[1] = IS(SBB) ? BC_SLOT_CARRY : BC_SLOT_NONE;
    } else if (IS(LEA)) {
        /* Where lea is two additions, its base goes through both and its index through one. */
        add_read(instruction, instruction->index);
        if (reads[0] == BC_SLOT_NONE)
            reads[0] = instruction->base;
    } else if (IS(VZEROALL)) {
        instruction->writes[0] = BC_SLOT_VECTOR;
        instruction->writes[1] = BC_SLOT_VECTOR + 1;
    } else if (bc_has(instruction, BC_CALL)) {
        /* What a callee returns does not come from what the registers held before. */
        instruction->writes[0] = 0;
        instruction->writes[1] = BC_SLOT_VECTOR;
        drop_reads(instruction);
    }
}

enum { ON_ZERO = 1, ON_CARRY = 2, ON_OTHER = 4 };

static unsigned branch_kind(const bc_decoded *decoded)
{
    if (IS(JB) || IS(JNB) || IS(JBE) || IS(JNBE))
        return ON_CARRY;
    if (IS(JZ) || IS(JNZ) || IS(JL) || IS(JNL) || IS(JLE) || IS(JNLE))
        return ON_ZERO;
    return IS(JS) || IS(JNS) || IS(JO) || IS(JNO) || IS(JP) || IS(JNP) ? ON_OTHER : 0;
}

static unsigned fuses_with(const bc_core *core, const bc_decoded *decoded,
                           const bc_instruction *instruction)
{
    const unsigned all = ON_ZERO | ON_CARRY | ON_OTHER;
    bool compares = IS(CMP) || IS(TEST);
    bool has_immediate = decoded->head.raw.imm[0].size;
    if (bc_has(instruction, BC_STORE) || bc_has(instruction, BC_RELATIVE) ||
        (!compares && !core->fuses_arithmetic))
        return 0;
    if (!core->intel_rules) {
        bool arithmetic = IS(ADD) || IS(SUB) || IS(AND) || IS(OR) || IS(XOR) || IS(INC) || IS(DEC);
        return (compares || arithmetic) && !(has_immediate && decoded->head.raw.disp.size) ? all
                                                                                           : 0;
    }
    if (has_immediate && bc_has(instruction, BC_LOAD))
        return 0;
    if (IS(TEST) || IS(AND))
        return all;
    return IS(CMP) || IS(ADD) || IS(SUB) ? ON_ZERO | ON_CARRY : IS(INC) || IS(DEC) ? ON_ZERO : 0;
}

/* Intel keeps an indexed load fused with its operation only if that has two operands and writes
 * the first. Plain loads have nothing to split, and stores stay fused from Haswell on. */
static bool unlaminates(const bc_core *core, const bc_decoded *decoded,
                        const bc_instruction *instruction)
{
    if (core->unlaminates == 0 || !instruction->access_size)
        return false;
    if (bc_has(instruction, BC_STORE))
        return core->unlaminates > 1 || bc_has(instruction, BC_LOAD);
    if (!core->computes_on_load || decoded->head.meta.category == ZYDIS_CATEGORY_DATAXFER)
        return false;
    return core->unlaminates > 1 || decoded->head.operand_count_visible > 2 ||
           (instruction->reads[0] == BC_SLOT_NONE && instruction->writes[0] != BC_SLOT_SINK);
}

static bool is_whole_move(const bc_decoded *decoded, const bc_instruction *instruction)
{
    uint8_t to = instruction->writes[0];
    uint8_t from = instruction->reads[1];
    return decoded->head.meta.category == ZYDIS_CATEGORY_DATAXFER && !instruction->access_size &&
           instruction->reads[2] == BC_SLOT_NONE && instruction->reads[0] == BC_SLOT_NONE &&
           from != BC_SLOT_NONE && from != to &&
           decoded->operands[0].size == decoded->operands[1].size &&
           (from < BC_SLOT_VECTOR) == (to < BC_SLOT_VECTOR);
}

uint32_t bc_indexed_traits(const bc_core *core, const bc_decoded *decoded,
                           const bc_instruction *instruction)
{
    return (uint32_t)((instruction->access_size != 0) << BC_INDEXED |
                      unlaminates(core, decoded, instruction) << BC_UNLAMINATED |
                      bc_has(instruction, BC_STORE) << BC_INDEXED_STORE);
}

/* A right shift counts, because repeated on one register it soon leaves zero. */
static uint32_t low_zeros_flags(const bc_decoded *decoded, const bc_instruction *instruction)
{
    if (IS(AND) || IS(IMUL) || IS(MUL) || IS(SHL) || IS(SHLX) || IS(BSWAP) || IS(SHR) || IS(SAR))
        return BC_FLAG(BC_KEEPS_LOW_ZEROS) | BC_FLAG(BC_IMMEDIATE_KEEPS_THEM);
    bool keeps = bc_copies(instruction) || bc_has(instruction, BC_IDIOM) || IS(LEA) || IS(ADD) ||
                 IS(SUB) || IS(INC) || IS(DEC) || IS(XOR) || IS(OR) || IS(NEG) || IS(XCHG) ||
                 IS(CDQ) || IS(CQO) || decoded->head.meta.category == ZYDIS_CATEGORY_CMOV;
    return (uint32_t)keeps << BC_KEEPS_LOW_ZEROS;
}

static uint32_t encoding_flags(const bc_core *core, const bc_decoded *decoded,
                               const bc_instruction *instruction)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    unsigned immediate_bits = head->raw.imm[0].size;
    bool length_prefix = immediate_bits == 16 && head->operand_width == 16;
    bool far = head->raw.disp.size == 32 &&
               !(head->attributes & ZYDIS_ATTRIB_HAS_SIB && head->raw.modrm.mod == 0);
    bool long_operands = immediate_bits == 64 || (immediate_bits == 32 && far);
    bool shifts =
        (head->meta.category == ZYDIS_CATEGORY_SHIFT ||
         head->meta.category == ZYDIS_CATEGORY_ROTATE) &&
        decoded->operands[head->operand_count_visible - 1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    return (uint32_t)length_prefix << BC_LENGTH_PREFIX |
           (uint32_t)long_operands << BC_LONG_OPERANDS | (uint32_t)shifts << BC_SHIFTS_BY_CL |
           branch_kind(decoded) << BC_BRANCH_KIND |
           fuses_with(core, decoded, instruction) << BC_FUSES_WITH;
}

static uint64_t slot_set(const uint8_t *slots, size_t count)
{
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++)
        set |= BC_SLOT_BIT(slots[i]);
    return set;
}

void bc_extract_features(const bc_core *core, const bc_decoded *decoded,
                         bc_instruction *instruction)
{
    bc_flow flow = flow_of(decoded);
    bool calls = flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL;
    bool jumps = flow == BC_FLOW_JUMP || flow == BC_FLOW_INDIRECT_JUMP || flow == BC_FLOW_RETURN;
    instruction->form = core->form;
    instruction->flow = flow;
    instruction->avx512 = decoded->head.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
                          decoded->head.meta.category == ZYDIS_CATEGORY_KMASK;
    instruction->flags = (uint32_t)calls << BC_CALL | (uint32_t)(calls || jumps) << BC_TAKEN |
                         (uint32_t)core->unknown << BC_UNKNOWN;
    instruction->length = decoded->head.length;
    instruction->opcode_offset = decoded->head.raw.prefix_count;
    instruction->base = instruction->index = BC_SLOT_NONE;
    drop_reads(instruction);
    memset(instruction->writes, BC_SLOT_SINK, sizeof instruction->writes);

    add_operands(core, decoded, instruction);
    adjust_dependencies(core, decoded, instruction);
    instruction->flags |= (uint32_t)is_whole_move(decoded, instruction) << BC_MOVE;
    bc_stack_motion motion = bc_add_x87_features(decoded, instruction);
    if (motion == BC_NOT_X87)
        bc_add_vector_features(core, decoded, instruction);
    bc_add_effect(decoded, instruction);
    instruction->read_set = slot_set(instruction->reads, BC_READS);
    instruction->write_set = slot_set(instruction->writes, sizeof instruction->writes) |
                             (uint64_t)motion << BC_SLOT_X87 |
                             (IS(VZEROALL) ? 0xffffULL << BC_SLOT_VECTOR : 0);
    instruction->flags |=
        encoding_flags(core, decoded, instruction) | low_zeros_flags(decoded, instruction);
}
