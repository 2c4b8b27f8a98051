/* The code that a command has run: its binaries, functions and sequences. All processes share them,
 * so a program that runs a thousand times takes no more memory than if it ran once. */
#ifndef RUN_CODE_H
#define RUN_CODE_H

#include "blockcost/costing/names.h"
#include "common/hash_table.h"
#include "input/elf/symbolizer.h"
#include "run/sampler.h"
#include "tracer/protocol.h"

#include <sys/stat.h>

typedef struct traced_binary {
    char *path;             /* "" for code made at run time */
    symbolizer *symbols;    /* or NULL */
    struct stat status;     /* tells a rebuilt file from the old one */
    bool reads_environment; /* it is the loader or the C library */
    uint64_t instructions;  /* executed, once they are summed */
    struct traced_function *functions;
    struct traced_binary *older; /* of the same path */
    UT_hash_handle hh;
} traced_binary;

typedef struct traced_function {
    uint64_t address; /* in its binary; 0 for all its code that is in no function */
    traced_binary *binary;
    char *symbol;
    const char *unit;
    uint32_t number; /* in order of discovery */
    bool stubs, chosen;
    struct traced_sequence *sequences;
    UT_hash_handle hh;
} traced_function;

typedef struct traced_sequence {
    traced_function *function;
    bc_outline outline;
    bc_sequence *prepared; /* or NULL, to save memory */
    bc_tally tally;
    uint64_t repetitions;  /* passes that were steps of a rep instruction */
    uint64_t file_address; /* in its binary */
    uint32_t edges;        /* the calls that it has made; see calls.h */
    uint32_t seed;
    struct traced_sequence *next; /* of its function */
    UT_hash_handle hh;
    /* The key: its function again, and what follows. */
    const traced_function *key;
    trace_sequence description;
} traced_sequence;

/* Start with the first two fields, and zeros. */
typedef struct traced_code {
    const bc_table *table;
    const name_rules *only;
    traced_binary *binaries;
    traced_sequence *sequences;
    traced_function **functions; /* by number */
    size_t function_count, function_capacity;
    size_t prepared_instructions;
} traced_code;

traced_binary *code_binary(traced_code *code, const char *path);
/* `offset` is its place in the binary's file. NULL if the library cannot decode it. */
traced_sequence *code_sequence(traced_code *code, const bc_pipeline *pipeline,
                               traced_binary *binary, uint64_t offset,
                               const trace_sequence *description);
void code_prepare_again(traced_code *code, const bc_pipeline *pipeline, traced_sequence *sequence);
/* The function at that offset, and the address there as its binary has it. */
traced_function *code_function(traced_code *code, traced_binary *binary, uint64_t offset,
                               uint64_t *address);
/* After this no sequence runs or is added, and they are found only through their functions. */
void code_finish(traced_code *code);
void code_free_sequences(traced_function *function);
void code_free(traced_code *code);

static inline const uint8_t *sequence_accesses(const trace_sequence *description)
{
    return description->data;
}

static inline const uint8_t *sequence_lengths(const trace_sequence *description)
{
    return description->data + description->count;
}

static inline const uint8_t *sequence_bytes(const trace_sequence *description)
{
    return sequence_lengths(description) + description->count;
}

static inline size_t sequence_description_size(const trace_sequence *description)
{
    return offsetof(trace_sequence, data) + description->count + description->count +
           description->size;
}

#endif
