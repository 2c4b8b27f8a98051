/* Warnings and fatal errors, and the checks that keep the plugin from failing in silence. */
#include "notice.h"

#include "glue/glue.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define uthash_fatal(message) notice_fatal(message)
#include <uthash.h>

/* LLVM 15 and older lack it. */
#pragma weak LLVMGetVersion

static atomic_bool costs_expected, costs_sought;

struct warning {
    UT_hash_handle hh;
    char text[];
};

/* Remembers the text, and returns whether it is new.
 * NOLINTNEXTLINE(readability-function-size): uthash's macros. */
static bool first_time(const char *text)
{
    static struct warning *printed;
    struct warning *warning;
    HASH_FIND_STR(printed, text, warning);
    if (warning)
        return false;
    size_t size = strlen(text) + 1;
    warning = calloc(1, sizeof *warning + size);
    if (!warning)
        return true;
    memcpy(warning->text, text, size);
    HASH_ADD_STR(printed, text, warning);
    return true;
}

void notice_warning(const char *format, ...)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    char *message;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (size < 0)
        return;

    pthread_mutex_lock(&lock);
    if (first_time(message))
        fprintf(stderr, "blockcost: warning: %s\n", message);
    pthread_mutex_unlock(&lock);
    free(message);
}

void notice_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("blockcost: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    glue_remove_outputs();
    _exit(EXIT_FAILURE);
}

static void explain_silence(int status, void *unused)
{
    (void)unused;
    if (status == EXIT_SUCCESS && costs_expected && !costs_sought)
        notice_warning("%s emitted no machine code that the plugin could see, so nothing was "
                       "costed. With -flto, load the plugin in lld; for IR, run opt "
                       "-passes=blockcost; llc must run its whole default pipeline",
                       program_invocation_short_name);
}

bool notice_host_is(const char *tool)
{
    return strncmp(program_invocation_short_name, tool, strlen(tool)) == 0;
}

void notice_host(unsigned built_for)
{
    const char *host = program_invocation_short_name;
    if (!LLVMGetVersion)
        notice_fatal("this plugin was built for LLVM %u, but %s has LLVM 15 or older, or does "
                     "not export LLVM to plugins",
                     built_for, host);
    unsigned major;
    LLVMGetVersion(&major, NULL, NULL);
    if (major != built_for)
        notice_fatal("this plugin was built for LLVM %u, but %s has LLVM %u", built_for, host,
                     major);
    on_exit(explain_silence, NULL);
}

/* Other hosts show that they are compiling by running the optimiser. glibc gives constructors the
 * program's arguments. */
__attribute__((constructor)) static void expect_costs_of_llc(int argc, char **argv)
{
    for (int i = 1; i < argc && notice_host_is("llc"); i++)
        if (strstr(argv[i], "-pass-remarks"))
            notice_costs_expected();
}

void notice_foreign_target(const char *triple)
{
    notice_costs_sought();
    notice_warning("the target is %s, and only x86-64 code can be costed", triple);
}

void notice_remarks_off(void)
{
    const char *advice = "-pass-remarks-analysis=blockcost or -pass-remarks-output=FILE";
    if (notice_host_is("clang"))
        advice = "-Rpass-analysis=blockcost or -fsave-optimization-record";
    else if (notice_host_is("ld"))
        advice = "-mllvm -pass-remarks-analysis=blockcost, or --opt-remarks-filename FILE without "
                 "--lto-partitions";
    notice_warning("remarks are off, so nothing was costed. Add %s", advice);
}

void notice_costs_expected(void)
{
    costs_expected = true;
}

void notice_costs_sought(void)
{
    costs_sought = true;
}
