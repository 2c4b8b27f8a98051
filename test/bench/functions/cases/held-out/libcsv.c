/* CSV, from Debian's source package libcsv. */
#include "../case.h"

#include <csv.h>

static struct csv_parser parser;
static char rows[2 * TEXT_LENGTH];

CASE(csv_write, "200 dest_size=1000 src_size=200", output, 1000, text, 200)
CASE(csv_parse, "400 len=400", &parser, rows, 400, NULL, NULL, NULL)

__attribute__((constructor)) static void prepare_inputs(void)
{
    csv_init(&parser, 0);
    for (int i = 0; i < 2 * TEXT_LENGTH; i++)
        rows[i] = i % 40 == 39 ? '\n' : i % 8 == 7 ? ',' : text[i / 2];
}
