/* blockcost branch: runs branch predictors over a trace, and shows how they did. */
#include "blockcost/branch/branch.h"

#include "blockcost/branch/tally.h"
#include "blockcost/branch/trace.h"
#include "common/command.h"
#include "common/memory.h"
#include "common/options.h"

#include <ctype.h>
#include <errno.h>
#include <error.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: blockcost branch [OPTION]... TRACE|-\n"
    "Runs branch predictors over a trace: one conditional branch a line, as its address\n"
    "in hex and 1 (taken) or 0.\n"
    "\n"
    "  --predictor NAME   repeat to compare several:\n"
    "                       hashed                        (default) a 62 KB hashed perceptron\n"
    "                       perceptron[:HISTORY[:BYTES]]  by default 24 and 4096\n"
    "                       gshare[:BITS], bimodal[:BITS] by default 13\n"
    "                       taken, not-taken\n"
    "  --worst N          list each predictor's N most missed branches (default: 5 in\n"
    "                     text; in CSV the list replaces the totals)\n"
    "  --weights ADDRESS  show the weights that predicted this branch when it last ran\n"
    "  --format FORMAT    text (default) or csv\n";

enum { BATCH_SIZE = 1024, USUAL_WORST = 5, BAR_WIDTH = 40 };

typedef struct contestant {
    bc_predictor *predictor;
    const char *name; /* as the user gave it */
    uint64_t misses;
    tally branches;
    bc_weight weights[BC_MAX_WEIGHTS];
    size_t weight_count;
} contestant;

typedef struct contest {
    contestant *contestants;
    size_t count;
    uint64_t branches;
    bool csv;
    size_t worst;
    bool watching, seen; /* the branch whose weights are wanted */
    uint64_t watched;
} contest;

/* The place of the watched branch's last run, or `count`. */
static size_t last_watched(const contest *run, const bc_branch *branches, size_t count)
{
    for (size_t i = run->watching ? count : 0; i-- > 0;)
        if (branches[i].address == run->watched)
            return i;
    return count;
}

static void run_batch(contest *run, bc_branch *branches, size_t count)
{
    size_t pause = last_watched(run, branches, count);
    run->seen |= pause < count;
    run->branches += count;
    for (contestant *each = run->contestants; each < run->contestants + run->count; each++) {
        each->misses += bc_predictor_run(each->predictor, branches, pause);
        if (pause < count)
            each->weight_count = bc_predictor_weights(each->predictor, run->watched, each->weights);
        each->misses += bc_predictor_run(each->predictor, branches + pause, count - pause);
        if (run->worst)
            tally_add(&each->branches, branches, count);
    }
}

static bool run_trace(contest *run, const char *path)
{
    trace_reader reader;
    if (!trace_open(&reader, path))
        return false;
    bc_branch branches[BATCH_SIZE];
    for (size_t count; (count = trace_read(&reader, branches, BATCH_SIZE));)
        run_batch(run, branches, count);
    if (!trace_close(&reader))
        return false;
    if (!run->branches)
        error(0, 0, "%s: no branches; each line should be like '0x40fc96 1'", reader.lines.name);
    else if (run->watching && !run->seen)
        error(0, 0, "%s: no branch at 0x%" PRIx64, reader.lines.name, run->watched);
    return run->branches && run->seen == run->watching;
}

static double percent(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part / (double)whole;
}

static void print_totals(const contest *run)
{
    if (run->csv)
        puts("predictor,branches,misses,miss_percent,bytes");
    else
        printf("%-22s %12s %12s %8s %9s\n", "predictor", "branches", "misses", "missed", "bytes");
    for (contestant *each = run->contestants; each < run->contestants + run->count; each++)
        printf(run->csv ? "%s,%" PRIu64 ",%" PRIu64 ",%.3f,%zu\n"
                        : "%-22s %12" PRIu64 " %12" PRIu64 " %7.3f%% %9zu\n",
               each->name, run->branches, each->misses, percent(each->misses, run->branches),
               bc_predictor_describe(each->predictor)->bytes);
}

static void print_worst(const contest *run, contestant *each)
{
    tally *counts = &each->branches;
    tally_sort(counts);
    if (counts->overflowed)
        error(0, 0, "only the first %d distinct branches are ranked for %s", TALLY_LIMIT,
              each->name);
    if (!run->csv && counts->branches[0].misses)
        printf("\nMost missed by %s:\n%-22s %12s %12s %8s %9s\n", each->name, "address", "executed",
               "misses", "missed", "taken");
    for (size_t i = 0; i < run->worst && i < counts->count && counts->branches[i].misses; i++) {
        const branch_counts *branch = &counts->branches[i];
        if (run->csv)
            printf("%s,0x%" PRIx64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", each->name,
                   branch->address, branch->executed, branch->taken, branch->misses);
        else
            printf("0x%-20" PRIx64 " %12" PRIu64 " %12" PRIu64 " %7.1f%% %8.1f%%\n",
                   branch->address, branch->executed, branch->misses,
                   percent(branch->misses, branch->executed),
                   percent(branch->taken, branch->executed));
    }
}

static void print_weight_bar(const bc_weight *weight, int largest)
{
    char ages[16] = "bias";
    if (weight->oldest)
        snprintf(ages, sizeof ages, weight->newest == weight->oldest ? "%d" : "%d-%d",
                 weight->newest, weight->oldest);
    printf("%13s %7d", ages, weight->value);
    for (int i = 0; i < abs(weight->value) * BAR_WIDTH / largest; i++)
        printf("%s%c", i ? "" : "  ", weight->value > 0 ? '+' : '-');
    putchar('\n');
}

static void print_weights(const contest *run, const contestant *each)
{
    int largest = 1;
    for (size_t i = 0; i < each->weight_count; i++)
        if (abs(each->weights[i].value) > largest)
            largest = abs(each->weights[i].value);
    if (!run->csv && each->weight_count)
        printf("\nWeights of 0x%" PRIx64 " in %s:\nbranches back  weight\n", run->watched,
               each->name);
    for (const bc_weight *weight = each->weights; weight < each->weights + each->weight_count;
         weight++)
        if (run->csv)
            printf("%s,%d,%d,%d\n", each->name, weight->newest, weight->oldest, weight->value);
        else
            print_weight_bar(weight, largest);
}

static void print_results(const contest *run)
{
    if (run->csv && run->watching)
        puts("predictor,newest,oldest,weight");
    else if (run->csv && run->worst)
        puts("predictor,address,executed,taken,misses");
    else
        print_totals(run);
    for (contestant *each = run->contestants; each < run->contestants + run->count; each++) {
        if (run->worst)
            print_worst(run, each);
        print_weights(run, each);
    }
}

/* A NULL name means the default. */
static void add_contestant(contest *run, const char *name)
{
    contestant *fresh = &run->contestants[run->count++];
    bc_error failure;
    if (bc_predictor_open(name, &fresh->predictor, &failure) != BC_OK)
        error(EXIT_TROUBLE, 0, "%s", failure.message);
    fresh->name = name ? name : bc_predictor_describe(fresh->predictor)->name;
    tally_open(&fresh->branches);
}

static uint64_t option_address(const char *text)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(text, &end, 16);
    if (!isxdigit((unsigned char)*text) || *end || errno)
        error(EXIT_TROUBLE, 0, "--weights takes an address in hex, not '%s'", text);
    return address;
}

static bool any_has_weights(const contest *run)
{
    bc_weight weights[BC_MAX_WEIGHTS];
    for (size_t i = 0; i < run->count; i++)
        if (bc_predictor_weights(run->contestants[i].predictor, 0, weights))
            return true;
    return false;
}

/* Exits after --help or a bad option. */
static void parse_options(contest *run, int argc, char **argv)
{
    static const struct option options[] = {
        {"predictor", required_argument, NULL, 'p'},
        {"worst", required_argument, NULL, 'n'},
        {"weights", required_argument, NULL, 'w'},
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    long long worst = -1;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            add_contestant(run, optarg);
            break;
        case 'n':
            worst = option_integer("--worst", optarg, 0, TALLY_LIMIT);
            break;
        case 'w':
            run->watching = true;
            run->watched = option_address(optarg);
            break;
        case 'f':
            run->csv = option_choice("--format", optarg, "text|csv");
            break;
        case 'h':
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        default:
            exit(option_trouble("branch"));
        }
    }
    if (worst < 0)
        worst = run->csv || run->watching ? 0 : USUAL_WORST;
    run->worst = (size_t)worst;
    if (!run->count)
        add_contestant(run, NULL);
    if (optind != argc - 1)
        error(EXIT_TROUBLE, 0, "give one trace, or - for standard input");
    if (run->csv && run->watching && run->worst)
        error(EXIT_TROUBLE, 0, "a CSV file holds one table: give --worst or --weights");
    if (run->watching && !any_has_weights(run))
        error(EXIT_TROUBLE, 0, "only hashed and perceptron have weights");
}

int branch_command(int argc, char **argv)
{
    contest run = {.contestants = allocate((size_t)argc, sizeof *run.contestants)};
    parse_options(&run, argc, argv);
    bool good = run_trace(&run, argv[optind]);
    if (good)
        print_results(&run);
    for (size_t i = 0; i < run.count; i++) {
        bc_predictor_close(run.contestants[i].predictor);
        tally_close(&run.contestants[i].branches);
    }
    free(run.contestants);
    return good ? EXIT_SUCCESS : EXIT_TROUBLE;
}
