/* Finds the forms by decoding the whole opcode space, so that no list of instructions is kept. */
#include "train/generate/catalogue.h"

#include "common/distinct.h"
#include "common/memory.h"
#include "train/measure/prepare.h"
#include "train/measure/sandbox.h"
#include "train/measure/screen.h"

#include <stdlib.h>
#include <string.h>

typedef struct search {
    catalogue found;
    distinct_set seen;
} search;

/* What tells one form from another. */
typedef struct form_key {
    uint16_t mnemonic, encoding, locked, masking, broadcast, rounding;
    struct {
        uint16_t type, size, class, implicit;
    } operands[FORM_OPERANDS];
} form_key;

static form_key key_of(const instruction *decoded)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    form_key key = {.mnemonic = info->mnemonic,
                    .encoding = info->encoding,
                    .locked = (info->attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0,
                    .masking = info->avx.mask.mode,
                    .broadcast = info->avx.broadcast.mode,
                    .rounding = info->avx.has_sae};
    for (size_t i = 0; i < info->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        key.operands[i].type = operand->type;
        key.operands[i].size = operand->size;
        key.operands[i].implicit = operand->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            key.operands[i].class = ZydisRegisterGetClass(operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            key.operands[i].class = ZydisRegisterGetClass(operand->mem.index);
    }
    return key;
}

/* Reserved nops mean something else on later CPUs, and lock elision is only a hint. */
static bool is_wanted(const instruction *decoded)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    bool reserved_nop = info->mnemonic == ZYDIS_MNEMONIC_NOP && info->opcode != 0x90 &&
                        (info->opcode != 0x1f || info->raw.modrm.reg != 0);
    return !reserved_nop && !transfers_control(decoded) && !screen_instruction(decoded) &&
           !(info->attributes & (ZYDIS_ATTRIB_HAS_XACQUIRE | ZYDIS_ATTRIB_HAS_XRELEASE));
}

static void try_encoding(search *state, const uint8_t *code)
{
    instruction decoded;
    if (!instruction_decode(code, ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded) || !is_wanted(&decoded))
        return;
    form_key key = key_of(&decoded);
    if (!distinct_add(&state->seen, &key, sizeof key))
        return;
    catalogue *found = &state->found;
    found->forms = reserve(found->forms, &found->capacity, found->count + 1, sizeof *found->forms);
    found->count += form_from_instruction(&decoded, &found->forms[found->count]);
}

/* Tries each opcode after `lead`, with a register and a memory operand, and each value of the
 * ModRM field that may extend the opcode. */
static void try_opcodes(search *state, const uint8_t *lead, size_t size)
{
    enum { FILLER = 0x2e }; /* as an immediate it is small; as a SIB byte, rsi + rbp */
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memset(code, FILLER, sizeof code);
    memcpy(code, lead, size);
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        code[size] = opcode;
        for (unsigned field = 0; field < 8; field++) {
            /* The first of these is also a one-byte immediate that fits a signed byte. */
            code[size + 1] = field << 3 | 0x04;
            try_encoding(state, code);
            code[size + 1] = field << 3 | 0xc2;
            try_encoding(state, code);
        }
    }
}

static void try_legacy(search *state)
{
    static const char *const prefixes[] = {"",         "\x66",     "\xf2", "\xf3",
                                           "\x66\xf2", "\x66\xf3", "\xf0", "\xf0\x66"};
    static const char *const maps[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t prefix = 0; prefix < sizeof prefixes / sizeof *prefixes; prefix++) {
        for (size_t map = 0; map < sizeof maps / sizeof *maps; map++) {
            for (int wide = 0; wide < 2; wide++) {
                char lead[8];
                int size = snprintf(lead, sizeof lead, "%s%s%s", prefixes[prefix],
                                    wide ? "\x48" : "", maps[map]);
                try_opcodes(state, (uint8_t *)lead, size);
            }
        }
    }
}

/* In these prefixes, `fields` holds W, L and pp; the extra register is always number 0. */
static void try_vex_and_xop(search *state)
{
    for (unsigned map = 0; map < 3; map++) {
        for (unsigned fields = 0; fields < 16; fields++) {
            uint8_t last = (fields & 8) << 4 | 0x78 | (fields & 7);
            try_opcodes(state, (uint8_t[]){0xc4, 0xe1 + map, last}, 3);
            if (fields % 4 == 0)
                try_opcodes(state, (uint8_t[]){0x8f, 0xe8 + map, last}, 3);
        }
    }
}

static void try_evex(search *state)
{
    static const uint8_t maps[] = {1, 2, 3, 5, 6};
    static const uint8_t features[] = {0x00, 0x01, 0x81, 0x10}; /* plain, merge, zero, broadcast */
    for (size_t map = 0; map < sizeof maps; map++)
        for (unsigned fields = 0; fields < 8; fields++)
            for (unsigned length = 0; length < 3; length++)
                for (size_t feature = 0; feature < sizeof features; feature++)
                    try_opcodes(state,
                                (uint8_t[]){0x62, 0xf0 | maps[map],
                                            (fields & 4) << 5 | 0x7c | (fields & 3),
                                            features[feature] | length << 5 | 0x08},
                                4);
}

catalogue catalogue_of_all_forms(bool with_avx512)
{
    search state = {0};
    try_legacy(&state);
    try_vex_and_xop(&state);
    if (with_avx512)
        try_evex(&state);
    distinct_free(&state.seen);
    return state.found;
}

static bool runs_here(sandbox *box, const instruction_form *form)
{
    draft block = {0};
    operand_choice choice = independent_operands(form, 0);
    form_emit(&block, form, &choice);
    program prepared;
    return !program_prepare(&prepared, block.code, block.size, false) &&
           !sandbox_try(box, &prepared);
}

catalogue catalogue_of_host(void)
{
    catalogue forms = catalogue_of_all_forms(__builtin_cpu_supports("avx512f"));
    sandbox box = {0};
    size_t kept = 0;
    for (size_t i = 0; i < forms.count; i++)
        if (runs_here(&box, &forms.forms[i]))
            forms.forms[kept++] = forms.forms[i];
    forms.count = kept;
    sandbox_close(&box);
    return forms;
}

void catalogue_free(catalogue *forms)
{
    free(forms->forms);
    *forms = (catalogue){0};
}
