/* Hands on each function that the back end emits. */
#ifndef PLUGIN_COLLECT_H
#define PLUGIN_COLLECT_H

#include "collected.h"
#include "settings.h"

/* Takes each function as the back end finishes it. */
struct collector {
    const struct settings *settings;
    void (*take)(void *data, struct collected *function);
    void *data;
};

/* Sends every later function in this process to `collector`, and no longer to remarks. */
void collect_divert(const struct collector *collector);

#endif
