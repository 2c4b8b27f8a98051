/* Finds the columns of a label file, however it was saved, and splits its rows. */
#include "common/columns.h"

#include "common/hex.h"
#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char delimiters[] = "\t;,| ";

void row_init(row *row)
{
    *row = (struct row){0};
    csv_init(&row->parser, 0);
}

static void add_field(void *field, size_t length, void *context)
{
    row *row = context;
    if (row->count == MAX_FIELDS || (!length && csv_get_delim(&row->parser) == ' '))
        return;
    char *copy = row->text + row->used;
    if (length)
        memcpy(copy, field, length);
    copy[length] = '\0';
    row->used += length + 1;
    row->fields[row->count++] = copy;
}

void row_split(row *row, const char *line, char delimiter)
{
    size_t length = strcspn(line, "#");
    if (length && !isblank((unsigned char)line[length - 1]))
        length = strlen(line);
    row->text = reserve(row->text, &row->capacity, length + 1, 1);
    row->count = row->used = 0;
    csv_set_blk_size(&row->parser, length + 128);
    csv_set_delim(&row->parser, (unsigned char)delimiter);
    csv_parse(&row->parser, line, length, add_field, NULL, row);
    csv_fini(&row->parser, add_field, NULL, row);
    for (size_t i = row->count; i <= MAX_FIELDS; i++)
        row->fields[i] = "";
}

void row_free(row *row)
{
    csv_free(&row->parser);
    free(row->text);
}

bool field_number(const char *field, double *value)
{
    char text[40], *end;
    size_t length = strlen(field);
    if (!length || length >= sizeof text || strspn(field, "0123456789.,+-eE") < length)
        return false;
    memcpy(text, field, length + 1);
    char *comma = strchr(text, ',');
    if (comma && strlen(comma + 1) == 3)
        return false;
    if (comma)
        *comma = '.';
    *value = strtod(text, &end);
    return !*end;
}

enum { NAME_SIZE = 64 };

/* "Cycles per 100" becomes "cyclesper100". */
static void plain_name(const char *field, char name[NAME_SIZE])
{
    size_t length = 0;
    for (; *field && length < NAME_SIZE - 1; field++)
        if (isalnum((unsigned char)*field))
            name[length++] = (char)tolower((unsigned char)*field);
    name[length] = '\0';
}

static bool names_hex(const char *name)
{
    static const char *const names[] = {"hex",     "block",   "code",     "bytes",
                                        "hexcode", "codehex", "blockhex", "basicblock"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

/* How surely a name is the label's: 0 for not at all. */
static int label_rank(const char *name, label_unit *unit)
{
    bool cycles = strstr(name, "cycle");
    *unit = UNIT_UNSTATED;
    if (strstr(name, "predict") || !(cycles || strstr(name, "throughput") ||
                                     strstr(name, "label") || strstr(name, "measured")))
        return 0;
    if (strstr(name, "100") && !strstr(name, "1000"))
        *unit = UNIT_CYCLES_PER_100;
    else if (cycles && strstr(name, "periter"))
        *unit = UNIT_CYCLES;
    else if (cycles)
        *unit = UNIT_CYCLES_BY_NAME;
    return 1 + (int)*unit;
}

static columns name_columns(const row *row, char delimiter)
{
    columns named = {delimiter, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, 0};
    int best = 0;
    for (size_t i = 0; i < row->count; i++) {
        char name[NAME_SIZE];
        label_unit unit;
        plain_name(row->fields[i], name);
        int rank = label_rank(name, &unit);
        if (rank > best) {
            best = rank;
            named.label = i;
            named.unit = unit;
        }
        if (names_hex(name) && (named.hex == NO_COLUMN || strstr(name, "hex")))
            named.hex = i;
        named.cpu = strcmp(name, "cpu") ? named.cpu : i;
        named.mode = strcmp(name, "mode") ? named.mode : i;
    }
    if (row->count == 2 && named.hex != NO_COLUMN)
        named.label = 1 - named.hex;
    return named;
}

bool columns_from_header(row *row, const char *line, columns *found)
{
    for (const char *delimiter = delimiters; *delimiter != ' '; delimiter++) {
        row_split(row, line, *delimiter);
        columns named = name_columns(row, *delimiter);
        if (row->count > 1 && named.hex != NO_COLUMN) {
            *found = named;
            return true;
        }
    }
    return false;
}

/* Hex that cannot be taken for a label: it has a letter, or too many digits. */
static bool is_surely_hex(const char *field)
{
    double number;
    size_t length = strlen(field), size = 0;
    if (field_number(field, &number) && length < 12)
        return false;
    uint8_t *code = allocate(length, 1);
    bool hex = !hex_parse(field, length, code, &size) && size;
    free(code);
    return hex;
}

static columns unnamed_columns(char delimiter, size_t hex, size_t label)
{
    if (hex == 0)
        return (columns){delimiter, hex, label, 3, 4, 5, UNIT_UNSTATED};
    return (columns){delimiter, hex, label, NO_COLUMN, NO_COLUMN, NO_COLUMN, UNIT_UNSTATED};
}

bool columns_from_data(row *row, const char *line, columns *found)
{
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        row_split(row, line, *delimiter);
        if (*delimiter == ' ' && row->count != 2)
            continue;
        size_t hex = 0;
        while (hex < row->count && !is_surely_hex(row->fields[hex]))
            hex++;
        size_t label = hex && hex + 1 == row->count ? hex - 1 : hex + 1;
        double number;
        if (hex < row->count && field_number(row->fields[label], &number)) {
            *found = unnamed_columns(*delimiter, hex, label);
            return true;
        }
    }
    return false;
}

columns columns_by_default(const char *line)
{
    const char *delimiter = strpbrk(line, ",;\t");
    return unnamed_columns(*(delimiter ? delimiter : ","), 0, 1);
}
