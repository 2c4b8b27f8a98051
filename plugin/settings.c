/* One table of settings serves both the flags and the pass parameters. */
#include "settings.h"

#include "allocate.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Later rules come first. */
struct trips_rule {
    const struct trips_rule *next;
    char *function; /* NULL for all */
    uint32_t trips;
};

static struct settings flags = {.hottest = ALL_BLOCKS, .level = 2};

static uint32_t read_number(const char *setting, const char *text, uint32_t least, uint32_t most)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
        notice_fatal("%s must be a whole number from %u to %u, not '%s'", setting, least, most,
                     text);
    return (uint32_t)number;
}

static void refuse_file(const char *kind, const char *path, const bc_error *error)
{
    if (error->line)
        notice_fatal("cannot read the %s %s:%zu: %s", kind, path, error->line, error->message);
    notice_fatal("cannot read the %s %s: %s", kind, path, error->message);
}

static void set_cpu(struct settings *settings, const char *value)
{
    if (!bc_table_for_cpu(value, false, NULL))
        notice_fatal("no table is near the CPU '%s'; use one of LLVM's names, such as znver3 or "
                     "skylake, or give a table file",
                     value);
    /* Records keep the name, and may be read on another machine. */
    settings->cpu = strcmp(value, "native") ? allocated(strdup(value)) : bc_host_cpu();
    settings->table = NULL;
}

static void set_table(struct settings *settings, const char *value)
{
    bc_table *table;
    bc_error error;
    if (bc_table_load(value, &table, &error) != BC_OK)
        refuse_file("table", value, &error);
    settings->table = table;
}

static void set_profile(struct settings *settings, const char *value)
{
    bc_profile *profile;
    bc_error error;
    if (bc_profile_load(value, &profile, &error) != BC_OK)
        refuse_file("profile", value, &error);
    settings->profile = profile;
}

static void set_trips(struct settings *settings, const char *value)
{
    const char *equals = strrchr(value, '=');
    struct trips_rule *rule = allocate(1, sizeof *rule);
    rule->next = settings->trips;
    rule->function = equals ? allocated(strndup(value, (size_t)(equals - value))) : NULL;
    rule->trips = read_number("trips", equals ? equals + 1 : value, !equals, INT32_MAX);
    settings->trips = rule;
    if (!equals)
        return;
    /* The flags' array is shared with each pass's settings, so it cannot grow in place. */
    bc_named_value *values = allocate(settings->value_count + 1, sizeof *values);
    for (size_t i = 0; i < settings->value_count; i++)
        values[i] = settings->values[i];
    values[settings->value_count++] = (bc_named_value){rule->function, rule->trips};
    settings->values = values;
}

static void set_hottest(struct settings *settings, const char *value)
{
    settings->hottest = read_number("hottest", value, 0, UINT32_MAX);
}

static void set_level(struct settings *settings, const char *value)
{
    settings->level = read_number("level", value, 0, 3);
}

static void set_instrument(struct settings *settings, const char *value)
{
    (void)value;
    settings->instrument = true;
}

#define PREFIX "blockcost-"

const struct setting_flag setting_flags[] = {
    {PREFIX "cpu", "name", "Cost for this CPU, whatever the code was tuned for", set_cpu},
    {PREFIX "table", "file", "Cost with this weight table", set_table},
    {PREFIX "trips", "[name=]n",
     "Assume this value for unknown sizes (default 1024), or for the one or the function named",
     set_trips},
    {PREFIX "hottest", "n", "Show only each function's n costliest blocks", set_hottest},
    {PREFIX "level", "0-3", "How hard the back end that opt runs optimises (default 2)", set_level},
    {PREFIX "profile", "file", "Take frequencies and mispredictions from this branch profile",
     set_profile},
    {PREFIX "instrument", "", "Make the program write a branch profile", set_instrument},
    {0},
};

void settings_flag(const struct setting_flag *flag, const char *value)
{
    flag->set(&flags, value);
}

const struct settings *settings_of_flags(void)
{
    return &flags;
}

static void set_parameter(struct settings *settings, char *parameter)
{
    const char *key = strsep(&parameter, "=");
    for (const struct setting_flag *flag = setting_flags; flag->name; flag++) {
        if (!*flag->value || strcmp(flag->name + strlen(PREFIX), key) != 0)
            continue;
        if (!parameter)
            notice_fatal("the pass parameter '%s' needs a value: %s=%s", key, key, flag->value);
        flag->set(settings, parameter);
        return;
    }
    notice_fatal("unknown pass parameter '%s'; write blockcost<a=b;c=d> with cpu, table, trips, "
                 "hottest, level or profile",
                 key);
}

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const struct settings *settings_of_pass(const char *name, bool *print)
{
    *print = after(name, "print<") != NULL;
    if (strcmp(name, "blockcost") == 0 || strcmp(name, "print<blockcost>") == 0)
        return &flags;
    const char *list = after(name, *print ? "print<blockcost;" : "blockcost<");
    if (!list)
        return NULL;
    if (name[strlen(name) - 1] != '>')
        notice_fatal("'%s' lacks its '>'; pass parameters are separated by ';', not ','", name);

    struct settings *settings = allocate(1, sizeof *settings);
    *settings = flags;
    char *copy = allocated(strndup(list, strlen(list) - 1));
    char *rest;
    for (char *each = strtok_r(copy, ";", &rest); each; each = strtok_r(NULL, ";", &rest))
        set_parameter(settings, each);
    free(copy);
    return settings;
}

static uint32_t trips_for(const struct settings *settings, const char *function)
{
    uint32_t overall = 0;
    for (const struct trips_rule *rule = settings->trips; rule; rule = rule->next) {
        if (rule->function && rule->trips && fnmatch(rule->function, function, 0) == 0)
            return rule->trips;
        if (!rule->function && !overall)
            overall = rule->trips;
    }
    return overall ? overall : BC_DEFAULT_TRIPS;
}

bc_function_options settings_options(const struct settings *settings, const char *function)
{
    return (bc_function_options){.trips = trips_for(settings, function),
                                 .values = settings->values,
                                 .value_count = settings->value_count,
                                 .without_edges = true};
}
