/* The comparison as GitHub Actions' workflow commands, which annotate the lines at fault. */
#include "blockcost/diff/wording.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

static const char in_message[] = "%\r\n";
static const char in_property[] = "%\r\n:,";

static void write_escaped(FILE *out, const char *text, const char *special)
{
    for (; *text; text++)
        if (strchr(special, *text))
            fprintf(out, "%%%02X", *text);
        else
            fputc(*text, out);
}

static void write_change(FILE *out, const change *item, const char *level)
{
    const region *loop = item->why ? &item->why->regions[HEAD] : NULL;
    /* A loop inlined from a system header is at no line of the pull request. */
    source_place place = loop && loop->line && (*loop->file != '/' || *item->file == '/')
                             ? (source_place){loop->file, loop->line}
                             : (source_place){item->file, item->line};
    fprintf(out, "::%s ", level);
    if (*place.file) {
        fputs("file=", out);
        write_escaped(out, place.file, in_property);
        fprintf(out, place.line ? ",line=%u," : ",", place.line);
    }
    fprintf(out, "title=blockcost%%3A %s::", verdict_names[item->verdict]);
    char *amount = word_amount(item);
    char *reasons = word_reasons(item);
    char *message = text_format("%s: %s\n%s", item->name, amount, reasons);
    message[strlen(message) - 1] = '\0';
    write_escaped(out, message, in_message);
    fputc('\n', out);
    free(message);
    free(reasons);
    free(amount);
}

void write_diff_github(FILE *out, const diff_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        const change *item = &result->changes[i];
        if (item->shown && item->verdict < FASTER)
            write_change(out, item,
                         verdict_fails(result->rules, item->verdict) ? "error" : "warning");
    }
    char *notes = word_notes(result);
    char *summary = word_summary(result);
    fputs("::notice title=blockcost::", out);
    write_escaped(out, notes, in_message);
    write_escaped(out, summary, in_message);
    fputc('\n', out);
    free(notes);
    free(summary);
}
