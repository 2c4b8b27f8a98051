/* The remarks about a function. */
#ifndef PLUGIN_REMARKS_H
#define PLUGIN_REMARKS_H

#include "cost.h"

/* `outputs` is from glue_remark_outputs. */
void remark_on_function(const struct costed *costed, unsigned outputs);

/* Warns as well, whether or not remarks are on. */
void remark_not_costed(LLVMValueRef function, const char *reason);

#endif
