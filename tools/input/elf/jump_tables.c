/* A jump table is data that the function addresses and whose entries lead back into the function.
 * They are addresses, or distances from the table's start or from a label. */
#include "input/elf/jump_tables.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LOOK_BACK = 12, MOST_ENTRIES = 1 << 16, MOST_READS = 1 << 20, MOST_CANDIDATES = 256 };

/* Records keep the entries of tables up to this long, so that a constant can pick one. */
enum { MOST_CASES = 32 };

typedef struct jump_table {
    uint64_t address;
    unsigned entry_size;
    bool relative;
    uint8_t base;    /* the register that the address is put in, or BC_SLOT_NONE */
    size_t mention;  /* the instruction that does so */
    uint64_t origin; /* of its distances */
} jump_table;

typedef struct table_search {
    function_lifter *lifter;
    jump_table *tables; /* in the order that the code mentions them */
    uint64_t *starts;   /* sorted */
    size_t count, capacity, reads;
} table_search;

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
        return relocation->relative == table->relative &&
               relocation->wide == (table->entry_size == 8);
    }
    int32_t narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    *target = (uint64_t)(int64_t)narrow;
    if (table->entry_size == 8)
        memcpy(target, bytes, sizeof *target);
    *target += table->origin;
    return true;
}

static placed_instruction *entry_target(const function_lifter *lifter, const jump_table *table,
                                        size_t index, bool *valid)
{
    uint64_t address = 0;
    *valid = read_entry(lifter->image, table, index, &address);
    placed_instruction *target = *valid ? lifter_find(lifter, address) : NULL;
    if (target) {
        *valid = target->address == address;
        return *valid ? target : NULL;
    }
    /* An impossible case leads to the function's end, and an unlikely one to a cold part. */
    const elf_extent *other = image_extent(lifter->image, address);
    *valid &= lifter_find(lifter, address - 1) || (other && other->kind == EXTENT_COLD_PART);
    return NULL;
}

static bool mentions_address(const placed_instruction *code)
{
    return code->field && !code->name && !jumps_directly(code) && code->flow != BC_FLOW_CALL;
}

/* The first label whose address the function takes, as in `goto *(&&first + table[i])`; or 0. */
static uint64_t first_label(const function_lifter *lifter)
{
    for (size_t i = 0; i < lifter->notable_count; i++) {
        const placed_instruction *code = lifter_notable(lifter, i);
        if (mentions_address(code) && code->target != lifter->instructions->address &&
            lifter_part(lifter, code->target))
            return code->target;
    }
    return 0;
}

/* Notes the table at `address`, if its first entry is sound in one of the formats. Wide distances
 * come first, since half of one reads as a narrow distance. */
static void try_table(table_search *search, size_t mention, uint64_t address, uint64_t label)
{
    const elf_image *image = search->lifter->image;
    if (!image_section(image, address))
        return;
    const uint8_t base = BC_SLOT_NONE;
    const jump_table formats[] = {{address, 8, true, base, mention, address},
                                  {address, 4, true, base, mention, address},
                                  {address, 8, false, base, mention, 0},
                                  {address, 4, true, base, mention, label}};
    size_t count =
        sizeof formats / sizeof *formats - (!label || lifter_part(search->lifter, address));
    bool valid = false;
    for (size_t i = 0; i < count && !valid; i++) {
        entry_target(search->lifter, &formats[i], 0, &valid);
        if (!valid)
            continue;
        search->tables =
            reserve(search->tables, &search->capacity, search->count + 1, sizeof(jump_table));
        jump_table *table = &search->tables[search->count++];
        bc_instruction code = describe(image, &search->lifter->instructions[mention]);
        *table = formats[i];
        if (code.target < BC_REGISTERS && !code.access_size)
            table->base = code.target;
    }
}

/* The large code model loads a table's address, or its distance from the GOT, as a constant. */
static void try_constant(table_search *search, size_t mention)
{
    const elf_image *image = search->lifter->image;
    const placed_instruction *code = &search->lifter->instructions[mention];
    uint64_t constant;
    memcpy(&constant, code->bytes + code->length - sizeof constant, sizeof constant);
    try_table(search, mention, constant, 0);
    for (size_t i = 0; i < image->section_count; i++)
        if (!strncmp(image->sections[i].name, ".got", 4))
            try_table(search, mention, image->sections[i].address + constant, 0);
}

static void collect_tables(table_search *search)
{
    const elf_image *image = search->lifter->image;
    uint64_t label = first_label(search->lifter);
    for (size_t i = 0; i < search->lifter->count; i++) {
        const placed_instruction *code = &search->lifter->instructions[i];
        if (mentions_address(code))
            try_table(search, i, code->target, label);
        else if (code->length > sizeof(uint64_t) && !code->field && !image->object &&
                 describe(image, code).right == BC_OPERAND_WIDE_IMMEDIATE)
            try_constant(search, i);
    }
}

/* What the instructions before a jump say of its table. */
typedef struct table_use {
    bool indexed;
    uint8_t base;
    size_t entries;
} table_use;

static table_use find_use(const function_lifter *lifter, size_t jump)
{
    table_use use = {.base = BC_SLOT_NONE, .entries = MOST_ENTRIES};
    bool guarded = false;
    for (size_t back = 0; back <= LOOK_BACK && back <= jump; back++) {
        bc_instruction whole = describe(lifter->image, &lifter->instructions[jump - back]);
        const bc_instruction *code = &whole;
        if (guarded && code->operation == BC_OP_COMPARE) {
            if (code->right == BC_OPERAND_IMMEDIATE && (uint16_t)code->immediate)
                use.entries = (size_t)(uint16_t)code->immediate + 1;
            break;
        }
        if (back && code->flow != BC_FLOW_NEXT) {
            if (guarded || code->operation != BC_OP_BRANCH ||
                code->condition != (BC_IF_BELOW_OR_EQUAL ^ 1))
                break;
            guarded = true;
        }
        if (!use.indexed && !guarded && code->right == BC_OPERAND_MEMORY && code->scale >= 4) {
            use.indexed = true;
            use.base = code->base;
        }
    }
    use.indexed |= use.entries < MOST_ENTRIES;
    return use;
}

/* The last table put in the register, which loops do far ahead; or else the last mentioned. */
static const jump_table *choose_table(const table_search *search, size_t before, table_use use)
{
    for (size_t back = 1;
         use.base != BC_SLOT_NONE && back <= search->count && back <= MOST_CANDIDATES; back++) {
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
    bool valid = true, numbered = entries <= MOST_CASES;
    for (size_t i = 0; i < entries && valid && search->reads++ < MOST_READS; i++) {
        placed_instruction *target = entry_target(lifter, table, i, &valid);
        /* Until blocks are numbered, `block` remembers the last jump that reached the target. */
        bool repeated = target && target->block == jump + 1;
        if (!target || (repeated && !numbered))
            continue;
        target->block = (uint32_t)jump + 1;
        lifter->table_edges = reserve(lifter->table_edges, &lifter->table_edge_capacity,
                                      lifter->table_edge_count + 1, sizeof(table_edge));
        lifter->table_edges[lifter->table_edge_count++] =
            (table_edge){(uint32_t)jump, (uint32_t)(target - lifter->instructions),
                         numbered ? (uint32_t)i : BC_NONE, repeated};
    }
}

void find_jump_tables(function_lifter *lifter)
{
    size_t first = 0;
    while (first < lifter->notable_count &&
           lifter_notable(lifter, first)->flow != BC_FLOW_INDIRECT_JUMP)
        first++;
    table_search search = {.lifter = lifter};
    if (first < lifter->notable_count)
        collect_tables(&search);
    if (!search.count)
        return;
    search.starts = allocate(search.count, sizeof *search.starts);
    for (size_t i = 0; i < search.count; i++)
        search.starts[i] = search.tables[i].address;
    qsort(search.starts, search.count, sizeof *search.starts, compare_addresses);
    for (size_t i = first, before = 0; i < lifter->notable_count; i++) {
        size_t jump = lifter->notable[i];
        if (lifter->instructions[jump].flow != BC_FLOW_INDIRECT_JUMP)
            continue;
        while (before < search.count && search.tables[before].mention <= jump)
            before++;
        table_use use = find_use(lifter, jump);
        const jump_table *table = choose_table(&search, before, use);
        /* Otherwise it is a tail call, unless it goes to labels' addresses, as interpreters do. */
        if (table && (use.indexed || jump - table->mention <= LOOK_BACK ||
                      (!table->relative && table->base != BC_SLOT_NONE)))
            add_table_edges(&search, jump, table, use.entries);
    }
    free(search.tables);
    free(search.starts);
}
