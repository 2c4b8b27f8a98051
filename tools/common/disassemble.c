/* The disassembly that people read. */
#include "common/disassemble.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <pthread.h>
#include <stdbool.h>

static bool print_with_capstone(const uint8_t *code, size_t length, uint64_t address,
                                assembly_syntax syntax, char text[DISASSEMBLY_SIZE])
{
    /* Capstone builds shared tables on first use, without a lock. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static csh handles[2];
    pthread_mutex_lock(&lock);
    csh *handle = &handles[syntax];
    if (!*handle && cs_open(CS_ARCH_X86, CS_MODE_64, handle) == CS_ERR_OK && syntax == SYNTAX_ATT)
        cs_option(*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    cs_insn instruction = {0};
    bool whole = cs_disasm_iter(*handle, &code, &length, &address, &instruction) && length == 0;
    pthread_mutex_unlock(&lock);
    if (whole)
        snprintf(text, DISASSEMBLY_SIZE, "%s%s%s", instruction.mnemonic,
                 *instruction.op_str ? " " : "", instruction.op_str);
    return whole;
}

static void print_with_zydis(const uint8_t *code, size_t length, uint64_t address,
                             assembly_syntax syntax, char text[DISASSEMBLY_SIZE])
{
    ZydisDisassembledInstruction instruction;
    (syntax == SYNTAX_ATT ? ZydisDisassembleATT : ZydisDisassembleIntel)(
        ZYDIS_MACHINE_MODE_LONG_64, address, code, length, &instruction);
    snprintf(text, DISASSEMBLY_SIZE, "%s", instruction.text);
}

size_t disassemble(const uint8_t *code, size_t size, uint64_t address, assembly_syntax syntax,
                   char text[DISASSEMBLY_SIZE])
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, &decoded))) {
        snprintf(text, DISASSEMBLY_SIZE, ".byte 0x%02x", code[0]);
        return 1;
    }
    if (!print_with_capstone(code, decoded.length, address, syntax, text))
        print_with_zydis(code, decoded.length, address, syntax, text);
    return decoded.length;
}

void disassemble_block(FILE *out, const char *indent, const uint8_t *code, size_t size,
                       assembly_syntax syntax)
{
    char text[DISASSEMBLY_SIZE];
    for (size_t offset = 0; offset < size;) {
        offset += disassemble(code + offset, size - offset, offset, syntax, text);
        fprintf(out, "%s%s\n", indent, text);
    }
}
