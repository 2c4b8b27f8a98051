/* Functions' names: as people read them, as builds share them, and as options match them. */
#ifndef COSTING_NAMES_H
#define COSTING_NAMES_H

#include <stdbool.h>
#include <stddef.h>

bool is_printable_ascii(const char *text);

/* The caller frees the results of the next four. */

/* With '?' for each control character, so that it stays on its line. */
char *printable(const char *text);
/* As path_from_here, and printable. */
char *readable_path(const char *path);
/* Demangled and printable. */
char *readable_name(const char *symbol);
/* The same without parameters. */
char *bare_name(const char *symbol);
/* Without what changes from build to build: Rust's hashes, and the numbers of compilers' clones. */
char *stable_name(const char *symbol);

typedef struct function_names {
    const char *symbol, *readable, *file;
} function_names;

/* An option's PATTERN or PATTERN=VALUE. */
typedef struct name_rule {
    char *pattern;
    double value;
    bool percent;
    bool unknowns_only; /* its value is none that a function could have */
    _Atomic bool used;
} name_rule;

typedef struct name_rules {
    name_rule *rules;
    size_t count, capacity;
    bool of_unknowns; /* a pattern may also be the name of a formula's unknown */
} name_rules;

/* Takes ownership of `pattern`: a glob for the symbol or the demangled name, with or without its
 * parameters; or "file:" and a glob for the end of the source's path. */
void rules_add(name_rules *rules, char *pattern, double value, bool percent);
/* The last rule that matches, or NULL. Safe to call from any thread. */
const name_rule *rules_find(const name_rules *rules, const function_names *names);
/* Reports each rule that has matched nothing, and returns whether there is none. */
bool rules_all_used(const name_rules *rules, const char *option);
void rules_free(name_rules *rules);

#endif
