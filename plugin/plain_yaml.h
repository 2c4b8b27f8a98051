/* A short cut for the remarks that need no escaping. LLVM's own YAML writer takes 35,000
 * instructions a remark, which at one remark a block adds 2% to a compile. */
#ifndef PLUGIN_PLAIN_YAML_H
#define PLUGIN_PLAIN_YAML_H

#include "glue/glue.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The remark's text, for the caller to free, or NULL for any other remark. */
char *plain_yaml(LLVMValueRef function, const struct remark *remark);

#ifdef __cplusplus
}
#endif

#endif
