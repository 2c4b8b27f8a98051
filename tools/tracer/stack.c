/* Moves the start of the program's stack to a fixed address. It would otherwise depend on the size
 * of the environment, and so would cache conflicts and the alignment of every local. Valgrind's own
 * variables are left behind. */
#include "stack.h"

#include "core.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>

/* The stack starts at a multiple of this below its top, and so at the first for all but huge
 * environments. */
enum { STEP = 256 << 10 };
enum { LOADER_BASE = 7 }; /* the auxiliary value AT_BASE */

static Bool starts_with(const HChar *text, const HChar *start)
{
    return !VG_(strncmp)(text, start, VG_(strlen)(start));
}

/* The variable as it was given, or NULL if Valgrind added it. */
static HChar *as_given(HChar *variable)
{
    static const HChar preload[] = "LD_PRELOAD=";
    if (starts_with(variable, "VALGRIND_LIB="))
        return NULL;
    if (!starts_with(variable, preload) || !starts_with(variable + sizeof preload - 1, VG_(libdir)))
        return variable;
    HChar *colon = VG_(strchr)(variable, ':');
    if (!colon)
        return NULL;
    return VG_(memcpy)(colon + 1 - (sizeof preload - 1), preload, sizeof preload - 1);
}

Bool stack_rebuild(ThreadId thread)
{
    /* The count of arguments; the arguments and the variables, each list ending in 0; and pairs of
     * auxiliary values, up to one of type 0. */
    UWord *start = (UWord *)VG_(get_SP)(thread);
    UWord *variables = start + 1 + *start + 1;
    UWord *end = variables;
    while (*end++)
        continue;
    UWord *auxiliary = end;
    Bool has_loader = False;
    for (end += 2; end[-2]; end += 2)
        has_loader |= end[-2] == LOADER_BASE && end[-1];

    Addr top = VG_PGROUNDUP(VG_(thread_get_stack_max)(thread));
    Addr moved = top - VG_ROUNDUP(top - (Addr)(start - (end - start)), STEP);
    if (!VG_(extend_stack)(thread, moved - VG_STACK_REDZONE_SZB))
        return has_loader;
    UWord *next = (UWord *)moved;
    for (UWord *word = start; word < end; word++) {
        Bool is_variable = word >= variables && word < auxiliary - 1;
        *next = is_variable ? (UWord)as_given((HChar *)*word) : *word;
        next += !is_variable || *next;
    }
    VG_(set_SP)(thread, moved);
    return has_loader;
}
