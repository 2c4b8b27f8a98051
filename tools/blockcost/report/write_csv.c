/* The report as CSV, one row a function. */
#include "blockcost/report/report.h"

#include "common/memory.h"
#include "common/output.h"

#include <stdlib.h>
#include <string.h>

/* A spreadsheet would run text that starts as a formula does. */
static void write_field(FILE *out, const char *text, char separator)
{
    char *guarded = *text && strchr("=+-@\t\r", *text) ? text_format("'%s", text) : NULL;
    output_csv_field(out, guarded ? guarded : text);
    fputc(separator, out);
    free(guarded);
}

void write_report_csv(FILE *out, const report *all)
{
    fputs(
        "function,cycles,per,loops,cycles_per_source_iteration,assumed_trips,instructions,unknown,"
        "callees,bottleneck,cause,file,line,symbol,table\n",
        out);
    for (size_t i = 0; i < all->shown; i++) {
        const report_row *row = &all->rows[i];
        write_field(out, row->name, ',');
        fprintf(out, "%.2f,%s,%u,", row->cycles, row->snippet ? "iteration" : "call", row->loops);
        if (row->loop_cycles > 0)
            fprintf(out, "%.3f", row->loop_cycles);
        fputc(',', out);
        if (row->assumed)
            fprintf(out, "%u", row->trips);
        fprintf(out, ",%u,%u,%u,%s,", row->instructions, row->unknown, row->callees,
                row->bottleneck);
        write_field(out, row->cause, ',');
        write_field(out, row->file, ',');
        if (row->line)
            fprintf(out, "%u", row->line);
        fputc(',', out);
        char *symbol = printable(row->symbol);
        write_field(out, symbol, ',');
        free(symbol);
        write_field(out, bc_table_describe(row->table)->label, '\n');
    }
}
