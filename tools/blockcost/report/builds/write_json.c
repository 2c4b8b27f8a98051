/* The report on a build as JSON, one function a line. */
#include "blockcost/report/builds/rows.h"

#include "blockcost/report/details.h"

static json_t *callees_as_json(const report *all, const report_row *row, bool with_rows)
{
    static const char *const kinds[] = {[BC_CALLEE_FUNCTION] = "function",
                                        [BC_CALLEE_RECURSIVE] = "recursive",
                                        [BC_CALLEE_ROUTINE] = "routine",
                                        [BC_CALLEE_UNCOUNTED] = "uncounted"};
    const bc_inclusive_cost *inclusive = row_inclusive(all, row);
    json_t *callees = json_array();
    for (uint32_t i = 0; i < inclusive->callee_count; i++) {
        const bc_callee_cost *callee = &inclusive->callees[i];
        json_t *object = json_pack(
            "{so so ss so}", "function", json_taken_text(readable_name(callee->name)), "frequency",
            json_amount(callee->frequency), "kind", kinds[callee->kind], "cycles",
            callee->kind == BC_CALLEE_UNCOUNTED ? json_null() : json_amount(callee->cycles));
        if (with_rows && callee->function != BC_NONE && all->places[callee->function] < all->shown)
            json_object_set_new(object, "index", json_integer(all->places[callee->function]));
        json_array_append_new(callees, object);
    }
    return callees;
}

json_t *row_as_json(const report *all, const report_row *row, bool for_page)
{
    json_t *object = json_pack(
        "{so so ss so so sI so so sI sI so so}", "function", json_text(row->name), "cycles",
        json_amount(row->cycles), "per", row->snippet ? "iteration" : "call", "symbol",
        json_text(row->symbol), "file", json_text(row->file), "line", (json_int_t)row->line,
        "bottleneck", json_text(row->bottleneck), "cause", json_text(row->cause), "instructions",
        (json_int_t)row->instructions, "unknown", (json_int_t)row->unknown, "assumed_trips",
        row->assumed ? json_integer(row->trips) : json_null(), "table",
        json_text(bc_table_describe(row->table)->label));
    const bc_inclusive_cost *inclusive = row_inclusive(all, row);
    bc_formula_text formula;
    row_formula(all, row, BC_TEXT_WHOLE, &formula);
    json_t *calls =
        row->activity == UNPROFILED ? json_null() : json_integer((json_int_t)row->calls);
    json_object_update_new(
        object,
        json_pack("{so so so sb sb so so so sb so}", "inclusive", json_amount(inclusive->cycles),
                  "formula", json_text(inclusive->formula ? formula.text : NULL), "unknowns",
                  unknowns_as_json(&formula), "simplified", formula.simplified, "partial",
                  inclusive->partial, "routines_from", json_text(inclusive->borrowed_from),
                  "no_figure", json_text(row->no_figure), "calls", calls, "standard_library",
                  row->standard, "callees", callees_as_json(all, row, for_page)));
    return object;
}

static void write_row(FILE *out, const report *all, const report_row *row)
{
    costed_function *function = thread_scratch();
    bc_function_options options = cost_row(all, row, function);
    json_t *object = row_as_json(all, row, false);
    add_details(object, function, &options, false);
    fputs(row == all->rows ? "\n" : ",\n", out);
    json_emit(out, object);
}

void write_report_json(FILE *out, const report *all)
{
    json_open_list(out,
                   json_pack("{si so sI}", "version", 1, "table",
                             json_taken_text(report_tables(all)), "trips", (json_int_t)all->trips),
                   "functions");
    write_rows(out, all, write_row);
    fputs("\n]}\n", out);
}
