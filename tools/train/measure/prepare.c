/* Turns a block's bytes into a program for the sandbox. */
#include "train/measure/prepare.h"

#include "train/measure/arena.h"
#include "train/measure/loop.h"
#include "train/measure/screen.h"

#include <string.h>

enum { FS_PREFIX = 0x64, GLOBAL_SLOTS = 64, SLOT_SIZE = 64 };

/* What the instructions so far have done. */
typedef struct scan {
    unsigned used;
    int64_t globals[GLOBAL_SLOTS]; /* distinct rip-relative targets, from the block's start */
    size_t global_count;
} scan;

static bool add_patch(program *prepared, patch change)
{
    if (prepared->patch_count == PATCH_LIMIT)
        return false;
    prepared->patches[prepared->patch_count++] = change;
    return true;
}

/* Each distinct global gets a cache line, since the block's own address is unknown. */
static uint16_t slot_for(scan *seen, int64_t target)
{
    size_t slot = 0;
    while (slot < seen->global_count && seen->globals[slot] != target)
        slot++;
    if (slot == GLOBAL_SLOTS)
        slot = (uint64_t)target % GLOBAL_SLOTS;
    else if (slot == seen->global_count)
        seen->globals[seen->global_count++] = target;
    return (uint16_t)(slot * SLOT_SIZE);
}

static bool add_patches(program *prepared, scan *seen, const instruction *decoded, size_t offset)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    uint16_t end = offset + info->length;
    bool fits = true;
    for (size_t i = 0; i < info->raw.prefix_count; i++)
        if (info->raw.prefixes[i].value == FS_PREFIX)
            fits &= add_patch(prepared, (patch){PATCH_FS_PREFIX, offset + i, end, 0});
    if (info->attributes & ZYDIS_ATTRIB_IS_RELATIVE && info->raw.disp.size) {
        uint16_t slot = slot_for(seen, end + info->raw.disp.value);
        fits &= add_patch(prepared,
                          (patch){PATCH_RIP_RELATIVE, offset + info->raw.disp.offset, end, slot});
    }
    return fits;
}

static bool may_not_fault(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return true;
    default:
        return info->meta.category == ZYDIS_CATEGORY_PREFETCH ||
               info->avx.mask.mode > ZYDIS_MASK_MODE_DISABLED;
    }
}

static void add_quiet_access(program *prepared, const instruction *decoded)
{
    for (size_t i = 0; i < decoded->info.operand_count_visible; i++) {
        const ZydisDecodedOperandMem *address = &decoded->operands[i].mem;
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            prepared->quiet_access_count < QUIET_ACCESS_LIMIT)
            prepared->quiet_accesses[prepared->quiet_access_count++] = (quiet_access){
                general_register(address->base), general_register(address->index), address->scale,
                address->base == ZYDIS_REGISTER_RIP ? ARENA_GLOBALS : (int)address->disp.value};
    }
}

static bool jumps_to_start(const instruction *decoded, size_t end)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    return info->meta.category != ZYDIS_CATEGORY_CALL && info->raw.imm[0].is_relative &&
           info->raw.imm[0].value.s == -(int64_t)end;
}

reason program_prepare(program *prepared, const uint8_t *code, size_t size, bool close_loop)
{
    memset(prepared, 0, offsetof(program, code));
    prepared->is_loop = close_loop;
    if (size == 0)
        return REASON_BAD_HEX;
    if (size > BLOCK_LIMIT)
        return REASON_TOO_LONG;
    memcpy(prepared->code, code, size);
    prepared->size = size;

    scan seen = {0};
    instruction decoded;
    for (size_t offset = 0; offset < size; offset += decoded.info.length) {
        if (!instruction_decode(code + offset, size - offset, &decoded))
            return REASON_INVALID;
        prepared->instructions++;
        if (offset + decoded.info.length == size && jumps_to_start(&decoded, size)) {
            prepared->is_loop = true;
            return loop_find_control(prepared);
        }
        reason why = screen_instruction(&decoded);
        if (why)
            return why;
        if (!add_patches(prepared, &seen, &decoded, offset))
            return REASON_TOO_LONG;
        if (may_not_fault(&decoded.info))
            add_quiet_access(prepared, &decoded);
        prepared->accesses_memory |= accesses_memory(&decoded);
        prepared->moves_stack |= registers_written(&decoded) >> RSP & 1;
        seen.used |= registers_used(&decoded);
    }
    return close_loop ? loop_close(prepared, seen.used) : REASON_NONE;
}
