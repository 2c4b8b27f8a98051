/* Why a function's cost changed. Explanations are data; each format renders them. */
#ifndef DIFF_EXPLAIN_H
#define DIFF_EXPLAIN_H

#include "blockcost/diff/pairing.h"

typedef struct explanation {
    region
        regions[2]; /* the one that changed most; its `file` is NULL where it has no counterpart */
    form_change *forms; /* whose counts in it differ, the largest difference first */
    size_t form_count;
    char **callees[2]; /* counted with each side; each list ends in NULL */
} explanation;

explanation *explain_change(const diff_context *context, const balance *weighed, counting counts);
void explanation_free(explanation *why);

#endif
