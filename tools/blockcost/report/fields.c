/* CSV fields that hold users' text. */
#include "blockcost/report/fields.h"

#include "blockcost/costing/names.h"
#include "common/memory.h"
#include "common/output.h"

#include <stdlib.h>
#include <string.h>

/* A spreadsheet would run text that starts as one of its formulas does. */
void write_first_field(FILE *out, const char *text)
{
    char *plain = is_printable_ascii(text) ? NULL : printable(text);
    text = plain ? plain : text;
    char *guarded = *text && strchr("=+-@", *text) ? text_format("'%s", text) : NULL;
    output_csv_field(out, guarded ? guarded : text);
    free(guarded);
    free(plain);
}

void write_next_field(FILE *out, const char *text)
{
    fputc(',', out);
    write_first_field(out, text);
}
