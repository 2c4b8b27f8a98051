/* Probes aimed at the weights that belong to the core and not to one form. */
#include "train/generate/generate.h"

#define REGISTER(name) register_operand(ZYDIS_REGISTER_##name)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Ways to move one value to or from memory. */
static const struct access {
    ZydisMnemonic store, load;
    ZydisRegister stored, loaded;
    unsigned bytes;
} ACCESSES[] = {
    {ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOVZX, ZYDIS_REGISTER_AL, ZYDIS_REGISTER_EAX, 1},
    {ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOVZX, ZYDIS_REGISTER_AX, ZYDIS_REGISTER_EAX, 2},
    {ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOV, ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_EAX, 4},
    {ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOV, ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RAX, 8},
    {ZYDIS_MNEMONIC_MOVSS, ZYDIS_MNEMONIC_MOVSS, ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM0, 4},
    {ZYDIS_MNEMONIC_MOVSD, ZYDIS_MNEMONIC_MOVSD, ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM0, 8},
    {ZYDIS_MNEMONIC_MOVUPS, ZYDIS_MNEMONIC_MOVUPS, ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM0, 16},
};

static void emit_store(draft *block, const struct access *way, ZydisRegister base, unsigned offset)
{
    ASSEMBLE(block, way->store, memory_operand(base, (int)offset, way->bytes),
             register_operand(way->stored));
}

static void emit_load(draft *block, const struct access *way, ZydisRegister base, unsigned offset)
{
    ASSEMBLE(block, way->load, register_operand(way->loaded),
             memory_operand(base, (int)offset, way->bytes));
}

/* A load inside, across and beyond a store, alone and with a multiply on the chain. */
static void probe_forwarding(const struct access *store, const struct access *load,
                             block_list *list)
{
    static const ZydisRegister bases[] = {ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RSP};
    draft block = {0};
    for (size_t base = 0; base < COUNT(bases); base++) {
        for (unsigned offset = 0; offset <= store->bytes; offset += (store->bytes + 1) / 2) {
            for (int multiplies = 0; multiplies < 2; multiplies++) {
                emit_store(&block, store, bases[base], 16);
                emit_load(&block, load, bases[base], 16 + offset);
                if (multiplies)
                    ASSEMBLE(&block, ZYDIS_MNEMONIC_IMUL, REGISTER(EAX), REGISTER(ECX));
                draft_finish(&block, list);
            }
        }
    }
}

/* Runs of loads and stores, within a cache line and across several. */
static void probe_bandwidth(const struct access *way, block_list *list)
{
    draft block = {0};
    for (unsigned stride = way->bytes; stride <= 64; stride *= 2) {
        for (unsigned mix = 1; mix < 16; mix++) {
            for (unsigned i = 0; i < 2 * (mix % 4); i++)
                emit_store(&block, way, ZYDIS_REGISTER_RSI, i * stride);
            for (unsigned i = 0; i < 2 * (mix / 4); i++)
                emit_load(&block, way, ZYDIS_REGISTER_RDI, i * stride);
            draft_finish(&block, list);
        }
    }
}

/* Among nops a fused pair saves a slot. No result here is 0, so no branch is taken. */
static void probe_fusion(block_list *list)
{
    static const ZydisMnemonic setters[] = {
        ZYDIS_MNEMONIC_CMP, ZYDIS_MNEMONIC_TEST, ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_SUB,
        ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_OR,   ZYDIS_MNEMONIC_XOR};
    ZydisEncoderOperand memory = memory_operand(ZYDIS_REGISTER_RSI, 8, 8);
    const ZydisEncoderOperand pairs[][2] = {{REGISTER(RAX), REGISTER(RCX)},
                                            {REGISTER(EAX), immediate_operand(-2)},
                                            {memory, immediate_operand(-2)}};
    draft block = {0};
    for (size_t setter = 0; setter < COUNT(setters); setter++) {
        for (size_t pair = 0; pair < COUNT(pairs); pair++) {
            for (unsigned nops = 0; nops <= 12; nops += 4) {
                ASSEMBLE(&block, setters[setter], pairs[pair][0], pairs[pair][1]);
                ASSEMBLE(&block, ZYDIS_MNEMONIC_JZ, immediate_operand(0));
                draft_nops(&block, nops);
                draft_finish(&block, list);
            }
        }
    }
}

static void finish_loop(draft *block, block_list *list)
{
    int64_t size = (int64_t)block->size;
    ASSEMBLE(block, ZYDIS_MNEMONIC_JNZ, immediate_operand(size + 2 <= 128 ? -size - 2 : -size - 6));
    draft_finish(block, list);
}

/* The front end's width, and what a loop's taken branch does to it. */
static void probe_front_end(block_list *list)
{
    draft block = {0};
    for (unsigned nops = 0; nops <= 48; nops++) {
        draft_nops(&block, nops);
        draft_finish(&block, list);
        draft_nops(&block, nops);
        ASSEMBLE(&block, ZYDIS_MNEMONIC_DEC, REGISTER(ECX));
        finish_loop(&block, list);
        draft_nops(&block, nops);
        ASSEMBLE(&block, ZYDIS_MNEMONIC_ADD, REGISTER(RAX), immediate_operand(4));
        ASSEMBLE(&block, ZYDIS_MNEMONIC_CMP, REGISTER(RAX), REGISTER(RCX));
        finish_loop(&block, list);
    }
}

static void probe_stack_engine(block_list *list)
{
    draft block = {0};
    for (int depth = 1; depth <= 6; depth++) {
        for (int reads_pointer = 0; reads_pointer < 2; reads_pointer++) {
            for (int i = 0; i < depth; i++)
                ASSEMBLE(&block, ZYDIS_MNEMONIC_PUSH, register_operand(ZYDIS_REGISTER_R8 + i));
            if (reads_pointer)
                ASSEMBLE(&block, ZYDIS_MNEMONIC_MOV, REGISTER(RAX), REGISTER(RSP));
            for (int i = depth - 1; i >= 0; i--)
                ASSEMBLE(&block, ZYDIS_MNEMONIC_POP, register_operand(ZYDIS_REGISTER_R8 + i));
            draft_finish(&block, list);
        }
    }
}

static void probe_transitions(block_list *list)
{
    draft block = {0};
    for (int count = 1; count <= 4; count++) {
        for (int cleans = 0; cleans < 2; cleans++) {
            ASSEMBLE(&block, ZYDIS_MNEMONIC_VADDPS, REGISTER(YMM8), REGISTER(YMM9),
                     REGISTER(YMM10));
            if (cleans)
                ASSEMBLE(&block, ZYDIS_MNEMONIC_VZEROUPPER, {0});
            for (int i = 0; i < count; i++)
                ASSEMBLE(&block, ZYDIS_MNEMONIC_MOVAPS, register_operand(ZYDIS_REGISTER_XMM0 + i),
                         REGISTER(XMM7));
            draft_finish(&block, list);
        }
    }
}

void generate_core_probes(bool with_avx, block_list *list)
{
    for (size_t store = 0; store < COUNT(ACCESSES); store++) {
        for (size_t load = 0; load < COUNT(ACCESSES); load++)
            probe_forwarding(&ACCESSES[store], &ACCESSES[load], list);
        probe_bandwidth(&ACCESSES[store], list);
    }
    probe_fusion(list);
    probe_front_end(list);
    probe_stack_engine(list);
    if (with_avx)
        probe_transitions(list);
}
