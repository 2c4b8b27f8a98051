/* Branch traces, through the line reader and into the predictors. */
#include "blockcost/branch/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BATCH_SIZE = 7 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"hashed", "perceptron:40:200", "gshare:5"};
    int file = memfd_create("trace", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    trace_reader reader;
    bc_predictor *predictor;
    if (!trace_open(&reader, path) || bc_predictor_open(names[size % 3], &predictor, NULL) != BC_OK)
        abort();
    bc_branch branches[BATCH_SIZE];
    for (size_t count; (count = trace_read(&reader, branches, BATCH_SIZE));)
        if (bc_predictor_run(predictor, branches, count) > count)
            abort();
    bc_predictor_close(predictor);
    trace_close(&reader);
    close(file);
    return 0;
}
