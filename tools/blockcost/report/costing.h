/* What `report` and `diff` share in costing a record: the table, the trips and source places. */
#ifndef REPORT_COSTING_H
#define REPORT_COSTING_H

#include "blockcost/report/names.h"
#include "common/options.h"
#include "input/text.h"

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

/* Start with all zeros; it may be reused. A snippet's cost is of one iteration. */
typedef struct costed_function {
    const bc_table *table;
    bc_record record;
    bc_function_cost cost;
} costed_function;

/* `text` must be one that record_as_text gave. */
void parse_stored(bc_record *record, text_span text);
void cost_record(const bc_table *table, const bc_record *record, bool snippet, uint32_t trips,
                 bc_function_cost *cost);
/* All of one block; `instructions` has room for one a byte. Returns the count. */
size_t decode_block(const costed_function *function, uint32_t block, bc_instruction *instructions);
void costed_free(costed_function *function);
/* The calling thread's own, whose memory serves one function after another. */
costed_function *thread_scratch(void);

typedef struct source_place {
    const char *file; /* the record's string; "" if unknown */
    uint32_t line;    /* 0 if unknown */
} source_place;

source_place function_place(const bc_record *record);
source_place loop_place(const bc_record *record, const bc_loop_cost *loop);
/* "file:line", with no working directory or control character. The caller frees it. */
char *place_text(source_place place);

/* The loop that takes the most cycles, not counting its inner loops'; or NULL. */
const bc_loop_cost *hottest_loop(const bc_function_cost *cost);
/* That loop's path's cost, or else the dearest block's; NULL if there is no code. */
const bc_cost *hottest_cost(const bc_function_cost *cost);

#endif
