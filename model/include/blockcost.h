/* libblockcost: what x86-64 code costs in cycles, without running it.
 *
 *     bc_table *table;
 *     bc_cost cost;
 *     if (bc_table_open("znver3", &table, NULL) == BC_OK &&
 *         bc_predict(table, code, size, NULL, &cost) == BC_OK)
 *         printf("%.2f cycles, %s\n", cost.cycles, bc_bound_name(cost.bottleneck));
 *
 * The library never prints or exits. Any number of threads may share one table. */
#ifndef BLOCKCOST_H
#define BLOCKCOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef BC_API
#define BC_API __attribute__((visibility("default")))
#endif

/* Errors */

typedef enum bc_status {
    BC_OK,
    BC_ERROR_EMPTY,       /* no code */
    BC_ERROR_INVALID,     /* bytes that are no x86-64 instruction */
    BC_ERROR_TRUNCATED,   /* the code ends inside an instruction */
    BC_ERROR_UNKNOWN_CPU, /* no table is near this CPU name */
    BC_ERROR_FORMAT,      /* damaged text: a table, record or profile */
    BC_ERROR_VERSION,     /* text written by a later release */
    BC_ERROR_LIMIT,       /* input past a stated limit, or a buffer too small */
    BC_ERROR_ARGUMENT,
    BC_ERROR_MEMORY,
    BC_ERROR_IO,
} bc_status;

/* The particulars of a failure. Every function that takes one accepts NULL. */
typedef struct bc_error {
    size_t line; /* from 1; 0 if the fault has no line */
    char message[240];
} bc_error;

BC_API const char *bc_status_text(bc_status status);
BC_API const char *bc_version(void);

/* Tables */

typedef struct bc_table bc_table;

typedef enum bc_cpu_match {
    BC_CPU_EXACT,   /* the CPU's own core */
    BC_CPU_GENERIC, /* "generic" or "x86-64[-vN]" */
    BC_CPU_NEAREST, /* a CPU with no table of its own; worth telling the user */
} bc_cpu_match;

typedef struct bc_table_info {
    const char *cpu;
    const char *label; /* for outputs: "znver3", or "znver4 (priors only)" */
    const char *data;  /* what the weights were made from */
    const char *error; /* held-out error, in words */
    bool fitted;       /* to timings; otherwise built from priors alone */
    float dispatch_width;
    float window;             /* micro-ops in flight */
    float mispredict_penalty; /* cycles */
} bc_table_info;

/* The shipped table for one of LLVM's CPU names or "native", or NULL. With `avx512`, a generic
 * name maps to a table that has AVX-512. `match` may be NULL. */
BC_API const char *bc_table_for_cpu(const char *cpu, bool avx512, bc_cpu_match *match);
/* The shipped tables' names; NULL past the last. */
BC_API const char *bc_shipped_table(size_t index);
/* LLVM's name for this machine's CPU, or NULL if the library does not know it. */
BC_API const char *bc_host_cpu(void);

/* Opens the shipped table that bc_table_for_cpu names. Takes microseconds. */
BC_API bc_status bc_table_open(const char *cpu, bc_table **table, bc_error *error);
BC_API bc_status bc_table_load(const char *path, bc_table **table, bc_error *error);
BC_API bc_status bc_table_parse(const char *text, size_t size, bc_table **table, bc_error *error);
BC_API void bc_table_close(bc_table *table);
BC_API const bc_table_info *bc_table_describe(const bc_table *table);

/* Blocks */

typedef enum bc_mode {
    BC_MODE_AUTO,     /* loop if the block jumps to its own start, otherwise unrolled */
    BC_MODE_UNROLLED, /* repeated back to back */
    BC_MODE_LOOP,     /* a hot loop with its taken branch, fed from the micro-op cache */
    BC_MODE_ONCE,     /* one pass amid other hot code: no recurrence with itself */
} bc_mode;

typedef enum bc_model { BC_MODEL_FULL, BC_MODEL_LINEAR } bc_model;

typedef enum bc_alias {
    BC_ALIAS_DISTINCT, /* different base registers address different memory */
    BC_ALIAS_BHIVE,    /* all registers start equal, as in BHive's timings */
} bc_alias;

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct bc_options {
    bc_mode mode;
    bc_model model;
    bc_alias alias;
} bc_options;

typedef enum bc_bound {
    BC_BOUND_FRONT_END,
    BC_BOUND_RESOURCES,
    BC_BOUND_MEMORY,
    BC_BOUND_RECURRENCE,
    BC_BOUND_PENALTIES,
    BC_BOUND_COUNT,
} bc_bound;

/* The linear model fills only `cycles`, `mode` and the counts. */
typedef struct bc_cost {
    float cycles;  /* per iteration */
    float latency; /* of one pass, from inputs ready to the last result */
    float bounds[BC_BOUND_COUNT];
    bc_bound bottleneck;
    const char *cause; /* the bottleneck's mechanism in a few words; lives as long as the table */
    bc_mode mode;      /* never BC_MODE_AUTO */
    float micro_ops;
    uint32_t instructions;
    uint32_t unknown; /* instructions that the table lacks, costed as similar ones */
    uint32_t calls;   /* their callees are not counted */
} bc_cost;

/* One decoded instruction, valid while its table is open. Copy and reorder these freely. */
typedef struct bc_instruction {
    const struct bc_form *form;
    int32_t displacement; /* of the memory operand; for a direct branch, the distance jumped */
    int32_t immediate;
    /* The caller may set the next two. A non-zero `symbol` tells one global from another, and
     * makes `displacement` an offset from it. `taken` marks a conditional branch as taken; a
     * loop's last branch always is. */
    uint32_t symbol;
    bool taken;
    uint8_t length;
    /* The rest is the library's. */
    uint8_t opcode_offset, reads[5], base, index, scale, access_size, writes[4];
    uint32_t flags;
    uint64_t read_set, write_set;
    uint8_t value, flow, width;
    int8_t stack_step;
    uint32_t cached;
} bc_instruction;

enum { BC_MAX_RESOURCES = 20, BC_FORM_NAME_SIZE = 64 };

/* One instruction's part in its block's cost. */
typedef struct bc_step {
    char form[BC_FORM_NAME_SIZE]; /* "add r64,m64" */
    const char *note;             /* "zero idiom", "fused with the branch", ..., or "" */
    bool unknown;
    bool critical;      /* on the recurrence's chain */
    bool from_memory;   /* the chain reaches it through a store */
    float chain_cycles; /* what it adds to that chain */
    float micro_ops;
    float latency;
    float linear;                      /* its weight in the linear model */
    float resources[BC_MAX_RESOURCES]; /* cycles of each resource */
} bc_step;

/* "front end", "resources", "memory", "recurrence" or "penalties". */
BC_API const char *bc_bound_name(bc_bound bound);
/* "auto", "unrolled", "loop" or "once". */
BC_API const char *bc_mode_name(bc_mode mode);
/* NULL past the table's last resource. */
BC_API const char *bc_resource_name(const bc_table *table, size_t index);

/* Costs a block of any length. After a decoding error, `cost->instructions` counts the good
 * instructions before it. */
BC_API bc_status bc_predict(const bc_table *table, const uint8_t *code, size_t size,
                            const bc_options *options, bc_cost *cost);

/* Decodes a block; a capacity of `size` always suffices. After an error, `*count` instructions
 * are good. */
BC_API bc_status bc_decode(const bc_table *table, const uint8_t *code, size_t size,
                           bc_instruction *instructions, size_t capacity, size_t *count);

/* The instructions may span several blocks: one path through a loop, say. */
BC_API bc_status bc_predict_decoded(const bc_table *table, const bc_instruction *instructions,
                                    size_t count, const bc_options *options, bc_cost *cost);

/* As bc_predict_decoded, and fills `count` steps. Slower, and allocates. */
BC_API bc_status bc_explain(const bc_table *table, const bc_instruction *instructions, size_t count,
                            const bc_options *options, bc_cost *cost, bc_step *steps);

/* Writes the instruction's form name. Returns false if the table lacks that form. */
BC_API bool bc_instruction_form(const bc_instruction *instruction, char name[BC_FORM_NAME_SIZE]);

typedef enum bc_flow {
    BC_FLOW_NEXT,
    BC_FLOW_BRANCH, /* conditional */
    BC_FLOW_JUMP,
    BC_FLOW_INDIRECT_JUMP,
    BC_FLOW_CALL,
    BC_FLOW_INDIRECT_CALL,
    BC_FLOW_RETURN,
    BC_FLOW_TRAP, /* ud2, int3, hlt */
} bc_flow;

BC_API bc_flow bc_instruction_flow(const bc_instruction *instruction);

#ifdef __cplusplus
}
#endif

#include "blockcost_branch.h"
#include "blockcost_function.h"

#endif
