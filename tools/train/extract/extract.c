/* Cuts functions into straight-line blocks that can be timed. */
#include "train/extract/extract.h"

#include "input/input.h"
#include "train/distinct.h"
#include "train/instruction.h"

typedef struct harvest {
    block_list *list;
    distinct_set seen;
} harvest;

static void keep(harvest *found, const uint8_t *start, const uint8_t *end)
{
    if (start < end && distinct_add(&found->seen, start, end - start))
        blocks_add(found->list, start, end - start);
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
    const uint8_t *start = code;
    while (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, end - code, &info))) {
        if (ends_block(&info)) {
            keep(found, start, code);
            start = code + info.length;
        }
        code += info.length;
    }
    keep(found, start, code);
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

bool extract_blocks(char *const *paths, size_t count, block_list *list)
{
    harvest found = {.list = list};
    bool read =
        input_read(paths, count, &(input_options){.consume = cut_function, .context = &found});
    distinct_free(&found.seen);
    return read;
}
