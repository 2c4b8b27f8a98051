/* blockcost-train fit: the command line. */
#include "fit.h"

#include "common/command.h"
#include "common/options.h"
#include "common/output.h"
#include "table/table.h"
#include "write.h"

#include <error.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: blockcost-train fit --cpu CPU [OPTION]... -o TABLE DATA...\n"
    "Fits both models to timed blocks. DATA holds hex,cycles_per_100 rows. A tenth of\n"
    "the blocks is held out, and the table's header gives the error on them. The same\n"
    "data and seed give the same table.\n"
    "\n"
    "  --cpu CPU        the CPU that was timed\n"
    "  -o, --output F   where to write the table\n"
    "  --prior PRIOR    the table to start from and pull toward: a shipped one's name,\n"
    "                   or a file (default: the one shipped for CPU)\n"
    "  --alias ALIAS    distinct (default), or bhive for BHive's own timings\n"
    "  --mix-cpus       accept rows that were timed on another CPU\n"
    "  --seed N         default: 0\n"
    "  --data TEXT      what the header says of the data's origin\n"
    "  --tuning         also leave out the tuning tenth, and give the error on that\n"
    "  --only MODEL     fit only the full or the linear model; the other stays as it is\n"
    "  --no-correction  full model: bounds alone\n"
    "  --no-floor       linear model: let weights go negative while it is fitted\n"
    "  --no-trim        linear model: keep the 30% of examples furthest from the median\n";

typedef struct request {
    fit_options fit;
    model_options model;
    const char *output, *prior;
    bool mix_cpus;
} request;

enum { PRIOR = OPTION_OWN, MIX_CPUS, SEED, DATA, TUNING, ONLY, NO_CORRECTION, NO_FLOOR, NO_TRIM };

static bool take_option(request *job, int option)
{
    switch (option) {
    case 'o':
        job->output = optarg;
        return true;
    case PRIOR:
        job->prior = optarg;
        return true;
    case MIX_CPUS:
        return job->mix_cpus = true;
    case SEED:
        job->fit.seed = (uint64_t)option_integer("--seed", optarg, 0, INT64_MAX);
        return true;
    case DATA:
        job->fit.data = optarg;
        return true;
    case TUNING:
        return job->fit.tuning = true;
    case ONLY:
        job->fit.keep_full = option_choice("--only", optarg, "full|linear");
        job->fit.keep_linear = !job->fit.keep_full;
        return true;
    case NO_CORRECTION:
        return job->fit.no_correction = true;
    case NO_FLOOR:
        return job->fit.no_floor = true;
    case NO_TRIM:
        return job->fit.no_trim = true;
    default:
        return model_option(&job->model, option, optarg);
    }
}

static bool from_one_cpu(const label_set *set, const char *cpu)
{
    const char *accepted = "";
    for (const label *row = set->labels; row < set->labels + set->count; row++) {
        if (!*row->cpu || row->cpu == accepted)
            continue;
        if (!same_core(row->cpu, cpu)) {
            error_at_line(0, 0, row->file, row->line,
                          "timed on %s, not %s; pass --mix-cpus if you mean to train on it",
                          row->cpu, cpu);
            return false;
        }
        accepted = row->cpu;
    }
    return true;
}

static bc_table *open_prior(const request *job)
{
    model_options prior = {.cpu = job->prior ? job->prior : job->fit.cpu};
    if (bc_table_for_cpu(prior.cpu, false, NULL))
        return model_open_table(&prior);
    if (!job->prior)
        error(0, 0, "no shipped table for '%s': starting from the generic one (see --prior)",
              prior.cpu);
    return model_open_table(&(model_options){.table = job->prior});
}

static bool run(const request *job, char **paths, int count)
{
    label_set set = {0};
    bool good = true;
    for (int i = 0; i < count; i++)
        good &= labels_read(&set, paths[i]);
    if (good && (job->mix_cpus || from_one_cpu(&set, job->fit.cpu))) {
        bc_table *table = open_prior(job);
        good =
            fit_table(table, set.labels, set.count, &job->fit) && table_write(table, job->output);
        if (good)
            fprintf(stderr, "Fitted %s to %s\nMean error: %s\n", table->cpu, table->data,
                    table->error);
        bc_table_close(table);
    } else {
        good = false;
    }
    labels_free(&set);
    return good;
}

static bool is_cpu_name(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ')
            return false;
    return length && length < BC_NAME_SIZE;
}

int fit_command(int argc, char **argv)
{
    static const struct option options[] = {{"cpu", required_argument, NULL, OPTION_CPU},
                                            {"alias", required_argument, NULL, OPTION_ALIAS},
                                            {"output", required_argument, NULL, 'o'},
                                            {"prior", required_argument, NULL, PRIOR},
                                            {"mix-cpus", no_argument, NULL, MIX_CPUS},
                                            {"seed", required_argument, NULL, SEED},
                                            {"data", required_argument, NULL, DATA},
                                            {"tuning", no_argument, NULL, TUNING},
                                            {"only", required_argument, NULL, ONLY},
                                            {"no-correction", no_argument, NULL, NO_CORRECTION},
                                            {"no-floor", no_argument, NULL, NO_FLOOR},
                                            {"no-trim", no_argument, NULL, NO_TRIM},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    request job = {0};
    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (!take_option(&job, option))
            return option_trouble("fit");
    }
    if (!job.model.cpu || !job.output || optind == argc) {
        error(0, 0, "fit needs --cpu, -o and at least one file of labels");
        return option_trouble("fit");
    }
    job.fit.cpu = strcmp(job.model.cpu, "native") == 0 ? bc_host_cpu() : job.model.cpu;
    job.fit.alias = job.model.options.alias;
    if (!job.fit.cpu || !is_cpu_name(job.fit.cpu)) {
        error(0, 0, "--cpu needs a name of up to %d characters, without spaces", BC_NAME_SIZE - 1);
        return EXIT_TROUBLE;
    }
    if (!output_spares_all(job.output, argv + optind, (size_t)(argc - optind)))
        return EXIT_TROUBLE;
    return run(&job, argv + optind, argc - optind) ? 0 : EXIT_TROUBLE;
}
