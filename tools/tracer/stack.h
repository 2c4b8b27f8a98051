/* The program's first stack. */
#ifndef TRACER_STACK_H
#define TRACER_STACK_H

#include <pub_tool_basics.h>

/* Call it before the program's first instruction. Returns whether the program starts in a dynamic
 * loader. */
Bool stack_rebuild(ThreadId thread);

#endif
