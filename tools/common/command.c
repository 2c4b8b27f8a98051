/* Runs the subcommand that a tool's first argument names. */
#include "common/command.h"

#include "blockcost.h"

#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <string.h>

static void print_usage(FILE *out, const char *tool, const char *purpose, const command *commands)
{
    fprintf(out, "Usage: %s COMMAND [OPTION]... [FILE]...\n%s\n\nCommands:\n", tool, purpose);
    for (; commands->name; commands++)
        fprintf(out, "  %-10s %s\n", commands->name, commands->summary);
    fprintf(out, "\n'%s COMMAND --help' describes one command.\n", tool);
}

static int dispatch(const char *tool, const char *purpose, const command *commands, int argc,
                    char **argv)
{
    if (argc < 2) {
        print_usage(stderr, tool, purpose, commands);
        return EXIT_TROUBLE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout, tool, purpose, commands);
        return 0;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("%s %s\n", tool, bc_version());
        return 0;
    }
    for (; commands->name; commands++) {
        if (!strcmp(argv[1], commands->name)) {
            argv[1] = program_invocation_name; /* for getopt's messages */
            return commands->run(argc - 1, argv + 1);
        }
    }
    error(0, 0, "unknown command '%s'; '%s --help' lists the commands", argv[1], tool);
    return EXIT_TROUBLE;
}

int command_main(const char *tool, const char *purpose, const command *commands, int argc,
                 char **argv)
{
    program_invocation_name = program_invocation_short_name;
    int status = dispatch(tool, purpose, commands, argc, argv);
    int cause = fflush(stdout) ? errno : 0;
    if (ferror(stdout)) {
        error(0, cause, "cannot write to standard output");
        return EXIT_TROUBLE;
    }
    return status;
}
