/* Splits the code that was counted for a side into regions, and notes the decisions in each. */
#include "blockcost/diff/regions.h"

#include "common/instruction.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const decision_names[DECISION_COUNT] = {
    "vector width", "gathers",   "scatters",
    "spills",       "reloads",   "conditional moves",
    "branches",     "divisions", "fused multiply-adds",
    "calls",
};

enum { NEIGHBOURS = 2 };

/* Of its region's cycles, below which a block's instructions explain nothing. */
static const double least_share = 5e-4;

static bool has_frame_pointer(const bc_record *record)
{
    static const uint8_t move[] = {0x48, 0x89, 0xe5}; /* mov %rsp, %rbp */
    return record->code_size &&
           memmem(record->code, record->code_size < 32 ? record->code_size : 32, move, sizeof move);
}

/* Scalar code too zeroes and copies whole registers, so only other packed work counts. */
static uint32_t vector_bits(const instruction *full, const char *mnemonic)
{
    bool plumbing = strstr(mnemonic, "xor") || strstr(mnemonic, "mov") ||
                    strstr(mnemonic, "andp") || strstr(mnemonic, "andnp") ||
                    strstr(mnemonic, "orp");
    const char *end = mnemonic + strlen(mnemonic) - 2;
    bool scalar = mnemonic[*mnemonic == 'v'] != 'p' &&
                  (!strcmp(end, "ss") || !strcmp(end, "sd") || strstr(mnemonic, "2si"));
    uint32_t widest = 0;
    for (int i = 0; i < full->info.operand_count_visible && !scalar; i++) {
        const ZydisDecodedOperand *operand = &full->operands[i];
        bool counts = !plumbing || operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        if (counts && operand->size >= 128 && operand->size > widest)
            widest = operand->size;
    }
    return widest;
}

static void note_decisions(uint32_t *decisions, const instruction *full, bool frame_pointer)
{
    const char *mnemonic = ZydisMnemonicGetString(full->info.mnemonic);
    uint32_t bits = vector_bits(full, mnemonic);
    if (bits > decisions[VECTOR_BITS])
        decisions[VECTOR_BITS] = bits;
    decisions[GATHERS] += strstr(mnemonic, "gather") != NULL;
    decisions[SCATTERS] += strstr(mnemonic, "scatter") != NULL;
    decisions[DIVISIONS] += strstr(mnemonic, "div") != NULL;
    decisions[FUSED_MULTIPLY_ADDS] += !strncmp(mnemonic, "vfm", 3) || !strncmp(mnemonic, "vfnm", 4);
    decisions[CONDITIONAL_MOVES] += full->info.meta.category == ZYDIS_CATEGORY_CMOV;
    decisions[BRANCHES] += full->info.meta.category == ZYDIS_CATEGORY_COND_BR;
    decisions[CALLS] += full->info.meta.category == ZYDIS_CATEGORY_CALL;
    for (int i = 0; i < full->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &full->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.index ||
            !(operand->mem.base == ZYDIS_REGISTER_RSP ||
              (frame_pointer && operand->mem.base == ZYDIS_REGISTER_RBP)))
            continue;
        decisions[SPILLS] += (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
        decisions[RELOADS] += (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    }
}

static void count_form(region *part, const char *form)
{
    size_t low = 0;
    size_t high = part->form_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(part->forms[middle].form, form) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == part->form_count || strcmp(part->forms[low].form, form) != 0) {
        part->forms =
            reserve(part->forms, &part->form_capacity, part->form_count + 1, sizeof(form_count));
        memmove(part->forms + low + 1, part->forms + low,
                (part->form_count++ - low) * sizeof(form_count));
        part->forms[low].count = 0;
        memcpy(part->forms[low].form, form, BC_FORM_NAME_SIZE);
    }
    part->forms[low].count++;
}

static void add_block(region *part, const costed_function *costed, uint32_t block,
                      bc_instruction *decoded)
{
    const bc_record *record = &costed->record;
    size_t count = decode_block(costed, block, decoded);
    bool frame_pointer = has_frame_pointer(record);
    uint32_t offset = record->blocks[block].offset;
    for (size_t i = 0; i < count; offset += decoded[i++].length) {
        char form[BC_FORM_NAME_SIZE] = "";
        bc_instruction_form(&decoded[i], form);
        count_form(part, form);
        instruction full;
        if (instruction_decode(record->code + offset, record->code_size - offset, &full))
            note_decisions(part->decisions, &full, frame_pointer);
    }
}

static void describe(region *part, source_place place, const bc_cost *cost)
{
    part->file = readable_path(place.file);
    part->line = place.line;
    part->bottleneck = cost->instructions ? bc_bound_name(cost->bottleneck) : "";
    part->cause = cost->instructions && cost->cause ? cost->cause : "";
}

static void describe_loop(region *part, const bc_record *record, const bc_loop_cost *loop)
{
    describe(part, loop_place(record, loop), &loop->cost);
    part->is_loop = true;
    part->depth = loop->depth;
    part->trips = loop->trips;
    part->basis = loop->basis;
    part->width = loop->width;
    part->cycles_per_source_iteration = loop->cycles_per_source_iteration;
}

static bool is_remainder(const bc_function_cost *cost, uint32_t index)
{
    const bc_loop_cost *loop = &cost->loops[index];
    for (uint32_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
         i < cost->loop_count && i <= index + NEIGHBOURS; i++) {
        const bc_loop_cost *wide = &cost->loops[i];
        if (wide->parent == loop->parent && wide->width > loop->width && loop->innermost &&
            wide->entries * wide->trips * wide->width >
                4 * loop->entries * loop->trips * loop->width)
            return true;
    }
    return false;
}

static void add_part(region_list *list, const costed_function *costed, double frequency)
{
    const bc_function_cost *cost = &costed->cost;
    size_t first = list->count;
    list->count += cost->loop_count;
    list->blocks += cost->block_count;
    list->regions = reserve(list->regions, &list->capacity, list->count, sizeof(region));
    region *outside = list->regions;
    region *loops = memset(outside + first, 0, cost->loop_count * sizeof(region));
    double penalty = bc_table_describe(costed->table)->mispredict_penalty;
    const bc_block_cost *dearest = NULL;
    for (uint32_t i = 0; i < cost->block_count; i++) {
        const bc_block_cost *block = &cost->blocks[i];
        region *part = block->loop == BC_NONE ? outside : &loops[block->loop];
        part->cycles += frequency * block->cycles;
        part->mispredict_cycles += frequency * block->mispredicts * penalty;
        if (part == outside && (!dearest || block->cycles > dearest->cycles))
            dearest = block;
    }
    bc_instruction *decoded = allocate(costed->record.code_size, sizeof *decoded);
    for (uint32_t i = 0; i < cost->block_count; i++) {
        const bc_block_cost *block = &cost->blocks[i];
        region *part = block->loop == BC_NONE ? outside : &loops[block->loop];
        if (frequency * block->cycles >= part->cycles * least_share)
            add_block(part, costed, i, decoded);
    }
    free(decoded);
    static const bc_block_cost no_code;
    if (!outside->file)
        describe(outside, function_place(&costed->record), &(dearest ? dearest : &no_code)->cost);
    for (uint32_t i = 0; i < cost->loop_count; i++) {
        const bc_loop_cost *loop = &cost->loops[i];
        describe_loop(&loops[i], &costed->record, loop);
        loops[i].entries = frequency * loop->entries;
        loops[i].parent = loop->parent == BC_NONE ? 0 : first + loop->parent;
        const bc_loop_cost *around = loop->parent == BC_NONE ? NULL : &cost->loops[loop->parent];
        loops[i].odds =
            around ? loop->entries / (around->entries * around->trips) : loops[i].entries;
        loops[i].remainder = is_remainder(cost, i);
    }
}

region_list find_regions(const diff_context *context, const side_total *total)
{
    region_list list = {allocate(1, sizeof(region)), 1, 1, 0};
    costed_function *costed = thread_scratch();
    for (size_t i = 0; i < total->part_count; i++) {
        const counted_part *part = &total->parts[i];
        cost_under(context, part->function, part->under, costed);
        add_part(&list, costed, part->frequency);
    }
    return list;
}

void region_free(region *part)
{
    free(part->file);
    free(part->forms);
}
