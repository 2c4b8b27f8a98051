/* Stretches of text in memory, and their lines. */
#ifndef INPUT_TEXT_H
#define INPUT_TEXT_H

#include <stdbool.h>
#include <string.h>

typedef struct text_span {
    const char *start;
    size_t size;
} text_span;

typedef struct text_lines {
    text_span rest;
    size_t number; /* of the line last returned */
    char ending;
} text_lines;

/* Drops a byte-order mark. Lines may end in LF, CRLF or CR. */
text_lines text_lines_of(const char *data, size_t size);
/* Gives the next line, trimmed; false at the end. */
bool text_next_line(text_lines *lines, text_span *line);

text_span text_trim(text_span text);
bool text_ends(text_span text, const char *suffix);
bool text_contains(text_span text, const char *part);

static inline text_span text_drop(text_span text, size_t count)
{
    return (text_span){text.start + count, text.size - count};
}

/* Inlined, so that a literal is compared in a step or two. */
static inline bool text_starts(text_span text, const char *prefix)
{
    return text.size >= strlen(prefix) && (!*prefix || !memcmp(text.start, prefix, strlen(prefix)));
}

static inline bool text_equals(text_span text, const char *other)
{
    return text.size == strlen(other) && text_starts(text, other);
}

/* If `text` starts with `prefix`, drops that and the blanks after it. */
static inline bool text_take(text_span *text, const char *prefix)
{
    bool starts = text_starts(*text, prefix);
    if (starts)
        *text = text_trim(text_drop(*text, strlen(prefix)));
    return starts;
}

/* Drops and returns the text before the first blank. */
text_span text_take_word(text_span *text);

/* The path without "." or "x/..", or the working directory at its start, so that every checkout
 * says the same. The caller frees it. */
char *path_from_here(const char *path);

#endif
