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

static struct text last_word(const char *statement)
{
    const char *end = statement + strcspn(statement, "\n;#/");
    while (end > statement && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > statement && in_name(start[-1]))
        start--;
    return (struct text){start, (size_t)(end - start)};
}

static bool defines(const char *text, const char *at, struct text name)
{
    if (strncmp(at, name.start, name.size) != 0)
        return false;
    const char *after = at + name.size;
    while (at > text && isblank((unsigned char)at[-1]))
        at--;
    return after[strspn(after, " \t")] == ':' && (at == text || strchr("\n;:/", at[-1]));
}

/* `1b` and `1f` are the nearest `1:` before and after. */
static const char *find_label(const char *text, const char *branch)
{
    struct text name = last_word(branch);
    if (!name.size)
        return NULL;
    char way = isdigit((unsigned char)*name.start) ? name.start[--name.size] : '\0';
    for (const char *at = branch; name.size && way != 'f' && at-- > text;)
        if (defines(text, at, name))
            return at;
    for (const char *at = branch; name.size && way != 'b' && *at; at++)
        if (defines(text, at, name))
            return at;
    return NULL;
}

static uint32_t offset_of(const struct assembly *assembly, const char *label)
{
    const struct statement *statements = assembly->statements;
    size_t count = assembly->statement_count;
    while (count && !(statements[count - 1].text && statements[count - 1].text < label))
        count--;
    return count ? statements[count - 1].end : statements[0].start;
}

static void add_cut(struct assembly *assembly, struct cut cut)
{
    assembly->cuts = with_room(assembly->cuts, assembly->cut_count, sizeof cut);
    assembly->cuts[assembly->cut_count++] = cut;
}

bool assembly_end(struct assembly *assembly, const char *text)
{
    const struct statement *end = assembly->statements + assembly->statement_count;
    size_t earlier_cuts = assembly->cut_count;
    bool whole = true;
    for (const struct statement *each = assembly->statements; each < end; each++) {
        const char *label = each->branches && each->text ? find_label(text, each->text) : NULL;
        whole &= label || !each->branches;
        if (!label)
            continue;
        uint32_t target = offset_of(assembly, label);
        add_cut(assembly, (struct cut){each->block, each->end, target, each->continues});
        add_cut(assembly, (struct cut){each->block, target, BC_NONE, true});
    }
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
