/* A record as one line of text:
 *
 *     bc1:STRING,STRING,...,:NUMBERS:CODE.
 *
 * In strings, an unsafe byte is "%" and two base-64 digits. The code is in unpadded base 64.
 * Numbers are written as in source maps: five bits to a base-64 digit, the lowest first, with the
 * sixth bit set on all but the last. They are the plain fields, then each array's count and items.
 * Version 2 adds parameters, sources, placements and cases; a record with none is of version 1.
 */
#include "fail.h"
#include "record.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION = 2, LONGEST_NUMBER = 13, MORE = 32 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* A digit's value plus one, or 0. */
#define RUN2(c, v) [c] = (v), [(c) + 1] = ((v) + 1)
#define RUN8(c, v)                                                                                 \
    RUN2(c, v), RUN2((c) + 2, (v) + 2), RUN2((c) + 4, (v) + 4), RUN2((c) + 6, (v) + 6)
#define RUN10(c, v) RUN8(c, v), RUN2((c) + 8, (v) + 8)
#define RUN26(c, v) RUN8(c, v), RUN8((c) + 8, (v) + 8), RUN10((c) + 16, (v) + 16)
static const uint8_t digit_values[256] = {RUN26('A', 1), RUN26('a', 27), RUN10('0', 53), ['-'] = 63,
                                          ['_'] = 64};

static char *put_number(char *out, uint64_t number)
{
    for (; number >= MORE; number /= MORE)
        *out++ = digits[MORE + number % MORE];
    *out++ = digits[number];
    return out;
}

static char *put_signed(char *out, uint64_t number)
{
    return put_number(out, (number << 1) ^ -(number >> 63));
}

static char *put_string(char *out, const bc_string *string)
{
    for (uint32_t i = 0; i < string->length; i++) {
        unsigned char byte = (unsigned char)string->text[i];
        if (digit_values[byte] || byte == '.' || byte == '/' || byte == '$') {
            *out++ = (char)byte;
        } else {
            *out++ = '%';
            *out++ = digits[byte / 64];
            *out++ = digits[byte % 64];
        }
    }
    *out++ = ',';
    return out;
}

static char *put_code(char *out, const uint8_t *code, size_t size)
{
    size_t i = 0;
    for (; i + 3 <= size; i += 3) {
        uint32_t bits = (uint32_t)code[i] << 16 | (uint32_t)code[i + 1] << 8 | code[i + 2];
        *out++ = digits[bits >> 18];
        *out++ = digits[bits >> 12 & 63];
        *out++ = digits[bits >> 6 & 63];
        *out++ = digits[bits & 63];
    }
    if (i < size) {
        uint32_t bits = (uint32_t)code[i] << 16 | (i + 1 < size ? (uint32_t)code[i + 1] << 8 : 0);
        for (size_t digit = 0; digit <= size - i; digit++)
            *out++ = digits[bits >> (18 - 6 * digit) & 63];
    }
    return out;
}

static char *put_graph(char *out, const bc_record *record)
{
    out = put_number(out, record->block_count);
    for (uint32_t i = 0; i < record->block_count; i++) {
        const bc_block *block = &record->blocks[i];
        out = put_number(out, (uint64_t)block->size * 2 + (block->trips != 0));
        if (block->trips)
            out = put_number(out, block->trips);
    }
    out = put_number(out, record->edge_count);
    uint64_t from = 0;
    for (uint32_t i = 0; i < record->edge_count; i++) {
        const bc_edge *edge = &record->edges[i];
        out = put_signed(out, (edge->from - from) * 4 + edge->kind);
        from = edge->from;
        out = put_signed(out, edge->to - from);
        /* Probabilities are fractions of a power of two, and end in many zero bits. */
        unsigned zeros = edge->weight ? (unsigned)__builtin_ctzll(edge->weight) : 0;
        out = put_number(out, edge->weight >> zeros);
        if (edge->weight)
            out = put_number(out, zeros);
    }
    out = put_number(out, record->site_count);
    for (uint32_t i = 0; i < record->site_count; i++) {
        const bc_site *site = &record->sites[i];
        out = put_number(out, (uint64_t)site->block * 2 + site->unpredictable);
        out = put_number(out, site->executed);
        out = put_number(out, site->taken);
        out = put_number(out, site->mispredicted);
    }
    return out;
}

static char *put_annotations(char *out, const bc_record *record)
{
    out = put_number(out, record->reference_count);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < record->reference_count; i++) {
        const bc_reference *reference = &record->references[i];
        out = put_number(out, reference->offset - offset);
        out = put_number(out, bc_string_of(reference->symbol)->number);
        out = put_signed(out, (uint64_t)reference->addend);
        offset = reference->offset;
    }
    out = put_number(out, record->line_count);
    bc_line last = {0};
    for (uint32_t i = 0; i < record->line_count; i++) {
        const bc_line *line = &record->lines[i];
        out = put_number(out, line->offset - last.offset);
        out = put_number(out, bc_string_of(line->file)->number);
        out = put_signed(out, (uint64_t)line->line - last.line);
        last = *line;
    }
    return out;
}

static char *put_additions(char *out, const bc_record *record)
{
    out = put_number(out, record->parameter_count);
    for (uint32_t i = 0; i < record->parameter_count; i++) {
        const bc_parameter_name *parameter = &record->parameters[i];
        out = put_number(out, parameter->argument);
        out = put_number(out, (uint32_t)parameter->field + 1U);
        out = put_number(out, bc_string_of(parameter->name)->number);
    }
    out = put_number(out, record->source_count);
    for (uint32_t i = 0; i < record->source_count; i++) {
        uint64_t halves[2];
        memcpy(halves, record->sources[i].md5, sizeof halves);
        out = put_number(out, bc_string_of(record->sources[i].file)->number);
        out = put_number(put_number(out, halves[0]), halves[1]);
    }
    out = put_number(out, record->placement_count);
    bc_placement last = {0};
    for (uint32_t i = 0; i < record->placement_count; i++) {
        out = put_number(out, record->placements[i].offset - last.offset);
        out = put_signed(out, record->placements[i].address - last.address);
        last = record->placements[i];
    }
    out = put_number(out, record->case_count);
    for (const bc_case *entry = record->cases; entry < record->cases + record->case_count; entry++)
        out = put_number(put_number(put_number(out, entry->block), entry->index), entry->to);
    return out;
}

static size_t longest_text(const bc_record *record)
{
    size_t items = (size_t)record->block_count + record->edge_count + record->site_count +
                   record->reference_count + record->line_count + record->parameter_count +
                   record->source_count + record->placement_count + record->case_count;
    size_t size = (items + 8) * 4 * LONGEST_NUMBER + (size_t)record->code_size * 2;
    for (uint32_t i = 0; i < record->storage->string_count; i++)
        size += (size_t)record->storage->strings[i]->length * 3 + 1;
    return size;
}

bc_status bc_record_write(bc_record *record, const char **text, size_t *size)
{
    bc_record_name(record, record->name, record->file, record->cpu);
    bc_status status = bc_record_check(record);
    if (status != BC_OK)
        return status;
    struct bc_record_storage *storage = record->storage;
    free(storage->text);
    storage->text = malloc(longest_text(record));
    if (!storage->text)
        return BC_ERROR_MEMORY;

    char *out = stpcpy(storage->text, "bc");
    bool additions = record->parameter_count || record->source_count || record->placement_count ||
                     record->case_count;
    *out++ = additions ? '2' : '1';
    *out++ = ':';
    for (uint32_t i = 0; i < storage->string_count; i++)
        out = put_string(out, storage->strings[i]);
    *out++ = ':';
    out = put_number(out, bc_string_of(record->name)->number);
    out = put_number(out, bc_string_of(record->file)->number);
    out = put_number(out, bc_string_of(record->cpu)->number);
    out = put_number(out, record->line);
    out = put_number(out, record->linkage * 4U + record->avx512 * 2U + record->profiled);
    out = put_number(out, record->calls);
    out = put_number(out, record->profile_state);
    out = put_annotations(put_graph(out, record), record);
    if (additions)
        out = put_additions(out, record);
    *out++ = ':';
    out = stpcpy(put_code(out, record->code, record->code_size), ".");
    *text = storage->text;
    *size = (size_t)(out - storage->text);
    return BC_OK;
}

typedef struct reader {
    const char *at, *end;
    bc_record *record;
    bool damaged;
} reader;

static bool accept(reader *in, char wanted)
{
    bool found = in->at < in->end && *in->at == wanted;
    in->at += found;
    return found;
}

static unsigned get_digit(reader *in)
{
    unsigned value = in->at < in->end ? digit_values[(unsigned char)*in->at] : 0;
    if (value == 0) {
        in->damaged = true;
        return 0;
    }
    in->at++;
    return value - 1;
}

static inline uint64_t get_number(reader *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 5) {
        unsigned digit = get_digit(in);
        number |= (uint64_t)(digit % MORE) << shift;
        if (digit < MORE)
            return number;
    }
    in->damaged = true;
    return 0;
}

static uint64_t get_signed(reader *in)
{
    uint64_t number = get_number(in);
    return (number >> 1) ^ -(number & 1);
}

static uint32_t narrow(reader *in, uint64_t number)
{
    in->damaged |= number > UINT32_MAX;
    return (uint32_t)number;
}

static const char *get_name(reader *in)
{
    uint64_t number = get_number(in);
    const struct bc_record_storage *storage = in->record->storage;
    if (storage && number < storage->string_count)
        return storage->strings[number]->text;
    in->damaged = true;
    return "";
}

/* `buffer` has room for the whole text. */
static void get_strings(reader *in, char *buffer)
{
    for (uint32_t number = 0; !in->damaged && !accept(in, ':'); number++) {
        size_t length = 0;
        while (in->at < in->end && *in->at != ',') {
            unsigned byte = (unsigned char)*in->at++;
            in->damaged |= byte <= ' ' || byte > '~';
            if (byte == '%') {
                byte = get_digit(in) * 64;
                byte += get_digit(in);
                in->damaged |= byte == 0 || byte > UINT8_MAX;
            }
            buffer[length++] = (char)byte;
        }
        const char *text = bc_record_intern(in->record, buffer, length);
        in->damaged |= !accept(in, ',') || !text || bc_string_of(text)->number != number;
    }
}

/* The code is the last field, and is needed before the blocks. */
static size_t get_code(reader *in, uint8_t *code)
{
    const char *colon = memchr(in->at, ':', (size_t)(in->end - in->at));
    if (!colon || in->end[-1] != '.') {
        in->damaged = true;
        return 0;
    }
    const unsigned char *at = (const unsigned char *)colon + 1;
    const unsigned char *end = (const unsigned char *)in->end - 1;
    size_t size = 0;
    unsigned all = 0; /* a byte that is no digit sets bits above the sixth */
    for (; end - at >= 4; at += 4) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 4; i++) {
            all |= digit_values[at[i]] - 1U;
            bits = bits << 6 | (digit_values[at[i]] - 1U);
        }
        for (size_t i = 0; i < 3; i++)
            code[size++] = (uint8_t)(bits >> (16 - 8 * i));
    }
    for (uint32_t bits = 0, count = 0; at < end; at++) {
        all |= digit_values[*at] - 1U;
        bits = bits << 6 | (digit_values[*at] - 1U);
        if ((count += 6) >= 8)
            code[size++] = (uint8_t)(bits >> (count -= 8));
    }
    in->damaged |= all >= 64;
    in->end = colon;
    return size;
}

static void get_blocks(reader *in, const uint8_t *code, size_t size)
{
    bc_record *record = in->record;
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        uint64_t packed = get_number(in);
        uint32_t block = bc_record_add_block(record);
        if (record->status != BC_OK || packed / 2 > size - record->code_size) {
            in->damaged = true;
            return;
        }
        bc_record_add_code(record, code + record->code_size, packed / 2);
        record->blocks[block].trips = packed & 1 ? narrow(in, get_number(in)) : 0;
    }
    in->damaged |= record->code_size != size;
}

static void get_edges_and_sites(reader *in)
{
    bc_edge edge = {0};
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        uint64_t packed = get_signed(in) + (uint64_t)edge.from * 4;
        edge.from = narrow(in, packed / 4);
        edge.kind = (bc_edge_kind)(packed % 4);
        edge.to = narrow(in, edge.from + get_signed(in));
        edge.weight = get_number(in);
        if (edge.weight)
            edge.weight <<= get_number(in) % 64;
        bc_record_add_edge(in->record, edge);
    }
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        uint64_t packed = get_number(in);
        bc_site site = {.block = narrow(in, packed / 2), .unpredictable = packed & 1};
        site.executed = get_number(in);
        site.taken = get_number(in);
        site.mispredicted = get_number(in);
        bc_record_add_site(in->record, site);
    }
}

static void get_annotations(reader *in)
{
    bc_reference reference = {0};
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        reference.offset = narrow(in, reference.offset + get_number(in));
        reference.symbol = get_name(in);
        reference.addend = (int64_t)get_signed(in);
        bc_record_add_reference(in->record, reference);
    }
    bc_line line = {0};
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        line.offset = narrow(in, line.offset + get_number(in));
        line.file = get_name(in);
        line.line = narrow(in, line.line + get_signed(in));
        bc_record_add_line(in->record, line);
    }
}

static void get_additions(reader *in)
{
    bc_record *record = in->record;
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        bc_parameter_name parameter = {.argument = narrow(in, get_number(in))};
        parameter.field = (int32_t)(narrow(in, get_number(in)) - 1U);
        parameter.name = get_name(in);
        bc_record_add_parameter(record, parameter);
    }
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        bc_source source = {.file = get_name(in)};
        uint64_t halves[2];
        halves[0] = get_number(in);
        halves[1] = get_number(in);
        memcpy(source.md5, halves, sizeof halves);
        bc_record_add_source(record, source);
    }
    bc_placement placement = {0};
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        placement.offset = narrow(in, placement.offset + get_number(in));
        placement.address += get_signed(in);
        bc_record_add_placement(record, placement);
    }
    for (uint64_t count = get_number(in); count && !in->damaged; count--) {
        bc_case entry = {.block = narrow(in, get_number(in))};
        entry.index = narrow(in, get_number(in));
        entry.to = narrow(in, get_number(in));
        bc_record_add_case(record, entry);
    }
}

static void get_record(reader *in, unsigned version, char *buffer)
{
    bc_record *record = in->record;
    get_strings(in, buffer);
    size_t code_size = get_code(in, (uint8_t *)buffer);
    record->name = get_name(in);
    record->file = get_name(in);
    record->cpu = get_name(in);
    record->line = narrow(in, get_number(in));
    uint32_t flags = narrow(in, get_number(in));
    record->linkage = (bc_linkage)(flags / 4);
    record->avx512 = flags & 2;
    record->profiled = flags & 1;
    record->calls = get_number(in);
    record->profile_state = (bc_profile_state)narrow(in, get_number(in));
    get_blocks(in, (uint8_t *)buffer, code_size);
    get_edges_and_sites(in);
    get_annotations(in);
    if (version >= 2)
        get_additions(in);
    in->damaged |= in->at != in->end || bc_record_check(record) != BC_OK;
}

bc_status bc_record_parse(bc_record *record, const char *text, size_t size, bc_error *error)
{
    bc_record_clear(record);
    reader in = {.at = text, .end = text + size, .record = record};
    unsigned version = 0;
    if (accept(&in, 'b') && accept(&in, 'c'))
        while (in.at < in.end && *in.at >= '0' && *in.at <= '9' && version < 1000)
            version = version * 10 + (unsigned)(*in.at++ - '0');
    if (version == 0 || !accept(&in, ':'))
        return bc_fail(error, BC_ERROR_FORMAT, 0, "not a function record");
    if (version > VERSION)
        return bc_fail(
            error, BC_ERROR_VERSION, 0,
            "the function record is of version %u, and this release reads up to version %d",
            version, VERSION);
    char *buffer = malloc(size);
    if (buffer)
        get_record(&in, version, buffer);
    bool exhausted = !buffer || record->status == BC_ERROR_MEMORY;
    free(buffer);
    if (!exhausted && !in.damaged)
        return BC_OK;
    bc_record_clear(record);
    if (exhausted)
        return bc_fail(error, BC_ERROR_MEMORY, 0, "out of memory");
    return bc_fail(error, BC_ERROR_FORMAT, 0, "the function record is %s",
                   text[size - 1] == '.' ? "damaged" : "cut short");
}
