/* Reads the functions of an ELF object, library or executable. */
#include "common/memory.h"
#include "input/elf/lift.h"
#include "input/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 128, LARGEST_FUNCTION = 16 << 20, MOST_OVERLAP = 64 };

typedef struct elf_job {
    const input_source *source;
    elf_image image;
    bool assembled;
} elf_job;

/* The first row at the entry is the function's own; later ones are of inlined code. */
static const elf_line *first_line(const elf_image *image, uint64_t address)
{
    size_t count = count_through(image->lines, image->line_count, sizeof(elf_line), address);
    const elf_line *row = count ? &image->lines[count - 1] : NULL;
    while (row && row > image->lines && row[-1].address == address && row[-1].file)
        row--;
    return row && row->file && row->address == address ? row : NULL;
}

static void deliver_as(const elf_job *job, function_lifter *lifter, const elf_extent *extent,
                       const elf_symbol *symbol)
{
    char unnamed[sizeof UNNAMED_PREFIX + 16];
    snprintf(unnamed, sizeof unnamed, UNNAMED_PREFIX "%" PRIx64, extent->address);
    const char *name = job->assembled ? "snippet" : unnamed;
    const elf_line *line = extent->file ? &(elf_line){.file = extent->file, .line = extent->line}
                                        : first_line(&job->image, extent->address);
    char *file =
        lifter->unit && !line ? allocated(strndup(lifter->unit, strcspn(lifter->unit, "#"))) : NULL;
    bc_record *record = &lifter->record;
    bc_record_name(record, symbol ? symbol->name : name, line ? line->file : file, NULL);
    free(file);
    record->line = line ? line->line : 0;
    record->linkage = symbol ? symbol->linkage : BC_LINKAGE_LOCAL;
    bool in_source = !job->image.object && lifter->unit;
    source_deliver(job->source,
                   &(input_function){.record = record,
                                     .unit = in_source ? lifter->unit : job->source->unit,
                                     .snippet = extent->kind == EXTENT_SNIPPET});
}

/* Linkers and compilers fold equal functions into one, which then stands under each name. */
static void deliver_aliases(const elf_job *job, function_lifter *lifter, const elf_extent *extent)
{
    for (const elf_symbol *alias = extent->symbol;
         alias && alias > job->image.symbols && alias[-1].address == extent->address &&
         alias[-1].function && extent->kind == EXTENT_FUNCTION;
         alias--)
        if (alias[-1].size == alias->size && !strchr(alias[-1].name, '.') &&
            strcmp(alias[-1].name, alias->name) != 0)
            deliver_as(job, lifter, extent, alias - 1);
}

static bool is_wanted(const elf_job *job, const elf_extent *extent)
{
    if (extent->kind == EXTENT_PART || extent->kind == EXTENT_COLD_PART)
        return false;
    if (!source_is_spare(job->source))
        return true;
    for (const elf_symbol *alias = extent->symbol; alias && alias->address == extent->address;
         alias = alias > job->image.symbols ? alias - 1 : NULL)
        if (coverage_has(job->source->covered, alias->name))
            return false;
    return extent->symbol;
}

static bool read_batch(void *context, size_t batch)
{
    const elf_job *job = context;
    function_lifter lifter = {.image = &job->image};
    bool sound = true;
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < job->image.extent_count; i++) {
        const elf_extent *extent = &job->image.extents[i];
        if (!is_wanted(job, extent))
            continue;
        lift_function(&lifter, extent);
        if (lifter.record.status != BC_OK) {
            sound = source_fail(job->source, 0, "%s", bc_status_text(lifter.record.status));
            continue;
        }
        deliver_as(job, &lifter, extent, extent->symbol);
        deliver_aliases(job, &lifter, extent);
    }
    lifter_free(&lifter);
    return sound;
}

static bool within_limits(const elf_job *job)
{
    uint64_t total = 0;
    for (size_t i = 0; i < job->image.extent_count; i++) {
        const elf_extent *extent = &job->image.extents[i];
        total += extent->size;
        if (!image_bytes(&job->image, extent->address, extent->size) ||
            total / MOST_OVERLAP > job->source->size)
            return source_fail(job->source, 0, "the ELF file is damaged: its functions overlap");
        if (extent->size > LARGEST_FUNCTION)
            return source_fail(job->source, 0, "%s is larger than the limit of 16 MiB a function",
                               extent->symbol ? extent->symbol->name : "the code");
    }
    return true;
}

bool read_elf(const input_source *source, bool assembled)
{
    elf_job job = {.source = source, .assembled = assembled};
    bool sound = image_load(&job.image, source);
    if (sound) {
        image_find_extents(&job.image, assembled);
        sound = within_limits(&job);
    }
    bool wanted = false;
    for (size_t i = 0; sound && i < job.image.extent_count && !wanted; i++)
        wanted = is_wanted(&job, &job.image.extents[i]);
    if (wanted && source->options->lines)
        image_load_lines(&job.image);
    sound = sound && source_each(source->options, (job.image.extent_count + BATCH - 1) / BATCH,
                                 read_batch, &job);
    image_free(&job.image);
    return sound;
}
