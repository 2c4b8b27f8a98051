/* Pairs each function with itself on the other side. Most names occur once. Those that repeat
 * (statics, instances of Rust's generics, copies of inline functions) are told apart by where
 * they come from and by their code. */
#include "blockcost/diff/side.h"
#include "candidates.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* The most functions of one name, a side, that are all compared with each other. */
enum { SLICE = 512 };

/* The functions of one name that have no partner yet. */
typedef struct name_group {
    diff_function **members[2];
    size_t counts[2];
} name_group;

typedef struct matcher {
    diff_side *sides;
    const char **files[2]; /* each side's source files' last components, sorted; made on demand */
} matcher;

static void join(diff_function *base, diff_function *head)
{
    base->partner = head;
    head->partner = base;
}

/* Only Rust's keys are demangled. */
static bool is_rust(const diff_function *function)
{
    return *function->symbol == '_' && strstr(function->key, "::");
}

static void drop_matched(name_group *group)
{
    for (int side = BASE; side <= HEAD; side++) {
        size_t kept = 0;
        for (size_t i = 0; i < group->counts[side]; i++)
            if (!group->members[side][i]->partner)
                group->members[side][kept++] = group->members[side][i];
        group->counts[side] = kept;
    }
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool has_file(matcher *state, int side, const char *file)
{
    const diff_side *all = &state->sides[side];
    if (!state->files[side]) {
        state->files[side] = (const char **)allocate(all->count, sizeof(char *));
        for (size_t i = 0; i < all->count; i++)
            state->files[side][i] = basename(all->functions[i]->file);
        qsort((void *)state->files[side], all->count, sizeof(char *), compare_texts);
    }
    const char *name = basename(file);
    return bsearch((void *)&name, (void *)state->files[side], all->count, sizeof(char *),
                   compare_texts);
}

/* Whether two paths end in the same name, but for its extensions. */
static bool same_stem(const char *first, const char *second)
{
    size_t length = strcspn(basename(first), ".");
    return strcspn(basename(second), ".") == length &&
           !strncmp(basename(first), basename(second), length);
}

/* Statics of two files are strangers, unless the one file was renamed to the other. */
static bool may_match(matcher *state, const diff_function *base, const diff_function *head)
{
    if (base->shape == head->shape)
        return true;
    if (is_unnamed(base) || base->snippet != head->snippet)
        return false;
    if (base->linkage != BC_LINKAGE_LOCAL || head->linkage != BC_LINKAGE_LOCAL || !*base->file ||
        !*head->file || !strcmp(basename(base->file), basename(head->file)) || is_rust(base))
        return true;
    /* DWARF places a function in its header, and the plugin in its unit. */
    if (same_stem(base->unit, head->unit) &&
        (same_stem(base->unit, base->file) || same_stem(head->unit, head->file)))
        return true;
    return !has_file(state, HEAD, base->file) && !has_file(state, BASE, head->file);
}

/* How many last components two paths share, whatever "#N" ends them. */
static uint64_t shared_components(const char *first, const char *second)
{
    size_t i = strcspn(first, "#");
    size_t j = strcspn(second, "#");
    uint64_t shared = 0;
    for (; i && j && first[i - 1] == second[j - 1]; i--, j--)
        shared += first[i - 1] == '/';
    shared += (!i || first[i - 1] == '/') && (!j || second[j - 1] == '/');
    shared += !i && !j;
    return shared < UINT8_MAX ? shared : UINT8_MAX;
}

static uint64_t likeness(const diff_function *base, const diff_function *head)
{
    uint32_t gap = base->size > head->size ? base->size - head->size : head->size - base->size;
    /* Rust's files are codegen units, between which functions wander. */
    uint64_t score = 0;
    if (!is_rust(base))
        score = shared_components(base->file, head->file) << 8 |
                shared_components(base->unit, head->unit);
    score = score << 1 | (!is_rust(base) && same_stem(base->unit, head->unit));
    score = score << 1 | (base->shape == head->shape);
    return score << 32 | (UINT32_MAX - gap);
}

static void match_by_likeness(matcher *state, const name_group *group)
{
    candidate *candidates = allocate(group->counts[BASE] * group->counts[HEAD], sizeof *candidates);
    size_t count = 0;
    for (uint32_t i = 0; i < group->counts[BASE]; i++)
        for (uint32_t j = 0; j < group->counts[HEAD]; j++)
            if (may_match(state, group->members[BASE][i], group->members[HEAD][j]))
                candidates[count++] = (candidate){
                    (double)likeness(group->members[BASE][i], group->members[HEAD][j]), i, j};
    sort_candidates(candidates, count);
    for (size_t i = 0; i < count; i++) {
        diff_function *base = group->members[BASE][candidates[i].base];
        diff_function *head = group->members[HEAD][candidates[i].head];
        if (!base->partner && !head->partner)
            join(base, head);
    }
    free(candidates);
}

static int compare_shapes(const void *left, const void *right)
{
    uint64_t first = (*(diff_function *const *)left)->shape;
    uint64_t second = (*(diff_function *const *)right)->shape;
    return (first > second) - (first < second);
}

static int compare_symbols(const void *left, const void *right)
{
    return strcmp((*(diff_function *const *)left)->symbol,
                  (*(diff_function *const *)right)->symbol);
}

static int compare_units(const void *left, const void *right)
{
    return strcmp((*(diff_function *const *)left)->unit, (*(diff_function *const *)right)->unit);
}

/* Pairs the members that compare equal, in n log n time. */
static void match_equal(name_group *group, int (*compare)(const void *, const void *))
{
    diff_function **base = group->members[BASE];
    diff_function **head = group->members[HEAD];
    qsort((void *)base, group->counts[BASE], sizeof *base, compare);
    qsort((void *)head, group->counts[HEAD], sizeof *head, compare);
    for (size_t i = 0, j = 0; i < group->counts[BASE] && j < group->counts[HEAD];) {
        int order = compare((void *)&base[i], (void *)&head[j]);
        if (!order)
            join(base[i], head[j]);
        i += order <= 0;
        j += order >= 0;
    }
    drop_matched(group);
}

static bool is_large(const name_group *group)
{
    return group->counts[BASE] * group->counts[HEAD] > (size_t)SLICE * SLICE;
}

/* Which units hold a copy of an inline function is an accident, and a baseline keeps one of each.
 */
static void match_spare_copies(const name_group *spare, const name_group *all)
{
    for (int side = BASE; side <= HEAD; side++)
        for (size_t i = 0; i < spare->counts[side]; i++) {
            diff_function *copy = spare->members[side][i];
            for (size_t j = 0; j < all->counts[!side] && copy->linkage == BC_LINKAGE_WEAK; j++) {
                diff_function *other = all->members[!side][j];
                if (strcmp(other->symbol, copy->symbol) != 0)
                    continue;
                if (!copy->partner || other->shape == copy->shape ||
                    other->size > copy->partner->size)
                    copy->partner = other;
                if (other->shape == copy->shape)
                    break;
            }
        }
}

static void match_in_slices(matcher *state, const name_group *group)
{
    if (!is_large(group)) {
        match_by_likeness(state, group);
        return;
    }
    for (size_t at = 0; at < group->counts[BASE] && at < group->counts[HEAD]; at += SLICE) {
        name_group slice;
        for (int side = BASE; side <= HEAD; side++) {
            size_t left = group->counts[side] - at;
            slice.members[side] = group->members[side] + at;
            slice.counts[side] = left < SLICE ? left : SLICE;
        }
        match_by_likeness(state, &slice);
    }
}

static void match_group(matcher *state, const name_group *all)
{
    if (!all->counts[BASE] || !all->counts[HEAD])
        return;
    if (all->counts[BASE] == 1 && all->counts[HEAD] == 1) {
        if (may_match(state, all->members[BASE][0], all->members[HEAD][0]))
            join(all->members[BASE][0], all->members[HEAD][0]);
        return;
    }
    name_group group = *all;
    for (int side = BASE; side <= HEAD; side++)
        group.members[side] = (diff_function **)memcpy(
            allocate(all->counts[side], sizeof(diff_function *)), (void *)all->members[side],
            all->counts[side] * sizeof(diff_function *));
    bool by_code_alone = is_unnamed(all->members[BASE][0]);
    if (is_rust(all->members[BASE][0])) {
        /* If any hash has stayed the same, a new one means another instance of the generic. */
        match_equal(&group, compare_symbols);
        by_code_alone = group.counts[BASE] < all->counts[BASE];
    } else if (is_large(&group) && !by_code_alone) {
        match_equal(&group, compare_units);
    }
    if (is_large(&group) || by_code_alone)
        match_equal(&group, compare_shapes);
    if (!by_code_alone)
        match_in_slices(state, &group);
    drop_matched(&group);
    match_spare_copies(&group, all);
    free((void *)group.members[BASE]);
    free((void *)group.members[HEAD]);
}

static void give_identities(const diff_side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        diff_function *function = side->functions[i];
        if (side->side == HEAD && function->partner)
            function->identity = function->partner->identity;
        else if (function->linkage != BC_LINKAGE_LOCAL && !strcmp(function->key, function->symbol))
            function->identity = identity_of_name(function->symbol);
        else
            function->identity = 2 * i + (uint64_t)side->side;
    }
}

void match_sides(diff_side sides[2])
{
    matcher state = {.sides = sides};
    size_t at[2] = {0, 0};
    while (at[BASE] < sides[BASE].count && at[HEAD] < sides[HEAD].count) {
        const char *key = sides[BASE].functions[at[BASE]]->key;
        if (strcmp(sides[HEAD].functions[at[HEAD]]->key, key) < 0)
            key = sides[HEAD].functions[at[HEAD]]->key;
        name_group group = {0};
        for (int side = BASE; side <= HEAD; side++) {
            group.members[side] = sides[side].functions + at[side];
            for (;
                 at[side] < sides[side].count && !strcmp(sides[side].functions[at[side]]->key, key);
                 at[side]++)
                group.counts[side]++;
        }
        match_group(&state, &group);
    }
    match_changed_signatures(sides);
    give_identities(&sides[BASE]);
    give_identities(&sides[HEAD]);
    free((void *)state.files[BASE]);
    free((void *)state.files[HEAD]);
}
