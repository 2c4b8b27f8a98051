/* blockcost diff: reads the options and both sides, and gives the gate's exit status. */
#include "blockcost/diff/diff.h"

#include "blockcost/diff/builds.h"
#include "blockcost/run/compare.h"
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
    "'blockcost report', or two runs. Exits with 0 for no regression, 1 for a regression,\n"
    "and 2 for an error.\n\n"
    "  --cpu CPU        one of LLVM's CPU names, or native, for both sides (default: the\n"
    "                   one that HEAD names, or generic)\n"
    "  --table FILE     a weight table to use in place of the CPU's shipped one\n" TRIPS_HELP
    "  --threshold PERCENT\n"
    "                   the slowdown that is still no regression (default: 5)\n"
    "  --min-cycles N   the least slowdown, in cycles per call, that is one (default: 1)\n"
    "  --budget PATTERN=CYCLES, --budget PATTERN=PERCENT%\n"
    "                   a cap or a threshold for the functions that match; may be repeated\n"
    "  --ignore PATTERN leave out the functions that match; may be repeated\n"
    "  --strict         also fail if a function's verdict is 'depends'\n"
    "  --accept         make HEAD the new baseline in the file BASE, and exit with 0\n"
    "  --format FORMAT  text (default), json, markdown, html, or github (annotations)\n"
    "  -o, --output FILE\n"
    "                   without --format, its extension chooses the format\n"
    "  --syntax SYNTAX  att (default) or intel, for the HTML page\n"
    "  --source-dir DIR where the HTML page's source files are; may be repeated\n"
    "  --top N          explain N functions of each verdict; 0 means all (default: all for\n"
    "                   json, else 20). Regressions are always named.\n\n" PATTERN_HELP;

typedef enum diff_format { TEXT, JSON, MARKDOWN, HTML, GITHUB } diff_format;

enum { DEFAULT_TOP = 20, DEFAULT_THRESHOLD = 5, EXIT_REGRESSION = 1 };

typedef struct diff_job {
    gate rules;
    diff_format format;
    bool format_given;
    const char *output;
    long long top; /* -1 for the format's default */
    page_options page;
    bool accept;
    char **paths;
    build_pair pair;
    baseline saved;
} diff_job;

static int write_result(diff_job *job, diff_result *result)
{
    static void (*const writers[])(FILE *, const diff_result *) = {
        write_diff_text, write_diff_json, write_diff_markdown, write_diff_html, write_diff_github};
    output_file output;
    if (!rules_all_used(&job->rules.budgets, "--budget") || !output_open(&output, job->output))
        return EXIT_TROUBLE;
    size_t top = job->format == JSON ? 0 : DEFAULT_TOP;
    result_arrange(result, job->top >= 0 ? (size_t)job->top : top);
    if (!result->of_runs)
        builds_describe(&job->pair, result);
    result->page = job->page;
    writers[job->format](output.stream, result);
    if (!output_commit(&output) || result->incomplete)
        return EXIT_TROUBLE;
    return failure_count(result) ? EXIT_REGRESSION : 0;
}

static int compare_builds(diff_job *job)
{
    const bc_table *table = builds_match(&job->pair, &job->rules.settings);
    diff_result result = {&job->rules, bc_table_describe(table)->label, .table = table};
    builds_judge(&job->pair, &result);
    rules_all_used(&job->rules.settings.function_trips, "--trips");
    int status = EXIT_TROUBLE;
    if (builds_have_common_code(&job->pair, &result)) {
        result.incomplete =
            !head_is_whole(&job->pair, &job->rules) || result.totals[NOT_COMPARABLE];
        if (result.totals[NOT_COMPARABLE])
            error(0, 0, "changed functions that cannot be decoded: %zu; --ignore leaves them out",
                  result.totals[NOT_COMPARABLE]);
        status = write_result(job, &result);
    }
    result_free(&result);
    return status;
}

static int compare_run_files(diff_job *job)
{
    diff_result result = {.rules = &job->rules};
    char *label = NULL;
    bool compared = compare_runs(job->paths, &result, &label);
    result.label = label;
    int status = compared ? write_result(job, &result) : EXIT_TROUBLE;
    result_free(&result);
    free(label);
    return status;
}

static int say_accepted(const diff_job *job)
{
    fflush(stdout);
    error(0, 0, "%s is now the baseline of %s", job->paths[BC_BASE], job->paths[BC_HEAD]);
    return 0;
}

static int accept_runs(diff_job *job)
{
    if (holds_runs(job->paths[BC_BASE]))
        compare_run_files(job);
    return save_run_baseline(job->paths[BC_HEAD], job->paths[BC_BASE]) ? say_accepted(job)
                                                                       : EXIT_TROUBLE;
}

static bool load(void *context, size_t side)
{
    diff_job *job = context;
    return builds_read(&job->pair, (int)side, job->output,
                       settings_table(&job->rules.settings, "", false));
}

/* Shows what is accepted, if the old baseline can still be read. */
static int accept_head(diff_job *job)
{
    const char *path = job->paths[BC_BASE];
    struct stat status;
    bool exists = !stat(path, &status) && !(S_ISREG(status.st_mode) && !status.st_size);
    if (!strcmp(path, "-") || (exists && !(S_ISREG(status.st_mode) && is_baseline(path)))) {
        error(0, 0, "--accept would overwrite %s, which is no baseline", path);
        return EXIT_TROUBLE;
    }
    job->pair.saved = &job->saved;
    if (!load(job, BC_HEAD))
        return EXIT_TROUBLE;
    if (exists && load(job, BC_BASE))
        compare_builds(job);
    return baseline_save(&job->saved, path) ? say_accepted(job) : EXIT_TROUBLE;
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

enum {
    TRIPS = OPTION_OWN,
    THRESHOLD,
    MIN_CYCLES,
    BUDGET,
    IGNORE,
    STRICT,
    ACCEPT,
    FORMAT,
    TOP,
    SYNTAX,
    SOURCE_DIR
};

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
        job->format =
            (diff_format)option_choice("--format", value, "text|json|markdown|html|github");
        return job->format_given = true;
    case 'o':
        job->output = value;
        return true;
    case TOP:
        job->top = option_integer("--top", value, 0, INT32_MAX);
        return true;
    case SYNTAX:
        job->page.syntax = (assembly_syntax)option_choice("--syntax", value, "att|intel");
        return true;
    case SOURCE_DIR:
        page_options_add_directory(&job->page, value);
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
        {"syntax", required_argument, NULL, SYNTAX},
        {"source-dir", required_argument, NULL, SOURCE_DIR},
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
    if (argc - optind != 2 ||
        (!strcmp(job->paths[BC_BASE], "-") && !strcmp(job->paths[BC_HEAD], "-"))) {
        error(0, 0, "diff needs two inputs, BASE and HEAD");
        return option_trouble("diff");
    }
    if (!output_spares(job->output, job->rules.settings.model.table) ||
        !output_spares(job->output, job->paths[BC_BASE]))
        return EXIT_TROUBLE;
    if (!job->format_given)
        job->format = (diff_format)output_extension(job->output, "txt|json|md|html");
    if (job->rules.settings.model.cpu || job->rules.settings.model.table)
        settings_table(&job->rules.settings, "", false);
    if (holds_runs(job->paths[BC_BASE]) || holds_runs(job->paths[BC_HEAD]))
        return job->accept ? accept_runs(job) : compare_run_files(job);
    job->pair = build_pair_of(job->paths);
    if (job->accept)
        return accept_head(job);
    return parallel_each(true, 2, load, job) ? compare_builds(job) : EXIT_TROUBLE;
}

int diff_command(int argc, char **argv)
{
    diff_job job = {.rules = {.threshold = DEFAULT_THRESHOLD, .least_cycles = -1}, .top = -1};
    int status = parse_and_run(&job, argc, argv);
    bc_builds_free(&job.pair.builds);
    page_options_free(&job.page);
    baseline_free(&job.saved);
    rules_free(&job.rules.budgets);
    rules_free(&job.rules.ignores);
    settings_free(&job.rules.settings);
    return status;
}
