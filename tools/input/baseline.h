/* The baseline: records kept for later comparison, as text that a version control system can merge.
 *
 *     blockcost-baseline 1
 *     # compilers: GCC 12, rustc 1.83
 *     RECORD compiler|machine|snippet UNIT
 *     end
 */
#ifndef INPUT_BASELINE_H
#define INPUT_BASELINE_H

#include "input/source.h"

/* Start with all zeros. */
typedef struct baseline {
    struct baseline_line *lines;
    size_t count, capacity;
    char **compilers; /* each once */
    size_t compiler_count, compiler_capacity;
} baseline;

/* Safe to call from any thread. Leaves out source lines, since nearly any edit moves them. */
void baseline_add(baseline *saved, const input_function *function);
/* Writes the functions in order of name, to standard output if `path` is NULL. */
bool baseline_save(baseline *saved, const char *path);
void baseline_free(baseline *saved);

/* Returns false after reporting a fault. */
bool read_baseline(const input_source *source);
/* Whether the file begins as a baseline does. */
bool is_baseline(const char *path);

#endif
