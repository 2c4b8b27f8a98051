/* The text of print<blockcost>. */
#ifndef PLUGIN_PRINT_H
#define PLUGIN_PRINT_H

#include "cost.h"
#include "module.h"

/* To stderr, like LLVM's own printers. */
void print_function(const struct costed *costed, const struct ir_function *function);

#endif
