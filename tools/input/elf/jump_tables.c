/* Finds the targets of indirect jumps. A table is data that the function addresses and whose
 * entries, 64-bit addresses or 32-bit distances from its start or from a label, lead back into the
 * function. */
#include "common/instruction.h"
#include "common/memory.h"
#include "input/elf/lift.h"

#include <stdlib.h>
#include <string.h>

enum { LOOK_BACK = 12, MOST_ENTRIES = 1 << 16, MOST_READS = 1 << 20, MOST_CANDIDATES = 256 };

typedef struct jump_table {
    uint64_t address;
    unsigned entry_size;
    ZydisRegister base; /* that the address is put in */
    size_t mention;     /* the instruction that does so */
    uint64_t origin;    /* of its distances */
} jump_table;

typedef struct table_search {
    function_lifter *lifter;
    jump_table *tables; /* in the order that the code mentions them */
    uint64_t *starts;   /* sorted */
    size_t count, capacity, reads;
} table_search;

static instruction decode_fully(const elf_instruction *code)
{
    instruction full = {0};
    return instruction_decode(code->bytes, code->length, &full) ? full : (instruction){0};
}

static bool read_entry(const elf_image *image, const jump_table *table, size_t index,
                       uint64_t *target)
{
    uint64_t address = table->address + index * table->entry_size;
    const uint8_t *bytes = image_bytes(image, address, table->entry_size);
    const elf_relocation *relocation = image_relocation(image, address);
    if (!bytes || (relocation && relocation->name))
        return false;
    if (relocation) {
        *target = relocation->target - (relocation->relative ? address - table->address : 0);
        return relocation->relative == (table->entry_size == 4);
    }
    int32_t distance;
    memcpy(&distance, bytes, sizeof distance);
    *target = table->origin + (uint64_t)(int64_t)distance;
    if (table->entry_size == 8)
        memcpy(target, bytes, sizeof *target);
    return true;
}

static elf_instruction *entry_target(const function_lifter *lifter, const jump_table *table,
                                     size_t index, bool *valid)
{
    uint64_t address = 0;
    *valid = read_entry(lifter->image, table, index, &address);
    elf_instruction *target = *valid ? lifter_find(lifter, address) : NULL;
    if (target) {
        *valid = target->address == address;
        return *valid ? target : NULL;
    }
    /* An impossible case leads to the function's end, and an unlikely one to a cold part. */
    const elf_extent *other = image_extent(lifter->image, address);
    *valid &= lifter_find(lifter, address - 1) || (other && other->kind == EXTENT_COLD_PART);
    return NULL;
}

static bool mentions_address(const elf_instruction *code)
{
    return code->field && !code->name && !jumps_directly(code) && code->flow != BC_FLOW_CALL;
}

/* The first label whose address the function takes, as in `goto *(&&first + table[i])`; or 0. */
static uint64_t first_label(const function_lifter *lifter)
{
    for (size_t i = 0; i < lifter->count; i++) {
        const elf_instruction *code = &lifter->instructions[i];
        if (mentions_address(code) && code->target != lifter->instructions->address &&
            lifter_part(lifter, code->target))
            return code->target;
    }
    return 0;
}

static void collect_tables(table_search *search)
{
    uint64_t label = first_label(search->lifter);
    for (size_t i = 0; i < search->lifter->count; i++) {
        const elf_instruction *code = &search->lifter->instructions[i];
        if (!mentions_address(code))
            continue;
        for (unsigned size = 4; size <= 8; size += 4) {
            jump_table table = {code->target, size, ZYDIS_REGISTER_NONE, i, code->target};
            bool valid;
            entry_target(search->lifter, &table, 0, &valid);
            if (!valid && label && size == 4 && !lifter_part(search->lifter, code->target)) {
                table.origin = label;
                entry_target(search->lifter, &table, 0, &valid);
            }
            if (!valid)
                continue;
            instruction full = decode_fully(code);
            if (full.info.mnemonic == ZYDIS_MNEMONIC_LEA)
                table.base = full.operands[0].reg.value;
            search->tables =
                reserve(search->tables, &search->capacity, search->count + 1, sizeof table);
            search->tables[search->count++] = table;
        }
    }
}

/* What the instructions before a jump say of its table. */
typedef struct table_use {
    bool indexed;
    ZydisRegister base;
    size_t entries;
} table_use;

static table_use find_use(const function_lifter *lifter, size_t jump)
{
    table_use use = {.entries = MOST_ENTRIES};
    bool guarded = false;
    for (size_t back = 0; back <= LOOK_BACK && back <= jump; back++) {
        const elf_instruction *code = &lifter->instructions[jump - back];
        instruction full = decode_fully(code);
        const ZydisDecodedOperand *last =
            &full.operands[full.info.operand_count_visible > 1 ? 1 : 0];
        if (guarded && full.info.mnemonic == ZYDIS_MNEMONIC_CMP) {
            if (last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && (uint16_t)last->imm.value.u)
                use.entries = (size_t)(uint16_t)last->imm.value.u + 1;
            break;
        }
        if (back && code->flow != BC_FLOW_NEXT) {
            if (guarded || full.info.mnemonic != ZYDIS_MNEMONIC_JNBE)
                break;
            guarded = true;
        }
        if (!use.indexed && !guarded && last->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            last->mem.index && last->mem.scale >= 4) {
            use.indexed = true;
            use.base = last->mem.base;
        }
    }
    use.indexed |= use.entries < MOST_ENTRIES;
    return use;
}

/* The last table put in the register, which loops do far ahead; or else the last mentioned. */
static const jump_table *choose_table(const table_search *search, size_t before, table_use use)
{
    for (size_t back = 1; use.base && back <= search->count && back <= MOST_CANDIDATES; back++) {
        const jump_table *table = &search->tables[(before + search->count - back) % search->count];
        if (table->base == use.base)
            return table;
    }
    return before ? &search->tables[before - 1] : NULL;
}

static void add_table_edges(table_search *search, size_t jump, const jump_table *table,
                            size_t entries)
{
    function_lifter *lifter = search->lifter;
    size_t next = count_through(search->starts, search->count, sizeof(uint64_t), table->address);
    if (next < search->count &&
        (search->starts[next] - table->address) / table->entry_size < entries)
        entries = (search->starts[next] - table->address) / table->entry_size;
    bool valid = true;
    for (size_t i = 0; i < entries && valid && search->reads++ < MOST_READS; i++) {
        elf_instruction *target = entry_target(lifter, table, i, &valid);
        /* Until blocks are numbered, `block` remembers the last jump that reached the target. */
        if (!target || target->block == jump + 1)
            continue;
        target->block = (uint32_t)jump + 1;
        lifter->table_edges = reserve(lifter->table_edges, &lifter->table_edge_capacity,
                                      lifter->table_edge_count + 1, sizeof(table_edge));
        lifter->table_edges[lifter->table_edge_count++] =
            (table_edge){(uint32_t)jump, (uint32_t)(target - lifter->instructions)};
    }
}

void find_jump_tables(function_lifter *lifter)
{
    size_t jump = 0;
    while (jump < lifter->count && lifter->instructions[jump].flow != BC_FLOW_INDIRECT_JUMP)
        jump++;
    table_search search = {.lifter = lifter};
    if (jump < lifter->count)
        collect_tables(&search);
    if (!search.count)
        return;
    search.starts = allocate(search.count, sizeof *search.starts);
    for (size_t i = 0; i < search.count; i++)
        search.starts[i] = search.tables[i].address;
    qsort(search.starts, search.count, sizeof *search.starts, compare_addresses);
    for (size_t before = 0; jump < lifter->count; jump++) {
        if (lifter->instructions[jump].flow != BC_FLOW_INDIRECT_JUMP)
            continue;
        while (before < search.count && search.tables[before].mention <= jump)
            before++;
        table_use use = find_use(lifter, jump);
        const jump_table *table = choose_table(&search, before, use);
        /* Otherwise it is a tail call, unless it goes to labels' addresses, as interpreters do. */
        if (table && (use.indexed || jump - table->mention <= LOOK_BACK ||
                      (table->entry_size == 8 && table->base)))
            add_table_edges(&search, jump, table, use.entries);
    }
    free(search.tables);
    free(search.starts);
}
