/* Prints a function's block remarks as clang would, but with no quoted source.
 *
 * clang takes 75,000 instructions and dozens of system calls to print a remark, which at one
 * remark a block adds over 3% to a compile. */
#ifndef PLUGIN_LISTING_H
#define PLUGIN_LISTING_H

#include "glue/glue.h"

/* NULL unless the host is clang and `outputs` asks it for plain printed remarks. */
struct listing *listing_begin(unsigned outputs);
/* The remark must have a place. */
void listing_add(struct listing *listing, const struct remark *remark);
/* Prints it all at once. Accepts NULL. */
void listing_end(struct listing *listing);

#endif
