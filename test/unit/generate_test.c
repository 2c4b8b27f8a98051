/* Generated blocks cover the instruction set, AVX-512 included, and are all fit to time. Nothing
 * here runs them, so the host's CPU does not matter. */
#include "train/generate/generate.h"
#include "train/measure/prepare.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static catalogue forms;

typedef struct summary {
    unsigned instructions;
    bool sse, avx, memory;
    ZydisMnemonic last;
} summary;

static summary summarise(const uint8_t *code, size_t size)
{
    summary seen = {0};
    instruction decoded;
    for (size_t offset = 0; offset < size; offset += decoded.info.length) {
        assert_true(instruction_decode(code + offset, size - offset, &decoded));
        seen.instructions++;
        seen.memory |= accesses_memory(&decoded);
        seen.last = decoded.info.mnemonic;
        for (size_t i = 0; i < decoded.info.operand_count; i++) {
            const ZydisDecodedOperand *operand = &decoded.operands[i];
            if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
                continue;
            ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
            seen.avx |= class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM;
            seen.sse |= class == ZYDIS_REGCLASS_XMM &&
                        decoded.info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
        }
    }
    return seen;
}

static void the_catalogue_spans_the_instruction_set(void **state)
{
    (void)state;
    static bool found[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    for (size_t i = 0; i < forms.count; i++) {
        draft code = {0};
        operand_choice choice = independent_operands(&forms.forms[i], i % FIRST_SOURCE_SLOT);
        form_emit(&code, &forms.forms[i], &choice);
        assert_false(code.failed);
        ZydisMnemonic mnemonic = summarise(code.code, code.size).last;
        assert_int_equal(mnemonic, forms.forms[i].request.mnemonic);
        found[mnemonic] = true;
    }
    static const ZydisMnemonic wanted[] = {
        ZYDIS_MNEMONIC_ADC,        ZYDIS_MNEMONIC_IDIV,        ZYDIS_MNEMONIC_CMPXCHG16B,
        ZYDIS_MNEMONIC_CRC32,      ZYDIS_MNEMONIC_PDEP,        ZYDIS_MNEMONIC_SHA256RNDS2,
        ZYDIS_MNEMONIC_VPGATHERDD, ZYDIS_MNEMONIC_VPPERM,      ZYDIS_MNEMONIC_KANDQ,
        ZYDIS_MNEMONIC_VPTERNLOGD, ZYDIS_MNEMONIC_VPSCATTERQQ, ZYDIS_MNEMONIC_VADDPH};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        assert_true(found[wanted[i]]);
    assert_false(found[ZYDIS_MNEMONIC_SYSCALL] || found[ZYDIS_MNEMONIC_JMP]);
}

static void every_probe_passes_the_screen(void **state)
{
    (void)state;
    catalogue sample = {.forms = forms.forms + forms.count - 300, .count = 300};
    block_list probes = {0};
    generate_probes(&sample, &probes);
    sample.forms = forms.forms;
    generate_probes(&sample, &probes);
    assert_true(probes.count > 5 * 2 * sample.count);
    size_t loops = 0;
    for (size_t i = 0; i < probes.count; i++) {
        program prepared;
        const block *probe = &probes.blocks[i];
        assert_int_equal(program_prepare(&prepared, probe->code, probe->size, false), REASON_NONE);
        loops += prepared.is_loop;
    }
    assert_true(loops > 0);
    blocks_free(&probes);
}

static void check_sequences(sequence_options options)
{
    block_list sequences = {0};
    generate_sequences(&forms, &options, &sequences);
    blocks_drop_repeats(&sequences);
    assert_int_equal(sequences.count, options.count);
    unsigned lengths = 0;
    bool memory = false;
    for (size_t i = 0; i < sequences.count; i++) {
        program prepared;
        const block *sequence = &sequences.blocks[i];
        assert_int_equal(program_prepare(&prepared, sequence->code, sequence->size, true),
                         REASON_NONE);
        summary seen = summarise(sequence->code, sequence->size);
        assert_false(seen.sse && seen.avx);
        lengths |= 1U << seen.instructions;
        memory |= seen.memory;
    }
    assert_int_equal(lengths, (2U << options.max_length) - 2);
    assert_int_equal(memory, !options.registers_only);
    blocks_free(&sequences);
}

static void sequences_keep_to_their_options(void **state)
{
    (void)state;
    check_sequences((sequence_options){.count = 2000, .max_length = LONGEST_SEQUENCE});
    check_sequences((sequence_options){.count = 2000, .max_length = 4, .registers_only = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_catalogue_spans_the_instruction_set),
        cmocka_unit_test(every_probe_passes_the_screen),
        cmocka_unit_test(sequences_keep_to_their_options),
    };
    forms = catalogue_of_all_forms(true);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    catalogue_free(&forms);
    return failures;
}
