/* blockcost report: functions by cost, with their hot loops and bottlenecks. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "blockcost/costing/costing.h"
#include "blockcost/costing/json.h"
#include "common/disassemble.h"

/* What is kept of each function. Formats that show more cost its record again. */
typedef struct report_row {
    char *name, *symbol, *file;
    text_span record; /* empty for CSV */
    const bc_table *table;
    uint64_t shape;
    double cycles;
    double loop_cycles; /* per source iteration of the hottest loop; 0 if there is none */
    const char *bottleneck, *cause;
    uint32_t line, trips, recorded_trips, instructions, loops, callees, unknown;
    bool snippet, assumed, local;
} report_row;

typedef struct report {
    report_row *rows; /* dearest first */
    size_t count, capacity;
    size_t shown; /* the first rows */
    uint32_t trips;
    const bc_table *any_table; /* to name when no row is shown */
    assembly_syntax syntax;
    const char *source_directory; /* or NULL */
} report;

#define REPORT_ASSUMPTIONS "Assumes L1 hits, no aliasing, and predicted branches unless profiled."

int report_command(int argc, char **argv);

/* The labels of the tables that the rows use, with commas between. The caller frees it. */
char *report_tables(const report *all);
void cost_row(const report_row *row, costed_function *function);

void write_report_text(FILE *out, const report *all);
void write_report_csv(FILE *out, const report *all);
void write_report_json(FILE *out, const report *all);
void write_report_html(FILE *out, const report *all);

json_t *row_as_json(const report_row *row);
/* Adds the function's loops, blocks and callees. */
void add_json_details(json_t *object, const costed_function *function);

#endif
