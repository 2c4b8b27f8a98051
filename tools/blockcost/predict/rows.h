/* Turns a batch of input lines into `predict`'s output rows. */
#ifndef BLOCKCOST_PREDICT_ROWS_H
#define BLOCKCOST_PREDICT_ROWS_H

#include "blockcost.h"

typedef struct row_settings {
    const bc_table *table;
    bc_options options;
    bool csv, strict;
} row_settings;

typedef struct bad_row {
    unsigned line; /* within the batch, from 1 */
    char *message;
} bad_row;

/* One thread's answer to its latest batch. Start with all zeros. */
typedef struct row_batch {
    char *text;
    size_t size, capacity;
    bad_row *bad;
    size_t bad_count, bad_capacity;
    unsigned lines;
    uint8_t *code;
    size_t code_capacity;
} row_batch;

void rows_print_header(const row_settings *settings);
/* Each line of `input` ends in '\n', and DIGITS_STRIDE zero bytes follow the last. */
void rows_answer(row_batch *batch, const row_settings *settings, const char *input, size_t size);
void rows_free(row_batch *batch);

#endif
