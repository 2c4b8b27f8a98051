/* Parses a profile's text into memory that the caller provides, and adds up repeated functions. */
#include "branch/profile.h"
#include "fail.h"

#include <ctype.h>
#include <string.h>

/* So that a branch's two ways can always be added. */
static const uint64_t count_limit = INT64_MAX;

/* The most that a text can hold of each thing. */
typedef struct capacity {
    size_t functions, sites, counts, slots;
} capacity;

typedef struct word {
    const char *text;
    size_t length;
} word;

typedef struct parser {
    const char *next, *line_end, *end;
    size_t line;
    bc_profile *profile;
    bc_function_profile *function; /* the one being read, just past the profile's last */
    bool open;                     /* between a header and its "end" */
    size_t *slots;                 /* open addressing: a function's place plus 1, or 0 */
    size_t slot_count;
    char *strings;
    bc_error *error;
} parser;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static capacity capacity_for(const char *text, size_t size)
{
    capacity room = {.functions = 1, .sites = 1, .counts = 2};
    for (size_t i = 1; i < size; i++) {
        bool starts_word = is_blank(text[i - 1]) || is_line_end(text[i - 1]);
        room.functions += starts_word && text[i] == 'f';
        room.sites += starts_word && (text[i] == 'b' || text[i] == 's');
        room.counts += starts_word && text[i] >= '0' && text[i] <= '9';
    }
    room.slots = 2 * room.functions;
    return room;
}

size_t bc_profile_space(const char *text, size_t size)
{
    capacity room = capacity_for(text, size);
    return sizeof(bc_profile) + (room.functions * sizeof(bc_function_profile)) +
           (room.sites * sizeof(bc_site_counts)) + (room.counts * sizeof(uint64_t)) +
           (room.slots * sizeof(size_t)) + size + 1;
}

/* Empty at the end of the line. */
static word next_word(parser *in)
{
    while (in->next < in->line_end && is_blank(*in->next))
        in->next++;
    const char *start = in->next;
    while (in->next < in->line_end && !is_blank(*in->next))
        in->next++;
    return (word){start, (size_t)(in->next - start)};
}

static bool word_is(word found, const char *text)
{
    return found.length == strlen(text) && !memcmp(found.text, text, found.length);
}

static bool parse_number(word digits, unsigned base, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < digits.length; i++) {
        unsigned char c = digits.text[i];
        unsigned digit = c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
        if (!isxdigit(c) || digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return digits.length > 0;
}

static bool parse_count(word digits, uint64_t *count)
{
    return parse_number(digits, 10, count) && *count <= count_limit;
}

/* NULL after a bad escape. */
static const char *parse_string(parser *in, word escaped)
{
    if (!escaped.length)
        return "";
    const char *string = in->strings;
    for (size_t i = 0; i < escaped.length; i++) {
        uint64_t byte = (uint8_t)escaped.text[i];
        if (byte == '%') {
            if (i + 2 >= escaped.length ||
                !parse_number((word){escaped.text + i + 1, 2}, 16, &byte))
                return NULL;
            i += 2;
        }
        if (!byte)
            return NULL;
        *in->strings++ = (char)byte;
    }
    in->strings++;
    return string;
}

static bc_status refuse(const parser *in, const char *problem)
{
    return bc_fail(in->error, BC_ERROR_FORMAT, in->line, "%s", problem);
}

static void add_count(uint64_t *total, uint64_t more)
{
    *total = *total + more < count_limit ? *total + more : count_limit;
}

/* Adds the function just read to an earlier one, and takes back its room. */
static bool merge(bc_profile *profile, bc_function_profile *into, const bc_function_profile *from)
{
    if (into->site_count != from->site_count)
        return false;
    add_count(&into->calls, from->calls);
    for (size_t i = 0; i < from->site_count; i++) {
        bc_site_counts *site = &profile->sites[into->sites + i - profile->sites];
        if (site->ways != from->sites[i].ways)
            return false;
        add_count(&site->mispredicted, from->sites[i].mispredicted);
        uint64_t *counts = &profile->counts[site->counts - profile->counts];
        for (uint32_t way = 0; way < site->ways; way++)
            add_count(&counts[way], from->sites[i].counts[way]);
        profile->count_count -= site->ways;
    }
    profile->site_count -= from->site_count;
    return true;
}

static bc_status finish_function(parser *in)
{
    const bc_function_profile *fresh = in->function;
    if (!fresh)
        return BC_OK;
    in->function = NULL;
    size_t slot =
        bc_hash_text(bc_hash_text(fresh->hash, fresh->name), fresh->file) % in->slot_count;
    for (; in->slots[slot]; slot = (slot + 1) % in->slot_count) {
        bc_function_profile *known = &in->profile->functions[in->slots[slot] - 1];
        if (known->hash == fresh->hash && !strcmp(known->name, fresh->name) &&
            !strcmp(known->file, fresh->file))
            return merge(in->profile, known, fresh)
                       ? BC_OK
                       : refuse(in, "the function above appeared earlier with other sites");
    }
    in->slots[slot] = ++in->profile->function_count;
    return BC_OK;
}

static bc_status parse_function(parser *in)
{
    bc_status status = finish_function(in);
    if (status != BC_OK)
        return status;
    bc_function_profile function = {.sites = in->profile->sites + in->profile->site_count};
    function.name = parse_string(in, next_word(in));
    if (!function.name || !parse_number(next_word(in), 16, &function.hash) ||
        !parse_count(next_word(in), &function.calls) ||
        !(function.file = parse_string(in, next_word(in))))
        return refuse(in, "expected 'function NAME HASH CALLS [FILE]'");
    in->function = &in->profile->functions[in->profile->function_count];
    *in->function = function;
    return BC_OK;
}

static bc_status add_site(parser *in, uint32_t ways, uint64_t mispredicted)
{
    if (!in->function)
        return refuse(in, "a site comes before any function");
    bc_profile *profile = in->profile;
    profile->sites[profile->site_count++] =
        (bc_site_counts){.ways = ways,
                         .counts = profile->counts + profile->count_count,
                         .mispredicted = mispredicted};
    profile->count_count += ways;
    in->function->site_count++;
    return BC_OK;
}

static bc_status parse_branch(parser *in)
{
    uint64_t executed, taken, mispredicted;
    if (!parse_number(next_word(in), 10, &executed) || !parse_count(next_word(in), &taken) ||
        !parse_count(next_word(in), &mispredicted))
        return refuse(in, "expected 'branch EXECUTED TAKEN MISPREDICTED'");
    if (taken > executed || mispredicted > executed)
        return refuse(in, "a branch is taken or mispredicted more often than it is executed");
    if (executed - taken > count_limit)
        return refuse(in, "a count is 2^63 or more");
    uint64_t *counts = in->profile->counts + in->profile->count_count;
    counts[0] = executed - taken;
    counts[1] = taken;
    return add_site(in, 2, mispredicted);
}

static bc_status parse_switch(parser *in)
{
    uint64_t mispredicted, count;
    uint64_t executed = 0;
    uint32_t ways = 0;
    word digits = next_word(in);
    if (parse_count(digits, &mispredicted))
        while (parse_count(digits = next_word(in), &count)) {
            in->profile->counts[in->profile->count_count + ways++] = count;
            add_count(&executed, count);
        }
    if (digits.length || ways < 3)
        return refuse(in, "expected 'switch MISPREDICTED' and three or more counts");
    if (mispredicted > executed)
        return refuse(in, "a switch is mispredicted more often than it is executed");
    return add_site(in, ways, mispredicted);
}

static bc_status parse_header(parser *in, word keyword)
{
    uint64_t version;
    if (!word_is(keyword, BC_PROFILE_MAGIC) || !parse_count(next_word(in), &version) || !version)
        return refuse(in, "not a branch profile: expected '" BC_PROFILE_MAGIC " 1'");
    if (version > 1)
        return bc_fail(in->error, BC_ERROR_VERSION, in->line,
                       "the profile was written by a later release");
    in->open = true;
    return BC_OK;
}

static bc_status parse_statement(parser *in, word keyword)
{
    if (!in->open)
        return parse_header(in, keyword);
    if (word_is(keyword, "branch"))
        return parse_branch(in);
    if (word_is(keyword, "switch"))
        return parse_switch(in);
    if (word_is(keyword, "function"))
        return parse_function(in);
    if (!word_is(keyword, "end"))
        return refuse(in, "expected 'function', 'branch', 'switch' or 'end'");
    in->open = false;
    return finish_function(in);
}

static bool next_line(parser *in)
{
    if (in->line) {
        in->next = in->line_end;
        in->next += in->next < in->end && *in->next == '\r';
        in->next += in->next < in->end && *in->next == '\n';
    }
    if (in->next == in->end)
        return false;
    in->line++;
    if (!in->open && in->end - in->next >= 3 && !memcmp(in->next, "\xef\xbb\xbf", 3))
        in->next += 3;
    in->line_end = in->next;
    while (in->line_end < in->end && !is_line_end(*in->line_end))
        in->line_end++;
    return true;
}

static parser start_parser(const char *text, size_t size, bc_profile *profile, bc_error *error)
{
    capacity room = capacity_for(text, size);
    profile->functions = (bc_function_profile *)(profile + 1);
    profile->sites = (bc_site_counts *)(profile->functions + room.functions);
    profile->counts = (uint64_t *)(profile->sites + room.sites);
    size_t *slots = (size_t *)(profile->counts + room.counts);
    return (parser){.next = text,
                    .end = text + size,
                    .profile = profile,
                    .slots = slots,
                    .slot_count = room.slots,
                    .strings = (char *)(slots + room.slots),
                    .error = error};
}

bc_status bc_profile_read(const char *text, size_t size, bc_profile *profile, bc_error *error)
{
    parser in = start_parser(text, size, profile, error);
    bool empty = true;
    while (next_line(&in)) {
        word keyword = next_word(&in);
        if (!keyword.length || keyword.text[0] == '#')
            continue;
        empty = false;
        bc_status status = parse_statement(&in, keyword);
        if (status != BC_OK)
            return status;
        if (next_word(&in).length)
            return refuse(&in, "too many words on the line");
    }
    if (empty)
        return refuse(&in, "the profile is empty");
    return in.open ? refuse(&in, "the profile is cut short: it has no 'end'") : BC_OK;
}
