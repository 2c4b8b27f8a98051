/* Pairs C++ functions whose parameters changed, and with them their symbols. */
#include "blockcost/diff/side.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct orphan {
    char *name; /* without parameters */
    diff_function *function;
} orphan;

static bool is_local(const orphan *each)
{
    return each->function->linkage == BC_LINKAGE_LOCAL;
}

/* Statics of two files are strangers. */
static int compare_names(const orphan *first, const orphan *second)
{
    int order = strcmp(first->name, second->name);
    return order ? order
                 : strcmp(is_local(first) ? basename(first->function->file) : "",
                          is_local(second) ? basename(second->function->file) : "");
}

static int compare_orphans(const void *left, const void *right)
{
    const orphan *first = left;
    const orphan *second = right;
    int order = compare_names(first, second);
    if (!order)
        order = first->function->side - second->function->side;
    if (!order)
        order = strcmp(first->function->symbol, second->function->symbol);
    return order ? order : strcmp(first->function->unit, second->function->unit);
}

/* A constructor's symbols, and an inline function's copies, are all one overload. */
static bool is_one_overload(const orphan *first, const orphan *end)
{
    char *name = readable_name(first->function->key);
    bool same = true;
    while (same && ++first < end) {
        char *other = readable_name(first->function->key);
        same = !strcmp(name, other);
        free(other);
    }
    free(name);
    return same;
}

static void join_overloads(const orphan *base, const orphan *head, const orphan *end)
{
    if (base == head || head == end || !is_one_overload(base, head) || !is_one_overload(head, end))
        return;
    for (const orphan *base_end = head; base < base_end && head < end; base++, head++) {
        base->function->partner = head->function;
        head->function->partner = base->function;
    }
}

void match_changed_signatures(diff_side sides[2])
{
    orphan *orphans = allocate(sides[BASE].count + sides[HEAD].count, sizeof *orphans);
    orphan *end = orphans;
    for (int side = BASE; side <= HEAD; side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            diff_function *function = sides[side].functions[i];
            if (!function->partner && !strncmp(function->key, "_Z", 2) &&
                !strchr(function->key, '.'))
                *end++ = (orphan){bare_name(function->key), function};
        }
    qsort(orphans, (size_t)(end - orphans), sizeof *orphans, compare_orphans);
    for (const orphan *first = orphans, *next; first < end; first = next) {
        const orphan *head = first;
        for (next = first; next < end && !compare_names(first, next); next++)
            head += next->function->side == BASE;
        join_overloads(first, head, next);
    }
    for (orphan *each = orphans; each < end; each++)
        free(each->name);
    free(orphans);
}
