/* Parses records' text in batches, on all cores, for the readers of remarks, baselines and IR. */
#ifndef INPUT_RECORDS_H
#define INPUT_RECORDS_H

#include "input/source.h"
#include "input/text.h"

typedef struct record_text {
    text_span text;
    text_span unit; /* the source's, if empty */
    size_t line;
    bool snippet, weighted;
    uint32_t trips;
} record_text;

/* Start with the source and all zeros. */
typedef struct record_queue {
    const input_source *source;
    record_text *items;
    size_t count, capacity;
    bool failed;
    const char *compiler; /* as in input_function */
} record_queue;

void records_add(record_queue *queue, record_text item);
/* Delivers what is left. False if any record was damaged, which has been reported. */
bool records_finish(record_queue *queue);

/* As bc_record_write, for a record that is known to be sound. */
text_span record_as_text(bc_record *record);
/* A hash of the code, its edges and any profile: not of names, lines or the compiler's guesses. */
uint64_t record_shape(const bc_record *record);

#endif
