/* Streams a branch trace, one "0xADDRESS 0|1" a line, in constant memory. */
#ifndef BRANCH_TRACE_H
#define BRANCH_TRACE_H

#include "blockcost.h"
#include "common/lines.h"

typedef struct trace_reader {
    line_reader lines;
    const char *next, *end; /* the lines not yet parsed */
    uint64_t line;
    bool started; /* past any heading */
    bool failed;
} trace_reader;

/* "-" means standard input. Reports a failure and returns false. */
bool trace_open(trace_reader *reader, const char *path);
/* Returns how many branches it read: 0 at the end, or after reporting a failure. */
size_t trace_read(trace_reader *reader, bc_branch *branches, size_t capacity);
/* False if reading ended in an error. */
bool trace_close(trace_reader *reader);

#endif
