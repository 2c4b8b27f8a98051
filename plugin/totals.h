/* The costs of a module's functions with their callees, which are known only at its end. */
#ifndef PLUGIN_TOTALS_H
#define PLUGIN_TOTALS_H

#include "blockcost/program.h"
#include "costed.h"
#include "formula_text.h"

/* Start with all zeros. */
struct totals {
    bc_program *program;
    struct kept_function *functions;
    size_t count;
};

struct total {
    LLVMValueRef function;
    const char *table;
    double cycles;  /* without callees */
    uint64_t calls; /* in the profile, or 0 */
    const bc_inclusive_cost *inclusive;
    const bc_function_options *options;
    bc_pool *pool;       /* to write the formula in */
    bool counts_callees; /* at least one */
};

void totals_add(struct totals *totals, const struct costed *costed);
/* Gives `take` each function's total, in the order in which they were added. Call it once. */
void totals_finish(struct totals *totals, void (*take)(void *data, const struct total *total),
                   void *data);
void totals_free(struct totals *totals);

#endif
