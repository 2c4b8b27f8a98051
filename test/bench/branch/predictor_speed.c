/* How many branches a second each predictor runs, on one core, with the trace in memory.
 *
 *     predictor_speed TRACE
 */
#include "blockcost/branch/trace.h"
#include "common/memory.h"
#include "train/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 5, READ_SIZE = 1 << 16 };

static bool time_predictor(const char *name, bc_branch *branches, size_t count)
{
    double best = INFINITY;
    size_t misses = 0;
    for (int i = 0; i < REPEATS; i++) {
        bc_predictor *predictor;
        if (bc_predictor_open(name, &predictor, NULL) != BC_OK)
            return false;
        double start = seconds_now();
        misses = bc_predictor_run(predictor, branches, count);
        best = fmin(best, seconds_now() - start);
        bc_predictor_close(predictor);
    }
    printf("%-20s %9zu misses %6.0f M branches/s\n", name, misses, (double)count / best / 1e6);
    return true;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"gshare:13", "gshare:18", "perceptron:24:4096",
                                        "perceptron:62:65536", "hashed"};
    trace_reader reader;
    if (argc != 2 || !trace_open(&reader, argv[1]))
        return 2;
    bc_branch *branches = NULL;
    size_t count = 0, capacity = 0, more;
    do {
        branches = reserve(branches, &capacity, count + READ_SIZE, sizeof *branches);
        more = trace_read(&reader, branches + count, READ_SIZE);
        count += more;
    } while (more);
    bool good = trace_close(&reader);
    for (size_t i = 0; good && i < sizeof names / sizeof *names; i++)
        good = time_predictor(names[i], branches, count);
    free(branches);
    return good ? 0 : 2;
}
