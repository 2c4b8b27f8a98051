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
    name_rules function_trips;
    /* Opened on first use. */
    struct {
        const char *name;
        bc_table *table;
    } tables[MOST_TABLES];
    name_rules warned;
} cost_settings;

#define TRIPS_HELP                                                                                 \
    "  --trips [PATTERN=]N\n"                                                                      \
    "                   the value of every unknown loop bound (default: the\n"                     \
    "                   plugin's, or 1024), or of those in the functions that match;\n"            \
    "                   may be repeated\n"
#define PATTERN_HELP                                                                               \
    "A PATTERN is a shell glob for a symbol or a demangled name, or file:GLOB for the\n"           \
    "end of a source file's path.\n"

void settings_parse_trips(cost_settings *settings, const char *text);
/* What the options say, or else what was `recorded` in the input if that is not 0. `names` may be
 * NULL. */
uint32_t settings_trips(const cost_settings *settings, const function_names *names,
                        uint32_t recorded);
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
