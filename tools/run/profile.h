/* What `blockcost run` found: the content of a run file. Cycles are whole numbers, and add up
 * exactly: instructions to their function, and functions to the run. Functions refer to each other
 * by index. A string is never NULL; it is "" when unknown. */
#ifndef RUN_PROFILE_H
#define RUN_PROFILE_H

#include "blockcost/pipeline.h"

enum { RUN_LONGEST_INSTRUCTION = 15 };
#define RUN_NONE UINT32_MAX

typedef struct run_cost {
    uint64_t cycles;
    uint64_t causes[BC_CAUSE_COUNT];
    uint64_t instructions; /* executed */
} run_cost;

typedef struct run_instruction {
    uint64_t address; /* in its binary, as objdump shows it */
    run_cost cost;
    const char *file;
    uint32_t line; /* 0 when unknown */
    uint8_t length, bytes[RUN_LONGEST_INSTRUCTION];
} run_instruction;

/* All the calls from one instruction to one function. A jump to another function counts too. */
typedef struct run_call {
    uint64_t site; /* the address of one of the caller's instructions */
    uint32_t callee;
    uint64_t count;
    uint64_t cycles; /* with callees; a call made while the callee is active adds none */
} run_call;

typedef struct run_function {
    const char *symbol; /* mangled; UNNAMED_PREFIX and the address if the binary is stripped */
    const char *binary; /* a path; "" for code made at run time */
    const char *unit;   /* the source file that tells one local symbol from another */
    const char *file;
    uint32_t line;
    uint64_t address;
    run_cost own;
    uint64_t inclusive; /* cycles with callees; recursion counts once */
    uint64_t calls;
    run_instruction *instructions; /* those executed, by address */
    run_call *callees;             /* by site */
    size_t instruction_count, callee_count;
    /* In place of `instructions` after run_function_pack; never in a profile that was read. */
    uint8_t *packed;
    size_t packed_size;
} run_function;

/* A node of the tree of call paths, for a flame graph. A parent comes before its children.
 * Recursion is folded, and the cheapest paths are merged into their parents, so that the tree's
 * size is bounded. The nodes' cycles add up to the run's. */
typedef struct run_path {
    uint32_t parent; /* RUN_NONE at the start of a thread */
    uint32_t function;
    uint64_t cycles; /* without those of its children */
} run_path;

typedef struct run_profile {
    const char *command; /* quoted for a shell */
    const char *cpu;     /* the table's name */
    const char *label;   /* the table's, for outputs */
    const char *only;    /* the patterns of --only, with ", " between them */
    uint32_t exit_status;
    uint64_t system_calls, processes, threads;
    uint64_t timed_instructions; /* of the total, those that went through the pipeline model */
    run_cost total;
    run_function *functions; /* most own cycles first */
    run_path *paths;
    size_t function_count, path_count;
    struct run_string *strings; /* private */
} run_profile;

/* A copy that lives as long as the profile. Equal texts get the same pointer. */
const char *run_intern(run_profile *profile, const char *text);
/* The same for a source file's path, with the MD5 that the compiler recorded, or NULL. */
const char *run_intern_source(run_profile *profile, const char *path, const uint8_t *checksum);
/* That MD5, for a `file` of the profile; or NULL. */
const uint8_t *run_source_checksum(const char *file);
void run_cost_add(run_cost *sum, const run_cost *cost);
/* The function's instruction at that address, or NULL. */
const run_instruction *run_instruction_at(const run_function *function, uint64_t address);
bool is_system_binary(const char *path);
void run_profile_free(run_profile *profile);

typedef struct run_line {
    const char *file;
    uint32_t line;
    run_cost cost;
} run_line;

/* A function's cost by source line, in order of file and line. The caller frees the array. */
run_line *run_lines(const run_function *function, size_t *count);

#endif
