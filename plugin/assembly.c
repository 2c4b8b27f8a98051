/* Finds where the branches in inline assembly lead. LLVM places labels only in object output, and
 * only later, so they are looked up in the text that it parsed. */
#include "assembly.h"

#include "allocate.h"
#include "split.h"

#include <ctype.h>
#include <string.h>

struct statement {
    const char *text; /* NULL if a macro made it */
    uint32_t block, start, end;
    bool branches, continues;
};

void assembly_add(struct assembly *assembly, const bc_record *record,
                  const struct machine_instruction *instruction)
{
    assembly->statements =
        with_room(assembly->statements, assembly->statement_count, sizeof(struct statement));
    assembly->statements[assembly->statement_count++] =
        (struct statement){instruction->statement, record->block_count - 1,
                           record->code_size,      record->code_size + (uint32_t)instruction->size,
                           instruction->branches,  instruction->continues};
}

static bool in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

static struct text word_before(const char *text, const char *end)
{
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && in_name(start[-1]))
        start--;
    return (struct text){start, (size_t)(end - start)};
}

struct label {
    struct text name;
    uint32_t offset; /* of the code after it */
};

struct labels {
    struct label *list; /* by name, then by place in the text */
    size_t count;
};

static int compare_names(struct text a, struct text b)
{
    return a.size == b.size ? memcmp(a.start, b.start, a.size) : a.size < b.size ? -1 : 1;
}

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left, *b = right;
    int order = compare_names(a->name, b->name);
    return order ? order : (a->name.start > b->name.start) - (a->name.start < b->name.start);
}

static bool starts_statement(const char *text, const char *at)
{
    while (at > text && isblank((unsigned char)at[-1]))
        at--;
    return at == text || strchr("\n;:/", at[-1]);
}

static struct labels find_labels(const struct assembly *assembly, const char *text)
{
    struct labels labels = {0};
    const struct statement *next = assembly->statements;
    const struct statement *end = next + assembly->statement_count;
    uint32_t offset = next->start;
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        struct text name = word_before(text, colon);
        if (!name.size || !starts_statement(text, name.start))
            continue;
        for (; next < end && !(next->text && next->text > colon); next++)
            offset = next->text ? next->end : offset;
        labels.list = with_room(labels.list, labels.count, sizeof(struct label));
        labels.list[labels.count++] = (struct label){name, offset};
    }
    if (labels.count)
        qsort(labels.list, labels.count, sizeof(struct label), compare_labels);
    return labels;
}

/* `1b` and `1f` are the nearest `1:` before and after. */
static const struct label *label_of(const struct labels *labels, const char *branch)
{
    struct label key = {word_before(branch, branch + strcspn(branch, "\n;#/")), 0};
    char way = key.name.size && isdigit((unsigned char)*key.name.start)
                   ? key.name.start[--key.name.size]
                   : '\0';
    size_t after = 0;
    for (size_t end = labels->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (compare_labels(&labels->list[middle], &key) < 0)
            after = middle + 1;
        else
            end = middle;
    }
    if (way != 'f' && after && !compare_names(labels->list[after - 1].name, key.name))
        return &labels->list[after - 1];
    if (way != 'b' && after < labels->count && !compare_names(labels->list[after].name, key.name))
        return &labels->list[after];
    return NULL;
}

static void add_cut(struct assembly *assembly, struct cut cut)
{
    assembly->cuts = with_room(assembly->cuts, assembly->cut_count, sizeof cut);
    assembly->cuts[assembly->cut_count++] = cut;
}

bool assembly_end(struct assembly *assembly, const char *text)
{
    if (!assembly->statement_count)
        return true;
    const struct statement *end = assembly->statements + assembly->statement_count;
    struct labels labels = find_labels(assembly, text ? text : "");
    size_t earlier_cuts = assembly->cut_count;
    bool whole = true;
    for (const struct statement *each = assembly->statements; each < end; each++) {
        const struct label *label =
            each->branches && each->text ? label_of(&labels, each->text) : NULL;
        whole &= label || !each->branches;
        if (!label)
            continue;
        add_cut(assembly, (struct cut){each->block, each->end, label->offset, each->continues});
        add_cut(assembly, (struct cut){each->block, label->offset, BC_NONE, true});
    }
    free(labels.list);
    /* A return may now be followed by code that a branch reaches. */
    bool split = assembly->cut_count > earlier_cuts;
    for (const struct statement *each = assembly->statements; split && each < end; each++)
        if (!each->branches && !each->continues)
            add_cut(assembly, (struct cut){each->block, each->end, BC_NONE, false});
    assembly->statement_count = 0;
    return whole;
}

void assembly_apply(struct assembly *assembly, struct collected *function)
{
    if (assembly->cut_count && function->record.status == BC_OK)
        split_blocks(function, assembly->cuts, assembly->cut_count);
    assembly->cut_count = 0;
}

void assembly_free(struct assembly *assembly)
{
    free(assembly->statements);
    free(assembly->cuts);
}
