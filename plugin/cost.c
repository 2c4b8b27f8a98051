/* Chooses a function's table, and costs its record. */
#include "cost.h"

#include "allocate.h"
#include "remarks.h"

#include <pthread.h>
#include <string.h>

/* Opened once, shared by all threads and never closed. NULL on failure. */
static const bc_table *shipped_table(const char *name, bc_error *error)
{
    struct opened {
        struct opened *next;
        const char *name;
        bc_table *table;
    };
    static struct opened *tables;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    struct opened *found = tables;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    bc_table *table = found ? found->table : NULL;
    if (!found && bc_table_open(name, &table, error) == BC_OK) {
        found = allocate(1, sizeof *found);
        *found = (struct opened){tables, name, table};
        tables = found;
    }
    pthread_mutex_unlock(&lock);
    return table;
}

static const bc_table *choose_table(const struct settings *settings, const bc_record *record,
                                    bc_error *error)
{
    if (settings->table)
        return settings->table;
    bc_cpu_match match;
    const char *name = bc_table_for_code(record->cpu, record->avx512, &match);
    if (match == BC_CPU_NEAREST)
        notice_warning("the CPU '%s' has no table of its own; using %s", record->cpu, name);
    return shipped_table(name, error);
}

static void find_limits(struct costed *costed)
{
    const bc_function_cost *cost = &costed->cost;
    free((void *)costed->limits);
    costed->limits = (const bc_cost **)allocate(cost->block_count, sizeof *costed->limits);
    for (const bc_loop_cost *loop = cost->loops; loop < cost->loops + cost->loop_count; loop++)
        for (uint32_t i = 0; i < loop->path_length; i++)
            costed->limits[loop->path[i]] = &loop->cost;

    for (uint32_t i = 0; i < cost->block_count; i++)
        if (!costed->limits[i])
            costed->limits[i] = &cost->blocks[i].cost;
}

bool cost_function(struct costed *costed, struct collected *function,
                   const struct settings *settings)
{
    const bc_record *record = &function->record;
    bc_error error;
    costed->function = function;
    costed->settings = settings;
    costed->table = choose_table(settings, record, &error);
    if (!costed->table) {
        remark_not_costed(function->function, error.message);
        return false;
    }
    if (record->profile_state == BC_PROFILE_STALE)
        notice_warning("the branch profile is stale for %s, and was not used there", record->name);
    costed->options = settings_options(settings, record->name);
    bc_status status = bc_cost_function(costed->table, record, &costed->options, &costed->cost);
    if (costed->cost.undecoded) {
        remark_on_undecodable(costed);
        return false;
    }
    if (status != BC_OK) {
        remark_not_costed(function->function, bc_status_text(status));
        return false;
    }
    find_limits(costed);
    return true;
}
