/* A short cut for the remarks that need no escaping. LLVM's own YAML writer takes 35,000
 * instructions a remark, which at one remark a block adds 2% to a compile. */
#ifndef PLUGIN_PLAIN_YAML_H
#define PLUGIN_PLAIN_YAML_H

#include "glue/glue.h"

#ifdef __cplusplus
extern "C" {
#endif

/* So many bytes after a text may be overwritten as it is checked. */
enum { PLAIN_YAML_PADDING = 16 };

/* Whether the text can stand as it is between single quotes. */
bool plain_yaml_quotes(const char *text, char *end);

/* Writes all that comes before the remark's arguments, and returns its length; or returns 0 if that
 * needs escaping. A result above `capacity` is the capacity that it needs. */
size_t plain_yaml_head(LLVMValueRef function, const struct remark *remark, char *text,
                       size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
