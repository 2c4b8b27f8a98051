/* Builds the code that counts one function's calls and sites. */
#ifndef PROFILE_PROBE_H
#define PROFILE_PROBE_H

#include "sites.h"

/* What the module's probes share. */
typedef struct probes {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef slot;   /* the thread-local pointer to the cells */
    LLVMValueRef attach; /* takes nothing, fills the slot and returns the cells */
    uint32_t cell_count; /* so far */
} probes;

/* Takes the function's cells from `cell_count` on. */
void probe_function(probes *shared, LLVMValueRef function, const site_list *sites);

/* Calls a function of the runtime, which it declares if need be. */
LLVMValueRef call_runtime(const probes *shared, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count);

#endif
