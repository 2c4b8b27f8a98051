/* What a reader must know about one block's result. The caller frees each string. */
#ifndef BLOCKCOST_PREDICT_NOTES_H
#define BLOCKCOST_PREDICT_NOTES_H

#include "blockcost.h"

/* Names the forms that the table lacks, and says if callees are left out. */
char *note_on_cost(const bc_table *table, const uint8_t *code, size_t size, const bc_cost *cost);
/* `good` instructions came before the failure. */
char *note_on_failure(bc_status status, size_t good);

#endif
