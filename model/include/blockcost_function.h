/* Function records and their costs. Include blockcost.h, not this file. */
#ifndef BLOCKCOST_FUNCTION_H
#define BLOCKCOST_FUNCTION_H

#ifdef __cplusplus
extern "C" {
#endif

/* Records */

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

/* Costs */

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
