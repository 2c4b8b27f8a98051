/* Finds the columns of a label file, however it was saved, and splits its rows. */
#ifndef COMMON_COLUMNS_H
#define COMMON_COLUMNS_H

#include <csv.h>
#include <stdbool.h>

enum { MAX_FIELDS = 32, NO_COLUMN = MAX_FIELDS };

/* Splits one line at a time. Fields that the line lacks, and NO_COLUMN, read as "". */
typedef struct row {
    const char *fields[MAX_FIELDS + 1];
    size_t count;
    struct csv_parser parser;
    char *text;
    size_t used, capacity;
} row;

void row_init(row *row);
void row_split(row *row, const char *line, char delimiter);
void row_free(row *row);

typedef enum label_unit {
    UNIT_UNSTATED,
    UNIT_CYCLES_BY_NAME, /* a column called "cycles", which people also put over BHive's numbers */
    UNIT_CYCLES,
    UNIT_CYCLES_PER_100,
} label_unit;

typedef struct columns {
    char delimiter;
    size_t hex, label, cpu, mode, version;
    label_unit unit;
} columns;

/* Each returns false, leaving `found` alone, if the line does not settle the matter. A header may
 * leave `label` as NO_COLUMN. */
bool columns_from_header(row *row, const char *line, columns *found);
bool columns_from_data(row *row, const char *line, columns *found);
/* BHive's order, for a file in which no line settles it. */
columns columns_by_default(const char *line);

/* A decimal number, with a point or a comma. "1,234" is neither: it could mean two things. */
bool field_number(const char *field, double *value);

#endif
