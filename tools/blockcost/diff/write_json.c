/* The comparison as JSON, one function a line. */
#include "blockcost/costing/json.h"
#include "blockcost/diff/wording.h"

static json_t *region_as_json(const region *part)
{
    if (!part->file)
        return json_null();
    json_t *decisions = json_object();
    for (int kind = 0; kind < DECISION_COUNT; kind++)
        json_object_set_new(decisions, decision_names[kind], json_integer(part->decisions[kind]));
    json_t *loop =
        part->is_loop
            ? json_pack("{so so ss so so}", "entries", json_amount(part->entries), "trips",
                        json_amount(part->trips), "basis", bc_trips_name(part->basis), "width",
                        json_amount(part->width), "cycles_per_source_iteration",
                        json_amount(part->cycles_per_source_iteration))
            : json_null();
    return json_pack("{so sI so so so so so so}", "file", json_text(part->file), "line",
                     (json_int_t)part->line, "cycles", json_amount(part->cycles),
                     "mispredict_cycles", json_amount(part->mispredict_cycles), "loop", loop,
                     "bottleneck", json_text(part->bottleneck), "cause", json_text(part->cause),
                     "decisions", decisions);
}

static json_t *both(json_t *base, json_t *head)
{
    return json_pack("{so so}", "base", base, "head", head);
}

static json_t *names_as_json(char *const *names)
{
    json_t *array = json_array();
    for (; *names; names++)
        json_array_append_new(array, json_text(*names));
    return array;
}

static json_t *why_as_json(const explanation *why)
{
    if (!why)
        return json_null();
    json_t *forms = json_object();
    for (size_t i = 0; i < why->form_count; i++)
        json_object_set_new(forms, why->forms[i].form,
                            both(json_integer(why->forms[i].counts[BASE]),
                                 json_integer(why->forms[i].counts[HEAD])));
    return json_pack("{so so so}", "region",
                     both(region_as_json(&why->regions[BASE]), region_as_json(&why->regions[HEAD])),
                     "instructions", forms, "callees_included",
                     both(names_as_json(why->callees[BASE]), names_as_json(why->callees[HEAD])));
}

static json_t *change_as_json(const diff_result *result, const change *item)
{
    const double *cycles = item->cycles;
    bool paired = item->functions[BASE] && item->functions[HEAD];
    json_t *short_cycles =
        item->short_cycles[BASE] > 0
            ? both(json_amount(item->short_cycles[BASE]), json_amount(item->short_cycles[HEAD]))
            : json_null();
    return json_pack(
        "{so ss sb so so so so sI so sI so so so}", "function", json_text(item->name), "verdict",
        verdict_names[item->verdict], "fails", verdict_fails(result->rules, item->verdict),
        "cycles",
        both(item->functions[BASE] ? json_amount(cycles[BASE]) : json_null(),
             item->functions[HEAD] ? json_amount(cycles[HEAD]) : json_null()),
        "percent", paired ? json_amount(100 * (cycles[HEAD] / cycles[BASE] - 1)) : json_null(),
        "symbol", json_text(item->symbol), "file", json_text(item->file), "line",
        (json_int_t)item->line, "short_cycles", short_cycles, "trips",
        (json_int_t)item->under.trips, "budget",
        item->budget ? json_pack("{so}", item->budget->percent ? "percent" : "cycles",
                                 json_amount(item->budget->value))
                     : json_null(),
        "uncounted_callee", json_text(item->verdict == NOT_COMPARABLE ? item->uncounted : NULL),
        "why", why_as_json(item->why));
}

void write_diff_json(FILE *out, const diff_result *result)
{
    json_t *totals = json_object();
    for (int kind = 0; kind < VERDICT_COUNT; kind++)
        json_object_set_new(totals, verdict_names[kind],
                            json_integer((json_int_t)result->totals[kind]));
    json_open_list(out,
                   json_pack("{si so sI so sI so so}", "version", 1, "table",
                             json_text(result->table), "trips", (json_int_t)result->trips,
                             "threshold", json_amount(result->rules->threshold), "regressions",
                             (json_int_t)failure_count(result), "totals", totals, "notes",
                             json_taken_text(word_notes(result))),
                   "functions");
    for (size_t i = 0, count = 0; i < result->count; i++)
        if (result->changes[i].shown) {
            fputs(count++ ? ",\n" : "\n", out);
            json_emit(out, change_as_json(result, &result->changes[i]));
        }
    fputs("\n]}\n", out);
}
