/* Every instruction form that can be timed. */
#ifndef TRAIN_GENERATE_CATALOGUE_H
#define TRAIN_GENERATE_CATALOGUE_H

#include "train/generate/form.h"

typedef struct catalogue {
    instruction_form *forms;
    size_t count, capacity;
} catalogue;

/* Whether this CPU has them or not. */
catalogue catalogue_of_all_forms(bool with_avx512);
/* Those that run here. It tries each in the sandbox, so it needs no list of CPUs. */
catalogue catalogue_of_host(void);
void catalogue_free(catalogue *forms);

#endif
