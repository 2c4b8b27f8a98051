/* Reads assembly by assembling it. The text is first annotated, line for line so that errors keep
 * their numbers: llvm-mca's markers become labels, and instructions get line information. */
#include "common/memory.h"
#include "input/dump.h"
#include "input/elf/image.h"
#include "input/process.h"
#include "input/symbols.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN_REGIONS = 64 };

typedef struct assembly_style {
    bool from_gcc, has_lines, names_syntax, looks_att;
} assembly_style;

typedef struct open_region {
    text_span name;
    size_t number;
} open_region;

typedef struct annotator {
    const input_source *source;
    assembly_style style;
    FILE *out;
    open_region open[MOST_OPEN_REGIONS];
    size_t open_count, region_count;
    bool demangled, quoting;
} annotator;

/* As in the demangled "{lambda(int)#1}". */
static bool is_ordinal(text_span text)
{
    return text.size > 2 && *text.start == '#' && isdigit((uint8_t)text.start[1]) &&
           memchr(text.start, '}', text.size < 4 ? text.size : 4);
}

/* Splits off a line's comment, and returns it. In Intel's own syntax a semicolon starts one, but
 * typed straight after an operand it more likely parts two instructions. */
static text_span take_comment(text_span *line, bool semicolons)
{
    bool quoted = false;
    for (size_t i = 0; i < line->size; i++) {
        char c = line->start[i];
        bool slashes = c == '/' && i + 1 < line->size && line->start[i + 1] == '/';
        bool semicolon = semicolons && c == ';' && (!i || isblank((uint8_t)line->start[i - 1]));
        if (c == '\\' || c == '\'') {
            i++;
        } else if (c == '"') {
            quoted = !quoted;
        } else if (!quoted && (c == '#' || slashes || semicolon) &&
                   !is_ordinal(text_drop(*line, i))) {
            text_span comment = {line->start + i, line->size - i};
            /* It may be inside a comment of the other kind, and hold its end. */
            if (text_contains(comment, "*/"))
                break;
            line->size = i;
            return comment;
        }
    }
    return (text_span){"", 0};
}

static assembly_style style_of(const input_source *source)
{
    assembly_style style = {0};
    text_lines lines = text_lines_of(source->data, source->size);
    for (text_span line; text_next_line(&lines, &line);) {
        take_comment(&line, true);
        text_span rest = line;
        text_span word = text_take_word(&rest);
        style.from_gcc |= (text_equals(word, ".ident") && text_starts(rest, "\"GCC:")) ||
                          (!text_contains(line, "\"") && text_contains(line, " PTR "));
        style.has_lines |= text_equals(word, ".loc") || (text_equals(word, ".file") && rest.size &&
                                                         isdigit((uint8_t)*rest.start));
        style.names_syntax |=
            text_equals(word, ".intel_syntax") || text_equals(word, ".att_syntax");
        style.looks_att |=
            !text_contains(line, "\"") &&
            (text_contains(line, "%") || text_contains(line, " $") || text_contains(line, "\t$"));
    }
    return style;
}

static void put_string(FILE *out, const char *text)
{
    for (; *text; text++)
        fprintf(out, isalnum((uint8_t)*text) ? "%c" : "\\%03o", (uint8_t)*text);
}

/* Text copied from a web page may have no-break spaces. */
static void put_code(FILE *out, text_span code)
{
    for (const char *space; (space = memmem(code.start, code.size, "\xc2\xa0", 2));) {
        size_t before = (size_t)(space - code.start);
        fprintf(out, "%.*s ", (int)before, code.start);
        code = (text_span){space + 2, code.size - before - 2};
    }
    fwrite(code.start, 1, code.size, out);
}

static void put_statement(annotator *state, text_span line)
{
    text_span name = demangled_name(line);
    state->demangled |= name.size != 0;
    if (name.size && state->quoting) {
        size_t before = (size_t)(name.start - line.start);
        put_code(state->out, (text_span){line.start, before});
        put_quoted_name(state->out, name);
        line = text_drop(line, before + name.size);
    }
    put_code(state->out, line);
}

static bool begin_region(annotator *state, text_span name, size_t line)
{
    if (state->open_count == MOST_OPEN_REGIONS)
        return source_fail(state->source, line, "more than %d llvm-mca regions are open",
                           MOST_OPEN_REGIONS);
    size_t number = state->region_count++;
    state->open[state->open_count++] = (open_region){name, number};
    fprintf(state->out, "; \"" REGION_BEGIN "%zu ", number);
    if (!name.size)
        fprintf(state->out, "region %zu", number + 1);
    for (size_t i = 0; i < name.size; i++)
        fputc(name.start[i] == '"' || name.start[i] == '\\' ? '_' : name.start[i], state->out);
    fputs("\":", state->out);
    return true;
}

/* Without a name, the last region to begin ends. */
static bool end_region(annotator *state, text_span name, size_t line)
{
    for (size_t i = state->open_count; i-- > 0;) {
        open_region *region = &state->open[i];
        if (name.size && (name.size != region->name.size ||
                          memcmp(name.start, region->name.start, name.size) != 0))
            continue;
        fprintf(state->out, "; \"" REGION_END "%zu\":", region->number);
        memmove(region, region + 1, (--state->open_count - i) * sizeof *region);
        return true;
    }
    return source_fail(state->source, line, "LLVM-MCA-END matches no LLVM-MCA-BEGIN");
}

static bool annotate(annotator *state)
{
    const assembly_style *style = &state->style;
    bool bare_intel = !style->names_syntax && !style->looks_att;
    if (bare_intel)
        fputs(".intel_syntax noprefix; ", state->out);
    if (!style->has_lines) {
        fputs(".file 1 \"", state->out);
        put_string(state->out, state->source->name);
        fputs("\"; ", state->out);
    }
    text_lines lines = text_lines_of(state->source->data, state->source->size);
    for (text_span line; text_next_line(&lines, &line); fputc('\n', state->out)) {
        text_span comment = take_comment(&line, bare_intel);
        if (!style->has_lines && line.size && (*line.start != '.' || text_contains(line, ":")))
            fprintf(state->out, ".loc 1 %zu; ", lines.number);
        put_statement(state, line);
        while (text_take(&comment, "#") || text_take(&comment, "/") || text_take(&comment, ";"))
            continue;
        if (text_take(&comment, "LLVM-MCA-BEGIN") && !begin_region(state, comment, lines.number))
            return false;
        if (text_take(&comment, "LLVM-MCA-END") && !end_region(state, comment, lines.number))
            return false;
    }
    return true;
}

static process_result run_assembler(bool gnu, text_span text)
{
    if (!gnu)
        return process_run_llvm("assemble", NULL, text);
    return process_run((char *[]){"as", "--64", "-o", "/proc/self/fd/1", NULL}, text);
}

/* Each compiler writes things that only its own assembler takes, so both are tried. */
static process_result assemble(text_span text, bool gnu_first)
{
    process_result first = run_assembler(gnu_first, text);
    if (first.succeeded)
        return first;
    process_result second = run_assembler(!gnu_first, text);
    bool second_tells = second.succeeded || first.cause;
    process_free(second_tells ? &first : &second);
    return second_tells ? second : first;
}

static bool annotate_and_assemble(annotator *state, process_result *result)
{
    char *text = NULL;
    size_t size = 0;
    state->out = allocated(open_memstream(&text, &size));
    state->open_count = state->region_count = 0;
    bool sound = annotate(state);
    allocated(fclose(state->out) ? NULL : text);
    *result =
        sound ? assemble((text_span){text, size}, state->style.from_gcc) : (process_result){0};
    free(text);
    return sound;
}

/* What looks like a demangled name may be an expression, so the text is first tried as it is. */
static bool read_statements(const input_source *source)
{
    annotator state = {.source = source, .style = style_of(source)};
    process_result result;
    bool sound = annotate_and_assemble(&state, &result);
    if (sound && !result.succeeded && state.demangled) {
        process_free(&result);
        state.quoting = true;
        sound = annotate_and_assemble(&state, &result);
    }
    input_source object = *source;
    object.data = result.output;
    object.size = result.output_size;
    if (sound && result.succeeded) {
        sound = read_elf(&object, true);
    } else if (sound) {
        sound = process_report(source, &result, "assemble");
        if (state.demangled)
            source_fail(source, 0,
                        "if its C++ names are demangled, give them mangled or in quotes");
    }
    process_free(&result);
    return sound;
}

bool read_assembly(const input_source *source)
{
    if (!is_dump(source))
        return read_statements(source);
    input_source plain = *source;
    FILE *out = allocated(open_memstream(&plain.data, &plain.size));
    bool sound = write_dump(out, source);
    allocated(fclose(out) ? NULL : plain.data);
    sound = sound && read_statements(&plain);
    free(plain.data);
    return sound;
}
