/* The comparison as JSON, one function a line. */
#include "blockcost/costing/json.h"
#include "blockcost/diff/wording.h"

#include <math.h>

static json_t *region_as_json(const bc_region_summary *part)
{
    if (!part->file)
        return json_null();
    json_t *decisions = json_object();
    for (int kind = 0; kind < BC_DECISION_COUNT; kind++)
        json_object_set_new(decisions, decision_names[kind], json_integer(part->decisions[kind]));
    json_t *loop =
        part->is_loop
            ? json_pack("{so so ss so so}", "entries", json_amount(part->entries), "trips",
                        json_amount(part->trips), "basis", bc_trips_name(part->basis), "width",
                        json_amount(part->width), "cycles_per_source_iteration",
                        json_amount(part->cycles_per_source_iteration))
            : json_null();
    return json_pack(
        "{so sI so so so so so so}", "file", json_taken_text(readable_path(part->file)), "line",
        (json_int_t)part->line, "cycles", json_amount(part->cycles), "mispredict_cycles",
        json_amount(part->mispredict_cycles), "loop", loop, "bottleneck",
        json_text(part->bottleneck), "cause", json_text(part->cause), "decisions", decisions);
}

static json_t *both(json_t *base, json_t *head)
{
    return json_pack("{so so}", "base", base, "head", head);
}

static json_t *amounts_as_json(const double amounts[2])
{
    return both(json_amount(amounts[BC_BASE]), json_amount(amounts[BC_HEAD]));
}

static json_t *callees_as_json(const bc_explanation *why, int side)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < why->callee_counts[side]; i++)
        json_array_append_new(array, json_taken_text(readable_name(why->callees[side][i])));
    return array;
}

static json_t *finding_as_json(const bc_finding *finding)
{
    json_t *forms = json_object();
    for (const bc_form_change *each = finding->forms; each < finding->forms + finding->form_count;
         each++)
        json_object_set_new(
            forms, each->form,
            both(json_integer(each->counts[BC_BASE]), json_integer(each->counts[BC_HEAD])));
    json_t *arm =
        finding->in_arm
            ? json_pack("{so sI sb}", "file", json_taken_text(readable_path(finding->arm_file)),
                        "line", (json_int_t)finding->arm_line, "switch", finding->in_switch)
            : json_null();
    return json_pack("{so so so so}", "region",
                     both(region_as_json(&finding->regions[BC_BASE]),
                          region_as_json(&finding->regions[BC_HEAD])),
                     "arm", arm, "cycles", amounts_as_json(finding->cycles), "instructions", forms);
}

/* The weightiest finding, with the others inside it. */
static json_t *why_as_json(const bc_explanation *why)
{
    if (!why || !why->finding_count)
        return json_null();
    json_t *others = json_array();
    for (uint32_t i = 1; i < why->finding_count; i++)
        json_array_append_new(others, finding_as_json(&why->findings[i]));
    json_t *object = finding_as_json(&why->findings[0]);
    json_object_update_new(
        object,
        json_pack("{so so so}", "callees_included",
                  both(callees_as_json(why, BC_BASE), callees_as_json(why, BC_HEAD)), "crossing",
                  why->unknown
                      ? json_pack("{so so sb}", "unknown", json_text(why->unknown), "value",
                                  json_amount(why->crossing), "slower_below", why->slower_below)
                      : json_null(),
                  "other_parts", others));
    return object;
}

/* The first callee of unknown cost that the verdict depends on, or NULL. */
static const char *uncounted_callee(const change *item)
{
    const bc_finding *finding = item->verdict == DEPENDS && item->why ? item->why->findings : NULL;
    for (uint32_t i = 0; finding && i < finding->reason_count; i++) {
        const bc_reason *reason = &finding->reasons[i];
        if (reason->kind == BC_REASON_CALL && isnan(reason->amounts[reason->side]))
            return reason->symbol;
    }
    return NULL;
}

static json_t *change_as_json(const diff_result *result, const change *item)
{
    const double *cycles = item->cycles;
    const double *compared = item->part_cycles[BC_HEAD] ? item->part_cycles : cycles;
    bool costed = item->verdict != NOT_COMPARABLE;
    bool paired = item->present[BC_BASE] && item->present[BC_HEAD];
    /* A higher degree need not show at the assumed sizes. */
    bool has_percent = paired && (!item->degrees[BC_HEAD] || compared[BC_HEAD] > compared[BC_BASE]);
    return json_pack(
        "{so ss sb so so so so sI so sI so so so so so so}", "function", json_text(item->name),
        "verdict", verdict_names[item->verdict], "fails",
        verdict_fails(result->rules, item->verdict), "cycles",
        both(item->present[BC_BASE] && costed ? json_amount(cycles[BC_BASE]) : json_null(),
             item->present[BC_HEAD] && costed ? json_amount(cycles[BC_HEAD]) : json_null()),
        "percent",
        has_percent ? json_amount(100 * (compared[BC_HEAD] / compared[BC_BASE] - 1)) : json_null(),
        "symbol", json_text(item->symbol), "file", json_text(item->file), "line",
        (json_int_t)item->line, "short_cycles",
        item->short_cycles[BC_BASE] > 0 ? amounts_as_json(item->short_cycles) : json_null(),
        "trips", (json_int_t)item->trips, "budget",
        item->budget ? json_pack("{so}", item->budget->percent ? "percent" : "cycles",
                                 json_amount(item->budget->value))
                     : json_null(),
        "uncounted_callee", json_text(uncounted_callee(item)), "why", why_as_json(item->why),
        "old_name", json_text(item->old_name), "reasons", json_taken_text(word_reasons(item)),
        "degree",
        item->degrees[BC_HEAD]
            ? both(json_integer(item->degrees[BC_BASE]), json_integer(item->degrees[BC_HEAD]))
            : json_null());
}

void write_diff_json(FILE *out, const diff_result *result)
{
    json_t *totals = json_object();
    for (int kind = 0; kind < VERDICT_COUNT; kind++)
        json_object_set_new(totals, verdict_names[kind],
                            json_integer((json_int_t)result->totals[kind]));
    json_open_list(out,
                   json_pack("{si so sI so sI so so}", "version", 1, "table",
                             json_text(result->label), "trips", (json_int_t)result->trips,
                             "threshold", json_amount(result->rules->threshold), "regressions",
                             (json_int_t)failure_count(result), "totals", totals, "notes",
                             json_text(result->notes ? result->notes : "")),
                   "functions");
    for (size_t i = 0, count = 0; i < result->count; i++)
        if (result->changes[i].shown) {
            fputs(count++ ? ",\n" : "\n", out);
            json_emit(out, change_as_json(result, &result->changes[i]));
        }
    fputs("\n]}\n", out);
}
