/* Reads branch traces. Beside "0x40fc96 1" it takes what other tracers and spreadsheets write:
 * no 0x, commas, semicolons, tabs or quotes, t and n for outcomes, comments and a heading. */
#include "blockcost/branch/trace.h"

#include <ctype.h>
#include <error.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { HEADING_LINES = 8, ADDRESS_DIGITS = 16 };

/* clang-format off */
static const uint8_t digit_plus_one[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16,
    ['a'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

static const char *skip_separators(const char *text)
{
    return text + strspn(text, " \t,;|\"'");
}

/* Returns the end of the digits, or NULL if they are no address. */
static inline const char *parse_address(const char *text, uint64_t *address)
{
    if (text[0] == '0' && (text[1] | 0x20) == 'x')
        text += 2;
    const char *start = text;
    uint64_t value = 0;
    for (unsigned digit; (digit = digit_plus_one[(uint8_t)*text]); text++)
        value = (value * 16) + digit - 1;
    *address = value;
    return text == start || text - start > ADDRESS_DIGITS ? NULL : text;
}

static const char *parse_outcome(const char *text, bool *taken)
{
    static const char *const words[][2] = {
        {"0", "1"}, {"n", "t"}, {"nt", "t"}, {"false", "true"}, {"not-taken", "taken"}};
    size_t length = strcspn(text, " \t,;|\"'#\n");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        for (int outcome = 0; outcome < 2; outcome++)
            if (strlen(words[i][outcome]) == length &&
                !strncasecmp(words[i][outcome], text, length)) {
                *taken = outcome;
                return text + length;
            }
    return NULL;
}

static bool at_line_end(const char *text)
{
    return *text == '\n' || *text == '#';
}

/* Returns NULL, or what is wrong. */
static const char *parse_loose_line(const char *text, bc_branch *branch)
{
    text = parse_address(text, &branch->address);
    if (!text || (skip_separators(text) == text && !at_line_end(text)))
        return "expected a branch's address, in at most 16 hex digits";
    text = parse_outcome(skip_separators(text), &branch->taken);
    if (!text)
        return "expected 1 (taken) or 0 (not taken) after the address";
    return at_line_end(skip_separators(text)) ? NULL : "expected only an address and an outcome";
}

/* A heading's first word may be all hex letters, but not as many as an address has. */
static bool starts_with_address(const char *text)
{
    enum { LONGEST_WORD = 6 };
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    return !isalpha((uint8_t)text[digits]) &&
           (digits > LONGEST_WORD || (digits && isdigit((uint8_t)*skip_separators(text + digits))));
}

/* Returns whether the line held a branch. */
static bool read_loose_line(trace_reader *reader, bc_branch *branch)
{
    const char *text = skip_separators(reader->next);
    reader->next = (const char *)rawmemchr(text, '\n') + 1;
    if (at_line_end(text))
        return false;
    const char *problem = parse_loose_line(text, branch);
    bool heading = !reader->started && reader->line <= HEADING_LINES && !isdigit((uint8_t)*text) &&
                   !starts_with_address(text);
    if (problem && !strncmp(text, "BZh", 3))
        problem = "the trace is compressed; pipe it through bzcat";
    else if (problem && heading)
        return false;
    if (problem) {
        error(0, 0, "%s:%" PRIu64 ": %s", reader->lines.name, reader->line, problem);
        reader->failed = true;
    }
    return !problem;
}

static inline bool read_line(trace_reader *reader, bc_branch *branch)
{
    reader->line++;
    const char *text = parse_address(reader->next, &branch->address);
    if (!text || text[0] != ' ' || (text[1] | 1) != '1' || text[2] != '\n')
        return read_loose_line(reader, branch);
    branch->taken = text[1] == '1';
    reader->next = text + 3;
    return true;
}

bool trace_open(trace_reader *reader, const char *path)
{
    *reader = (trace_reader){0};
    return lines_open(&reader->lines, path);
}

size_t trace_read(trace_reader *reader, bc_branch *branches, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && !reader->failed) {
        if (reader->next == reader->end) {
            size_t size;
            const char *batch = lines_next_batch(&reader->lines, &size);
            if (!batch)
                break;
            reader->next = batch;
            reader->end = batch + size;
        }
        if (read_line(reader, &branches[count])) {
            reader->started = true;
            count++;
        }
    }
    return reader->failed ? 0 : count;
}

bool trace_close(trace_reader *reader)
{
    return lines_close(&reader->lines) && !reader->failed;
}
