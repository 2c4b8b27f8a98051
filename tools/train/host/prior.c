/* Finds the shipped table that is most like a CPU, known or not. */
#include "train/host/prior.h"

#include "common/memory.h"
#include "common/options.h"

#include <math.h>
#include <stdlib.h>

metrics score_table(const bc_table *table, const label *labels, size_t count)
{
    outcome *outcomes = allocate(count, sizeof *outcomes);
    size_t scored = 0;
    for (size_t i = 0; i < count; i++) {
        bc_cost cost;
        if (bc_predict(table, labels[i].code, labels[i].size, &(bc_options){.mode = labels[i].mode},
                       &cost) == BC_OK)
            outcomes[scored++] = (outcome){labels[i].cycles, cost.cycles};
    }
    metrics result = scored ? metrics_of(outcomes, scored) : (metrics){0};
    free(outcomes);
    return result;
}

const char *choose_prior(const char *cpu, const label *labels, size_t count)
{
    bc_cpu_match match;
    const char *best = bc_table_for_cpu(cpu, false, &match);
    if (best && match == BC_CPU_EXACT)
        return best;

    enum { ENOUGH = 20000 };
    label *training = allocate(ENOUGH, sizeof *training);
    size_t used = 0;
    for (size_t i = 0; i < count && used < ENOUGH; i++)
        if (!held_out(labels[i].code, labels[i].size))
            training[used++] = labels[i];
    double least = INFINITY;
    for (size_t i = 0; bc_shipped_table(i); i++) {
        bc_table *table = model_open_table(&(model_options){.cpu = bc_shipped_table(i)});
        double error = score_table(table, training, used).mean_relative_error;
        bc_table_close(table);
        if (error < least) {
            least = error;
            best = bc_shipped_table(i);
        }
    }
    free(training);
    return best;
}
