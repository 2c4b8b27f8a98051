/* blockcost-train measure: times blocks on this machine. */
#include "train/measure/measure_command.h"

#include "common/command.h"
#include "common/options.h"
#include "common/output.h"
#include "train/measure/job.h"

#include <error.h>
#include <string.h>
#include <unistd.h>

static const char HELP[] =
    "Usage: blockcost-train measure [OPTION]... FILE|-\n"
    "Times each hex block on this machine, in a sandbox and without performance counters.\n"
    "Writes one row a block, in order and with no header, so that outputs concatenate:\n"
    "\n"
    "  hex,cycles_per_100,reason,cpu,mode,v1\n"
    "\n"
    "A block that cannot be timed has a reason in place of its cycles.\n"
    "\n"
    "  --mode MODE        unrolled (default): repeat the block back to back\n"
    "                     loop: close it with dec and jnz, which the row's hex then has\n"
    "                     A block that jumps to its own start is always timed as a loop.\n"
    "  -o, --output FILE  write the rows here; run the same command again to resume\n";

static void summarise(const meter *bench)
{
    fprintf(stderr, "%zu labelled", bench->outcomes[REASON_NONE]);
    for (reason why = REASON_NONE + 1; why < REASON_COUNT; why++)
        if (bench->outcomes[why])
            fprintf(stderr, ", %zu %s", bench->outcomes[why], reason_name(why));
    fputc('\n', stderr);
}

static int measure_file(const char *input, bool close_loop, const char *output)
{
    block_list blocks = {0};
    bool done = blocks_read(&blocks, input);
    if (done && blocks.count == 0)
        error(0, 0, "%s: no blocks", input);
    if (done) {
        meter bench;
        meter_open(&bench);
        done = measure_blocks(&bench, &blocks, close_loop, output);
        if (done && isatty(STDERR_FILENO))
            summarise(&bench);
        meter_close(&bench);
    }
    blocks_free(&blocks);
    return done ? 0 : EXIT_TROUBLE;
}

int measure_command(int argc, char **argv)
{
    static const struct option options[] = {{"mode", required_argument, NULL, 'm'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool close_loop = false;
    const char *output = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'm':
            close_loop = option_choice("--mode", optarg, "unrolled|loop") == 1;
            break;
        case 'o':
            output = strcmp(optarg, "-") != 0 ? optarg : NULL;
            break;
        case 'h':
            fputs(HELP, stdout);
            return 0;
        default:
            return option_trouble("measure");
        }
    }
    if (argc - optind != 1) {
        error(0, 0, "measure needs one file of hex blocks, or - for standard input");
        return option_trouble("measure");
    }
    if (!output_spares(output, argv[optind]))
        return EXIT_TROUBLE;
    return measure_file(argv[optind], close_loop, output);
}
