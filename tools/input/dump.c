/* Turns a dump into assembly: its bytes where it shows them, and otherwise its instructions. */
#include "input/dump.h"

#include "common/memory.h"
#include "input/symbols.h"

#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The digits in an address of xxd and `hexdump -C`. */
enum { DUMP_ADDRESS = 8 };

typedef struct dump_line {
    uint64_t address;
    bool marked;  /* as only a tool would: "0x10:", "10 <f+16>:" or "00000010" */
    bool grouped; /* bytes may stand in pairs, in order */
    text_span rest;
} dump_line;

static text_span take_digits(text_span *text)
{
    text_span digits = {text->start, 0};
    while (digits.size < text->size && isxdigit((uint8_t)digits.start[digits.size]))
        digits.size++;
    *text = text_drop(*text, digits.size);
    return digits;
}

static uint64_t value_of(text_span digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size; i++)
        value = value << 4 | (uint64_t)((digits.start[i] & 15) + 9 * (digits.start[i] > '9'));
    return value;
}

static bool read_address(text_span text, dump_line *line)
{
    (void)(text_take(&text, "=>") || text_take(&text, "->"));
    bool prefixed = text_take(&text, "0x");
    text_span digits = take_digits(&text);
    const char *close = text_starts(text, " <") ? memmem(text.start, text.size, ">:", 2) : NULL;
    if (close)
        text = text_drop(text, (size_t)(close + 1 - text.start));
    bool colon = text_starts(text, ":");
    bool padded = digits.size == DUMP_ADDRESS && text_starts(digits, "000") && !prefixed;
    *line = (dump_line){value_of(digits), prefixed || close || padded, padded && colon,
                        text_trim(text_drop(text, colon))};
    return digits.size && line->rest.size && (colon || (padded && text_starts(text, "  ")));
}

/* Takes the next byte or group of bytes. A listing's instruction follows a tab, and a dump's
 * characters follow two spaces. */
static text_span take_bytes(dump_line *line)
{
    text_span rest = line->rest;
    bool prefixed = text_take(&rest, "0x");
    text_span digits = take_digits(&rest);
    bool whole = !rest.size || isblank((uint8_t)*rest.start);
    if (!whole || !(digits.size == 2 || prefixed || (line->grouped && digits.size == 4)))
        return (text_span){0};
    bool ends = line->grouped ? text_starts(rest, "  ") : !prefixed && text_starts(rest, "\t");
    line->rest = ends ? (text_span){"", 0} : text_trim(rest);
    return digits;
}

bool is_dump(const input_source *source)
{
    size_t addressed = 0;
    size_t plain = 0;
    text_lines lines = text_lines_of(source->data, source->size);
    for (text_span text; text_next_line(&lines, &text);) {
        dump_line line;
        if (!read_address(text, &line))
            plain += text.size != 0;
        else if (line.marked || take_bytes(&line).size)
            return true;
        else
            addressed++;
        if (text_starts(text, "Disassembly of section"))
            return true;
    }
    return addressed > 2 && !plain;
}

/* A direct branch shows its target's address, and perhaps "<name+offset>". */
static void put_instruction(FILE *out, text_span code, const uint64_t range[2])
{
    const char *note = memchr(code.start, '<', code.size);
    code = text_trim((text_span){code.start, note ? (size_t)(note - code.start) : code.size});
    text_span operand = code;
    text_span mnemonic = text_take_word(&operand);
    text_take(&operand, "0x");
    text_span digits = take_digits(&operand);
    uint64_t target = value_of(digits);
    if (!is_branch_mnemonic(mnemonic) || !digits.size ||
        (operand.size && !text_starts(operand, " ")))
        fwrite(code.start, 1, code.size, out);
    else
        fprintf(out, "%.*s %s%" PRIx64, (int)mnemonic.size, mnemonic.start,
                target >= range[0] && target <= range[1] ? ".L" : "at_", target);
}

/* Only a line with a label or an instruction is given its number. */
static bool put_code(FILE *out, dump_line line, const uint64_t range[2])
{
    text_span bytes = take_bytes(&line);
    if (!bytes.size) {
        fprintf(out, ".L%" PRIx64 ": ", line.address);
        put_instruction(out, line.rest, range);
    }
    for (const char *before = "0: .byte "; bytes.size; bytes = take_bytes(&line)) {
        if (bytes.size != 2 && !line.grouped)
            return false;
        for (size_t i = 0; i + 1 < bytes.size; i += 2, before = ",")
            fprintf(out, "%s0x%.2s", before, bytes.start + i);
    }
    return true;
}

/* objdump heads a function with "ADDRESS <name>:", and gdb with a sentence. */
static text_span name_in_heading(text_span text)
{
    if (text_take(&text, "Dump of assembler code for function") && text_ends(text, ":"))
        return (text_span){text.start, text.size - 1};
    if (take_digits(&text).size && text_take(&text, " <") && text_ends(text, ">:") &&
        !text_starts(text, "."))
        return (text_span){text.start, text.size - 2};
    return (text_span){0};
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Static functions may share a name, and then get their lines' numbers too. */
static void put_heading(FILE *out, text_span name, size_t line, void **seen)
{
    char *unique = text_format("%.*s", (int)name.size, name.start);
    while (*(char **)allocated(tsearch(unique, seen, compare_names)) != unique) {
        char *longer = text_format("%s.%zu", unique, line);
        free(unique);
        unique = longer;
    }
    name = (text_span){unique, strlen(unique)};
    fputs(".type ", out);
    put_quoted_name(out, name);
    fputs(", @function; ", out);
    put_quoted_name(out, name);
    fputc(':', out);
}

bool write_dump(FILE *out, const input_source *source)
{
    uint64_t range[2] = {UINT64_MAX, 0};
    text_lines lines = text_lines_of(source->data, source->size);
    dump_line line;
    for (text_span text; text_next_line(&lines, &text);) {
        if (read_address(text, &line)) {
            range[0] = line.address < range[0] ? line.address : range[0];
            range[1] = line.address > range[1] ? line.address : range[1];
        }
    }
    lines = text_lines_of(source->data, source->size);
    void *names = NULL;
    uint64_t last = 0;
    const char *problem = NULL;
    for (text_span text; !problem && text_next_line(&lines, &text); fputc('\n', out)) {
        text_span name = name_in_heading(text);
        if (name.size)
            put_heading(out, name, lines.number, &names);
        if (name.size || text_starts(text, "Disassembly of section"))
            last = 0;
        if (name.size || !read_address(text, &line))
            continue;
        if (line.address < last)
            problem = "the dump's addresses go backwards; in gdb, use /s in place of /m";
        else if (!put_code(out, line, range))
            problem = "this dump shows words; dump single bytes";
        last = line.address;
    }
    tdestroy(names, free);
    return !problem || source_fail(source, lines.number, "%s", problem);
}
