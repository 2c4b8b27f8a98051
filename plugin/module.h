/* The passes, which give costs in terms of a module's IR. */
#ifndef PLUGIN_MODULE_H
#define PLUGIN_MODULE_H

#include "ir_costs.h"
#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds !blockcost metadata, and emits remarks. */
void module_annotate(LLVMModuleRef module, const struct settings *settings);
void module_print(LLVMModuleRef module, const struct settings *settings);

struct module_answers {
    void (*keep)(void *data, const struct ir_function *function);
    /* For each function, once all have been kept. */
    void (*keep_inclusive)(void *data, LLVMValueRef function, double cycles);
    void *data;
};

void module_query(LLVMModuleRef module, const struct module_answers *answers);

/* Runs at the end of the optimiser. Returns whether it changed the module. */
bool module_finish(LLVMModuleRef module, bool before_link);

#ifdef __cplusplus
}
#endif

#endif
