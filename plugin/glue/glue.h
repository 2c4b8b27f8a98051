/* What the C code needs of LLVM and cannot reach through its C API. */
#ifndef PLUGIN_GLUE_GLUE_H
#define PLUGIN_GLUE_GLUE_H

#include "machine.h"

#ifdef __cplusplus
extern "C" {
#endif

struct remark_argument {
    struct text key; /* "String" for the words between values */
    struct text value;
};

/* An analysis remark from the pass "blockcost". */
struct remark {
    const char *name;
    struct place place;
    uint64_t hotness; /* runs in the profile; 0 without one */
    const struct remark_argument *arguments;
    size_t count;
    size_t shown; /* the leading arguments that make the message; the rest go only to the file */
    struct text yaml; /* from the arguments to the end; empty if one of them needs escaping */
};

/* Where a context's remarks go, as a set of bits. */
enum remark_outputs { REMARKS_PRINTED = 1, REMARKS_SAVED = 2 };

unsigned glue_remark_outputs(LLVMContextRef owner);
void glue_emit_remark(LLVMValueRef subject, struct remark source, unsigned outputs);

/* The MD5 that a DIFile has, as 32 hex digits; or an empty text. */
struct text glue_file_md5(LLVMMetadataRef file);

/* Gives the record the source's names of the function's arguments and, if `with_fields` is set, of
 * the fields that they point to. */
void glue_name_parameters(LLVMValueRef subject, bool with_fields, bc_record *record);

/* Runs the back end over the module, which spoils it, and keeps no output. Calls `failed`, which
 * must not return, on any error. */
void glue_run_back_end(LLVMModuleRef source, unsigned level, void (*failed)(const char *message));

/* Watches every back end that starts from now on. May be called again as targets appear. */
void glue_watch_targets(void);

/* Deletes the host's unfinished output files. */
void glue_remove_outputs(void);

#ifdef __cplusplus
}
#endif

#endif
