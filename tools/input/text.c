/* Stretches of text in memory, and their lines. */
#include "input/text.h"

#include "common/memory.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

text_lines text_lines_of(const char *data, size_t size)
{
    text_span text = {data, size};
    return (text_lines){.rest = text_starts(text, "\xef\xbb\xbf") ? text_drop(text, 3) : text,
                        .ending = memchr(data, '\n', size) ? '\n' : '\r'};
}

bool text_next_line(text_lines *lines, text_span *line)
{
    text_span rest = lines->rest;
    if (!rest.size)
        return false;
    const char *end = memchr(rest.start, lines->ending, rest.size);
    size_t size = end ? (size_t)(end - rest.start) : rest.size;
    *line = text_trim((text_span){rest.start, size});
    lines->rest = text_drop(rest, size + (end != NULL));
    lines->number++;
    return true;
}

text_span text_trim(text_span text)
{
    while (text.size && is_blank(*text.start))
        text = text_drop(text, 1);
    while (text.size && is_blank(text.start[text.size - 1]))
        text.size--;
    return text;
}

bool text_ends(text_span text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.size >= length && text_starts(text_drop(text, text.size - length), suffix);
}

bool text_contains(text_span text, const char *part)
{
    return memmem(text.start, text.size, part, strlen(part));
}

text_span text_take_word(text_span *text)
{
    text_span word = {text->start, 0};
    while (word.size < text->size && !is_blank(word.start[word.size]))
        word.size++;
    *text = text_trim(text_drop(*text, word.size));
    return word;
}

static char here[PATH_MAX];

static void find_here(void)
{
    if (!getcwd(here, sizeof here))
        *here = '\0';
}

static void drop_dots(char *path)
{
    char *root = path + (*path == '/');
    char *floor = root; /* past the leading ".." */
    char *end = root;
    for (const char *at = root; *at; at += *at == '/') {
        text_span part = {at, strcspn(at, "/")};
        at += part.size;
        bool up = text_equals(part, "..");
        if (up && end > floor) {
            char *slash = memrchr(floor, '/', (size_t)(end - floor));
            end = slash ? slash : floor;
        } else if (part.size && !text_equals(part, ".")) {
            if (end > root)
                *end++ = '/';
            end = (char *)memmove(end, part.start, part.size) + part.size;
            floor = up ? end : floor;
        }
    }
    *end = '\0';
}

char *path_from_here(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_here);
    char *plain = allocated(strdup(path));
    drop_dots(plain);
    size_t length = strlen(here);
    if (length && !strncmp(plain, here, length) && plain[length] == '/')
        memmove(plain, plain + length + 1, strlen(plain + length));
    return plain;
}
