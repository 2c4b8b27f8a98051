/* The plugin's entry point for `blockcost report`, which reads IR through it. */
#ifndef PLUGIN_RECORDS_H
#define PLUGIN_RECORDS_H

#include "blockcost.h"

#include <llvm-c/Types.h>

/* Compiles the module as `opt -passes=blockcost` does, and leaves it unchanged. `take` gets each
 * function's record, valid for that call. Register the x86 target before loading the plugin.
 * Returns false, having said why on stderr, if any function was left out. */
BC_API bool blockcost_records(LLVMModuleRef module, void (*take)(void *data, bc_record *record),
                              void *data);

#endif
