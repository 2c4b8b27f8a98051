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
/* The same for the CPU that a record names; never NULL. "" is generic. An unknown name gets the
 * generic table as its nearest, and so does "native", which is not this machine's word. `match` is
 * required. */
BC_API const char *bc_table_for_code(const char *cpu, bool avx512, bc_cpu_match *match);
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

/* Writes the first `capacity` distinct forms in the code that the table lacks, and returns how
 * many. Stops at bytes that are no instruction. */
BC_API size_t bc_unknown_forms(const bc_table *table, const uint8_t *code, size_t size,
                               char (*names)[BC_FORM_NAME_SIZE], size_t capacity);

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

/* Branch predictors */

typedef struct bc_predictor bc_predictor;

typedef struct bc_branch {
    uint64_t address;
    bool taken;
    bool missed; /* set by bc_predictor_run */
} bc_branch;

typedef struct bc_predictor_info {
    char name[48]; /* with its arguments spelled out: "perceptron:24:4096" */
    size_t bytes;  /* of storage, as hardware would pack it */
} bc_predictor_info;

/* A positive weight votes for taken. One that belongs to a single past outcome (`newest` equals
 * `oldest`) votes for doing as that branch did. */
typedef struct bc_weight {
    uint16_t newest, oldest; /* the past branches that it looks at: 1 is the last, 0 none */
    int16_t value;
} bc_weight;

enum { BC_MAX_WEIGHTS = 257 };

/* `name` is "hashed" (the default, also NULL), "perceptron[:HISTORY[:BYTES]]", "gshare[:BITS]",
 * "bimodal[:BITS]", "taken" or "not-taken". A predictor serves one thread at a time. */
BC_API bc_status bc_predictor_open(const char *name, bc_predictor **predictor, bc_error *error);
BC_API void bc_predictor_close(bc_predictor *predictor);
BC_API const bc_predictor_info *bc_predictor_describe(const bc_predictor *predictor);
/* Predicts each branch in turn and learns its outcome. Returns the number missed. */
BC_API size_t bc_predictor_run(bc_predictor *predictor, bc_branch *branches, size_t count);
/* The weights that would predict the branch at `address` if it came next, and their number: 0 for
 * a predictor that is no perceptron. */
BC_API size_t bc_predictor_weights(const bc_predictor *predictor, uint64_t address,
                                   bc_weight weights[BC_MAX_WEIGHTS]);

/* Branch profiles */

typedef struct bc_profile bc_profile;

/* A branch or select has two ways, false and true; a switch has one for each target. */
typedef struct bc_site_counts {
    uint32_t ways;
    const uint64_t *counts; /* how often it went each way */
    uint64_t mispredicted;
} bc_site_counts;

typedef struct bc_function_profile {
    const char *name;
    const char *file; /* "" unless the function is local to one source file */
    uint64_t hash;    /* of the code that was run */
    uint64_t calls;
    const bc_site_counts *sites;
    size_t site_count;
} bc_function_profile;

typedef enum bc_profile_state {
    BC_PROFILE_NONE,    /* no profile was given */
    BC_PROFILE_APPLIED, /* it has counts for this very code */
    BC_PROFILE_STALE,   /* it has counts for other code of this name */
    BC_PROFILE_ABSENT,  /* the function never ran */
} bc_profile_state;

/* Profiles may be concatenated; their counts add up. */
BC_API bc_status bc_profile_load(const char *path, bc_profile **profile, bc_error *error);
BC_API bc_status bc_profile_parse(const char *text, size_t size, bc_profile **profile,
                                  bc_error *error);
BC_API void bc_profile_close(bc_profile *profile);
/* In order of name; NULL past the last. */
BC_API const bc_function_profile *bc_profile_function(const bc_profile *profile, size_t index);
/* Sets `*found` if it returns BC_PROFILE_APPLIED. `file` may start in another directory than it
 * did in the profiling build. */
BC_API bc_profile_state bc_profile_find(const bc_profile *profile, const char *name,
                                        const char *file, uint64_t hash,
                                        const bc_function_profile **found);

/* Function records */

/* As a block: beyond the function (a conditional tail call). As a loop: none. */
#define BC_NONE UINT32_MAX

typedef enum bc_linkage { BC_LINKAGE_GLOBAL, BC_LINKAGE_LOCAL, BC_LINKAGE_WEAK } bc_linkage;

/* Straight-line code, perhaps none, which may end in branches. Block 0 is the entry. */
typedef struct bc_block {
    uint32_t offset; /* into the record's code */
    uint32_t size;
    uint32_t trips; /* of the loop that it heads, if the producer knows them; otherwise 0 */
} bc_block;

typedef enum bc_edge_kind {
    BC_EDGE_NEXT,   /* falls through */
    BC_EDGE_BRANCH, /* the target of a conditional branch */
    BC_EDGE_JUMP,   /* the target of a jump, or one of a jump table's */
    BC_EDGE_UNWIND, /* to a landing pad */
} bc_edge_kind;

typedef struct bc_edge {
    uint32_t from, to;
    bc_edge_kind kind;
    /* A count or a scaled probability, relative to the other edges from the block. All zero
     * means unknown. */
    uint64_t weight;
} bc_edge;

/* The symbol that an instruction addresses, calls or jumps to. */
typedef struct bc_reference {
    uint32_t offset;    /* of any byte of the instruction */
    const char *symbol; /* "" if it has no name; `addend` is then the address */
    int64_t addend;     /* from the symbol to the byte addressed */
} bc_reference;

/* The source of the code from `offset` to the next line's offset. */
typedef struct bc_line {
    uint32_t offset;
    const char *file;
    uint32_t line;
} bc_line;

/* What is known of the branch or indirect jump that ends a block. Counts cover the record's
 * `calls`. */
typedef struct bc_site {
    uint32_t block;
    bool unpredictable; /* so marked in the source; counts only while `executed` is 0 */
    uint64_t executed;
    uint64_t taken; /* along the block's BC_EDGE_BRANCH */
    uint64_t mispredicted;
} bc_site;

/* One function, as every producer describes it. Start from all zeros. Set the plain fields
 * directly, and the strings and arrays through the functions below. */
typedef struct bc_record {
    const char *name; /* mangled */
    const char *file; /* the source file, which tells same-named local functions apart */
    const char *cpu;  /* what the code was tuned for, or "" */
    uint32_t line;
    bc_linkage linkage;
    bool avx512;    /* for bc_table_for_cpu */
    bool profiled;  /* the edges' weights come from a real run */
    uint64_t calls; /* in that run; 0 if unknown */
    bc_profile_state profile_state;

    uint8_t *code;
    bc_block *blocks;
    bc_edge *edges;
    bc_reference *references;
    bc_line *lines;
    bc_site *sites;
    uint32_t code_size, block_count, edge_count, reference_count, line_count, site_count;

    bc_status status; /* the first failure while building; writing and costing return it */
    struct bc_record_storage *storage;
} bc_record;

/* These copy their arguments; a NULL string is "". Add references and lines in order of offset,
 * and the rest in any order. */
BC_API void bc_record_name(bc_record *record, const char *name, const char *file, const char *cpu);
/* Starts a block at the end of the code, and returns its number. */
BC_API uint32_t bc_record_add_block(bc_record *record);
/* Appends to the last block. */
BC_API void bc_record_add_code(bc_record *record, const uint8_t *code, size_t size);
BC_API void bc_record_add_edge(bc_record *record, bc_edge edge);
BC_API void bc_record_add_reference(bc_record *record, bc_reference reference);
/* Does nothing if the last line is the same. */
BC_API void bc_record_add_line(bc_record *record, bc_line line);
BC_API void bc_record_add_site(bc_record *record, bc_site site);
/* Empties the record, and keeps its memory for the next function. */
BC_API void bc_record_clear(bc_record *record);
BC_API void bc_record_free(bc_record *record);

/* The line of the code at `offset`, or NULL. */
BC_API const bc_line *bc_record_line_at(const bc_record *record, uint32_t offset);

/* The record as one versioned line of printable ASCII, with no spaces, quotes or backslashes.
 * `*text` ends in a zero byte, and lives until the record is next written, cleared or freed. */
BC_API bc_status bc_record_write(bc_record *record, const char **text, size_t *size);
/* Replaces the record's contents. */
BC_API bc_status bc_record_parse(bc_record *record, const char *text, size_t size, bc_error *error);

/* Function costs */

enum { BC_DEFAULT_TRIPS = 1024 };

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct bc_function_options {
    uint32_t trips; /* the value of every unknown loop bound */
    bc_model model;
} bc_function_options;

typedef enum bc_trips {
    BC_TRIPS_KNOWN,    /* fixed by the code */
    BC_TRIPS_PROFILED, /* counted in a real run */
    BC_TRIPS_ASSUMED,  /* follow from the assumed bound */
    BC_TRIPS_GUESSED,  /* the loop does not count linearly: the bound's logarithm */
} bc_trips;

typedef struct bc_block_cost {
    double frequency;   /* runs per call */
    double cycles;      /* per call, mispredictions included; these add up to the function's */
    double mispredicts; /* per call */
    uint32_t loop;      /* the innermost around it, or BC_NONE */
    uint32_t undecoded; /* bytes at its end that are no instruction, and cost nothing */
    bc_cost cost;       /* of one run of the block alone */
} bc_block_cost;

typedef struct bc_loop_cost {
    uint32_t header; /* a block */
    uint32_t parent; /* an earlier loop, or BC_NONE */
    uint32_t depth;  /* from 1 */
    bool innermost;
    bc_trips basis;
    double entries; /* per call; 0 for a remainder that the assumed bound leaves no work */
    double trips;   /* per entry */
    double width;   /* source iterations per iteration: vector width times unrolling */
    double cycles;  /* per call; this and the next two include inner loops */
    double cycles_per_iteration;
    double cycles_per_source_iteration;
    bc_cost cost; /* of its likeliest path, with the bottleneck */
    /* That path's blocks, in order, without inner loops'. */
    const uint32_t *path;
    uint32_t path_length;
} bc_loop_cost;

typedef struct bc_callee {
    const char *name; /* the record's string; "" stands for all indirect and unnamed calls */
    double frequency; /* calls and tail calls per call */
    uint32_t sites;
} bc_callee;

typedef struct bc_function_cost {
    double cycles;            /* per call; callees are not counted */
    double mispredict_cycles; /* the part of `cycles` */
    double executed;          /* instructions per call */
    uint32_t instructions;
    uint32_t unknown;   /* instructions that the table lacks */
    uint32_t undecoded; /* bytes */
    bool assumed;       /* the cost depends on the options' `trips` */

    bc_block_cost *blocks; /* as in the record */
    bc_loop_cost *loops;   /* each before its inner loops */
    bc_callee *callees;    /* each name once */
    uint32_t block_count, loop_count, callee_count;
    struct bc_arena *storage;
} bc_function_cost;

/* Replaces `*cost`, which starts as all zeros and may be reused. Code that cannot be decoded is
 * counted, and is no error. Time and memory are linear in the record's size. */
BC_API bc_status bc_cost_function(const bc_table *table, const bc_record *record,
                                  const bc_function_options *options, bc_function_cost *cost);
BC_API void bc_function_cost_free(bc_function_cost *cost);

/* The loop that takes the most cycles, not counting its inner loops'; or NULL. */
BC_API const bc_loop_cost *bc_hottest_loop(const bc_function_cost *cost);
/* What names a function's bottleneck: that loop's path if the loop takes over a quarter of the
 * cycles, or else the dearest block. NULL if there is no code. */
BC_API const bc_cost *bc_function_limit(const bc_function_cost *cost);

/* "known", "profiled", "assumed" or "guessed". */
BC_API const char *bc_trips_name(bc_trips basis);

/* Decodes blocks as bc_cost_function does, for bc_explain: a loop's path, say. Symbols are set, and
 * a closing branch is taken unless the next block follows it. A capacity of the blocks' total size
 * always suffices. Returns the count. */
BC_API size_t bc_record_decode(const bc_table *table, const bc_record *record,
                               const uint32_t *blocks, size_t block_count,
                               bc_instruction *instructions, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
