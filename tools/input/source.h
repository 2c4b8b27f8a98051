/* What the readers of each kind of input share. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "input/coverage.h"
#include "input/function.h"
#include "input/parallel.h"

#include <stdatomic.h>

/* One file or archive member. */
typedef struct input_source {
    const input_options *options;
    const char *name; /* for messages */
    const char *unit;
    char *data;
    size_t size;
    time_t modified;
    const char *mapping;      /* what source_map made `data`; a copy may have other data */
    bool quiet;               /* its faults are not reported */
    atomic_size_t *functions; /* counts those delivered, or NULL */
    coverage *covered;        /* the directory's, or NULL */
} input_source;

/* Such a file gives only the functions that are not covered, and its faults do not count. */
static inline bool source_is_spare(const input_source *source)
{
    return source->covered && source->covered->closed;
}

/* Sets `data`, `size` and `modified` from a file, or from standard input for "-". Returns false
 * after reporting why not. */
bool source_map(input_source *source, const char *path);
void source_unmap(input_source *source);

void source_deliver(const input_source *source, input_function function);
/* Reports a fault, with its line unless that is 0. Returns false. */
__attribute__((format(printf, 3, 4))) bool source_fail(const input_source *source, size_t line,
                                                       const char *format, ...);

static inline bool source_each(const input_options *options, size_t count,
                               bool (*work)(void *, size_t), void *context)
{
    return parallel_each(options->parallel, count, work, context);
}

#endif
