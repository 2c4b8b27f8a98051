/* The report on a build as an HTML page. */
#include "blockcost/report/builds/rows.h"

#include "blockcost/report/details.h"
#include "common/memory.h"

#include <stdlib.h>

/* Which rows get their disassembly. Folded ones have the last claim on the page's room. */
static bool *choose_code(const report *all, html_page *page)
{
    bool *chosen = allocate(all->shown, sizeof *chosen);
    for (int folded = 0; folded <= 1; folded++)
        for (size_t i = 0; i < all->shown; i++)
            if (row_is_folded(all, &all->rows[i]) == folded)
                chosen[i] = page_make_room(page, all->rows[i].instructions);
    return chosen;
}

static void add_page_fields(json_t *object, const report *all, const report_row *row)
{
    bc_formula_text brief;
    row_formula(all, row, BC_TEXT_BRIEF, &brief);
    if (brief.abridged)
        json_object_set_new(object, "brief", json_text(brief.text));
    if (row->discounted)
        json_object_set_new(object, "degree", json_integer(row->degree));
    if (row_is_folded(all, row))
        json_object_set_new(object, "folded", json_true());
}

void write_report_html(FILE *out, const report *all)
{
    html_page page = page_begin(out, &all->options->page,
                                json_pack("{ss so ss sb}", "kind", "build", "table",
                                          json_taken_text(report_tables(all)), "assumptions",
                                          REPORT_ASSUMPTIONS, "profiled", all->profiled));
    bool *with_code = choose_code(all, &page);
    costed_function function = {0};
    for (size_t i = 0; i < all->shown && !ferror(out); i++) {
        const report_row *row = &all->rows[i];
        json_t *object = row_as_json(all, row, true);
        add_page_fields(object, all, row);
        if (with_code[i]) {
            bc_function_options options = cost_row(all, row, &function);
            add_details(object, &function, &options, true);
            add_code(object, &page, &function, row->snippet, (source_version){.built = row->built});
        }
        page_add_function(&page, object);
    }
    costed_free(&function);
    free(with_code);
    page_end(&page);
}
