/* Makes files in memory, and maps files. */
#include "input/mapping.h"

#include "common/command.h"

#include <errno.h>
#include <error.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int memory_file(const char *data, size_t size)
{
    int file = memfd_create("blockcost", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && done < size;) {
        ssize_t written = pwrite(file, data + done, size - done, (off_t)done);
        done += (size_t)written;
        if (written <= 0)
            file = -1;
    }
    if (file < 0)
        error(EXIT_TROUBLE, errno, "cannot make a file in memory");
    return file;
}

char *map_content(int file, size_t *size)
{
    static char nothing[1];
    struct stat status;
    if (fstat(file, &status))
        return NULL;
    *size = (size_t)status.st_size;
    if (!*size)
        return nothing;
    char *data = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
    return data == MAP_FAILED ? NULL : data;
}

void release_pages(const void *data, size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t before = -(uintptr_t)data % page;
    if (size >= before + page)
        madvise((char *)data + before, (size - before) / page * page, MADV_DONTNEED);
}

void unmap_content(char *data, size_t size)
{
    if (size)
        munmap(data, size);
}
