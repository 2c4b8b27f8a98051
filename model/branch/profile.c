/* Loads a branch profile, and finds a function's counts in it. */
#include "branch/profile.h"

#include "fail.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bc_status too_large(bc_error *error)
{
    return bc_fail(error, BC_ERROR_LIMIT, 0, "the profile is larger than the limit of 1 GiB");
}

static int by_name(const void *left, const void *right)
{
    const bc_function_profile *a = left;
    const bc_function_profile *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = strcmp(a->file, b->file);
    return order ? order : (a->hash > b->hash) - (a->hash < b->hash);
}

bc_status bc_profile_parse(const char *text, size_t size, bc_profile **profile, bc_error *error)
{
    *profile = NULL;
    if (size > BC_PROFILE_LIMIT)
        return too_large(error);
    bc_profile *parsed = calloc(1, bc_profile_space(text, size));
    if (!parsed)
        return bc_fail(error, BC_ERROR_MEMORY, 0, "no memory for the profile");
    bc_status status = bc_profile_read(text, size, parsed, error);
    if (status != BC_OK) {
        free(parsed);
        return status;
    }
    qsort(parsed->functions, parsed->function_count, sizeof *parsed->functions, by_name);
    *profile = parsed;
    return BC_OK;
}

static bc_status load_stream(FILE *stream, bc_profile **profile, bc_error *error)
{
    struct stat about;
    if (fstat(fileno(stream), &about) == 0 && about.st_size > BC_PROFILE_LIMIT)
        return too_large(error);
    char *text = NULL;
    size_t capacity = 0;
    ssize_t size = getdelim(&text, &capacity, '\0', stream);
    bc_status status;
    if (size > 0 && !text[size - 1])
        status = bc_fail(error, BC_ERROR_FORMAT, 0,
                         "not a branch profile: it holds NUL bytes, so it is binary or UTF-16");
    else if (size > 0)
        status = bc_profile_parse(text, (size_t)size, profile, error);
    else if (feof(stream))
        status = bc_profile_parse("", 0, profile, error);
    else
        status = bc_fail(error, BC_ERROR_IO, 0, "%m");
    free(text);
    return status;
}

bc_status bc_profile_load(const char *path, bc_profile **profile, bc_error *error)
{
    *profile = NULL;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return bc_fail(error, BC_ERROR_IO, 0, "%m");
    bc_status status = load_stream(stream, profile, error);
    fclose(stream);
    return status;
}

void bc_profile_close(bc_profile *profile)
{
    free(profile);
}

const bc_function_profile *bc_profile_function(const bc_profile *profile, size_t index)
{
    return index < profile->function_count ? &profile->functions[index] : NULL;
}

static size_t first_named(const bc_profile *profile, const char *name)
{
    size_t low = 0;
    for (size_t high = profile->function_count; low < high;) {
        size_t middle = low + ((high - low) / 2);
        if (strcmp(profile->functions[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *without_dots(const char *path)
{
    while (!strncmp(path, "./", 2) || !strncmp(path, "../", 3))
        path = strchr(path, '/') + 1;
    return path;
}

/* Whether one path is the other with more directories in front. */
static bool is_same_file(const char *a, const char *b)
{
    a = without_dots(a);
    b = without_dots(b);
    if (strlen(a) < strlen(b))
        return is_same_file(b, a);
    const char *tail = a + strlen(a) - strlen(b);
    return !strcmp(tail, b) && (tail == a || tail[-1] == '/');
}

/* How many names two paths share, counting back from the file's own. */
static size_t shared_names(const char *a, const char *b)
{
    size_t shared = 0;
    const char *end_a = a + strlen(a);
    const char *end_b = b + strlen(b);
    for (; end_a > a && end_b > b && end_a[-1] == end_b[-1]; end_a--, end_b--)
        shared += end_a[-1] == '/';
    return shared;
}

/* 0 if the paths name different files, and more the surer it is that they do not. A checkout that
 * has moved keeps at least the file's name and its folder's. */
static size_t likeness(const char *a, const char *b)
{
    if (!strcmp(a, b))
        return SIZE_MAX;
    size_t shared = shared_names(a, b);
    return is_same_file(a, b) || shared >= 2 ? shared + 1 : 0;
}

bc_profile_state bc_profile_find(const bc_profile *profile, const char *name, const char *file,
                                 uint64_t hash, const bc_function_profile **found)
{
    size_t best = 0;
    *found = NULL;
    const bc_function_profile *each;
    for (size_t i = first_named(profile, name);
         (each = bc_profile_function(profile, i)) && !strcmp(each->name, name); i++) {
        size_t score = likeness(each->file, file);
        if (score > best) {
            best = score;
            *found = NULL;
        }
        if (score && score == best && each->hash == hash)
            *found = each;
    }
    if (*found)
        return BC_PROFILE_APPLIED;
    return best ? BC_PROFILE_STALE : BC_PROFILE_ABSENT;
}
