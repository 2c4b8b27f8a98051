/* blockcost-train generate: writes blocks for `measure` to time. */
#include "train/generate/generate_command.h"

#include "common/command.h"
#include "common/options.h"
#include "train/generate/generate.h"

#include <error.h>
#include <limits.h>

static const char HELP[] =
    "Usage: blockcost-train generate [OPTION]...\n"
    "Writes distinct blocks, one line of hex each, over every form that this CPU can time.\n"
    "\n"
    "  --kind KIND        probes: each aims at one weight; random: random sequences;\n"
    "                     all (default): the probes, then the sequences\n"
    "  --count N          random sequences (default 50000, at most 10000000)\n"
    "  --max-length N     their most instructions (default and at most 20)\n"
    "  --registers-only   keep loads and stores out of them\n"
    "  --seed N           the same seed and CPU give the same blocks (default 1)\n"
    "  -o, --output FILE  write here, not to standard output\n";

typedef enum block_kind { KIND_ALL, KIND_PROBES, KIND_RANDOM } block_kind;

static int generate(block_kind kind, const sequence_options *sequences, const char *output)
{
    catalogue forms = catalogue_of_host();
    block_list blocks = {0};
    if (kind != KIND_RANDOM)
        generate_probes(&forms, &blocks);
    if (kind != KIND_PROBES)
        generate_sequences(&forms, sequences, &blocks);
    blocks_drop_repeats(&blocks);
    bool written = blocks_write(&blocks, output);
    blocks_free(&blocks);
    catalogue_free(&forms);
    return written ? 0 : EXIT_TROUBLE;
}

int generate_command(int argc, char **argv)
{
    static const struct option options[] = {{"kind", required_argument, NULL, 'k'},
                                            {"count", required_argument, NULL, 'n'},
                                            {"max-length", required_argument, NULL, 'l'},
                                            {"registers-only", no_argument, NULL, 'r'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    sequence_options sequences = {.count = 50000, .max_length = LONGEST_SEQUENCE, .seed = 1};
    block_kind kind = KIND_ALL;
    const char *output = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'k':
            kind = (block_kind)option_choice("--kind", optarg, "all|probes|random");
            break;
        case 'n':
            sequences.count = option_integer("--count", optarg, 0, 10000000);
            break;
        case 'l':
            sequences.max_length = option_integer("--max-length", optarg, 1, LONGEST_SEQUENCE);
            break;
        case 'r':
            sequences.registers_only = true;
            break;
        case 's':
            sequences.seed = option_integer("--seed", optarg, 0, LLONG_MAX);
            break;
        case 'o':
            output = optarg;
            break;
        case 'h':
            fputs(HELP, stdout);
            return 0;
        default:
            return option_trouble("generate");
        }
    }
    if (optind != argc) {
        error(0, 0, "generate takes no file; name its output with -o");
        return option_trouble("generate");
    }
    return generate(kind, &sequences, output);
}
