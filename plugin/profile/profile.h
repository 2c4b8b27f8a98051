/* Branch profiles in the compiler: instruments a module, or puts a run's counts in records. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "blockcost.h"

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns whether the module changed. */
bool profile_instrument(LLVMModuleRef module);

/* A function's branches and selects as the optimiser left them, with their counts. */
typedef struct function_sites function_sites;

/* Where one block of a record came from. */
typedef struct machine_origin {
    int32_t ir_block;      /* in the function's order when profile_sites saw it; -1 for none */
    uint32_t line, column; /* of its last conditional branch; 0 if unknown */
} machine_origin;

/* Call before the back end changes the function. `profile` may be NULL, and must outlive the
 * result, which holds no pointer into the IR. NULL if there is nothing to apply. */
function_sites *profile_sites(LLVMValueRef function, const bc_profile *profile);
/* Sets the finished record's profile state, edge weights and sites. */
void profile_apply(const function_sites *sites, bc_record *record, const machine_origin *origins);
void profile_sites_free(function_sites *sites);

#ifdef __cplusplus
}
#endif

#endif
