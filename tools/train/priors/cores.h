/* What the vendors' optimisation manuals say of each core that has a shipped table. */
#ifndef TRAIN_PRIORS_CORES_H
#define TRAIN_PRIORS_CORES_H

#include <stdbool.h>

typedef struct core {
    const char *cpu;
    const char *listing;  /* the uops.info listing of this core, or of its nearest relative */
    const char *settings; /* lines of a table's header */
    /* How many of each the core starts in a cycle. */
    struct {
        float loads, vector_loads, stores, vector_stores, addresses;
    } rates;
    unsigned data_bits; /* a wider access takes several turns */
    /* Where the core differs from its listing. */
    const char *lacks; /* instruction-set families, between spaces */
    bool no_port_6;    /* ports 0 and 5 do its work */
    bool six_alus;
    bool full_width; /* 512 bits take one pass, not two */
} core;

/* NULL if there is no such core. */
const core *core_named(const char *cpu);

#endif
