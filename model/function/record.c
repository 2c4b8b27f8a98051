/* Builds function records. */
#include "record.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = 1 << 28, FIRST_BUCKETS = 64 };

static bool fail(bc_record *record, bc_status status)
{
    if (record->status == BC_OK)
        record->status = status;
    return false;
}

static inline bool ready(bc_record *record)
{
    if (!record->storage)
        record->storage = calloc(1, sizeof *record->storage);
    return record->storage ? record->status == BC_OK : fail(record, BC_ERROR_MEMORY);
}

/* `array` is the address of a pointer to items. */
static bool grow(bc_record *record, void *array, uint32_t *capacity, size_t count, size_t item_size)
{
    if (count > MOST_ITEMS)
        return fail(record, BC_ERROR_LIMIT);
    void *old;
    memcpy((void *)&old, array, sizeof old);
    void *items = realloc(old, (count * 2 + 16) * item_size);
    if (!items)
        return fail(record, BC_ERROR_MEMORY);
    memcpy(array, (void *)&items, sizeof items);
    *capacity = (uint32_t)(count * 2 + 16);
    return true;
}

#define RESERVE(record, array, count)                                                              \
    (ready(record) && ((count) <= (record)->storage->capacity.array ||                             \
                       grow(record, (void *)&(record)->array, &(record)->storage->capacity.array,  \
                            count, sizeof *(record)->array)))

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i += 8) {
        uint64_t word = 0;
        if (length >= 8) {
            size_t left = length - i < 8 ? length - i : 8;
            memcpy(&word, text + i + left - 8, 8);
            word >>= 8 * (8 - left);
        } else {
            for (size_t j = length; j--;)
                word = word << 8 | (unsigned char)text[j];
        }
        hash = (hash ^ (hash >> 32) ^ word) * 0x9e3779b97f4a7c15;
    }
    return (uint32_t)(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 32);
}

static uint32_t *find_bucket(const struct bc_record_storage *storage, const char *text,
                             size_t length, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        uint32_t *bucket = &storage->buckets[i & (storage->bucket_count - 1)];
        if (*bucket == 0)
            return bucket;
        const bc_string *string = storage->strings[*bucket - 1];
        if (string->hash == hash && string->length == length &&
            memcmp(string->text, text, length) == 0)
            return bucket;
    }
}

static bool make_room_for_string(bc_record *record)
{
    struct bc_record_storage *storage = record->storage;
    if (storage->string_count == storage->capacity.strings &&
        !grow(record, (void *)&storage->strings, &storage->capacity.strings, storage->string_count,
              sizeof *storage->strings))
        return false;
    if (storage->string_count * 2 < storage->bucket_count)
        return true;
    uint32_t count = storage->bucket_count ? storage->bucket_count * 4 : FIRST_BUCKETS;
    uint32_t *buckets = bc_arena_take(&storage->arena, count * sizeof *buckets);
    if (!buckets)
        return fail(record, BC_ERROR_MEMORY);
    storage->buckets = memset(buckets, 0, count * sizeof *buckets);
    storage->bucket_count = count;
    for (uint32_t i = 0; i < storage->string_count; i++) {
        const bc_string *string = storage->strings[i];
        *find_bucket(storage, string->text, string->length, string->hash) = i + 1;
    }
    return true;
}

const char *bc_record_intern(bc_record *record, const char *text, size_t length)
{
    if (length > MOST_ITEMS)
        fail(record, BC_ERROR_LIMIT);
    if (!ready(record) || !make_room_for_string(record))
        return NULL;
    struct bc_record_storage *storage = record->storage;
    uint32_t hash = hash_text(text, length);
    uint32_t *bucket = find_bucket(storage, text, length, hash);
    if (*bucket == 0) {
        bc_string *string = bc_arena_take(&storage->arena, sizeof *string + length + 1);
        if (!string) {
            fail(record, BC_ERROR_MEMORY);
            return NULL;
        }
        *string = (bc_string){storage->string_count, (uint32_t)length, hash};
        memcpy(string->text, text, length);
        string->text[length] = '\0';
        storage->strings[storage->string_count] = string;
        *bucket = ++storage->string_count;
    }
    return storage->strings[*bucket - 1]->text;
}

static const char *intern(bc_record *record, const char *text)
{
    const char *copy = bc_record_intern(record, text ? text : "", text ? strlen(text) : 0);
    return copy ? copy : "";
}

void bc_record_name(bc_record *record, const char *name, const char *file, const char *cpu)
{
    record->name = intern(record, name);
    record->file = intern(record, file);
    record->cpu = intern(record, cpu);
}

uint32_t bc_record_add_block(bc_record *record)
{
    if (!RESERVE(record, blocks, record->block_count + 1))
        return 0;
    record->blocks[record->block_count] = (bc_block){.offset = record->code_size};
    return record->block_count++;
}

void bc_record_add_code(bc_record *record, const uint8_t *code, size_t size)
{
    if (record->block_count == 0)
        fail(record, BC_ERROR_ARGUMENT);
    if (size == 0 || !RESERVE(record, code, record->code_size + size))
        return;
    memcpy(record->code + record->code_size, code, size);
    record->code_size += (uint32_t)size;
    record->blocks[record->block_count - 1].size += (uint32_t)size;
}

void bc_record_add_edge(bc_record *record, bc_edge edge)
{
    if (RESERVE(record, edges, record->edge_count + 1))
        record->edges[record->edge_count++] = edge;
}

void bc_record_add_reference(bc_record *record, bc_reference reference)
{
    uint32_t count = record->reference_count;
    if (count && reference.offset < record->references[count - 1].offset)
        fail(record, BC_ERROR_ARGUMENT);
    reference.symbol = intern(record, reference.symbol);
    if (RESERVE(record, references, count + 1))
        record->references[record->reference_count++] = reference;
}

void bc_record_add_line(bc_record *record, bc_line line)
{
    const bc_line *last = record->line_count ? &record->lines[record->line_count - 1] : NULL;
    if (last && line.offset < last->offset)
        fail(record, BC_ERROR_ARGUMENT);
    if (last && line.file && (line.file == last->file || strcmp(line.file, last->file) == 0)) {
        if (line.line == last->line)
            return;
        line.file = last->file;
    } else {
        line.file = intern(record, line.file);
    }
    if (RESERVE(record, lines, record->line_count + 1))
        record->lines[record->line_count++] = line;
}

void bc_record_add_site(bc_record *record, bc_site site)
{
    if (RESERVE(record, sites, record->site_count + 1))
        record->sites[record->site_count++] = site;
}

void bc_record_add_parameter(bc_record *record, bc_parameter_name parameter)
{
    parameter.name = intern(record, parameter.name);
    if (RESERVE(record, parameters, record->parameter_count + 1))
        record->parameters[record->parameter_count++] = parameter;
}

void bc_record_add_source(bc_record *record, bc_source source)
{
    source.file = intern(record, source.file);
    if (RESERVE(record, sources, record->source_count + 1))
        record->sources[record->source_count++] = source;
}

void bc_record_add_placement(bc_record *record, bc_placement placement)
{
    uint32_t count = record->placement_count;
    const bc_placement *last = count ? &record->placements[count - 1] : NULL;
    if (last && placement.offset < last->offset)
        fail(record, BC_ERROR_ARGUMENT);
    if (last && placement.address - last->address == placement.offset - last->offset)
        return;
    if (RESERVE(record, placements, (size_t)count + 1) && record->placements)
        record->placements[record->placement_count++] = placement;
}

void bc_record_add_case(bc_record *record, bc_case entry)
{
    if (record->case_count && entry.block < record->cases[record->case_count - 1].block)
        fail(record, BC_ERROR_ARGUMENT);
    if (RESERVE(record, cases, record->case_count + 1))
        record->cases[record->case_count++] = entry;
}

void bc_record_clear(bc_record *record)
{
    struct bc_record_storage *storage = record->storage;
    *record = (bc_record){.code = record->code,
                          .blocks = record->blocks,
                          .edges = record->edges,
                          .references = record->references,
                          .lines = record->lines,
                          .sites = record->sites,
                          .parameters = record->parameters,
                          .sources = record->sources,
                          .placements = record->placements,
                          .cases = record->cases,
                          .storage = storage};
    if (storage) {
        bc_arena_clear(storage->arena);
        storage->string_count = 0;
        storage->bucket_count = 0;
    }
}

void bc_record_free(bc_record *record)
{
    if (record->storage) {
        bc_arena_free(record->storage->arena);
        free((void *)record->storage->strings);
        free(record->storage->text);
        free(record->storage);
    }
    free(record->code);
    free(record->blocks);
    free(record->edges);
    free(record->references);
    free(record->lines);
    free(record->sites);
    free(record->cases);
    free(record->placements);
    free(record->sources);
    free(record->parameters);
    *record = (bc_record){0};
}

const bc_line *bc_record_line_at(const bc_record *record, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = record->line_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (record->lines[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &record->lines[low - 1] : NULL;
}

bc_status bc_record_check(const bc_record *record)
{
    if (record->status != BC_OK)
        return record->status;
    bool sound = record->linkage <= BC_LINKAGE_WEAK && record->profile_state <= BC_PROFILE_ABSENT;
    for (uint32_t i = 0; i < record->edge_count; i++) {
        const bc_edge *edge = &record->edges[i];
        sound &= edge->from < record->block_count && edge->kind <= BC_EDGE_UNWIND &&
                 (edge->to < record->block_count || edge->to == BC_NONE);
    }
    for (uint32_t i = 0; i < record->site_count; i++)
        sound &= record->sites[i].block < record->block_count;
    for (uint32_t i = 0; i < record->case_count; i++)
        sound &= record->cases[i].block < record->block_count;
    return sound ? BC_OK : BC_ERROR_ARGUMENT;
}
