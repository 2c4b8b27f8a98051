/* What the readers of each kind of input share. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "input/coverage.h"
#include "input/input.h"
#include "input/parallel.h"

#include <stdatomic.h>

/* One file or archive member. */
typedef struct input_source {
    const input_options *options;
    const char *name; /* for messages */
    const char *unit;
    char *data;
    size_t size;
    atomic_size_t *functions; /* counts those delivered */
    coverage *covered;        /* the directory's, or NULL */
} input_source;

/* Such a file gives only the functions that are not covered, and its faults do not count. */
static inline bool source_is_spare(const input_source *source)
{
    return source->covered && source->covered->closed;
}

/* A directory's files are preferred in this order. */
typedef enum input_kind {
    KIND_REMARKS,
    KIND_OBJECT,
    KIND_IR,
    KIND_ASSEMBLY,
    KIND_ARCHIVE,
    KIND_LINKED,
    KIND_BASELINE,
    KIND_EMPTY,
    KIND_FOREIGN,
} input_kind;

input_kind kind_of(const char *data, size_t size);
/* Says what a foreign file is, and what to give in its place. */
const char *foreign_advice(const char *data, size_t size);

void source_deliver(const input_source *source, const input_function *function);
/* Reports a fault, with its line unless that is 0. Returns false. */
__attribute__((format(printf, 3, 4))) bool source_fail(const input_source *source, size_t line,
                                                       const char *format, ...);

static inline bool source_each(const input_options *options, size_t count,
                               bool (*work)(void *, size_t), void *context)
{
    return parallel_each(options->parallel, count, work, context);
}

/* Each returns false after reporting a fault. */
bool read_source(const input_source *source);
bool read_elf(const input_source *source, bool assembled);
bool read_archive(const input_source *source);
bool read_remarks(const input_source *source);
bool read_baseline(const input_source *source);
bool read_assembly(const input_source *source);
bool read_ir(const input_source *source);

typedef struct directory_listing {
    input_kind kind;
    char **files; /* the caller frees these, and the array */
    size_t count;
    size_t main_count; /* the first ones; the rest are spare */
} directory_listing;

/* Lists the inputs below a directory that are of the most informative kind, then its other files of
 * machine code. */
bool list_directory(const char *path, directory_listing *listing);

#endif
