/* Label files, through the line reader. */
#include "common/labels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("labels", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    label_set set = {0};
    labels_read(&set, path);
    for (size_t i = 0; i < set.count; i++) {
        const label *each = &set.labels[i];
        if (!each->size || !isfinite(each->cycles) || each->cycles <= 0 || !each->cpu)
            abort();
    }
    labels_free(&set);
    close(file);
    return 0;
}
