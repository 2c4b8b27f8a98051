/* Runs the subcommand that a tool's first argument names. */
#ifndef COMMON_COMMAND_H
#define COMMON_COMMAND_H

/* Status 1 is left for verdicts, such as a regression. */
enum { EXIT_TROUBLE = 2 };

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

/* `commands` ends with a row of zeros. Answers --help and --version, and turns a failed write to
 * standard output into EXIT_TROUBLE. Returns the exit status. */
int command_main(const char *tool, const char *purpose, const command *commands, int argc,
                 char **argv);

#endif
