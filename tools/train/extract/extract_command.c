/* blockcost-train extract: writes the basic blocks of programs for `measure` to time. */
#include "train/extract/extract_command.h"

#include "common/command.h"
#include "common/options.h"
#include "common/output.h"
#include "train/extract/extract.h"

#include <error.h>

static const char HELP[] =
    "Usage: blockcost-train extract [OPTION]... INPUT...\n"
    "Writes the distinct basic blocks of ELF objects, archives, libraries and executables,\n"
    "stripped or not, one line of hex each. A block stops before its branch, call or return.\n"
    "A bad input is reported and the status is 2. The others' blocks are still printed, but\n"
    "a file named with -o is left as it was.\n"
    "\n"
    "  --loops            only loops of one block, with their branch; where measure could not\n"
    "                     choose the trips, dec and jnz replace the compare and branch\n"
    "  -o, --output FILE  write here, not to standard output\n";

int extract_command(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"loops", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *output = NULL;
    bool loops = false;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            output = optarg;
            break;
        case 'l':
            loops = true;
            break;
        case 'h':
            fputs(HELP, stdout);
            return 0;
        default:
            return option_trouble("extract");
        }
    }
    if (optind == argc) {
        error(0, 0, "extract needs at least one ELF file or archive");
        return option_trouble("extract");
    }
    if (!output_spares_all(output, argv + optind, (size_t)(argc - optind)))
        return EXIT_TROUBLE;
    extraction found = {0};
    bool read = extract_blocks(argv + optind, argc - optind, &found);
    const block_list *wanted = loops ? &found.loops : &found.blocks;
    bool written = (read || (wanted->count && !output)) && blocks_write(wanted, output);
    extraction_free(&found);
    return read && written ? 0 : EXIT_TROUBLE;
}
