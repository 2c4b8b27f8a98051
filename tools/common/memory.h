/* Allocation for the tools, which exit with a message when memory runs out. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *pointer);
/* Zeroed. */
__attribute__((returns_nonnull, malloc)) void *allocate(size_t count, size_t size);
/* Returns the array, moved if need be, with room for `needed` elements of `size` bytes. */
__attribute__((returns_nonnull)) void *reserve(void *array, size_t *capacity, size_t needed,
                                               size_t size);
/* The caller frees the result. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);

#endif
