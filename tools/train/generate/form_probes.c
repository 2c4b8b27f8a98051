/* Probes aimed at one form's weights: each makes a single weight the bottleneck. */
#include "train/generate/generate.h"

enum { NO_OPERAND = -1, RIVAL_COPIES = 4, RIVALS_PER_FORM = 4 };

/* Forms that between them occupy each group of ports on every core so far. */
static const struct {
    ZydisMnemonic legacy, avx;
} RIVALS[] = {
    {ZYDIS_MNEMONIC_ADD, 0},
    {ZYDIS_MNEMONIC_IMUL, 0},
    {ZYDIS_MNEMONIC_SHL, 0},
    {ZYDIS_MNEMONIC_CMOVB, 0},
    {ZYDIS_MNEMONIC_PAND, ZYDIS_MNEMONIC_VPAND},
    {ZYDIS_MNEMONIC_MULPS, ZYDIS_MNEMONIC_VMULPS},
    {ZYDIS_MNEMONIC_ADDPS, ZYDIS_MNEMONIC_VADDPS},
    {ZYDIS_MNEMONIC_PUNPCKLBW, ZYDIS_MNEMONIC_VPUNPCKLBW},
    {ZYDIS_MNEMONIC_PMULLW, ZYDIS_MNEMONIC_VPMULLW},
    {ZYDIS_MNEMONIC_PSLLW, ZYDIS_MNEMONIC_VPSLLW},
    {ZYDIS_MNEMONIC_PADDSW, ZYDIS_MNEMONIC_VPADDSW},
    {ZYDIS_MNEMONIC_PMOVMSKB, ZYDIS_MNEMONIC_VPMOVMSKB},
};
enum { INTEGER_RIVALS = 4, RIVAL_COUNT = sizeof RIVALS / sizeof *RIVALS };

typedef struct prober {
    const instruction_form *form;
    int result; /* the first register operand that it writes */
    draft block;
    block_list *list;
} prober;

static void emit(prober *probe, const operand_choice *choice)
{
    form_emit(&probe->block, probe->form, choice);
}

static void finish(prober *probe)
{
    draft_finish(&probe->block, probe->list);
}

static ZydisEncoderOperand in_slot(register_bank bank, unsigned slot)
{
    static const ZydisRegisterClass classes[] = {[BANK_GENERAL] = ZYDIS_REGCLASS_GPR32,
                                                 [BANK_VECTOR] = ZYDIS_REGCLASS_XMM,
                                                 [BANK_MASK] = ZYDIS_REGCLASS_MASK};
    return register_operand(slot_register(classes[bank], slot));
}

/* Moves between a general register and one in `bank`, either way. */
static void emit_move(prober *probe, register_bank bank, ZydisEncoderOperand to,
                      ZydisEncoderOperand from)
{
    ZydisMnemonic vector =
        probe->form->family == FAMILY_AVX ? ZYDIS_MNEMONIC_VMOVD : ZYDIS_MNEMONIC_MOVD;
    ZydisMnemonic other = bank == BANK_MASK ? ZYDIS_MNEMONIC_KMOVW : ZYDIS_MNEMONIC_MOV;
    ASSEMBLE(&probe->block, bank == BANK_VECTOR ? vector : other, to, from);
}

/* Makes `target`, a general register, wait for the form's result: a register, or else flags. */
static void emit_result_to(prober *probe, const operand_choice *choice, ZydisEncoderOperand target)
{
    if (probe->result == NO_OPERAND) {
        ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_CMOVBE, target,
                 register_operand(ZYDIS_REGISTER_ESI));
        return;
    }
    register_bank bank = probe->form->operands[probe->result].bank;
    emit_move(probe, bank, target, in_slot(bank, choice->slots[probe->result]));
}

static void probe_operand_latency(prober *probe, int source)
{
    const form_operand *operands = probe->form->operands;
    operand_choice choice = independent_operands(probe->form, 0);
    unsigned slot = choice.slots[source];
    emit(probe, &choice);
    if (probe->result != NO_OPERAND && operands[probe->result].bank == operands[source].bank) {
        choice.slots[source] = choice.slots[probe->result];
        choice.slots[probe->result] = slot;
        emit(probe, &choice);
    } else {
        emit_result_to(probe, &choice, in_slot(BANK_GENERAL, slot));
        if (operands[source].bank != BANK_GENERAL)
            emit_move(probe, operands[source].bank, in_slot(operands[source].bank, slot),
                      in_slot(BANK_GENERAL, slot));
    }
    finish(probe);
}

/* The result becomes the next index, masked to 0 by an instruction that no core sees through. */
static void probe_address_latency(prober *probe)
{
    enum { INDEX_SLOT = FIRST_SOURCE_SLOT - 1 };
    ZydisEncoderOperand index = in_slot(BANK_GENERAL, INDEX_SLOT);
    operand_choice choice = independent_operands(probe->form, 0);
    choice.index = slot_register(ZYDIS_REGCLASS_GPR64, INDEX_SLOT);
    ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_AND, index, immediate_operand(0));
    emit(probe, &choice);
    emit_result_to(probe, &choice, index);
    finish(probe);
}

/* One register throughout, behind a multiply: an idiom or an eliminated move shows at once. */
static void probe_same_register(prober *probe)
{
    register_bank bank = probe->form->operands[probe->result].bank;
    ZydisEncoderOperand value = in_slot(bank, 0);
    emit(probe, &(operand_choice){.small_immediate = 3});
    if (bank == BANK_GENERAL)
        ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_IMUL, value, value);
    else if (bank == BANK_VECTOR && probe->form->family == FAMILY_AVX)
        ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_VPMULLW, value, value, value);
    else if (bank == BANK_VECTOR)
        ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_PMULLW, value, value);
    finish(probe);
}

static void probe_latencies(prober *probe)
{
    const instruction_form *form = probe->form;
    operand_choice choice = independent_operands(form, 0);
    emit(probe, &choice);
    finish(probe);
    if (probe->result == NO_OPERAND && !form->writes_flags)
        return;
    for (int source = 0; source < FORM_OPERANDS; source++)
        if (form->operands[source].bank && form->operands[source].read && source != probe->result)
            probe_operand_latency(probe, source);
    if (form->has_address && !form->stores)
        probe_address_latency(probe);
    if (probe->result == NO_OPERAND)
        return;
    probe_same_register(probe);
    if (form->reads_flags && form->operands[probe->result].bank == BANK_GENERAL) {
        emit(probe, &choice);
        ASSEMBLE(&probe->block, ZYDIS_MNEMONIC_CMP, in_slot(BANK_GENERAL, 0), immediate_operand(3));
        finish(probe);
    }
}

static void emit_copies(prober *probe, const instruction_form *form, unsigned first, unsigned count)
{
    for (unsigned copy = first; copy < first + count; copy++) {
        operand_choice choice = independent_operands(form, copy);
        form_emit(&probe->block, form, &choice);
    }
}

static void probe_throughput(prober *probe)
{
    emit_copies(probe, probe->form, 0, FIRST_SOURCE_SLOT);
    finish(probe);
    /* Among nops, the front end is the limit, which counts its micro-ops. */
    for (unsigned copy = 0; copy < 4; copy++) {
        emit_copies(probe, probe->form, copy, 1);
        draft_nops(&probe->block, 6);
    }
    finish(probe);
}

static void emit_rival(draft *block, size_t rival, bool avx, unsigned slot)
{
    register_bank bank = rival < INTEGER_RIVALS ? BANK_GENERAL : BANK_VECTOR;
    ZydisMnemonic legacy = RIVALS[rival].legacy;
    ZydisEncoderOperand result = in_slot(bank, slot), source = in_slot(bank, FIRST_SOURCE_SLOT);
    ZydisEncoderOperand last = source;
    if (legacy == ZYDIS_MNEMONIC_SHL || legacy == ZYDIS_MNEMONIC_PSLLW)
        last = immediate_operand(3);
    if (legacy == ZYDIS_MNEMONIC_PMOVMSKB)
        ASSEMBLE(block, avx ? RIVALS[rival].avx : legacy, in_slot(BANK_GENERAL, slot), source);
    else if (bank == BANK_VECTOR && avx)
        ASSEMBLE(block, RIVALS[rival].avx, result, source, last);
    else
        ASSEMBLE(block, legacy, result, last);
}

/* Two forms that share ports take the sum of their times; two that do not, the larger. */
static void probe_ports(prober *probe, size_t turn)
{
    bool integer = probe->form->family == FAMILY_INTEGER;
    size_t first = integer ? 0 : INTEGER_RIVALS, end = integer ? INTEGER_RIVALS : RIVAL_COUNT;
    for (size_t i = 0; i < RIVALS_PER_FORM; i++) {
        size_t rival = first + (turn * RIVALS_PER_FORM + i) % (end - first);
        for (unsigned copy = 0; copy < RIVAL_COPIES; copy++) {
            emit_copies(probe, probe->form, copy, 1);
            emit_rival(&probe->block, rival, probe->form->family == FAMILY_AVX,
                       RIVAL_COPIES + copy);
        }
        finish(probe);
    }
}

void generate_probes(const catalogue *forms, block_list *list)
{
    bool with_avx = false;
    for (size_t i = 0; i < forms->count; i++) {
        prober probe = {.form = &forms->forms[i], .result = NO_OPERAND, .list = list};
        for (int operand = FORM_OPERANDS - 1; operand >= 0; operand--)
            if (probe.form->operands[operand].written)
                probe.result = operand;
        probe_latencies(&probe);
        probe_throughput(&probe);
        if (!probe.form->slow)
            probe_ports(&probe, i);
        with_avx |= probe.form->family == FAMILY_AVX;
    }
    generate_core_probes(with_avx, list);
    blocks_drop_repeats(list);
}
