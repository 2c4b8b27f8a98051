/* Reads a CSV listing of uops.info's measurements, under blockcost's form names. */
#include "listing.h"

#include "common/columns.h"
#include "common/lines.h"
#include "common/memory.h"
#include "names.h"

#include <ctype.h>
#include <error.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INSTRUCTION, FAMILY, LATENCY, THROUGHPUT, MICRO_OPS, PORTS, FIELDS };
enum { ODD_ENCODING = 1 << 24 };

typedef struct listing_columns {
    char delimiter;
    size_t of[FIELDS];
} listing_columns;

/* Returns false, and leaves `found` alone, if the line does not name every column. */
static bool read_header(row *cells, const char *line, listing_columns *found)
{
    static const char *const names[FIELDS] = {"instruction", "family", "latency",
                                              "throughput",  "uops",   "ports"};
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        row_split(cells, line, *delimiter);
        listing_columns named = {.delimiter = *delimiter};
        unsigned seen = 0;
        for (size_t column = 0; column < cells->count; column++)
            for (size_t field = 0; field < FIELDS; field++)
                if (strcasecmp(cells->fields[column], names[field]) == 0) {
                    named.of[field] = column;
                    seen |= 1U << field;
                }
        if (seen == (1U << FIELDS) - 1) {
            *found = named;
            return true;
        }
    }
    return false;
}

static void append(char *name, const char *text)
{
    size_t used = strlen(name);
    snprintf(name + used, BC_FORM_NAME_SIZE - used, "%s", text);
}

/* `suffix` is "b_is_d8" or the like. */
static void append_sum(char *name, char *suffix)
{
    const char *separator = ",[";
    for (const char *part; (part = strsep(&suffix, "_")); separator = "+") {
        append(name, separator);
        append(name, *part == 'r' ? "rip" : *part == 'd' ? "d" : part[1] ? "i*s" : part);
    }
    append(name, "]");
}

static void append_operand(listed_form *form, const char *operand)
{
    static const struct {
        const char *listed, *ours;
        bool odd;
    } spellings[] = {
        {"r8l", "r8", false},
        {"i8", "i", false},
        {"i16", "i", false},
        {"i32", "i", false},
        {"0", "i", true},
        {"rel8", "rel", false},
        {"rel32", "rel", false},
        {"al", "r8", true},
        {"ax", "r16", true},
        {"eax", "r32", true},
        {"rax", "r64", true},
        {"moffs8", "m8", true},
        {"moffs16", "m16", true},
        {"moffs32", "m32", true},
        {"moffs64", "m64", true},
        {"fs", "seg", false},
        {"gs", "seg", false},
        {"vsib_xmm", "vxmm", false},
        {"vsib_ymm", "vymm", false},
        {"vsib_zmm", "vzmm", false},
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcmp(operand, spellings[i].listed) == 0) {
            form->rank |= spellings[i].odd ? ODD_ENCODING : 0;
            operand = spellings[i].ours;
            break;
        }
    append(form->name, operand);
}

/* From "VADDPS_Z (ZMM, K, ZMM, M512)". Returns false for a row that adds nothing. */
static bool name_form(listed_form *form, char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (strstr(text, "_1to"))
        return false;
    char *suffix = strsep(&text, " ");
    const char *mnemonic = strsep(&suffix, "_");
    bool is_lea = strcmp(mnemonic, "lea") == 0;
    if (suffix && strstr(suffix, "lock"))
        append(form->name, "lock ");
    else if (suffix && strstr(suffix, "rep"))
        append(form->name, "rep ");
    else if (suffix && !is_lea)
        form->rank |= ODD_ENCODING;
    append(form->name, mnemonic);
    if (strcmp(mnemonic, "nop") == 0)
        return !text;

    bool masked = false;
    size_t position = 0;
    for (const char *operand; text && (operand = strsep(&text, "(), "));) {
        if (!*operand)
            continue;
        /* A k in second place is a write mask, unless it is the only source. */
        bool only_source = strncmp(mnemonic, "vpmovm2", 7) == 0 || strstr(mnemonic, "broadcastm");
        if (position++ == 1 && *mnemonic == 'v' && strcmp(operand, "k") == 0 && !only_source) {
            masked = true;
            continue;
        }
        append(form->name, position == 1 ? " " : ",");
        append_operand(form, strncmp(mnemonic, "prefetch", 8) == 0 ? "m8" : operand);
    }
    if (is_lea && suffix)
        append_sum(form->name, suffix);
    if (masked)
        append(form->name, " {k}");
    return true;
}

static float number_from(const char *text)
{
    return strtof(text + strcspn(text, "0123456789"), NULL);
}

/* A latency is "3", "≤5" or "[1;≤6]". Throughput is "computed / measured", and micro-ops are
 * "dispatched / executed". */
static void read_figures(listed_form *form, const char *const fields[FIELDS])
{
    const char *latency = fields[LATENCY];
    const char *most = strchr(latency, ';');
    form->least_latency = number_from(latency);
    form->most_latency = number_from(most ? most : latency);
    const char *bound = strstr(latency, "≤");
    form->least_is_bound = bound && (!most || bound < most);
    form->most_is_bound = strstr(most ? most : latency, "≤") != NULL;
    const char *measured = strchr(fields[THROUGHPUT], '/');
    form->throughput = number_from(measured ? measured : fields[THROUGHPUT]);
    form->micro_ops = number_from(fields[MICRO_OPS]);
    snprintf(form->ports, sizeof form->ports, "%s", fields[PORTS]);
    snprintf(form->family, sizeof form->family, "%.31s", fields[FAMILY]);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static int compare_forms(const void *left, const void *right)
{
    const listed_form *a = left;
    const listed_form *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Of two ordinary encodings, the longer may have been limited by the decoders, which the model
 * counts separately. So a form has the better throughput. */
static void keep_typical(listing *list)
{
    qsort(list->forms, list->count, sizeof *list->forms, compare_forms);
    size_t kept = 0;
    for (const listed_form *next = list->forms; next < list->forms + list->count; next++) {
        if (!kept || strcmp(list->forms[kept - 1].name, next->name) != 0)
            list->forms[kept++] = *next;
        else if (next->rank < ODD_ENCODING && matches(next->name, "*,i"))
            list->forms[kept - 1].throughput =
                fminf(list->forms[kept - 1].throughput, next->throughput);
    }
    list->count = kept;
}

/* Returns false if the row lacks a column. */
static bool read_row(listing *list, const row *cells, const listing_columns *layout, unsigned line)
{
    const char *fields[FIELDS];
    for (size_t field = 0; field < FIELDS; field++) {
        if (layout->of[field] >= cells->count)
            return !cells->count;
        fields[field] = cells->fields[layout->of[field]];
    }
    listed_form form = {.rank = line};
    char *name = allocated(strdup(fields[INSTRUCTION]));
    if (isupper((unsigned char)*name) && name_form(&form, name)) {
        read_figures(&form, fields);
        list->forms = reserve(list->forms, &list->capacity, list->count + 1, sizeof form);
        list->forms[list->count++] = form;
    }
    free(name);
    return true;
}

bool listing_read(listing *list, const char *path)
{
    line_reader lines;
    if (!lines_open(&lines, path))
        return false;
    row cells;
    row_init(&cells);
    listing_columns layout = {',', {INSTRUCTION, FAMILY, LATENCY, THROUGHPUT, MICRO_OPS, PORTS}};
    bool good = true;
    size_t length = 0;
    for (char *line; good && (line = lines_next(&lines, &length));) {
        if (!list->count && read_header(&cells, line, &layout))
            continue;
        row_split(&cells, line, layout.delimiter);
        good = read_row(list, &cells, &layout, lines.line);
    }
    if (!good)
        error_at_line(0, 0, lines.name, lines.line,
                      "expected instruction,family,latency,throughput,uops,ports");
    row_free(&cells);
    if (!lines_close(&lines) || !good)
        return false;
    if (!list->count) {
        error(0, 0, "%s: no instructions", lines.name);
        return false;
    }
    keep_typical(list);
    return true;
}

const listed_form *listing_find(const listing *list, const char *name)
{
    return bsearch(name, list->forms, list->count, sizeof *list->forms, compare_names);
}

const listed_form *listing_register_twin(const listing *list, const char *name)
{
    const char *memory = memory_in_name(name);
    if (!memory || is_transfer(name))
        return NULL;
    char *rest = NULL;
    long bits = strtol(memory + 1, &rest, 10);
    char same_size[24];
    snprintf(same_size, sizeof same_size, "r%ld", bits);
    const char *kinds[] = {same_size, bits > 256 ? "zmm" : bits > 128 ? "ymm" : "xmm", "r32", "mm"};
    const listed_form *twin = NULL;
    for (size_t i = 0; !twin && i < sizeof kinds / sizeof *kinds; i++) {
        char other[2 * BC_FORM_NAME_SIZE];
        snprintf(other, sizeof other, "%.*s%s%s", (int)(memory - name), name, kinds[i], rest);
        twin = listing_find(list, other);
    }
    return twin;
}

void listing_add(listing *list, const listed_form *forms, size_t count)
{
    list->forms = reserve(list->forms, &list->capacity, list->count + count, sizeof *forms);
    for (size_t i = 0; i < count; i++) {
        list->forms[list->count] = forms[i];
        list->forms[list->count++].rank = UINT_MAX;
    }
    keep_typical(list);
}

bool listed_is_eliminated(const listed_form *listed)
{
    return !*listed->ports && listed->least_latency == 0 && !memory_in_name(listed->name) &&
           matches(listed->name, "?(v)mov* [rxyz]*,[rxyz]*|xchg *|lea r??,[[]b]") &&
           !listed->least_is_bound && listed->throughput < 0.4f;
}
