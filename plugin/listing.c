/* Gathers remark lines in memory, for one write to stderr. */
#include "listing.h"

#include "allocate.h"
#include "ir.h"
#include "message.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct listing {
    bool clang;
    char *text;
    size_t size, capacity;
    LLVMMetadataRef file; /* of the last remark */
    char *path;           /* of that file */
};

struct listing *listing_begin(unsigned outputs)
{
    bool clang = notice_host_is("clang");
    if (!(outputs & REMARKS_PRINTED) || (outputs & REMARKS_WITH_HOTNESS) ||
        !(clang || notice_host_is("llc")))
        return NULL;
    struct listing *listing = allocate(1, sizeof *listing);
    listing->clang = clang;
    return listing;
}

/* Debug information may name a file from a directory above the working one. llc prints that name;
 * clang prints one that opens. */
static char *shown_path(const struct listing *listing, LLVMMetadataRef file)
{
    unsigned size;
    const char *name = LLVMDIFileGetFilename(file, &size);
    char *path = copy_text((struct text){name, size});
    if (!listing->clang || access(path, F_OK) == 0)
        return path;
    free(path);
    return source_path(file);
}

static void put_text(struct listing *listing, struct text text)
{
    if (listing->size + text.size > listing->capacity) {
        listing->capacity = 2 * (listing->size + text.size) + BUFSIZ;
        listing->text = allocated(realloc(listing->text, listing->capacity));
    }
    memcpy(listing->text + listing->size, text.start, text.size);
    listing->size += text.size;
}

static void put(struct listing *listing, const char *text)
{
    put_text(listing, (struct text){text, strlen(text)});
}

static void put_place(struct listing *listing, struct place place)
{
    if (place.file != listing->file) {
        free(listing->path);
        listing->path = shown_path(listing, place.file);
        listing->file = place.file;
    }
    char digits[NUMBER_SIZE];
    put(listing, listing->path);
    put(listing, ":");
    put(listing, format_integer(digits, place.line));
    put(listing, ":");
    put(listing, format_integer(digits, listing->clang && !place.column ? 1 : place.column));
}

bool listing_add(struct listing *listing, const struct remark *remark)
{
    bool placed = remark->place.file && remark->place.line;
    if (listing->clang && !placed)
        return false;
    if (!listing->clang)
        put(listing, "remark: ");
    if (placed)
        put_place(listing, remark->place);
    else
        put(listing, "<unknown>:0:0");
    put(listing, listing->clang ? ": remark: " : ": ");
    for (size_t i = 0; i < remark->count && i < remark->shown; i++)
        put_text(listing, remark->arguments[i].value);
    put(listing, listing->clang ? " [-Rpass-analysis=blockcost]\n" : "\n");
    return true;
}

void listing_end(struct listing *listing)
{
    if (!listing)
        return;
    if (listing->size)
        fwrite(listing->text, 1, listing->size, stderr);
    free(listing->text);
    free(listing->path);
    free(listing);
}
