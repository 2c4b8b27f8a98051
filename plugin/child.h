/* Machine code for a module whose host, such as opt, has no back end. */
#ifndef PLUGIN_CHILD_H
#define PLUGIN_CHILD_H

#include "collect.h"

/* Gives the collector each function that compiles, and says why for the rest. */
void collect_in_child(LLVMModuleRef module, const struct collector *collector);

#endif
