/* Pairs functions by name. Most names occur once. Those that repeat (statics, instances of Rust's
 * generics, copies of inline functions) are told apart by where they come from and by their code.
 */
#include "program/match_renamed.h"

#include <stdlib.h>

/* Past this many functions of one name, those of the same unit or code are paired first. */
enum { MANY = 256 };

typedef struct matcher {
    bc_workspace *work;
    bc_builds *builds;
    uint64_t *files[2]; /* hashes of each build's source files' names, sorted; made on demand */
} matcher;

/* Only Rust's keys are demangled. */
static bool is_rust(const bc_build_function *function)
{
    return *function->symbol.name == '_' && strstr(function->key, "::");
}

static int compare_hashes(const void *left, const void *right)
{
    return BC_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool has_file(matcher *state, int side, const char *file)
{
    const bc_build *build = &state->builds->sides[side];
    if (!state->files[side]) {
        state->files[side] = BC_TAKE(state->work, uint64_t, build->count);
        for (size_t i = 0; i < build->count; i++)
            state->files[side][i] = bc_hash_text(basename(build->functions[i]->symbol.file));
        bc_sort(state->files[side], build->count, sizeof(uint64_t), compare_hashes);
    }
    uint64_t hash = bc_hash_text(basename(file));
    return bsearch(&hash, state->files[side], build->count, sizeof hash, compare_hashes);
}

/* Whether two paths end in the same name, but for its extensions. */
static bool same_stem(const char *first, const char *second)
{
    size_t length = strcspn(basename(first), ".");
    return strcspn(basename(second), ".") == length &&
           !strncmp(basename(first), basename(second), length);
}

/* Statics of two files are different functions, unless the one file was renamed to the other. */
static bool may_match(matcher *state, const bc_build_function *base, const bc_build_function *head)
{
    const bc_symbol *old = &base->symbol;
    const bc_symbol *new = &head->symbol;
    if (bc_same_code(base, head))
        return true;
    if (base->snippet != head->snippet)
        return false;
    if (old->linkage != BC_LINKAGE_LOCAL || new->linkage != BC_LINKAGE_LOCAL || !*old->file ||
        !*new->file || !strcmp(basename(old->file), basename(new->file)) || is_rust(base))
        return true;
    /* DWARF places a function in its header, and the plugin in its unit. */
    if (same_stem(old->unit, new->unit) &&
        (same_stem(old->unit, old->file) || same_stem(new->unit, new->file)))
        return true;
    return !has_file(state, BC_HEAD, old->file) && !has_file(state, BC_BASE, new->file);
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

/* From the most telling: the source file, the unit, the code, its size. */
static double likeness(void *context, void *left, void *right)
{
    const bc_build_function *base = left;
    const bc_build_function *head = right;
    if (!may_match(context, base, head))
        return 0;
    /* Rust's files are codegen units, between which functions wander. */
    uint64_t score = 0;
    if (!is_rust(base)) {
        score = shared_components(base->symbol.file, head->symbol.file);
        score = score << 8 | shared_components(base->symbol.unit, head->symbol.unit);
        score = score << 1 | same_stem(base->symbol.unit, head->symbol.unit);
    }
    score = score << 1 | bc_same_code(base, head);
    uint32_t gap = base->size > head->size ? base->size - head->size : head->size - base->size;
    return (double)(score << 32 | (UINT32_MAX - gap));
}

static uint64_t by_symbol(void *context, void *function)
{
    (void)context;
    return bc_hash_text(((bc_symbol *)function)->name);
}

static uint64_t by_unit(void *context, void *function)
{
    (void)context;
    return bc_hash_text(((bc_symbol *)function)->unit);
}

/* Which units hold a copy of an inline function is an accident, and a baseline keeps just one. */
static void match_spare_copy(bc_build_function *copy, bc_build_function *const *others,
                             size_t count)
{
    for (size_t i = 0; i < count && !(copy->partner && bc_same_code(copy, copy->partner)); i++)
        if (!strcmp(others[i]->symbol.name, copy->symbol.name) &&
            (!copy->partner || bc_same_code(others[i], copy) ||
             others[i]->size > copy->partner->size))
            copy->partner = others[i];
}

static void match_group(matcher *state, bc_build_function **const all[2], const size_t counts[2])
{
    if (counts[BC_BASE] == 1 && counts[BC_HEAD] == 1) {
        if (may_match(state, *all[BC_BASE], *all[BC_HEAD]))
            bc_join_functions(*all[BC_BASE], *all[BC_HEAD]);
        return;
    }
    bc_matching left = {.work = state->work, .join = bc_join_functions, .context = state};
    for (int side = BC_BASE; side <= BC_HEAD; side++) {
        left.items[side] = BC_TAKE(state->work, void *, counts[side]);
        for (size_t i = 0; i < counts[side]; i++)
            left.items[side][left.counts[side]++] = all[side][i];
    }
    /* If any of Rust's hashes has stayed the same, a new one is another instance of the generic. */
    if (is_rust(*all[BC_BASE]))
        bc_match_by_key(&left, by_symbol);
    bool by_code_alone = left.counts[BC_BASE] < counts[BC_BASE];
    if (!by_code_alone && counts[BC_BASE] > MANY)
        bc_match_by_key(&left, by_unit);
    if (by_code_alone || left.counts[BC_BASE] > MANY)
        bc_match_by_key(&left, bc_by_code);
    if (!by_code_alone)
        bc_match_by_score(&left, likeness);
    for (int side = BC_BASE; side <= BC_HEAD; side++)
        for (size_t i = 0; i < counts[side]; i++)
            if (!all[side][i]->partner && all[side][i]->symbol.linkage == BC_LINKAGE_WEAK)
                match_spare_copy(all[side][i], all[!side], counts[!side]);
}

typedef struct ranked {
    uint64_t hash; /* of the key */
    size_t place;  /* in the symbol table */
} ranked;

static int compare_ranked(const void *left, const void *right)
{
    const ranked *first = left;
    const ranked *second = right;
    return first->hash != second->hash ? BC_ORDER(first->hash, second->hash)
                                       : BC_ORDER(first->place, second->place);
}

static const ranked *list_by_key(bc_workspace *work, bc_build *build)
{
    const bc_symbol_entry *entries = build->symbols.entries;
    build->count = build->symbols.count;
    ranked *order = BC_TAKE(work, ranked, build->count);
    bool sorted = true;
    for (size_t i = 0; i < build->count; i++) {
        order[i] = (ranked){bc_hash_text(((bc_build_function *)entries[i].symbol)->key), i};
        sorted &= order[i].hash == entries[i].hash;
    }
    if (!sorted)
        qsort(order, build->count, sizeof *order, compare_ranked);
    for (size_t i = 0; i < build->count; i++)
        build->functions[i] = (bc_build_function *)entries[order[i].place].symbol;
    return order;
}

static void match_names(bc_workspace *work, bc_builds *builds)
{
    matcher state = {.work = work, .builds = builds};
    bc_build *sides = builds->sides;
    const ranked *orders[2] = {list_by_key(work, &sides[BC_BASE]),
                               list_by_key(work, &sides[BC_HEAD])};
    size_t at[2] = {0, 0};
    while (at[BC_BASE] < sides[BC_BASE].count && at[BC_HEAD] < sides[BC_HEAD].count) {
        int first = orders[BC_HEAD][at[BC_HEAD]].hash < orders[BC_BASE][at[BC_BASE]].hash;
        uint64_t hash = orders[first][at[first]].hash;
        bc_build_function **group[2];
        size_t counts[2] = {0, 0};
        for (int side = BC_BASE; side <= BC_HEAD; side++) {
            group[side] = sides[side].functions + at[side];
            for (; at[side] < sides[side].count && orders[side][at[side]].hash == hash; at[side]++)
                counts[side]++;
        }
        if (counts[BC_BASE] && counts[BC_HEAD] && *(*group[BC_BASE])->key)
            match_group(&state, group, counts);
    }
}

static void give_identities(bc_builds *builds, int side)
{
    const bc_build *build = &builds->sides[side];
    for (size_t i = 0; i < build->count; i++) {
        bc_build_function *function = build->functions[i];
        const bc_build_function *partner = function->partner;
        if (side == BC_HEAD && partner)
            function->identity = partner->identity;
        else if (function->symbol.linkage != BC_LINKAGE_LOCAL &&
                 !strcmp(function->key, function->symbol.name))
            function->identity = bc_hash_text(function->key);
        else
            function->identity = 2 * i + (uint64_t)side;
        if (side == BC_HEAD && !builds->names_moved &&
            (!partner || strcmp(partner->symbol.name, function->symbol.name) != 0))
            builds->names_moved = bc_symbols_find(&builds->sides[BC_BASE].symbols,
                                                  &function->symbol, function->symbol.name);
    }
}

static void match(bc_workspace *work, void *context)
{
    bc_builds *builds = context;
    match_names(work, builds);
    bc_match_renamed(work, builds);
    give_identities(builds, BC_BASE);
    give_identities(builds, BC_HEAD);
}

bc_status bc_match_builds(bc_builds *builds, const bc_table *table)
{
    for (bc_build *build = builds->sides; build < builds->sides + 2; build++) {
        build->functions = (bc_build_function **)calloc(build->symbols.count + 1, sizeof(void *));
        if (!build->functions || !bc_symbols_sort(&build->symbols))
            return BC_ERROR_MEMORY;
    }
    bc_workspace work = {.table = table};
    bc_status status = bc_workspace_run(&work, match, builds);
    bc_workspace_free(&work);
    return status;
}
