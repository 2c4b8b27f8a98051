/* blockcost-train host: plans, measures, fits and scores a table for this machine. */
#include "train/host/host_command.h"

#include "common/command.h"
#include "common/memory.h"
#include "common/metrics.h"
#include "common/options.h"
#include "common/output.h"
#include "train/fit/fit.h"
#include "train/fit/write.h"
#include "train/host/plan.h"
#include "train/host/prior.h"
#include "train/measure/job.h"
#include "train/measure/mispredict.h"

#include <error.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: blockcost-train host [OPTION]... [PROGRAM]...\n"
    "Makes a table for this machine in a few minutes, without performance counters. Times\n"
    "generated code and real blocks, fits, and scores the table on a held-out tenth. The real\n"
    "blocks come from the system's binaries, or from each PROGRAM (an ELF file or archive).\n"
    "The timings are kept in TABLE.csv; after a kill, run the same command to resume.\n"
    "\n"
    "  -o, --output TABLE  where to write the table (default: CPU.table)\n"
    "  --blocks N          the most blocks to time (default 300000)\n";

typedef struct host_job {
    const char *table_path, *labels_path;
    host_plan plan;
    double mispredict_penalty;
} host_job;

static const char *const SOURCE_NAMES[SOURCE_COUNT] = {[SOURCE_PROGRAMS] = "real blocks",
                                                       [SOURCE_CLOSED] = "real blocks as loops",
                                                       [SOURCE_LOOPS] = "real loops",
                                                       [SOURCE_PROBES] = "probes",
                                                       [SOURCE_RANDOM] = "random sequences"};

static bool measure(host_job *job)
{
    const host_plan *plan = &job->plan;
    printf("Timing %zu blocks into %s: %zu generated over %zu forms, and %zu from %zu files\n",
           plan->blocks.count, job->labels_path,
           plan->counts[SOURCE_PROBES] + plan->counts[SOURCE_RANDOM], plan->forms,
           plan->counts[SOURCE_PROGRAMS] + plan->counts[SOURCE_CLOSED] + plan->counts[SOURCE_LOOPS],
           plan->files);
    meter bench;
    meter_open(&bench);
    bool measured = measure_blocks(&bench, &plan->blocks, false, job->labels_path);
    if (measured)
        job->mispredict_penalty = measure_mispredict_penalty(&bench.clock);
    meter_close(&bench);
    if (job->mispredict_penalty > 0)
        printf("A mispredicted branch costs %.1f cycles\n", job->mispredict_penalty);
    else if (measured)
        error(0, 0, "too noisy to time a mispredicted branch; keeping the shipped table's cost");
    return measured;
}

/* A label's line in the file is its block's place in the plan. */
static void print_scores(const host_job *job, const label_set *set, const char *prior_name)
{
    bc_table *prior = model_open_table(&(model_options){.cpu = prior_name});
    bc_table *fitted = model_open_table(&(model_options){.table = job->table_path});
    label *chosen = allocate(set->count, sizeof *chosen);
    printf("\n%-22s %8s %10s %10s\n", "Mean error, held out", "blocks", "new table", "shipped");
    for (block_source source = 0; source < SOURCE_COUNT; source++) {
        size_t count = 0;
        for (const label *row = set->labels; row < set->labels + set->count; row++)
            if (job->plan.sources[row->line - 1] == source && held_out(row->code, row->size))
                chosen[count++] = *row;
        if (count)
            printf("%-22s %8zu %9.1f%% %9.1f%%\n", SOURCE_NAMES[source], count,
                   100 * score_table(fitted, chosen, count, (bc_options){0}).mean_relative_error,
                   100 * score_table(prior, chosen, count, (bc_options){0}).mean_relative_error);
    }
    free(chosen);
    bc_table_close(fitted);
    bc_table_close(prior);
}

static bool fit(const host_job *job, const label_set *set)
{
    const char *prior = choose_prior(meter_cpu(), set->labels, set->count);
    printf("Fitting to %zu labels, starting from the shipped %s table\n", set->count, prior);
    bc_table *table = model_open_table(&(model_options){.cpu = prior});
    fit_options options = {.cpu = meter_cpu(),
                           .data = "generated and extracted by blockcost-train host",
                           .mispredict_penalty = (float)job->mispredict_penalty};
    bool written =
        fit_table(table, set->labels, set->count, &options) && table_write(table, job->table_path);
    bc_table_close(table);
    if (written)
        print_scores(job, set, prior);
    return written;
}

static void print_usage(const char *table)
{
    printf("\nWrote %s. To use it:\n", table);
    printf("  blockcost report --table %s FILE...    (also predict, explain and diff)\n", table);
    printf("  clang -fplugin=$(blockcost config --plugin) -fpass-plugin=$(blockcost config "
           "--plugin) \\\n        -mllvm -blockcost-table=%s -Rpass-analysis=blockcost -c FILE.c\n",
           table);
}

static bool train(const char *table_path, size_t budget, char **programs, size_t program_count)
{
    char *labels_path = text_format("%s.csv", table_path);
    host_job job = {.table_path = table_path, .labels_path = labels_path};
    label_set set = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("CPU: %s%s\n", meter_cpu(), bc_host_cpu() ? "" : ", which is new to blockcost");
    bool done = plan_make(&job.plan, budget, programs, program_count) && measure(&job) &&
                labels_read(&set, labels_path) && fit(&job, &set);
    if (done)
        print_usage(table_path);
    labels_free(&set);
    plan_free(&job.plan);
    free(labels_path);
    return done;
}

int host_command(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"blocks", required_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    char default_path[64];
    snprintf(default_path, sizeof default_path, "%s.table", meter_cpu());
    const char *path = default_path;
    size_t budget = 300000;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            path = optarg;
            break;
        case 'b':
            budget = option_integer("--blocks", optarg, 100, 5000000);
            break;
        case 'h':
            fputs(HELP, stdout);
            return 0;
        default:
            return option_trouble("host");
        }
    }
    if (strcmp(path, "-") == 0) {
        error(0, 0, "host needs a file for -o, because it keeps its timings beside the table");
        return EXIT_TROUBLE;
    }
    if (!output_spares_all(path, argv + optind, (size_t)(argc - optind)))
        return EXIT_TROUBLE;
    return train(path, budget, argv + optind, argc - optind) ? 0 : EXIT_TROUBLE;
}
