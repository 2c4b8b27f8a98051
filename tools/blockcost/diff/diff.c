/* blockcost diff: reads the options and both sides, and gives the gate's exit status. */
#include "blockcost/diff/diff.h"

#include "common/command.h"
#include "common/memory.h"
#include "common/output.h"
#include "input/parallel.h"

#include <error.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: blockcost diff [OPTION]... BASE HEAD\n"
    "Says which functions got slower or faster, and why. BASE and HEAD are any input of\n"
    "'blockcost report'. Exits with 0 for no regression, 1 for a regression, 2 for an error.\n\n"
    "  --cpu CPU        one of LLVM's CPU names, or native, for both sides (default: the\n"
    "                   one that HEAD names, or generic)\n"
    "  --table FILE     a weight table to use in place of the CPU's shipped one\n" TRIPS_HELP
    "  --threshold PERCENT\n"
    "                   the slowdown that is still no regression (default: 5)\n"
    "  --min-cycles N   the least slowdown, in cycles per call, that is one (default: 1)\n"
    "  --budget PATTERN=CYCLES, --budget PATTERN=PERCENT%\n"
    "                   a cap or a threshold for the functions that match; may be repeated\n"
    "  --ignore PATTERN leave out the functions that match; may be repeated\n"
    "  --strict         also fail if a function is not comparable\n"
    "  --accept         make HEAD the new baseline in the file BASE, and exit with 0\n"
    "  --format FORMAT  text (default), json, markdown, or github (annotations)\n"
    "  -o, --output FILE\n"
    "                   without --format, its extension chooses the format\n"
    "  --top N          explain N functions of each verdict; 0 means all (default: all for\n"
    "                   json, else 20). Regressions are always named.\n\n" PATTERN_HELP;

typedef enum diff_format { TEXT, JSON, MARKDOWN, GITHUB } diff_format;

enum { DEFAULT_TOP = 20, DEFAULT_THRESHOLD = 5, EXIT_REGRESSION = 1 };

typedef struct diff_job {
    gate rules;
    diff_format format;
    bool format_given;
    const char *output;
    long long top; /* -1 for the format's default */
    bool accept;
    char **paths;
    diff_context context;
    baseline saved;
} diff_job;

/* The CPU that most of HEAD was tuned for, by a majority vote. AVX-512 counts if it is common or in
 * a changed function: not for the few routines that a static C library brings. */
static const bc_table *choose_table(diff_job *job)
{
    const diff_side *head = &job->context.sides[HEAD];
    const char *cpu = "";
    size_t lead = 0;
    size_t wide = 0;
    bool changed = false;
    for (size_t i = 0; i < head->count; i++) {
        const diff_function *function = head->functions[i];
        const diff_function *base = function->partner;
        if (base && (function->avx512 || base->avx512)) {
            wide++;
            changed |= base->shape != function->shape;
        }
        /* Machine code names no CPU. */
        const char *named = *function->cpu || !base ? function->cpu : base->cpu;
        if (*named) {
            cpu = lead ? cpu : named;
            lead = strcmp(cpu, named) ? lead - 1 : lead + 1;
        }
    }
    return settings_table(&job->rules.settings, cpu, changed || wide * 5 > head->count);
}

/* A gate that compared nothing must not pass. */
static bool is_meaningful(const diff_job *job, const diff_result *result)
{
    if (result->unnamed && !result->common_named)
        error(0, 0,
              "%s is stripped, so its changed functions cannot be matched; compare builds "
              "with symbols",
              job->paths[HEAD]);
    else if (!result->common)
        error(0, 0, "%s and %s have no function in common%s", job->paths[BASE], job->paths[HEAD],
              result->totals[IGNORED] ? " that is not ignored" : "");
    else
        return rules_all_used(&job->rules.budgets, "--budget");
    return false;
}

static bool write_output(const diff_job *job, diff_result *result)
{
    static void (*const writers[])(FILE *, const diff_result *) = {
        write_diff_text, write_diff_json, write_diff_markdown, write_diff_github};
    output_file output;
    if (!output_open(&output, job->output))
        return false;
    size_t top = job->format == JSON ? 0 : DEFAULT_TOP;
    choose_shown(&job->context, result, job->top >= 0 ? (size_t)job->top : top);
    writers[job->format](output.stream, result);
    return output_commit(&output);
}

static int compare(diff_job *job)
{
    match_sides(job->context.sides);
    job->context.table = choose_table(job);
    diff_result result = judge_sides(&job->context, &job->rules);
    rules_all_used(&job->rules.settings.function_trips, "--trips");
    int status = EXIT_TROUBLE;
    if (is_meaningful(job, &result) && write_output(job, &result))
        status = failure_count(&result) ? EXIT_REGRESSION : 0;
    result_free(&result);
    return status;
}

static bool load(void *context, size_t side)
{
    diff_job *job = context;
    job->context.sides[side].side = (int)side;
    return side_load(&job->context.sides[side], job->paths[side], job->output);
}

/* Shows what is accepted, if the old baseline can still be read. */
static int accept_head(diff_job *job)
{
    const char *path = job->paths[BASE];
    struct stat status;
    bool exists = !stat(path, &status) && !(S_ISREG(status.st_mode) && !status.st_size);
    if (!strcmp(path, "-") || (exists && !(S_ISREG(status.st_mode) && is_baseline(path)))) {
        error(0, 0, "--accept would overwrite %s, which is no baseline", path);
        return EXIT_TROUBLE;
    }
    job->context.sides[HEAD].saved = &job->saved;
    if (!load(job, HEAD))
        return EXIT_TROUBLE;
    if (exists && load(job, BASE))
        compare(job);
    if (!baseline_save(&job->saved, path))
        return EXIT_TROUBLE;
    fflush(stdout);
    error(0, 0, "%s is now the baseline of %s", path, job->paths[HEAD]);
    return 0;
}

/* A number, with or without a percent sign. */
static double parse_amount(const char *option, const char *text)
{
    size_t length = strlen(text);
    char *number = allocated(strndup(text, length - (length && text[length - 1] == '%')));
    double amount = option_number(option, number, 0, 1e30);
    free(number);
    return amount;
}

static void parse_budget(gate *rules, const char *text)
{
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text) {
        error(0, 0, "--budget takes PATTERN=CYCLES or PATTERN=PERCENT%%, not '%s'", text);
        exit(EXIT_TROUBLE);
    }
    bool percent = text[strlen(text) - 1] == '%';
    rules_add(&rules->budgets, strndup(text, (size_t)(equals - text)),
              parse_amount("--budget", equals + 1), percent);
}

enum { TRIPS = OPTION_OWN, THRESHOLD, MIN_CYCLES, BUDGET, IGNORE, STRICT, ACCEPT, FORMAT, TOP };

static bool take_option(diff_job *job, int option, const char *value)
{
    switch (option) {
    case TRIPS:
        settings_parse_trips(&job->rules.settings, value);
        return true;
    case THRESHOLD:
        job->rules.threshold = parse_amount("--threshold", value);
        return true;
    case MIN_CYCLES:
        job->rules.least_cycles = option_number("--min-cycles", value, 0, 1e30);
        return true;
    case BUDGET:
        parse_budget(&job->rules, value);
        return true;
    case IGNORE:
        rules_add(&job->rules.ignores, strdup(value), 0, false);
        return true;
    case STRICT:
        return job->rules.strict = true;
    case ACCEPT:
        return job->accept = true;
    case FORMAT:
        job->format = (diff_format)option_choice("--format", value, "text|json|markdown|github");
        return job->format_given = true;
    case 'o':
        job->output = value;
        return true;
    case TOP:
        job->top = option_integer("--top", value, 0, INT32_MAX);
        return true;
    default:
        return model_option(&job->rules.settings.model, option, value);
    }
}

static int parse_and_run(diff_job *job, int argc, char **argv)
{
    static const struct option options[] = {
        TABLE_OPTIONS,
        {"trips", required_argument, NULL, TRIPS},
        {"threshold", required_argument, NULL, THRESHOLD},
        {"min-cycles", required_argument, NULL, MIN_CYCLES},
        {"budget", required_argument, NULL, BUDGET},
        {"ignore", required_argument, NULL, IGNORE},
        {"strict", no_argument, NULL, STRICT},
        {"accept", no_argument, NULL, ACCEPT},
        {"format", required_argument, NULL, FORMAT},
        {"output", required_argument, NULL, 'o'},
        {"top", required_argument, NULL, TOP},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return 0;
        }
        if (!take_option(job, option, optarg))
            return option_trouble("diff");
    }
    job->paths = argv + optind;
    if (argc - optind != 2 || (!strcmp(job->paths[BASE], "-") && !strcmp(job->paths[HEAD], "-"))) {
        error(0, 0, "diff needs two inputs, BASE and HEAD");
        return option_trouble("diff");
    }
    if (!output_spares(job->output, job->rules.settings.model.table) ||
        !output_spares(job->output, job->paths[BASE]))
        return EXIT_TROUBLE;
    if (!job->format_given)
        job->format = (diff_format)output_extension(job->output, "txt|json|md");
    if (job->rules.settings.model.cpu || job->rules.settings.model.table)
        settings_table(&job->rules.settings, "", false);
    if (job->accept)
        return accept_head(job);
    return parallel_each(true, 2, load, job) ? compare(job) : EXIT_TROUBLE;
}

int diff_command(int argc, char **argv)
{
    diff_job job = {.rules = {.threshold = DEFAULT_THRESHOLD, .least_cycles = -1}, .top = -1};
    int status = parse_and_run(&job, argc, argv);
    for (int side = BASE; side <= HEAD; side++) {
        summaries_free(&job.context.sides[side]);
        side_free(&job.context.sides[side]);
    }
    baseline_free(&job.saved);
    rules_free(&job.rules.budgets);
    rules_free(&job.rules.ignores);
    settings_free(&job.rules.settings);
    return status;
}
