/* The report as text for a terminal. */
#include "blockcost/report/listing.h"
#include "blockcost/report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 14, MOST_LOOPS = 8, MOST_CALLEES = 4, LONGEST_CALLEE = 60, DEEPEST = 8 };

/* Of a function's cycles. */
static const double least_loop_share = 0.03;

static void write_bottleneck(FILE *out, int indent, const char *bound, const char *cause)
{
    if (*bound)
        fprintf(out, "%*sbottleneck: %s%s%s%s\n", indent, "", bound, *cause ? " (" : "", cause,
                *cause ? ")" : "");
}

static void write_loop(FILE *out, const costed_function *function, const bc_loop_cost *loop)
{
    int indent = INDENT + 2 * (int)(loop->depth < DEEPEST ? loop->depth : DEEPEST);
    char *place = place_text(loop_place(&function->record, loop));
    fprintf(out, "%*sloop at ", indent, "");
    if (*place)
        fputs(place, out);
    else
        fprintf(out, "block %u", loop->header);
    free(place);
    fprintf(out, ", %.0f%%: %.6g trips (%s) x %.2f cycles",
            100 * loop->cycles / function->cost.cycles, round(loop->trips * 10) / 10,
            bc_trips_name(loop->basis), loop->cycles_per_iteration);
    if (loop->width != 1)
        fprintf(out, ", %.2f per source iteration", loop->cycles_per_source_iteration);
    if (loop->cycles < 0.9 * loop->entries * loop->trips * loop->cycles_per_iteration)
        fputs(", partly overlapped", out);
    fputc('\n', out);
    if (loop->innermost && loop->cost.instructions)
        write_bottleneck(out, indent + 2, bc_bound_name(loop->cost.bottleneck),
                         loop->cost.cause ? loop->cost.cause : "");
}

/* Returns how many were written. */
static int write_loops(FILE *out, const costed_function *function)
{
    const bc_function_cost *cost = &function->cost;
    int written = 0;
    /* Depth first, so that each loop stands under its parent. */
    uint32_t parent = BC_NONE;
    for (uint32_t next = 0; written < MOST_LOOPS;) {
        while (next < cost->loop_count &&
               (cost->loops[next].parent != parent ||
                cost->loops[next].cycles <= cost->cycles * least_loop_share))
            next++;
        if (next < cost->loop_count) {
            write_loop(out, function, &cost->loops[next]);
            written++;
            parent = next++;
        } else if (parent != BC_NONE) {
            next = parent + 1;
            parent = cost->loops[parent].parent;
        } else {
            break;
        }
    }
    return written;
}

static int compare_callees(const void *left, const void *right)
{
    const bc_callee *first = left;
    const bc_callee *second = right;
    if (first->frequency != second->frequency)
        return first->frequency > second->frequency ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void write_callees(FILE *out, bc_function_cost *cost)
{
    if (!cost->callee_count)
        return;
    qsort(cost->callees, cost->callee_count, sizeof *cost->callees, compare_callees);
    fprintf(out, "%*scallees not counted: ", INDENT + 2, "");
    for (uint32_t i = 0; i < cost->callee_count && i < MOST_CALLEES; i++) {
        char *name = readable_name(cost->callees[i].name);
        fprintf(out, "%s%.*s%s", i ? ", " : "", LONGEST_CALLEE, *name ? name : "(indirect)",
                strlen(name) > LONGEST_CALLEE ? "..." : "");
        free(name);
    }
    if (cost->callee_count > MOST_CALLEES)
        fprintf(out, " and %u more", cost->callee_count - MOST_CALLEES);
    fputc('\n', out);
}

static void write_unknown(FILE *out, const costed_function *function)
{
    char forms[MOST_CALLEES][BC_FORM_NAME_SIZE];
    size_t count = bc_unknown_forms(function->table, function->record.code,
                                    function->record.code_size, forms, MOST_CALLEES);
    fprintf(out, "%*sinstructions not in the table, costed as similar ones: %u", INDENT + 2, "",
            function->cost.unknown);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? "; " : " (", forms[i]);
    fputs(count ? ")\n" : "\n", out);
}

static void write_row(FILE *out, const report *all, const report_row *row, bool name_table,
                      costed_function *function)
{
    cost_row(row, function);
    char *place = place_text((source_place){row->file, row->line});
    fprintf(out, row->cycles < 1e9 ? "%12.2f  %s" : "%12.3e  %s", row->cycles, row->name);
    fprintf(out, "%s%s%s", row->snippet ? " (per iteration)" : "", *place ? "  " : "", place);
    free(place);
    if (name_table)
        fprintf(out, "  [%s]", bc_table_describe(row->table)->label);
    if (row->assumed && row->trips != all->trips)
        fprintf(out, "  [--trips %u]", row->trips);
    fputc('\n', out);
    if (!write_loops(out, function))
        write_bottleneck(out, INDENT + 2, row->bottleneck, row->cause);
    if (function->cost.mispredict_cycles > 0)
        fprintf(out, "%*smispredicted branches: %.2f cycles\n", INDENT + 2, "",
                function->cost.mispredict_cycles);
    write_callees(out, &function->cost);
    if (row->unknown)
        write_unknown(out, function);
    if (function->cost.undecoded)
        fprintf(out, "%*sbytes that are no instruction: %u\n", INDENT + 2, "",
                function->cost.undecoded);
}

void write_report_text(FILE *out, const report *all)
{
    bool mixed = false;
    for (size_t i = 0; i < all->shown; i++)
        mixed |= all->rows[i].table != all->rows[0].table;
    char *tables = report_tables(all);
    fprintf(out, "Cycles per call on %s, with unknown loop bounds set to %u.\n", tables,
            all->trips);
    free(tables);
    fprintf(out, "%s\n\n%12s  function\n", REPORT_ASSUMPTIONS, "cycles");
    costed_function function = {0};
    for (size_t i = 0; i < all->shown && !ferror(out); i++)
        write_row(out, all, &all->rows[i], mixed, &function);
    costed_free(&function);
    if (all->shown < all->count)
        fprintf(out, "\n%zu more; --top 0 shows all.\n", all->count - all->shown);
}
