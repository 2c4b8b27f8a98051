/* The report on a build as text for a terminal. */
#include "blockcost/report/builds/rows.h"

#include "blockcost/report/builds/text_loops.h"
#include "common/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMN = 12, /* the width of the cycles */
    INDENT = COLUMN + 4,
    MOST_FORMS = 4,
    LONGEST_CALLEES = 70,
    LONGEST_FORMULA = 80, /* with its values */
};

/* Of a function's cycles. */
static const double least_callee_share = 0.001;

static const char too_many_unknowns[] = "too many unknown sizes multiply to give a figure";

/* A function being written. */
typedef struct entry {
    FILE *out;
    const report *all;
    const report_row *row;
    costed_function function;
    bc_function_options options;
    bool needs_key; /* some formula so far had a name that is not the source's */
} entry;

static int compare_callees(const void *left, const void *right)
{
    const bc_callee_cost *first = left;
    const bc_callee_cost *second = right;
    if (first->kind != BC_CALLEE_UNCOUNTED && first->cycles != second->cycles)
        return first->cycles > second->cycles ? -1 : 1;
    if (first->frequency != second->frequency)
        return first->frequency > second->frequency ? -1 : 1;
    return strcmp(first->name, second->name);
}

/* The weightiest of the callees that were counted, or of those that were not. */
static void write_callees(FILE *out, const bc_inclusive_cost *inclusive, bool counted)
{
    bc_callee_cost *callees = allocate(inclusive->callee_count, sizeof *callees);
    uint32_t count = 0;
    for (uint32_t i = 0; i < inclusive->callee_count; i++)
        if ((inclusive->callees[i].kind != BC_CALLEE_UNCOUNTED) == counted)
            callees[count++] = inclusive->callees[i];
    qsort(callees, count, sizeof *callees, compare_callees);
    if (count)
        fprintf(out, "%*s%s: ", INDENT + 2 * counted, "",
                counted ? "calls" : "callees not counted");
    uint32_t listed = 0;
    for (size_t width = 0; listed < count; listed++) {
        char *name = bare_name(callees[listed].name);
        width += strlen(name);
        bool fits = width <= LONGEST_CALLEES;
        if (fits || !listed)
            fprintf(out, "%s%.*s%s", listed ? ", " : "", LONGEST_CALLEES,
                    *name ? name : "(indirect)", fits ? "" : "...");
        free(name);
        if (listed && !fits)
            break;
    }
    if (listed < count)
        fprintf(out, " and %u more", count - listed);
    if (count)
        fputc('\n', out);
    free(callees);
}

static void note_names(entry *item, const bc_formula_text *formula)
{
    for (size_t i = 0; i < formula->unknown_count; i++) {
        const char *name = formula->unknowns[i].name;
        item->needs_key |= strchr(name, '@') || isdigit((unsigned char)name[strlen(name) - 1]);
    }
}

static void write_inclusive(entry *item)
{
    FILE *out = item->out;
    const bc_inclusive_cost *inclusive = row_inclusive(item->all, item->row);
    if (inclusive->cycles > item->row->cycles * (1 + least_callee_share)) {
        bc_formula_text formula;
        row_formula(item->all, item->row, BC_TEXT_BRIEF, &formula);
        note_names(item, &formula);
        bool figure = bc_is_worth_showing(inclusive->cycles, inclusive->assumed);
        bool varies = formula.unknown_count &&
                      bc_is_worth_showing(formula.largest_coefficient, inclusive->assumed);
        fprintf(out, "%*swith callees: %s", INDENT, "",
                inclusive->partial && (figure || varies) ? "at least " : "");
        if (figure)
            fprintf(out, "%.2f%s", inclusive->cycles, varies ? " = " : "");
        if (varies)
            fprintf(out, "%s%s", formula.text, formula.simplified ? " (simplified)" : "");
        if (!figure && !varies)
            fputs(too_many_unknowns, out);
        fputc('\n', out);
        write_callees(out, inclusive, true);
        if (inclusive->borrowed_from)
            fprintf(out, "%*slibrary routines' costs are borrowed from %s\n", INDENT + 2, "",
                    inclusive->borrowed_from);
    }
    write_callees(out, inclusive, false);
}

static void write_unknown_forms(FILE *out, const costed_function *function)
{
    char forms[MOST_FORMS][BC_FORM_NAME_SIZE];
    size_t count = bc_unknown_forms(function->table, function->record.code,
                                    function->record.code_size, forms, MOST_FORMS);
    fprintf(out, "%*sinstructions not in the table, costed as similar ones: %u", INDENT, "",
            function->cost.unknown);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? "; " : " (", forms[i]);
    fputs(count ? ")\n" : "\n", out);
}

static void write_column(FILE *out, const report *all, const report_row *row)
{
    if (row->no_figure)
        fprintf(out, "%*s", COLUMN, "no figure");
    else if (all->profiled && row->activity != RAN)
        fprintf(out, "%*s", COLUMN, row->activity == NEVER_RAN ? "never ran" : "not profiled");
    else if (row->discounted && row->degree > 1)
        fprintf(out, "%*s%u)", COLUMN - 2, "O(n^", row->degree);
    else if (!bc_is_worth_showing(row->cycles, row->assumed))
        fprintf(out, "%*s", COLUMN, "unknown");
    else if (all->profiled)
        fprintf(out, "%*.0f", COLUMN, row->cycles * (double)row->calls);
    else
        fprintf(out, "%*.2f", COLUMN, row->cycles);
}

/* A constant would only repeat the column, unless that shows a profile's total. */
static void write_formula(entry *item)
{
    const report_row *row = item->row;
    bc_formula_text own;
    bc_formula_to_text(BC_TEXT_BRIEF, item->function.cost.pool, &item->options,
                       item->function.cost.formula, &own);
    if (!bc_is_worth_showing(own.largest_coefficient, row->assumed)) {
        fprintf(item->out, "%*s%s\n", INDENT, "", too_many_unknowns);
        return;
    }
    if (!own.unknown_count && !item->all->profiled)
        return;
    note_names(item, &own);
    fprintf(item->out, "%*s%s cycles a call%s", INDENT, "", own.text,
            own.simplified ? " (simplified)" : "");
    if (row->activity == RAN)
        fprintf(item->out, "; calls in the profile: %" PRIu64, row->calls);
    char values[BC_FORMULA_TEXT_SIZE];
    bc_list_values(&own, values);
    if (own.unknown_count && !row->discounted &&
        strlen(own.text) + strlen(values) <= LONGEST_FORMULA)
        fprintf(item->out, ", with %s", values);
    fputc('\n', item->out);
}

static void write_heading(const entry *item, bool name_table)
{
    FILE *out = item->out;
    const report_row *row = item->row;
    write_column(out, item->all, row);
    char *place = place_text((source_place){row->file, row->line});
    fprintf(out, "  %s%s%s%s", row->name, row->snippet ? " (per iteration)" : "",
            *place ? "  " : "", place);
    free(place);
    if (name_table)
        fprintf(out, "  [%s]", bc_table_describe(row->table)->label);
    if (row->assumed && row->trips != item->all->trips)
        fprintf(out, "  [--trips %u]", row->trips);
    fputc('\n', out);
}

static void write_entry(entry *item, bool name_table)
{
    const report_row *row = item->row;
    item->options = cost_row(item->all, row, &item->function);
    write_heading(item, name_table);
    if (row->no_figure) {
        fprintf(item->out, "%*s%s\n", INDENT, "", row->no_figure);
        return;
    }
    write_formula(item);
    const bc_function_cost *cost = &item->function.cost;
    if (!write_loops(item->out, INDENT, &item->function, &item->options))
        write_bottleneck(item->out, INDENT, row->bottleneck, row->cause);
    if (cost->mispredict_cycles > 0 && bc_is_worth_showing(cost->mispredict_cycles, cost->assumed))
        fprintf(item->out, "%*smispredicted branches: %.2f cycles\n", INDENT, "",
                cost->mispredict_cycles);
    write_inclusive(item);
    if (row->unknown)
        write_unknown_forms(item->out, &item->function);
}

static void write_footer(FILE *out, const report *all, bool needs_key)
{
    bool discounted = false;
    for (size_t i = 0; i < all->shown; i++)
        discounted |= all->rows[i].discounted;
    size_t without_figure = 0;
    for (size_t i = all->shown; i < all->count; i++)
        without_figure += all->rows[i].no_figure != NULL;
    if (all->shown < all->count || all->folded || needs_key || discounted)
        fputc('\n', out);
    if (needs_key)
        fputs("In formulas, arg2 is the second argument, p@8 is what lies 8 bytes into *p, and "
              "trips1, length1\n"
              "and value1 stand for what the code does not determine.\n",
              out);
    if (discounted)
        fprintf(out,
                "O(n^2) and above multiply unknown sizes, and are ranked as %d runs of one loop.\n",
                BC_NEST_WEIGHT);
    if (all->shown < all->count) {
        fprintf(out, "%zu more", all->count - all->shown);
        if (without_figure)
            fprintf(out, ", %zu of them with no figure", without_figure);
        fputs("; --top 0 shows all.\n", out);
    }
    if (all->folded)
        fprintf(out, "%zu from standard libraries left out; --standard-library shows them.\n",
                all->folded);
}

void write_report_text(FILE *out, const report *all)
{
    bool mixed = false;
    for (size_t i = 0; i < all->shown; i++)
        mixed |= all->rows[i].table != all->rows[0].table;
    char *tables = report_tables(all);
    fprintf(out, "Cycles %s on %s, with unknown loop bounds set to %u.\n",
            all->profiled ? "in the profile" : "per call", tables, all->trips);
    free(tables);
    fprintf(out, "%s\n\n%*s  function\n", REPORT_ASSUMPTIONS, COLUMN,
            all->profiled ? "total cycles" : "cycles");
    entry item = {.out = out, .all = all};
    for (size_t i = 0; i < all->shown && !ferror(out); i++) {
        item.row = &all->rows[i];
        write_entry(&item, mixed);
    }
    costed_free(&item.function);
    write_footer(out, all, item.needs_key);
}
