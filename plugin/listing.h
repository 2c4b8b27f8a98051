/* Prints a function's block remarks in the host's words, but all at once and with no quoted source.
 *
 * clang takes 75,000 instructions and dozens of system calls to print a remark, and llc 8,000. At
 * one remark a block, that adds more to a compile than all the costing. */
#ifndef PLUGIN_LISTING_H
#define PLUGIN_LISTING_H

#include "glue/glue.h"

/* NULL unless the host is clang or llc and `outputs` asks it for plain printed remarks. */
struct listing *listing_begin(unsigned outputs);
/* Returns false for a remark that the host must print itself. */
bool listing_add(struct listing *listing, const struct remark *remark);
/* Accepts NULL. */
void listing_end(struct listing *listing);

#endif
