/* The options that `report` and `diff` share: the table and the trips. */
#ifndef COSTING_SETTINGS_H
#define COSTING_SETTINGS_H

#include "blockcost/costing/names.h"
#include "common/options.h"

enum { MOST_TABLES = 32 };

/* Start with all zeros. */
typedef struct cost_settings {
    model_options model;
    uint32_t trips; /* 0 means the default */
    /* Each --trips NAME=N is in both, since NAME may be a function's or an unknown's. */
    name_rules function_trips;
    bc_named_value *values;
    size_t value_capacity;
    /* Opened on first use. */
    struct {
        const char *name;
        bc_table *table;
    } tables[MOST_TABLES];
    name_rules warned;
} cost_settings;

#define TRIPS_HELP                                                                                 \
    "  --trips N        the value of every unknown size (default: the plugin's, or 1024)\n"        \
    "  --trips NAME=N   the value of the unknown that formulas call NAME, or of every one\n"       \
    "                   in the functions that NAME matches as a PATTERN; may be repeated\n"
#define PATTERN_HELP                                                                               \
    "A PATTERN is a shell glob for a symbol or a demangled name, or file:GLOB for the\n"           \
    "end of a source file's path.\n"

void settings_parse_trips(cost_settings *settings, const char *text);
/* What the options say, or else what was `recorded` in the input if that is not 0. `names` may be
 * NULL. */
uint32_t settings_trips(const cost_settings *settings, const function_names *names,
                        uint32_t recorded);
/* Those trips, with the values of single unknowns. */
bc_function_options settings_options(const cost_settings *settings, const function_names *names,
                                     uint32_t recorded);
/* Marks each --trips NAME=N that names one of the formula's unknowns as used, for rules_all_used.
 * The formula may be NULL. Safe to call from any thread. */
void settings_note_unknowns(const cost_settings *settings, const bc_formula *formula);
/* The same for the names of parameters, which a cost need not depend on. */
void settings_note_parameters(const cost_settings *settings, const bc_record *record);
/* Finds the bound that most functions recorded, by a majority vote. Start with all zeros. */
typedef struct trips_vote {
    uint32_t trips;
    size_t lead;
} trips_vote;

void vote_for_trips(trips_vote *vote, uint32_t recorded);

/* The table that the options choose, or else the one for code tuned for `cpu`. Safe to call from
 * any thread. */
const bc_table *settings_table(cost_settings *settings, const char *cpu, bool avx512);
void settings_free(cost_settings *settings);

#endif
