/* The first line of confinement: refuses instructions that leave the block, call the kernel or
 * change state that later blocks would inherit. */
#include "train/measure/screen.h"

static reason screen_category(const instruction *decoded)
{
    switch (decoded->info.meta.category) {
    case ZYDIS_CATEGORY_SYSCALL:
        return REASON_SYSTEM_CALL;
    case ZYDIS_CATEGORY_INTERRUPT:
        return decoded->info.mnemonic == ZYDIS_MNEMONIC_INT ? REASON_SYSTEM_CALL : REASON_SYSTEM;
    case ZYDIS_CATEGORY_STRINGOP:
        return REASON_STRING;
    case ZYDIS_CATEGORY_X87_ALU:
    case ZYDIS_CATEGORY_FCMOV:
    case ZYDIS_CATEGORY_MMX:
    case ZYDIS_CATEGORY_AMD3DNOW:
        return REASON_X87_OR_MMX;
    case ZYDIS_CATEGORY_CET:
        return decoded->info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ? REASON_NONE : REASON_SYSTEM;
    case ZYDIS_CATEGORY_AMX_TILE:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_CLZERO:
    case ZYDIS_CATEGORY_ENQCMD:
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_KEYLOCKER:
    case ZYDIS_CATEGORY_KEYLOCKER_WIDE:
    case ZYDIS_CATEGORY_MPX:
    case ZYDIS_CATEGORY_PADLOCK:
    case ZYDIS_CATEGORY_PKU:
    case ZYDIS_CATEGORY_PT:
    case ZYDIS_CATEGORY_RDPID:
    case ZYDIS_CATEGORY_RDPRU:
    case ZYDIS_CATEGORY_RDRAND:
    case ZYDIS_CATEGORY_RDSEED:
    case ZYDIS_CATEGORY_RDWRFSGS:
    case ZYDIS_CATEGORY_SEGOP:
    case ZYDIS_CATEGORY_SERIALIZE:
    case ZYDIS_CATEGORY_SGX:
    case ZYDIS_CATEGORY_SYSRET:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_TSX_LDTRK:
    case ZYDIS_CATEGORY_UINTR:
    case ZYDIS_CATEGORY_VTX:
    case ZYDIS_CATEGORY_WAITPKG:
    case ZYDIS_CATEGORY_XSAVE:
    case ZYDIS_CATEGORY_XSAVEOPT:
        return REASON_SYSTEM;
    default:
        return REASON_NONE;
    }
}

/* System instructions that Zydis files among ordinary ones. */
static bool is_system(const ZydisDecodedInstruction *info)
{
    switch (info->meta.isa_set) {
    case ZYDIS_ISA_SET_CLFSH:
    case ZYDIS_ISA_SET_FXSAVE:
    case ZYDIS_ISA_SET_FXSAVE64:
    case ZYDIS_ISA_SET_LWP:
    case ZYDIS_ISA_SET_MCOMMIT:
    case ZYDIS_ISA_SET_MONITOR:
    case ZYDIS_ISA_SET_MONITORX:
    case ZYDIS_ISA_SET_RTM:
        return true;
    default:
        break;
    }
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_CLI:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_STD:
    case ZYDIS_MNEMONIC_STI:
    case ZYDIS_MNEMONIC_VLDMXCSR:
        return true;
    default:
        return info->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED;
    }
}

static reason screen_registers(const instruction *decoded)
{
    for (size_t i = 0; i < decoded->info.operand_count; i++) {
        if (decoded->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegisterClass class = ZydisRegisterGetClass(decoded->operands[i].reg.value);
        if (class == ZYDIS_REGCLASS_X87 || class == ZYDIS_REGCLASS_MMX)
            return REASON_X87_OR_MMX;
        if (class == ZYDIS_REGCLASS_SEGMENT)
            return REASON_SYSTEM;
    }
    return REASON_NONE;
}

/* Intel and AMD disagree on the length of a branch with an operand-size prefix. */
static bool branches_to_next(const ZydisDecodedInstruction *info)
{
    return (info->meta.category == ZYDIS_CATEGORY_COND_BR ||
            info->meta.category == ZYDIS_CATEGORY_UNCOND_BR) &&
           info->raw.imm[0].is_relative && info->raw.imm[0].value.s == 0 &&
           !(info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE);
}

reason screen_instruction(const instruction *decoded)
{
    reason why = screen_category(decoded);
    if (why)
        return why;
    if (is_system(&decoded->info))
        return REASON_SYSTEM;
    if (transfers_control(decoded) && !branches_to_next(&decoded->info))
        return REASON_BRANCH;
    return screen_registers(decoded);
}
