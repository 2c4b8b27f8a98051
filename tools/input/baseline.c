/* Reads and writes baselines. */
#include "input/baseline.h"

#include "common/memory.h"
#include "input/records.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BASELINE_VERSION "1"

void baseline_begin(FILE *out)
{
    fputs(BASELINE_HEADER " " BASELINE_VERSION "\n", out);
}

/* So that every checkout writes the same baseline. */
static const char *from_here(const char *path)
{
    static char *here;
    if (!here)
        here = get_current_dir_name();
    size_t length = here ? strlen(here) : 0;
    return length && !strncmp(path, here, length) && path[length] == '/' ? path + length + 1 : path;
}

void baseline_add(FILE *out, const input_function *function)
{
    const bc_record *full = function->record;
    bc_record bare = {.linkage = full->linkage,
                      .avx512 = full->avx512,
                      .profiled = full->profiled,
                      .calls = full->calls};
    bc_record_name(&bare, full->name, from_here(full->file), full->cpu);
    for (uint32_t i = 0; i < full->block_count; i++) {
        bc_record_add_block(&bare);
        bc_record_add_code(&bare, full->code + full->blocks[i].offset, full->blocks[i].size);
        if (bare.status == BC_OK)
            bare.blocks[i].trips = full->blocks[i].trips;
    }
    for (uint32_t i = 0; i < full->edge_count; i++)
        bc_record_add_edge(&bare, full->edges[i]);
    for (uint32_t i = 0; i < full->reference_count; i++)
        bc_record_add_reference(&bare, full->references[i]);
    for (uint32_t i = 0; i < full->site_count; i++)
        bc_record_add_site(&bare, full->sites[i]);
    const char *origin = function->weighted ? "compiler" : "machine";
    const char *unit = from_here(function->unit);
    fprintf(out, "%s %s %.*s\n", record_as_text(&bare).start, function->snippet ? "snippet" : origin,
            (int)strcspn(unit, "\r\n"), unit);
    bc_record_free(&bare);
}

void baseline_end(FILE *out)
{
    fputs("end\n", out);
}

bool is_baseline(const char *path)
{
    char start[4096];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return kind_of(start, size) == KIND_BASELINE;
}

static bool read_function(record_queue *queue, text_span line, size_t number)
{
    text_span text = text_take_word(&line);
    text_span origin = text_take_word(&line);
    record_text item = {text, line, number, text_equals(origin, "snippet"),
                        text_equals(origin, "compiler")};
    if (!item.snippet && !item.weighted && !text_equals(origin, "machine"))
        return source_fail(queue->source, number, "the baseline is damaged: this is no function");
    records_add(queue, item);
    return true;
}

bool read_baseline(const input_source *source)
{
    record_queue queue = {.source = source};
    text_lines lines = text_lines_of(source->data, source->size);
    bool sound = true;
    bool open = false;
    for (text_span line; sound && !queue.failed && text_next_line(&lines, &line);) {
        if (!line.size || *line.start == '#')
            continue;
        if (text_starts(line, "<<<<<<<"))
            sound = source_fail(source, lines.number, "the baseline has an unresolved merge conflict");
        else if (!open && text_take(&line, BASELINE_HEADER))
            sound = open = text_equals(line, BASELINE_VERSION) ||
                           source_fail(source, lines.number,
                                       "the baseline is of version '%.*s', and this release reads "
                                       "version " BASELINE_VERSION,
                                       (int)line.size, line.start);
        else if (!open)
            sound = source_fail(source, lines.number, "expected '" BASELINE_HEADER " " BASELINE_VERSION "'");
        else if (text_equals(line, "end"))
            open = false;
        else
            sound = read_function(&queue, line, lines.number);
    }
    if (!records_finish(&queue) || !sound)
        return false;
    return !open || source_fail(source, lines.number, "the baseline is cut short: it has no 'end'");
}
