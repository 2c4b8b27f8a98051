/* What the readers of every kind of input deliver. */
#ifndef INPUT_FUNCTION_H
#define INPUT_FUNCTION_H

#include "blockcost/record.h"
#include "blockcost/table.h"

#include <time.h>

typedef struct input_function {
    bc_record *record;
    /* The translation unit, within which local names are unique: a path below the directory that
     * was given, an archive's member or a linked file's source. "#2" ends a repeated name. */
    const char *unit;
    bool snippet;     /* one block with no function around it, costed per iteration */
    bool weighted;    /* the edges' weights are the compiler's, which machine code does not keep */
    const char *text; /* what the record was parsed from, or NULL */
    size_t text_size;
    uint32_t trips;   /* the bound that the plugin assumed, or 0 */
    const char *slot; /* the first place in data that holds its address, as "table+16"; or NULL */
    time_t modified;  /* when its file was last written, or 0 for a pipe */
    /* Its file's compiler and release, as "GCC 12"; all of a baseline's, with commas; or NULL. */
    const char *compiler;
} input_function;

typedef struct input_options {
    /* The function lives only for the call, which may change it. */
    void (*consume)(void *context, const input_function *function);
    void *context;
    bool parallel;      /* `consume` may be called from all cores at once, in any order */
    const char *output; /* a path that is about to be written, and so must be no input; or NULL */
    bool lines;         /* read source lines from DWARF */
    bool regions; /* of an object with IACA's markers, give the marked code, as for assembly */
    /* The table that is likely to cost the functions, or NULL. The readers then use what it has
     * decoded, and leave that in the processor's cache. */
    const bc_table *table;
} input_options;

/* What a function without a symbol is called, before its address in hex. */
#define UNNAMED_PREFIX "unnamed@"
/* What assembly outside any function or region is called. */
#define SNIPPET_NAME "snippet"

#endif
