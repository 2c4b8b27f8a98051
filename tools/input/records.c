/* Parses records' text in batches, on all cores. */
#include "input/records.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { BATCH = 128, QUEUE = 128 * BATCH };

static bool deliver_batch(void *context, size_t batch)
{
    const record_queue *queue = context;
    bc_record record = {0};
    bool sound = true;
    for (size_t i = batch * BATCH; sound && i < (batch + 1) * BATCH && i < queue->count; i++) {
        const record_text *item = &queue->items[i];
        bc_error problem;
        if (bc_record_parse(&record, item->text.start, item->text.size, &problem) != BC_OK) {
            sound = source_fail(queue->source, item->line, "%s", problem.message);
            break;
        }
        char *unit = item->unit.size ? allocated(strndup(item->unit.start, item->unit.size)) : NULL;
        source_deliver(queue->source,
                       (input_function){&record, unit ? unit : queue->source->unit, item->snippet,
                                        item->weighted, item->text.start, item->text.size,
                                        .trips = item->trips, .compiler = queue->compiler});
        free(unit);
    }
    bc_record_free(&record);
    return sound;
}

static void flush(record_queue *queue)
{
    queue->failed =
        queue->failed || !source_each(queue->source->options, (queue->count + BATCH - 1) / BATCH,
                                      deliver_batch, queue);
    queue->count = 0;
}

void records_add(record_queue *queue, record_text item)
{
    queue->items = reserve(queue->items, &queue->capacity, queue->count + 1, sizeof item);
    queue->items[queue->count++] = item;
    if (queue->count == QUEUE)
        flush(queue);
}

bool records_finish(record_queue *queue)
{
    flush(queue);
    free(queue->items);
    return !queue->failed;
}

text_span record_as_text(bc_record *record)
{
    text_span text = {0};
    bool written = bc_record_write(record, &text.start, &text.size) == BC_OK;
    allocated(written ? record : NULL);
    return text;
}

uint64_t record_shape(const bc_record *record)
{
    uint64_t hash = XXH3_64bits(record->code, record->code_size);
    for (uint32_t i = 0; i < record->edge_count; i++) {
        const bc_edge *edge = &record->edges[i];
        uint64_t fields[] = {edge->from, edge->to, edge->kind, record->profiled ? edge->weight : 0};
        hash = XXH3_64bits_withSeed(fields, sizeof fields, hash);
    }
    for (uint32_t i = 0; i < record->site_count; i++) {
        const bc_site *site = &record->sites[i];
        uint64_t fields[] = {site->block, site->unpredictable, site->executed,
                             site->taken, site->mispredicted,  record->calls};
        hash = XXH3_64bits_withSeed(fields, sizeof fields, hash);
    }
    return hash;
}
