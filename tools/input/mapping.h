/* Whole files in memory. */
#ifndef INPUT_MAPPING_H
#define INPUT_MAPPING_H

#include <stddef.h>

/* A descriptor of a new file in memory. */
int memory_file(const char *data, size_t size);
/* A private, writable view of a whole file, or NULL with errno set. */
char *map_content(int file, size_t *size);
/* Gives back the memory of a part that has not been written to. It can still be read. */
void release_pages(const void *data, size_t size);
void unmap_content(char *data, size_t size);

#endif
