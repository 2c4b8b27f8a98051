/* Running out of memory ends the host, as it does in LLVM's own code. */
#ifndef PLUGIN_ALLOCATE_H
#define PLUGIN_ALLOCATE_H

#include "notice.h"

#include <stdlib.h>

static inline void *allocated(void *memory)
{
    if (!memory)
        notice_fatal("out of memory");
    return memory;
}

/* Zeroed. glibc gives a pointer even for a count of 0. */
static inline void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count, size));
}

/* Makes room for one more in an array of `count`, whose capacity is the next power of two. */
static inline void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : allocated(reallocarray(items, count * 2 + !count, size));
}

#endif
