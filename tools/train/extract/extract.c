/* Cuts functions into straight-line blocks that can be timed. */
#include "train/extract/extract.h"

#include "common/distinct.h"
#include "input/input.h"
#include "train/measure/prepare.h"

typedef struct harvest {
    extraction *lists;
    distinct_set seen;
} harvest;

static void keep(harvest *found, block_list *list, const uint8_t *start, const uint8_t *end)
{
    if (start < end && distinct_add(&found->seen, start, end - start))
        blocks_add(list, start, end - start);
}

/* The body runs from `start` to `control`. */
static void keep_loop(harvest *found, const uint8_t *start, const uint8_t *control,
                      const uint8_t *end)
{
    program loop;
    reason why = program_prepare(&loop, start, end - start, false);
    if (why == REASON_UNCOUNTED_LOOP)
        why = program_prepare(&loop, start, control - start, true);
    if (!why)
        keep(found, &found->lists->loops, loop.code, loop.code + loop.size);
}

static bool ends_block(const ZydisDecodedInstruction *info)
{
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_UNCOND_BR:
        return true;
    default:
        return info->mnemonic == ZYDIS_MNEMONIC_UD2 || info->mnemonic == ZYDIS_MNEMONIC_HLT;
    }
}

/* A record's blocks run on through calls. */
static void cut_block(harvest *found, const uint8_t *code, const uint8_t *end)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction info;
    const uint8_t *start = code, *control = code;
    while (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, end - code, &info))) {
        const uint8_t *next = code + info.length;
        if (info.meta.category == ZYDIS_CATEGORY_COND_BR && info.raw.imm[0].value.s == start - next)
            keep_loop(found, start, control, next);
        if (ends_block(&info)) {
            keep(found, &found->lists->blocks, start, code);
            start = next;
        }
        bool compares = info.mnemonic == ZYDIS_MNEMONIC_CMP || info.mnemonic == ZYDIS_MNEMONIC_TEST;
        control = compares ? code : next;
        code = next;
    }
    keep(found, &found->lists->blocks, start, code);
}

static void cut_function(void *found, const input_function *function)
{
    const bc_record *record = function->record;
    for (size_t i = 0; i < record->block_count; i++) {
        const bc_block *piece = &record->blocks[i];
        if (piece->size)
            cut_block(found, record->code + piece->offset,
                      record->code + piece->offset + piece->size);
    }
}

bool extract_blocks(char *const *paths, size_t count, extraction *found)
{
    harvest state = {.lists = found};
    bool read =
        input_read(paths, count, &(input_options){.consume = cut_function, .context = &state});
    distinct_free(&state.seen);
    return read;
}

void extraction_free(extraction *found)
{
    blocks_free(&found->blocks);
    blocks_free(&found->loops);
}
