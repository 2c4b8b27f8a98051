/* A short cut for the remarks that need no escaping. LLVM's own YAML writer takes 35,000
 * instructions a remark, which at one remark a block adds 2% to a compile. */
#ifndef PLUGIN_PLAIN_YAML_H
#define PLUGIN_PLAIN_YAML_H

#include "glue/glue.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the remark and returns its length; or returns 0 for any other remark. A result above
 * `capacity` is the capacity that it needs. */
size_t plain_yaml(LLVMValueRef function, const struct remark *remark, char *text, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
