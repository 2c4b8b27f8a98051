/* Tells the reader which pages the kernel fills and takes back. */
#ifndef TRACER_PAGES_H
#define TRACER_PAGES_H

#include "core.h"

/* Asks the core for its events. */
void pages_track(void);
/* Call it before the program's first instruction. */
void pages_start(ThreadId thread);
/* For one that succeeded. */
void pages_after_system_call(UInt number, const UWord *arguments);

#endif
