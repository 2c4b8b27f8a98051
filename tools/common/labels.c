/* Reads label files. */
#include "common/labels.h"

#include "common/columns.h"
#include "common/hex.h"
#include "common/lines.h"
#include "common/memory.h"

#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

/* A file with no header may need a few lines to show its columns. */
enum { LOOK_AHEAD = 100, MAX_MESSAGES = 20, MAX_CPUS = 256 };

typedef struct reader {
    label_set *set;
    const char *name;
    row row;
    columns columns;
    size_t section; /* the first label under the current header */
    size_t header_fields;
    /* Of the section's labels: the line of the first like 1.968, and what others there are. */
    unsigned grouped_line;
    bool has_integer, has_fraction;
    bool has_header, seen_data;
    unsigned problems;
} reader;

static void complain(reader *r, unsigned line, const char *problem, const char *field)
{
    size_t shown = strnlen(field, 40);
    while (shown && (field[shown] & 0xc0) == 0x80) /* not in the middle of a character */
        shown--;
    if (r->problems++ < MAX_MESSAGES)
        error_at_line(0, 0, r->name, line, "%s: '%.*s'", problem, (int)shown, field);
}

/* No core runs a block in a tenth of a cycle, or 200 bytes in one. */
static bool too_small_for_per_100(const label *labels, size_t count)
{
    size_t small = 0;
    for (size_t i = 0; i < count; i++)
        small += labels[i].cycles < fmax(12, 0.5 * (double)labels[i].size);
    return small > count / 2;
}

/* Settles the unit of the labels under one header. */
static void finish_section(reader *r)
{
    size_t count = r->set->count - r->section;
    if (!count)
        return;
    label *labels = r->set->labels + r->section;
    r->section = r->set->count;
    bool small = too_small_for_per_100(labels, count);
    label_unit unit = r->columns.unit;
    if ((unit == UNIT_UNSTATED && small) || (unit == UNIT_CYCLES_BY_NAME && !small)) {
        error_at_line(0, 0, r->name, labels->line,
                      "the unit is ambiguous: %s. In a header such as hex,cycles_per_100, name "
                      "the column cycles_per_100 or cycles_per_iteration",
                      small ? "labels like these are too small to be cycles per 100 iterations"
                            : "the header says cycles, but these look like cycles per 100");
        r->problems++;
    }
    bool per_100 = unit == UNIT_UNSTATED || unit == UNIT_CYCLES_PER_100;
    if (r->grouped_line && !r->has_fraction && r->columns.delimiter != ',' &&
        (r->has_integer ? per_100 : small && unit == UNIT_CYCLES_PER_100)) {
        error_at_line(0, 0, r->name, r->grouped_line,
                      "the point in this label could be a thousands separator; save the file "
                      "without those");
        r->problems++;
    }
    r->grouped_line = 0;
    r->has_integer = r->has_fraction = false;
    for (size_t i = 0; per_100 && i < count; i++)
        labels[i].cycles /= 100;
}

static const char *intern_cpu(label_set *set, const char *cpu)
{
    if (!*cpu)
        return "";
    for (size_t i = 0; i < set->cpu_count; i++)
        if (!strcmp(set->cpus[i], cpu))
            return set->cpus[i];
    if (set->cpu_count == MAX_CPUS)
        return NULL;
    if (!set->cpus)
        set->cpus = (char **)allocate(MAX_CPUS, sizeof *set->cpus);
    return set->cpus[set->cpu_count++] = allocated(strdup(cpu));
}

/* Fills in the CPU and mode. Without a header, only a mode marks a row as one of `measure`'s. */
static bool read_conditions(reader *r, label *label)
{
    const char *const *fields = r->row.fields;
    const char *mode = fields[r->columns.mode], *version = fields[r->columns.version];
    bool known = false;
    for (bc_mode each = BC_MODE_AUTO; each <= BC_MODE_ONCE; each++) {
        if (!strcasecmp(mode, bc_mode_name(each))) {
            label->mode = each;
            known = true;
        }
    }
    label->cpu = intern_cpu(r->set, known || r->has_header ? fields[r->columns.cpu] : "");
    if (!label->cpu)
        complain(r, label->line, "past the limit of 256 CPU names", fields[r->columns.cpu]);
    else if (r->has_header && *mode && !known)
        complain(r, label->line, "the mode must be unrolled or loop", mode);
    else if (known && *version == 'v' && strcmp(version, "v1") != 0)
        complain(r, label->line, "written by a later release, in format", version);
    else
        return true;
    return false;
}

static bool is_missing(const char *field)
{
    return !*field || !strcasecmp(field, "nan") || !strcasecmp(field, "na") ||
           !strcasecmp(field, "n/a");
}

static bool read_header(reader *r, const char *text, unsigned line)
{
    columns found;
    if (!columns_from_header(&r->row, text, &found))
        return false;
    finish_section(r);
    r->columns = found;
    r->has_header = true;
    r->header_fields = r->row.count;
    if (found.label == NO_COLUMN)
        complain(r, line, "no column is named cycles_per_100 or cycles_per_iteration", text);
    return true;
}

static void note_spelling(reader *r, const char *number, unsigned line)
{
    const char *point = strchr(number, '.');
    bool grouped = point && point - number <= 3 && *number != '0' && strlen(point) == 4;
    r->grouped_line = r->grouped_line || !grouped ? r->grouped_line : line;
    r->has_integer |= !point;
    r->has_fraction |= point && !grouped;
}

static bool is_split_label(const reader *r)
{
    double rest;
    return r->has_header && r->columns.delimiter == ',' && r->row.count > r->header_fields &&
           r->columns.label != NO_COLUMN &&
           field_number(r->row.fields[r->columns.label + 1], &rest);
}

/* True if the row is a good label. The caller owns `label->code` either way. */
static bool read_row(reader *r, const char *text, label *label)
{
    row_split(&r->row, text, r->columns.delimiter);
    const char *hex = r->row.fields[r->columns.hex], *cost = r->row.fields[r->columns.label];
    label->code = allocate(strlen(hex) / 2, 1);
    const char *problem = hex_parse(hex, strlen(hex), label->code, &label->size);
    bool number = field_number(cost, &label->cycles) && isfinite(label->cycles);
    bool block = !problem && label->size;
    if (!block && !number) {
        bool blank = !*hex && !*cost;
        if (blank || read_header(r, text, label->line) || !r->seen_data) /* or a title */
            return false;
    }
    r->seen_data = true;
    if (number)
        note_spelling(r, cost, label->line);
    if (problem)
        complain(r, label->line, problem, hex);
    else if (is_split_label(r))
        complain(r, label->line, "more fields than the header has; is there a comma in the label?",
                 text);
    else if (!number && !is_missing(cost))
        complain(r, label->line, "the label is not a plain number", cost);
    else if (r->row.count == 1 && block)
        complain(r, label->line, "no label after the block", hex);
    else if (!block || !number || label->cycles <= 0)
        r->set->untimed++;
    else
        return read_conditions(r, label);
    return false;
}

static void add_row(reader *r, const char *text, const char *path, unsigned line)
{
    label label = {.file = path, .line = line};
    if (!read_row(r, text, &label)) {
        free(label.code);
        return;
    }
    label_set *set = r->set;
    set->labels = reserve(set->labels, &set->capacity, set->count + 1, sizeof label);
    set->labels[set->count++] = label;
}

static void read_first_lines(reader *r, line_reader *lines, const char *path)
{
    char *held[LOOK_AHEAD], *text;
    unsigned count = 0;
    size_t length;
    bool settled = false;
    r->columns = columns_by_default("");
    while (!settled && count < LOOK_AHEAD && (text = lines_next(lines, &length))) {
        held[count++] = allocated(strdup(text));
        if (strpbrk(text, ",;\t"))
            r->columns = columns_by_default(text);
        settled = columns_from_header(&r->row, text, &r->columns) ||
                  columns_from_data(&r->row, text, &r->columns);
    }
    for (unsigned i = 0; i < count; i++) {
        add_row(r, held[i], path, i + 1);
        free(held[i]);
    }
}

bool labels_read(label_set *set, const char *path)
{
    line_reader lines;
    if (!lines_open(&lines, path))
        return false;
    reader r = {.set = set, .name = lines.name, .section = set->count};
    row_init(&r.row);
    read_first_lines(&r, &lines, path);
    size_t length;
    for (const char *text; (text = lines_next(&lines, &length));)
        add_row(&r, text, path, lines.line);
    if (r.problems > MAX_MESSAGES)
        error(0, 0, "%s: %u more bad rows", r.name, r.problems - MAX_MESSAGES);
    finish_section(&r);
    row_free(&r.row);
    if (!lines_close(&lines))
        return false;
    if (!r.seen_data)
        error(0, 0, "%s: no rows of the form hex,cycles_per_100", r.name);
    return r.seen_data && !r.problems;
}

void labels_free(label_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->labels[i].code);
    for (size_t i = 0; i < set->cpu_count; i++)
        free(set->cpus[i]);
    free(set->labels);
    free((void *)set->cpus);
    *set = (label_set){0};
}

bool held_out(const uint8_t *code, size_t size)
{
    return XXH3_64bits(code, size) % 10 == 0;
}

bool in_tuning_tenth(const uint8_t *code, size_t size)
{
    return XXH3_64bits(code, size) % 10 == 1;
}
