/* Allocation for the tools, which exit with a message when memory runs out. */
#include "common/memory.h"

#include "common/command.h"

#include <error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *allocated(void *pointer)
{
    if (pointer)
        return pointer;
    error(0, 0, "out of memory");
    exit(EXIT_TROUBLE);
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

void *reserve(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    *capacity = needed + needed / 2 + 8;
    return allocated(reallocarray(array, *capacity, size));
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}
