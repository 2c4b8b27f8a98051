/* Reads and writes baselines. */
#include "input/baseline.h"

#include "common/memory.h"
#include "common/output.h"
#include "input/kind.h"
#include "input/records.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define BASELINE_VERSION "1"
#define COMPILERS_LINE "# compilers:"

typedef struct baseline_line {
    char *name, *text;
    uint64_t shape; /* of a weak function, of which many units may hold a copy; otherwise 0 */
} baseline_line;

static bc_record without_lines(const bc_record *full)
{
    bc_record bare = {.linkage = full->linkage,
                      .avx512 = full->avx512,
                      .profiled = full->profiled,
                      .calls = full->calls};
    char *file = path_from_here(full->file);
    bc_record_name(&bare, full->name, file, full->cpu);
    free(file);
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
    for (uint32_t i = 0; i < full->case_count; i++)
        bc_record_add_case(&bare, full->cases[i]);
    return bare;
}

static void add_compiler(baseline *saved, const char *compiler)
{
    for (size_t i = 0; i < saved->compiler_count; i++)
        if (!strcmp(saved->compilers[i], compiler))
            return;
    saved->compilers = (char **)reserve((void *)saved->compilers, &saved->compiler_capacity,
                                        saved->compiler_count + 1, sizeof(char *));
    saved->compilers[saved->compiler_count++] = allocated(strdup(compiler));
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void write_compilers(baseline *saved, FILE *out)
{
    if (!saved->compiler_count)
        return;
    qsort((void *)saved->compilers, saved->compiler_count, sizeof(char *), compare_texts);
    for (size_t i = 0; i < saved->compiler_count; i++)
        fprintf(out, "%s %s", i ? "," : COMPILERS_LINE, saved->compilers[i]);
    fputc('\n', out);
}

void baseline_add(baseline *saved, const input_function *function)
{
    bc_record bare = without_lines(function->record);
    const char *origin = function->weighted ? "compiler" : "machine";
    char *unit = path_from_here(function->unit);
    baseline_line line = {
        .name = allocated(strdup(bare.name)),
        .text =
            text_format("%s %s %.*s\n", record_as_text(&bare).start,
                        function->snippet ? "snippet" : origin, (int)strcspn(unit, "\r\n"), unit),
        .shape = bare.linkage == BC_LINKAGE_WEAK ? record_shape(&bare) : 0,
    };
    free(unit);
    bc_record_free(&bare);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    saved->lines = reserve(saved->lines, &saved->capacity, saved->count + 1, sizeof line);
    saved->lines[saved->count++] = line;
    if (function->compiler)
        add_compiler(saved, function->compiler);
    pthread_mutex_unlock(&lock);
}

static int compare_lines(const void *left, const void *right)
{
    const baseline_line *first = left;
    const baseline_line *second = right;
    int order = strcmp(first->name, second->name);
    if (!order)
        order = (first->shape > second->shape) - (first->shape < second->shape);
    return order ? order : strcmp(first->text, second->text);
}

bool baseline_save(baseline *saved, const char *path)
{
    output_file output;
    if (!output_open(&output, path))
        return false;
    qsort(saved->lines, saved->count, sizeof *saved->lines, compare_lines);
    fputs(BASELINE_HEADER " " BASELINE_VERSION "\n", output.stream);
    write_compilers(saved, output.stream);
    for (size_t i = 0; i < saved->count; i++) {
        const baseline_line *line = &saved->lines[i];
        if (!i || !line->shape || line->shape != line[-1].shape ||
            strcmp(line->name, line[-1].name) != 0)
            fputs(line->text, output.stream);
    }
    fputs("end\n", output.stream);
    return output_commit(&output);
}

void baseline_free(baseline *saved)
{
    for (size_t i = 0; i < saved->count; i++) {
        free(saved->lines[i].name);
        free(saved->lines[i].text);
    }
    free(saved->lines);
    for (size_t i = 0; i < saved->compiler_count; i++)
        free(saved->compilers[i]);
    free((void *)saved->compilers);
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
    record_text item = {
        text, line, number, text_equals(origin, "snippet"), text_equals(origin, "compiler"), 0};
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
    char *compilers = NULL;
    for (text_span line; sound && !queue.failed && text_next_line(&lines, &line);) {
        text_span names = line;
        if (!compilers && text_take(&names, COMPILERS_LINE))
            queue.compiler = compilers = text_format("%.*s", (int)names.size, names.start);
        if (!line.size || *line.start == '#')
            continue;
        if (text_starts(line, "<<<<<<<"))
            sound =
                source_fail(source, lines.number, "the baseline has an unresolved merge conflict");
        else if (!open && text_take(&line, BASELINE_HEADER))
            sound = open = text_equals(line, BASELINE_VERSION) ||
                           source_fail(source, lines.number,
                                       "the baseline is of version '%.*s', and this release reads "
                                       "version " BASELINE_VERSION,
                                       (int)line.size, line.start);
        else if (!open)
            sound = source_fail(source, lines.number,
                                "expected '" BASELINE_HEADER " " BASELINE_VERSION "'");
        else if (text_equals(line, "end"))
            open = false;
        else
            sound = read_function(&queue, line, lines.number);
    }
    sound = records_finish(&queue) && sound;
    free(compilers);
    if (!sound)
        return false;
    return !open || source_fail(source, lines.number, "the baseline is cut short: it has no 'end'");
}
