/* Where a function or a loop is in the source. */
#ifndef COSTING_PLACES_H
#define COSTING_PLACES_H

#include "blockcost.h"

typedef struct source_place {
    const char *file; /* the record's string; "" if unknown */
    uint32_t line;    /* 0 if unknown */
} source_place;

source_place function_place(const bc_record *record);
source_place loop_place(const bc_record *record, const bc_loop_cost *loop);
/* "file:line", with no working directory or control character. The caller frees it. */
char *place_text(source_place place);

#endif
