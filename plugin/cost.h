/* Chooses a function's table, and costs its record. */
#ifndef PLUGIN_COST_H
#define PLUGIN_COST_H

#include "costed.h"

/* On failure, says why and returns false. */
bool cost_function(struct costed *costed, struct collected *function,
                   const struct settings *settings);

#endif
