/* Status codes, failure messages and the release number. */
#include "fail.h"

#include <stdarg.h>
#include <stdio.h>

const char *bc_status_text(bc_status status)
{
    static const char *const texts[] = {
        [BC_OK] = "success",
        [BC_ERROR_EMPTY] = "no code",
        [BC_ERROR_INVALID] = "not an x86-64 instruction",
        [BC_ERROR_TRUNCATED] = "the code ends inside an instruction",
        [BC_ERROR_UNKNOWN_CPU] = "unknown CPU",
        [BC_ERROR_FORMAT] = "damaged input",
        [BC_ERROR_VERSION] = "written by a later release",
        [BC_ERROR_LIMIT] = "past a limit",
        [BC_ERROR_ARGUMENT] = "invalid argument",
        [BC_ERROR_MEMORY] = "out of memory",
        [BC_ERROR_IO] = "input or output failed",
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

const char *bc_version(void)
{
    return BC_VERSION;
}

bc_status bc_fail(bc_error *error, bc_status status, size_t line, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        error->line = line;
    }
    return status;
}
