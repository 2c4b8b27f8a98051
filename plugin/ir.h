/* A module's functions and source files, as the plugin sees them. */
#ifndef PLUGIN_IR_H
#define PLUGIN_IR_H

#include "machine.h"

/* The first function with code, or the next after `previous`; NULL past the last. */
LLVMValueRef next_defined_function(LLVMModuleRef module, LLVMValueRef previous);
size_t count_defined_functions(LLVMModuleRef module);

/* As in remarks and records. */
const char *function_name(LLVMValueRef function);
struct place function_place(LLVMValueRef function);

/* The caller frees these two. A path starts from the root where that is known, so that a report
 * finds the source from any directory. */
char *source_path(LLVMMetadataRef file);
char *copy_text(struct text text);

#endif
