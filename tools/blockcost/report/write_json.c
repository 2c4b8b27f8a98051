/* The report as JSON, one function a line. */
#include "blockcost/report/report.h"

#include "common/memory.h"
#include "input/parallel.h"

#include <stdlib.h>

enum { BATCH = 64, BATCHES = 64 };

json_t *row_as_json(const report_row *row)
{
    return json_pack("{so so ss so so sI so so sI sI so so}", "function", json_text(row->name),
                     "cycles", json_amount(row->cycles), "per", row->snippet ? "iteration" : "call",
                     "symbol", json_text(row->symbol), "file", json_text(row->file), "line",
                     (json_int_t)row->line, "bottleneck", json_text(row->bottleneck), "cause",
                     json_text(row->cause), "instructions", (json_int_t)row->instructions,
                     "unknown", (json_int_t)row->unknown, "assumed_trips",
                     row->assumed ? json_integer(row->trips) : json_null(), "table",
                     json_text(bc_table_describe(row->table)->label));
}

static json_t *index_as_json(uint32_t index)
{
    return index == BC_NONE ? json_null() : json_integer(index);
}

static json_t *with_bottleneck(json_t *object, const bc_cost *cost)
{
    bool known = cost->instructions;
    json_object_set_new(object, "bottleneck",
                        json_text(known ? bc_bound_name(cost->bottleneck) : ""));
    json_object_set_new(object, "cause", json_text(known && cost->cause ? cost->cause : ""));
    return object;
}

static json_t *loop_as_json(const bc_record *record, const bc_loop_cost *loop)
{
    source_place place = loop_place(record, loop);
    json_t *bounds = json_object();
    for (int bound = 0; bound < BC_BOUND_COUNT; bound++)
        json_object_set_new(bounds, bc_bound_name((bc_bound)bound),
                            json_amount(loop->cost.bounds[bound]));
    json_t *object = json_pack(
        "{so sI sI so sI so so so ss so so so so}", "file",
        json_taken_text(readable_path(place.file)), "line", (json_int_t)place.line, "header",
        (json_int_t)loop->header, "parent", index_as_json(loop->parent), "depth",
        (json_int_t)loop->depth, "cycles", json_amount(loop->cycles), "entries",
        json_amount(loop->entries), "trips", json_amount(loop->trips), "basis",
        bc_trips_name(loop->basis), "width", json_amount(loop->width), "cycles_per_iteration",
        json_amount(loop->cycles_per_iteration), "cycles_per_source_iteration",
        json_amount(loop->cycles_per_source_iteration), "bounds", bounds);
    return with_bottleneck(object, &loop->cost);
}

static json_t *block_as_json(const bc_record *record, uint32_t index, const bc_block_cost *block)
{
    const bc_line *line = bc_record_line_at(record, record->blocks[index].offset);
    json_t *object = json_pack(
        "{so so so sI sI}", "cycles", json_amount(block->cycles), "frequency",
        json_amount(block->frequency), "loop", index_as_json(block->loop), "instructions",
        (json_int_t)block->cost.instructions, "line", (json_int_t)(line ? line->line : 0));
    return with_bottleneck(object, &block->cost);
}

void add_json_details(json_t *object, const costed_function *function)
{
    const bc_function_cost *cost = &function->cost;
    json_t *loops = json_array();
    json_t *blocks = json_array();
    json_t *callees = json_array();
    for (uint32_t i = 0; i < cost->loop_count; i++)
        json_array_append_new(loops, loop_as_json(&function->record, &cost->loops[i]));
    for (uint32_t i = 0; i < cost->block_count; i++)
        json_array_append_new(blocks, block_as_json(&function->record, i, &cost->blocks[i]));
    for (uint32_t i = 0; i < cost->callee_count; i++)
        json_array_append_new(callees,
                              json_pack("{so so}", "function",
                                        json_taken_text(readable_name(cost->callees[i].name)),
                                        "frequency", json_amount(cost->callees[i].frequency)));
    json_object_set_new(object, "mispredict_cycles", json_amount(cost->mispredict_cycles));
    json_object_set_new(object, "loops", loops);
    json_object_set_new(object, "blocks", blocks);
    json_object_set_new(object, "callees", callees);
}

typedef struct json_round {
    const report_row *rows;
    size_t count;
    char *texts[BATCH * BATCHES];
} json_round;

static bool render_batch(void *context, size_t batch)
{
    json_round *round = context;
    costed_function function = {0};
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < round->count; i++) {
        cost_row(&round->rows[i], &function);
        json_t *object = row_as_json(&round->rows[i]);
        add_json_details(object, &function);
        round->texts[i] = allocated(json_dumps(object, JSON_STYLE));
        json_decref(object);
    }
    costed_free(&function);
    return true;
}

void write_report_json(FILE *out, const report *all)
{
    json_open_list(out,
                   json_pack("{si so sI}", "version", 1, "table",
                             json_taken_text(report_tables(all)), "trips", (json_int_t)all->trips),
                   "functions");
    for (size_t done = 0; done < all->shown && !ferror(out);) {
        size_t left = all->shown - done;
        json_round round = {all->rows + done, left < BATCH * BATCHES ? left : BATCH * BATCHES, {0}};
        parallel_each(true, (round.count + BATCH - 1) / BATCH, render_batch, &round);
        for (size_t i = 0; i < round.count; i++, done++) {
            fprintf(out, "%s\n%s", done ? "," : "", round.texts[i]);
            free(round.texts[i]);
        }
    }
    fputs("\n]}\n", out);
}
