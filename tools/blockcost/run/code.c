/* Finds the function of each sequence that the tracer describes, and prepares it for the model. */
#include "blockcost/run/code.h"

#include "blockcost/block.h"
#include "common/memory.h"
#include "input/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(BC_LONGEST_SAMPLED_SEQUENCE - TRACE_MOST_INSTRUCTIONS >= 0, "a sequence must fit");

/* A prepared instruction takes 200 bytes, and a compiler runs a million different ones. */
enum { MOST_PREPARED_INSTRUCTIONS = 300000 };

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

traced_binary *code_binary(traced_code *code, const char *path)
{
    struct stat status = {0};
    bool regular = !stat(path, &status) && S_ISREG(status.st_mode);
    traced_binary *known;
    HASH_FIND_STR(code->binaries, path, known);
    if (known && (!regular || same_file(&known->status, &status)))
        return known;
    if (known)
        HASH_DEL(code->binaries, known);
    traced_binary *binary = allocate(1, sizeof *binary);
    *binary =
        (traced_binary){.path = allocated(strdup(path)),
                        .symbols = regular ? symbolizer_open(path) : NULL,
                        .status = status,
                        .reads_environment = !strncmp(basename(path), "ld-", strlen("ld-")) ||
                                             !strncmp(basename(path), "libc.so", strlen("libc.so")),
                        .older = known};
    HASH_ADD_KEYPTR(hh, code->binaries, binary->path, strlen(path), binary);
    return binary;
}

static char *symbol_of(const traced_binary *binary, const symbolized_function *found)
{
    if (found->name)
        return text_format("%s", found->name);
    if (found->stubs)
        return text_format("(PLT)");
    if (found->start)
        return text_format(UNNAMED_PREFIX "%" PRIx64, found->start);
    return text_format(*binary->path ? "(no symbol)" : "(generated code)");
}

static bool is_chosen(const name_rules *only, const traced_function *function)
{
    if (!only->count)
        return false;
    symbolized_line place = {.file = ""};
    for (size_t i = 0; function->binary->symbols && i < only->count; i++)
        if (!strncmp(only->rules[i].pattern, "file:", strlen("file:")))
            symbolizer_line(function->binary->symbols, function->address, &place);
    char *readable = readable_name(function->symbol);
    function_names names = {function->symbol, readable, place.file ? place.file : ""};
    bool chosen = rules_find(only, &names);
    free(readable);
    return chosen;
}

traced_function *code_function(traced_code *code, traced_binary *binary, uint64_t offset,
                               uint64_t *address)
{
    symbolized_function found;
    if (!binary->symbols || !symbolizer_address(binary->symbols, offset, address))
        *address = offset;
    if (!binary->symbols || !symbolizer_function(binary->symbols, *address, &found))
        found = (symbolized_function){0};
    traced_function *function;
    HASH_FIND(hh, binary->functions, &found.start, sizeof found.start, function);
    if (function)
        return function;
    function = allocate(1, sizeof *function);
    *function = (traced_function){.address = found.start,
                                  .binary = binary,
                                  .symbol = symbol_of(binary, &found),
                                  .unit = found.unit ? found.unit : "",
                                  .number = (uint32_t)code->function_count,
                                  .stubs = found.stubs};
    function->chosen = is_chosen(code->only, function);
    HASH_ADD(hh, binary->functions, address, sizeof function->address, function);
    code->functions =
        (traced_function **)reserve((void *)code->functions, &code->function_capacity,
                                    code->function_count + 1, sizeof(traced_function *));
    return code->functions[code->function_count++] = function;
}

static bool decode(const traced_code *code, const trace_sequence *description,
                   bc_instruction *instructions)
{
    size_t count;
    return bc_decode(code->table, sequence_bytes(description), description->size, instructions,
                     TRACE_MOST_INSTRUCTIONS, &count) == BC_OK &&
           count == description->count;
}

static void forget_prepared(traced_code *code)
{
    for (traced_sequence *sequence = code->sequences; sequence; sequence = sequence->hh.next) {
        bc_sequence_free(sequence->prepared);
        sequence->prepared = NULL;
    }
    code->prepared_instructions = 0;
}

static void prepare(traced_code *code, const bc_pipeline *pipeline, traced_sequence *sequence,
                    const bc_instruction *instructions)
{
    const trace_sequence *description = &sequence->description;
    if (code->prepared_instructions > MOST_PREPARED_INSTRUCTIONS)
        forget_prepared(code);
    code->prepared_instructions += description->count;
    bc_sequence_new(pipeline, description->address, instructions, sequence_accesses(description),
                    description->count, &sequence->prepared);
    allocated(sequence->prepared);
}

void code_prepare_again(traced_code *code, const bc_pipeline *pipeline, traced_sequence *sequence)
{
    bc_instruction instructions[TRACE_MOST_INSTRUCTIONS];
    decode(code, &sequence->description, instructions);
    prepare(code, pipeline, sequence, instructions);
}

traced_sequence *code_sequence(traced_code *code, const bc_pipeline *pipeline,
                               traced_binary *binary, uint64_t offset,
                               const trace_sequence *description)
{
    size_t size = sequence_description_size(description);
    size_t key_size =
        offsetof(traced_sequence, description) - offsetof(traced_sequence, key) + size;
    traced_sequence *sequence = allocate(1, sizeof *sequence + size);
    traced_function *function = code_function(code, binary, offset, &sequence->file_address);
    sequence->key = sequence->function = function;
    memcpy(&sequence->description, description, size);
    unsigned hash;
    HASH_VALUE((const void *)&sequence->key, key_size, hash);
    traced_sequence *known;
    HASH_FIND_BYHASHVALUE(hh, code->sequences, &sequence->key, key_size, hash, known);
    bc_instruction instructions[TRACE_MOST_INSTRUCTIONS];
    if (known || !decode(code, description, instructions)) {
        free(sequence);
        return known;
    }
    prepare(code, pipeline, sequence, instructions);
    sequence->tally.length = description->count;
    sequence->outline = bc_outline_of(sequence->prepared);
    sequence->seed = (uint32_t)XXH3_64bits_withSeed(function->symbol, strlen(function->symbol),
                                                    sequence->file_address - function->address);
    sequence->next = function->sequences;
    function->sequences = sequence;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, code->sequences, &sequence->key, key_size, hash, sequence);
    return sequence;
}

void code_finish(traced_code *code)
{
    forget_prepared(code);
    HASH_CLEAR(hh, code->sequences);
}

void code_free_sequences(traced_function *function)
{
    for (traced_sequence *sequence; (sequence = function->sequences);) {
        function->sequences = sequence->next;
        bc_tally_free(&sequence->tally);
        free(sequence);
    }
}

void code_free(traced_code *code)
{
    code_finish(code);
    traced_binary *newest = code->binaries;
    HASH_CLEAR(hh, code->binaries);
    for (traced_binary *next; newest; newest = next) {
        next = newest->hh.next;
        for (traced_binary *binary = newest, *older; binary; binary = older) {
            older = binary->older;
            HASH_CLEAR(hh, binary->functions);
            if (binary->symbols)
                symbolizer_close(binary->symbols);
            free(binary->path);
            free(binary);
        }
    }
    for (size_t i = 0; i < code->function_count; i++) {
        code_free_sequences(code->functions[i]);
        free(code->functions[i]->symbol);
        free(code->functions[i]);
    }
    free((void *)code->functions);
}
