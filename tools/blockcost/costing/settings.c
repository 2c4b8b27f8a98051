/* Chooses the table and the trips for each function. */
#include "blockcost/costing/settings.h"

#include "common/memory.h"
#include "formula_text.h"

#include <error.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

void settings_parse_trips(cost_settings *settings, const char *text)
{
    const char *equals = strrchr(text, '=');
    long long trips =
        option_integer("--trips", equals ? equals + 1 : text, equals ? INT32_MIN : 1, INT32_MAX);
    if (!equals) {
        settings->trips = (uint32_t)trips;
        return;
    }
    name_rules *rules = &settings->function_trips;
    char *name = strndup(text, (size_t)(equals - text));
    rules->of_unknowns = true;
    rules_add(rules, name, (double)trips, false);
    rules->rules[rules->count - 1].unknowns_only = trips < 1;
    settings->values =
        reserve(settings->values, &settings->value_capacity, rules->count, sizeof(bc_named_value));
    settings->values[rules->count - 1] = (bc_named_value){name, (double)trips};
}

uint32_t settings_trips(const cost_settings *settings, const function_names *names,
                        uint32_t recorded)
{
    const name_rule *rule = names ? rules_find(&settings->function_trips, names) : NULL;
    if (rule)
        return (uint32_t)rule->value;
    return settings->trips ? settings->trips : recorded ? recorded : BC_DEFAULT_TRIPS;
}

bc_function_options settings_options(const cost_settings *settings, const function_names *names,
                                     uint32_t recorded)
{
    return (bc_function_options){.trips = settings_trips(settings, names, recorded),
                                 .values = settings->values,
                                 .value_count = settings->function_trips.count};
}

void settings_note_unknowns(const cost_settings *settings, const bc_formula *formula)
{
    const name_rules *rules = &settings->function_trips;
    const bc_unknown *unknowns[BC_SHOWN_UNKNOWNS];
    size_t count =
        rules->count && formula ? bc_formula_unknowns(formula, unknowns, BC_SHOWN_UNKNOWNS) : 0;
    for (size_t i = 0; i < count; i++)
        for (size_t rule = 0; rule < rules->count; rule++)
            if (bc_unknown_answers_to(unknowns[i], rules->rules[rule].pattern))
                rules->rules[rule].used = true;
}

void settings_note_parameters(const cost_settings *settings, const bc_record *record)
{
    const name_rules *rules = &settings->function_trips;
    for (size_t rule = 0; rule < rules->count; rule++)
        for (uint32_t i = 0; i < record->parameter_count; i++)
            if (!strcmp(record->parameters[i].name, rules->rules[rule].pattern))
                rules->rules[rule].used = true;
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
        name = model.cpu = bc_table_for_code(cpu, avx512, &match);
        if (match == BC_CPU_NEAREST)
            warn_once(settings, cpu, name);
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
    free(settings->values);
    rules_free(&settings->warned);
}
