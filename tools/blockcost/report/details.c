/* A costed function's formula, loops, blocks and code as JSON. */
#include "blockcost/report/details.h"

#include "blockcost/report/listing.h"

#include <string.h>

json_t *unknowns_as_json(const bc_formula_text *formula)
{
    json_t *unknowns = json_array();
    for (size_t i = 0; i < formula->unknown_count; i++) {
        const bc_shown_unknown *unknown = &formula->unknowns[i];
        json_array_append_new(unknowns,
                              json_pack("{so so sb}", "name", json_text(unknown->name), "value",
                                        json_amount(unknown->value), "given", unknown->given));
    }
    return unknowns;
}

static json_t *formula_as_json(const costed_function *function, const bc_function_options *options,
                               const bc_formula *formula, bool brief)
{
    bc_formula_text shown;
    bc_formula_to_text(brief ? BC_TEXT_BRIEF : BC_TEXT_WHOLE, function->cost.pool, options, formula,
                       &shown);
    return json_text(formula ? shown.text : NULL);
}

static json_t *with_bottleneck(json_t *object, const bc_cost *cost)
{
    bool known = cost->instructions;
    json_object_set_new(object, "bottleneck",
                        json_text(known ? bc_bound_name(cost->bottleneck) : ""));
    json_object_set_new(object, "cause", json_text(known && cost->cause ? cost->cause : ""));
    return object;
}

static json_t *loop_as_json(const costed_function *function, const bc_function_options *options,
                            const bc_loop_cost *loop, bool brief)
{
    const bc_record *record = &function->record;
    source_place place = loop_place(record, loop);
    json_t *bounds = json_object();
    for (int bound = 0; bound < BC_BOUND_COUNT; bound++)
        json_object_set_new(bounds, bc_bound_name((bc_bound)bound),
                            json_amount(loop->cost.bounds[bound]));
    json_t *object = json_pack(
        "{so sI sI so sI so so so ss so so so so}", "file",
        json_taken_text(readable_path(place.file)), "line", (json_int_t)place.line, "header",
        (json_int_t)loop->header, "parent", json_index(loop->parent), "depth",
        (json_int_t)loop->depth, "cycles", json_amount(loop->cycles), "entries",
        json_amount(loop->entries), "trips", json_amount(loop->trips), "basis",
        bc_trips_name(loop->basis), "width", json_amount(loop->width), "cycles_per_iteration",
        json_amount(loop->cycles_per_iteration), "cycles_per_source_iteration",
        json_amount(loop->cycles_per_source_iteration), "bounds", bounds);
    json_object_set_new(object, "trips_formula",
                        formula_as_json(function, options, loop->trip_count, brief));
    json_object_set_new(object, "assumes", json_text(bc_loop_assumption(loop)));
    return with_bottleneck(object, &loop->cost);
}

static json_t *block_as_json(const bc_record *record, uint32_t index, const bc_block_cost *block)
{
    const bc_line *line = bc_record_line_at(record, record->blocks[index].offset);
    json_t *object = json_pack(
        "{so so so sI sI}", "cycles", json_amount(block->cycles), "frequency",
        json_amount(block->frequency), "loop", json_index(block->loop), "instructions",
        (json_int_t)block->cost.instructions, "line", (json_int_t)(line ? line->line : 0));
    return with_bottleneck(object, &block->cost);
}

void add_details(json_t *object, const costed_function *function,
                 const bc_function_options *options, bool brief)
{
    const bc_function_cost *cost = &function->cost;
    json_t *loops = json_array();
    json_t *blocks = json_array();
    for (uint32_t i = 0; i < cost->loop_count; i++)
        json_array_append_new(loops, loop_as_json(function, options, &cost->loops[i], brief));
    for (uint32_t i = 0; i < cost->block_count; i++)
        json_array_append_new(blocks, block_as_json(&function->record, i, &cost->blocks[i]));
    json_object_set_new(object, "exact", json_boolean(cost->exact));
    json_object_set_new(object, "own_formula",
                        formula_as_json(function, options, cost->formula, brief));
    json_object_set_new(object, "mispredict_cycles", json_amount(cost->mispredict_cycles));
    json_object_set_new(object, "loops", loops);
    json_object_set_new(object, "blocks", blocks);
}

static const uint8_t *checksum_of(const bc_record *record, const char *file)
{
    for (uint32_t i = 0; i < record->source_count; i++)
        if (!strcmp(record->sources[i].file, file))
            return record->sources[i].md5;
    return NULL;
}

void add_code(json_t *object, html_page *page, const costed_function *function, bool snippet,
              source_version sources)
{
    json_t *code = json_array();
    json_object_set_new(object, "code", code);
    if (why_no_figure(&function->cost))
        return;
    listing list = list_function(function, snippet, page->syntax);
    for (size_t i = 0; i < list.count; i++) {
        const listed_instruction *listed = &list.instructions[i];
        const bc_line *line = bc_record_line_at(&function->record, listed->offset);
        if (line && line->file != sources.path) {
            sources.path = line->file;
            sources.md5 = checksum_of(&function->record, line->file);
        }
        page_instruction instruction = {.block = listed->block,
                                        .text = listed->text,
                                        .operand = listed->operand,
                                        .target = listed->target,
                                        .cycles = listed->cycles,
                                        .critical = listed->critical,
                                        .unknown = listed->unknown,
                                        .mispredicted = listed->mispredicted,
                                        .source = sources,
                                        .line = line ? line->line : 0};
        json_array_append_new(code, page_instruction_json(page, &instruction));
    }
    listing_free(&list);
}
