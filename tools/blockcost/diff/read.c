/* Reads each build's functions into the library, and chooses the table. */
#include "blockcost/diff/builds.h"

#include "common/memory.h"
#include "input/input.h"
#include "input/records.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* AVX-512 chooses the table if one function in this many has it. */
enum { COMMON_AVX512 = 5 };

typedef struct reading {
    build_pair *pair;
    int side;
    pthread_mutex_t lock;
} reading;

build_pair build_pair_of(char *const paths[2])
{
    return (build_pair){.builds = {.stable_name = stable_name, .bare_name = bare_name},
                        .paths = paths};
}

static void consume(void *context, const input_function *input)
{
    reading *job = context;
    if (job->pair->saved && job->side == BC_HEAD)
        baseline_add(job->pair->saved, input);
    bc_record *record = input->record;
    text_span text =
        input->text ? (text_span){input->text, input->text_size} : record_as_text(record);
    /* An address is no name to match by. */
    bool named = strncmp(record->name, UNNAMED_PREFIX, strlen(UNNAMED_PREFIX)) != 0;
    char *key = named ? stable_name(record->name) : NULL;
    char *file = path_from_here(record->file);
    char *unit = path_from_here(input->unit);
    bc_build_function *function =
        bc_build_function_new(record, &(bc_build_function){.symbol = {.unit = unit, .file = file},
                                                           .key = key,
                                                           .slot = input->slot,
                                                           .compiler = input->compiler,
                                                           .text = text.start,
                                                           .text_size = text.size,
                                                           .built = input->modified,
                                                           .trips = input->trips,
                                                           .side = (uint8_t)job->side,
                                                           .snippet = input->snippet,
                                                           .weighted = input->weighted});
    free(key);
    free(file);
    free(unit);
    pthread_mutex_lock(&job->lock);
    allocated(bc_builds_add(&job->pair->builds, function) == BC_OK ? job : NULL);
    pthread_mutex_unlock(&job->lock);
}

bool builds_read(build_pair *pair, int side, const char *output, const bc_table *likely)
{
    reading job = {pair, side, PTHREAD_MUTEX_INITIALIZER};
    return input_read(&pair->paths[side], 1,
                      &(input_options){consume, &job, .parallel = true, .output = output,
                                       .lines = true, .table = likely});
}

/* The CPU that most of HEAD was tuned for, by a majority vote. AVX-512 counts if it is common or in
 * a changed function: not for the few routines that a static C library brings. */
static const bc_table *choose_table(const bc_build *head, cost_settings *settings)
{
    const char *cpu = "";
    size_t lead = 0;
    size_t wide = 0;
    bool changed = false;
    for (size_t i = 0; i < head->count; i++) {
        const bc_build_function *function = head->functions[i];
        const bc_build_function *base = function->partner;
        if (base && (function->avx512 || base->avx512)) {
            wide++;
            changed |= !bc_same_code(base, function);
        }
        /* Machine code names no CPU. */
        const char *named = *function->cpu || !base ? function->cpu : base->cpu;
        if (*named) {
            cpu = lead ? cpu : named;
            lead = strcmp(cpu, named) ? lead - 1 : lead + 1;
        }
    }
    return settings_table(settings, cpu, changed || wide * COMMON_AVX512 > head->count);
}

const bc_table *builds_match(build_pair *pair, cost_settings *settings)
{
    bc_status status = bc_match_builds(&pair->builds, settings_table(settings, "", false));
    allocated(status == BC_OK ? pair : NULL);
    return choose_table(&pair->builds.sides[BC_HEAD], settings);
}
