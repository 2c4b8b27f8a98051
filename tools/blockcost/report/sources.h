/* The lines of source that the HTML page shows: those with code, and a few around them. */
#ifndef REPORT_SOURCES_H
#define REPORT_SOURCES_H

#include "blockcost/costing/json.h"

#include <stdint.h>

/* Start with the directory, which may be NULL, and all zeros. */
typedef struct source_set {
    const char *directory;
    struct source_file *files; /* a hash table, in order of number */
} source_set;

/* Notes that the line is wanted, and returns its file's number. */
size_t sources_want(source_set *set, const char *path, uint32_t line);
/* An array of {name, lines: {NUMBER: TEXT}}. Empties the set. */
json_t *sources_take(source_set *set);

#endif
