/* Turns every kind of input into a stream of function records. The kind is told from the content:
 * ELF, an archive, remarks, a baseline, IR, bitcode or assembly, or a directory of them. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "blockcost.h"

typedef struct input_function {
    bc_record *record;
    /* The translation unit, within which local names are unique: a path below the directory that
     * was given, an archive's member or a linked file's source. "#2" ends a repeated name. */
    const char *unit;
    bool snippet;     /* one block with no function around it, costed per iteration */
    bool weighted;    /* the edges' weights are the compiler's, which machine code does not keep */
    const char *text; /* what the record was parsed from, or NULL */
    size_t text_size;
    uint32_t trips; /* the bound that the plugin assumed, or 0 */
} input_function;

typedef struct input_options {
    /* The function lives only for the call, which may change it. */
    void (*consume)(void *context, const input_function *function);
    void *context;
    bool parallel;      /* `consume` may be called from all cores at once, in any order */
    const char *output; /* a path that is about to be written, and so must be no input; or NULL */
    bool lines;         /* read source lines from DWARF */
} input_options;

/* "-" means standard input. Returns false after reporting each input that is unreadable or damaged,
 * while the others are still read, or that none has any function.
 *
 * Records of machine code leave out alignment padding, and their displacements to symbols are 0. */
bool input_read(char *const *paths, size_t count, const input_options *options);

/* As input_read, for a file's content, which it may change. */
bool input_read_bytes(const char *name, char *data, size_t size, const input_options *options);

/* What a function without a symbol is called, before its address in hex. */
#define UNNAMED_PREFIX "unnamed@"

#endif
