/* Maps one input, delivers its functions and reports its faults. */
#include "input/source.h"

#include "input/mapping.h"

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PIPE = 1 << 30 };

void source_deliver(const input_source *source, input_function function)
{
    function.modified = source->modified;
    if (source->functions)
        atomic_fetch_add_explicit(source->functions, 1, memory_order_relaxed);
    if (source->covered)
        coverage_add(source->covered, function.record->name);
    source->options->consume(source->options->context, &function);
}

bool source_fail(const input_source *source, size_t line, const char *format, ...)
{
    if (source->quiet || source_is_spare(source))
        return false;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    if (line)
        error_at_line(0, 0, source->name, (unsigned)line, "%s", message);
    else
        error(0, 0, "%s: %s", source->name, message);
    funlockfile(stderr);
    return false;
}

/* Returns a file in memory with what the pipe held, or -1 after reporting why not. */
static int drain(const input_source *source, int pipe)
{
    int copy = memory_file(NULL, 0);
    char buffer[1 << 16];
    ssize_t got;
    size_t total = 0;
    while ((got = TEMP_FAILURE_RETRY(read(pipe, buffer, sizeof buffer))) > 0 &&
           (total += (size_t)got) <= LARGEST_PIPE && write(copy, buffer, (size_t)got) == got)
        continue;
    if (!got)
        return copy;
    source_fail(source, 0, "%s",
                total > LARGEST_PIPE ? "piped input is limited to 1 GiB; give a file"
                                     : strerror(errno));
    close(copy);
    return -1;
}

bool source_map(input_source *source, const char *path)
{
    int file = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    struct stat status;
    if (file < 0 || fstat(file, &status))
        return source_fail(source, 0, "%s", strerror(errno));
    source->modified = S_ISREG(status.st_mode) ? status.st_mtime : 0;
    int content = S_ISREG(status.st_mode) ? file : drain(source, file);
    if (content != file)
        close(file);
    if (content < 0)
        return false;
    source->data = map_content(content, &source->size);
    source->mapping = source->data;
    int cause = errno;
    close(content);
    return source->data || source_fail(source, 0, "%s", strerror(cause));
}

void source_unmap(input_source *source)
{
    unmap_content(source->data, source->size);
}
