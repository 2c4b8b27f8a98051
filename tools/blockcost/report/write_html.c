/* The report as one self-contained page: page.html, with the data as JSON inside it. The page puts
 * that data only into text nodes. */
#include "blockcost/report/listing.h"
#include "blockcost/report/report.h"
#include "blockcost/report/sources.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* Browsers slow down past this, so cheaper functions get only their row. */
enum { MOST_INSTRUCTIONS = 300000 };

__asm__(".pushsection .rodata\n"
        "report_page:\n"
        ".incbin \"blockcost/report/page.html\"\n"
        ".byte 0\n"
        ".popsection");
extern const char report_page[] __attribute__((visibility("hidden")));

/* With no '<', nothing can end the script element. */
static void write_value(FILE *out, json_t *value)
{
    char *text = allocated(json_dumps(value, JSON_STYLE));
    for (const char *at = text; *at;) {
        size_t plain = strcspn(at, "<");
        fwrite(at, 1, plain, out);
        at += plain;
        if (*at) {
            fputs("\\u003c", out);
            at++;
        }
    }
    free(text);
    json_decref(value);
}

/* Each instruction is [block, text, cycles, flags, file, line]. */
static json_t *code_as_json(const report *all, const report_row *row,
                            const costed_function *function, source_set *sources)
{
    json_t *code = json_array();
    listing list = list_function(function, row->snippet, all->syntax);
    for (size_t i = 0; i < list.count; i++) {
        const listed_instruction *instruction = &list.instructions[i];
        const bc_line *line = bc_record_line_at(&function->record, instruction->offset);
        bool placed = line && line->line;
        json_array_append_new(
            code, json_pack("[I o o i I I]", (json_int_t)instruction->block,
                            json_text(instruction->text), json_amount(instruction->cycles),
                            instruction->critical + 2 * instruction->unknown,
                            placed ? (json_int_t)sources_want(sources, line->file, line->line) : -1,
                            (json_int_t)(placed ? line->line : 0)));
    }
    listing_free(&list);
    return code;
}

static void write_functions(FILE *out, const report *all, source_set *sources)
{
    costed_function function = {0};
    size_t listed = 0;
    for (size_t i = 0; i < all->shown && !ferror(out); i++) {
        const report_row *row = &all->rows[i];
        json_t *object = row_as_json(row);
        if (listed + row->instructions <= MOST_INSTRUCTIONS) {
            listed += row->instructions;
            cost_row(row, &function);
            add_json_details(object, &function);
            json_object_set_new(object, "code", code_as_json(all, row, &function, sources));
        }
        fputs(i ? ",\n" : "\n", out);
        write_value(out, object);
    }
    costed_free(&function);
}

void write_report_html(FILE *out, const report *all)
{
    static const char mark[] = "@DATA@";
    const char *place = strstr(report_page, mark);
    fwrite(report_page, 1, (size_t)(place - report_page), out);
    source_set sources = {.directory = all->source_directory};
    fputs("{\"about\":", out);
    write_value(out, json_pack("{so sI ss}", "table", json_taken_text(report_tables(all)), "trips",
                               (json_int_t)all->trips, "assumptions", REPORT_ASSUMPTIONS));
    fputs(",\"functions\":[", out);
    write_functions(out, all, &sources);
    fputs("],\n\"files\":", out);
    write_value(out, sources_take(&sources));
    fprintf(out, "}%s", place + strlen(mark));
}
