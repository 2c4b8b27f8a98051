/* What `report` and `diff` share in costing a record: the table, the trips and source places. */
#include "blockcost/report/costing.h"

#include "common/command.h"
#include "common/memory.h"

#include <error.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

void settings_parse_trips(cost_settings *settings, const char *text)
{
    const char *equals = strrchr(text, '=');
    long long trips = option_integer("--trips", equals ? equals + 1 : text, 1, INT32_MAX);
    if (equals)
        rules_add(&settings->function_trips, strndup(text, (size_t)(equals - text)), (double)trips,
                  false);
    else
        settings->trips = (uint32_t)trips;
}

uint32_t settings_trips(const cost_settings *settings, const function_names *names,
                        uint32_t recorded)
{
    const name_rule *rule = names ? rules_find(&settings->function_trips, names) : NULL;
    if (rule)
        return (uint32_t)rule->value;
    return settings->trips ? settings->trips : recorded ? recorded : BC_DEFAULT_TRIPS;
}

void vote_for_trips(trips_vote *vote, uint32_t recorded)
{
    if (!recorded)
        return;
    vote->trips = vote->lead ? vote->trips : recorded;
    vote->lead = vote->trips == recorded ? vote->lead + 1 : vote->lead - 1;
}

static void warn_once(cost_settings *settings, const char *cpu, const char *table)
{
    for (size_t i = 0; i < settings->warned.count; i++)
        if (!strcmp(settings->warned.rules[i].pattern, cpu))
            return;
    if (settings->warned.count == MOST_TABLES)
        return;
    rules_add(&settings->warned, strdup(cpu), 0, false);
    char *name = printable(cpu);
    error(0, 0, "%s has no table of its own; using %s", name, table);
    free(name);
}

static const bc_table *open_table(cost_settings *settings, const char *cpu, bool avx512)
{
    model_options model = settings->model;
    bc_cpu_match match = BC_CPU_EXACT;
    const char *name = "";
    if (!model.table && !model.cpu) {
        /* The input's word is not the user's: "native" there must not mean this machine. */
        name = *cpu && strcmp(cpu, "native") != 0 ? bc_table_for_cpu(cpu, avx512, &match) : NULL;
        model.cpu = name ? name : bc_table_for_cpu("generic", avx512, NULL);
        if (*cpu && (!name || match == BC_CPU_NEAREST))
            warn_once(settings, cpu, model.cpu);
        name = model.cpu;
    }
    size_t i = 0;
    while (i + 1 < MOST_TABLES && settings->tables[i].table &&
           strcmp(settings->tables[i].name, name) != 0)
        i++;
    if (!settings->tables[i].table) {
        settings->tables[i].name = name;
        settings->tables[i].table = model_open_table(&model);
    }
    return settings->tables[i].table;
}

const bc_table *settings_table(cost_settings *settings, const char *cpu, bool avx512)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bc_table *table = open_table(settings, cpu, avx512);
    pthread_mutex_unlock(&lock);
    return table;
}

void settings_free(cost_settings *settings)
{
    for (size_t i = 0; i < MOST_TABLES && settings->tables[i].table; i++)
        bc_table_close(settings->tables[i].table);
    rules_free(&settings->function_trips);
    rules_free(&settings->warned);
}

void parse_stored(bc_record *record, text_span text)
{
    allocated(bc_record_parse(record, text.start, text.size, NULL) == BC_OK ? record : NULL);
}

/* As `predict` costs a block. */
static void cost_snippet(const bc_table *table, const bc_record *record, bc_function_cost *cost)
{
    bc_instruction *instructions = allocate(record->code_size, sizeof *instructions);
    size_t count =
        bc_record_decode(table, record, &(uint32_t){0}, 1, instructions, record->code_size);
    bc_block_cost *block = &cost->blocks[0];
    if (bc_predict_decoded(table, instructions, count, NULL, &block->cost) == BC_OK)
        cost->cycles = block->cycles = block->cost.cycles;
    free(instructions);
}

void cost_record(const bc_table *table, const bc_record *record, bool snippet, uint32_t trips,
                 bc_function_cost *cost)
{
    bc_status status =
        bc_cost_function(table, record, &(bc_function_options){.trips = trips}, cost);
    if (status != BC_OK)
        error(EXIT_TROUBLE, 0, "cannot cost %s: %s", record->name, bc_status_text(status));
    if (snippet && record->block_count == 1)
        cost_snippet(table, record, cost);
}

size_t decode_block(const costed_function *function, uint32_t block, bc_instruction *instructions)
{
    const bc_block *extent = &function->record.blocks[block];
    size_t count = 0;
    if (extent->size)
        bc_decode(function->table, function->record.code + extent->offset, extent->size,
                  instructions, extent->size, &count);
    return count;
}

void costed_free(costed_function *function)
{
    bc_record_free(&function->record);
    bc_function_cost_free(&function->cost);
}

static pthread_key_t scratch_key;

static void free_scratch(void *scratch)
{
    costed_free(scratch);
    free(scratch);
}

static void make_scratch_key(void)
{
    pthread_key_create(&scratch_key, free_scratch);
}

costed_function *thread_scratch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_scratch_key);
    costed_function *scratch = pthread_getspecific(scratch_key);
    if (!scratch)
        pthread_setspecific(scratch_key, scratch = allocate(1, sizeof *scratch));
    return scratch;
}

/* The plugin names the translation unit, and the function may be from one of its headers. */
source_place function_place(const bc_record *record)
{
    const char *name = basename(record->file);
    for (uint32_t i = 0; i < record->line_count; i++)
        if (!strcmp(basename(record->lines[i].file), name))
            return (source_place){record->lines[i].file, record->line};
    return (source_place){record->line_count ? record->lines[0].file : record->file, record->line};
}

/* Compilers give the branch that closes a loop the line of its `for` or `while`. */
source_place loop_place(const bc_record *record, const bc_loop_cost *loop)
{
    for (uint32_t i = loop->path_length; i-- > 0;) {
        const bc_block *block = &record->blocks[loop->path[i]];
        const bc_line *line =
            block->size ? bc_record_line_at(record, block->offset + block->size - 1) : NULL;
        if (line && line->line)
            return (source_place){line->file, line->line};
    }
    return (source_place){"", 0};
}

char *place_text(source_place place)
{
    char *file = readable_path(place.file);
    if (!place.line || !*file)
        return file;
    char *text = text_format("%s:%u", file, place.line);
    free(file);
    return text;
}

const bc_loop_cost *hottest_loop(const bc_function_cost *cost)
{
    if (!cost->loop_count)
        return NULL;
    double *own = allocate(cost->loop_count, sizeof *own);
    for (uint32_t i = 0; i < cost->block_count; i++)
        if (cost->blocks[i].loop != BC_NONE)
            own[cost->blocks[i].loop] += cost->blocks[i].cycles;
    uint32_t hottest = 0;
    for (uint32_t i = 1; i < cost->loop_count; i++)
        hottest = own[i] > own[hottest] ? i : hottest;
    bool runs = own[hottest] > 0;
    free(own);
    return runs ? &cost->loops[hottest] : NULL;
}

const bc_cost *hottest_cost(const bc_function_cost *cost)
{
    const bc_loop_cost *loop = hottest_loop(cost);
    if (loop && loop->cycles * 4 > cost->cycles && loop->cost.instructions)
        return &loop->cost;
    const bc_block_cost *dearest = NULL;
    for (uint32_t i = 0; i < cost->block_count; i++)
        if (cost->blocks[i].cost.instructions &&
            (!dearest || cost->blocks[i].cycles > dearest->cycles))
            dearest = &cost->blocks[i];
    return dearest ? &dearest->cost : NULL;
}
