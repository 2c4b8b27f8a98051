/* The control flow inside inline assembly, which the compiler's own blocks do not show. */
#ifndef PLUGIN_ASSEMBLY_H
#define PLUGIN_ASSEMBLY_H

#include "collected.h"

/* Starts as all zeros, and may be reused. */
struct assembly {
    struct statement *statements; /* of the `asm` at hand */
    size_t statement_count;
    struct cut *cuts; /* of the function at hand */
    size_t cut_count;
};

/* Call these before an instruction's code is added, and after the last one of an `asm`. */
void assembly_add(struct assembly *assembly, const bc_record *record,
                  const struct machine_instruction *instruction);
/* Returns whether every branch's label was found. */
bool assembly_end(struct assembly *assembly, const char *text);

/* Splits the function's blocks at the branches and labels found since the last call. */
void assembly_apply(struct assembly *assembly, struct collected *function);
void assembly_free(struct assembly *assembly);

#endif
