/* Messages about the plugin itself. They go straight to stderr, because -Werror would turn the
 * host's own warnings into a failed compile. */
#ifndef PLUGIN_NOTICE_H
#define PLUGIN_NOTICE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints each distinct warning once in a process. */
__attribute__((format(printf, 1, 2))) void notice_warning(const char *format, ...);
/* For a wrong flag, never for the code being compiled: ends the host with status 1. */
__attribute__((format(printf, 1, 2), noreturn)) void notice_fatal(const char *format, ...);

/* Call on loading. Ends a host whose LLVM is not the one that the plugin was built for. */
void notice_host(unsigned built_for);
/* "clang" stands for clang-22 and clang++ too. */
bool notice_host_is(const char *tool);
void notice_foreign_target(const char *triple);
void notice_remarks_off(void);

/* If costs are expected and the host exits without having looked for any, a warning says why. */
void notice_costs_expected(void);
void notice_costs_sought(void);

#ifdef __cplusplus
}
#endif

#endif
