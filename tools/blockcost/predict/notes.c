/* What a reader must know about one block's result. */
#include "blockcost/predict/notes.h"

#include "common/memory.h"

#include <stdio.h>

enum { MAX_NAMED = 8 };

static void name_unknown_forms(FILE *out, const bc_table *table, const uint8_t *code, size_t size)
{
    char names[MAX_NAMED + 1][BC_FORM_NAME_SIZE];
    size_t named = bc_unknown_forms(table, code, size, names, MAX_NAMED + 1);
    for (size_t i = 0; i < named; i++)
        fprintf(out, "%s%s", i ? "; " : "not in the table: ", i < MAX_NAMED ? names[i] : "others");
}

char *note_on_cost(const bc_table *table, const uint8_t *code, size_t size, const bc_cost *cost)
{
    char *text = NULL;
    size_t length;
    FILE *out = allocated(open_memstream(&text, &length));
    if (cost->unknown)
        name_unknown_forms(out, table, code, size);
    if (cost->calls)
        fputs(cost->unknown ? "; callee not counted" : "callee not counted", out);
    fclose(out);
    return allocated(text);
}

char *note_on_failure(bc_status status, size_t good)
{
    return text_format("instruction %zu: %s", good + 1, bc_status_text(status));
}
