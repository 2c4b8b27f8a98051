/* The text of print<blockcost>. */
#ifndef PLUGIN_PRINT_H
#define PLUGIN_PRINT_H

#include "ir_costs.h"
#include "totals.h"

/* To stderr, like LLVM's own printers. */
void print_function(const struct costed *costed, const struct ir_function *function);
/* Prints nothing for a function none of whose callees was counted. */
void print_inclusive(const struct total *total);

#endif
