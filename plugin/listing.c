/* Gathers remark lines in memory, for one write to stderr. */
#include "listing.h"

#include "allocate.h"
#include "ir.h"
#include "message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct listing {
    FILE *out;
    char *text;
    size_t size;
    char *directory;      /* the working one, or NULL */
    LLVMMetadataRef file; /* of the last remark */
    char *path;           /* of that file */
};

struct listing *listing_begin(unsigned outputs)
{
    if (!(outputs & REMARKS_PRINTED) || (outputs & REMARKS_WITH_HOTNESS) ||
        !strstr(program_invocation_short_name, "clang"))
        return NULL;
    struct listing *listing = allocate(1, sizeof *listing);
    listing->out = allocated(open_memstream(&listing->text, &listing->size));
    listing->directory = get_current_dir_name();
    return listing;
}

static const char *shown_path(struct listing *listing, LLVMMetadataRef file)
{
    if (file != listing->file) {
        free(listing->path);
        listing->path = source_path(file);
        listing->file = file;
    }
    size_t size = listing->directory ? strlen(listing->directory) : 0;
    bool below =
        size && strncmp(listing->path, listing->directory, size) == 0 && listing->path[size] == '/';
    return below ? listing->path + size + 1 : listing->path;
}

void listing_add(struct listing *listing, const struct remark *remark)
{
    char line[NUMBER_SIZE], column[NUMBER_SIZE];
    const char *const start[] = {
        shown_path(listing, remark->place.file),
        ":",
        format_integer(line, remark->place.line),
        ":",
        format_integer(column, remark->place.column ? remark->place.column : 1),
        ": remark: "};
    for (size_t i = 0; i < sizeof start / sizeof *start; i++)
        fputs_unlocked(start[i], listing->out);
    for (size_t i = 0; i < remark->count && i < remark->shown; i++)
        fwrite_unlocked(remark->arguments[i].value.start, 1, remark->arguments[i].value.size,
                        listing->out);
    fputs_unlocked(" [-Rpass-analysis=blockcost]\n", listing->out);
}

void listing_end(struct listing *listing)
{
    if (!listing)
        return;
    fclose(listing->out);
    fputs(allocated(listing->text), stderr);
    free(listing->text);
    free(listing->directory);
    free(listing->path);
    free(listing);
}
