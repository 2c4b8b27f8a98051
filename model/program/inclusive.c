/* Solves a program's inclusive costs, callees first.
 *
 * Functions that can call each other are solved in two steps. Each first gets a body: its own cost
 * with that of its other callees. A call among them then costs the callee's body, times a named
 * unknown for the number of such calls that it leads to. */
#include "function/formula/rewrite.h"
#include "program/call_graph.h"
#include "program/routine.h"

#include <math.h>
#include <stdlib.h>

/* A sum is simplified after this many calls, so that adding to it stays cheap. */
enum { TERMS_AT_ONCE = 16 };

typedef struct routine {
    const bc_formula *cycles;
    bc_inclusive_cost flags;
} routine;

typedef struct solver {
    bc_program *program;
    bc_pool *scratch;
    bc_binding binding;
    bc_unpacker unpacker;
    bc_memo_table routines; /* a `routine` or NULL, by table and name */
    /* The cost so far of the function in hand is the sum of these two. */
    const bc_formula *sum;
    double constant;
    size_t terms;
} solver;

static void inherit_flags(bc_inclusive_cost *cost, const bc_inclusive_cost *from)
{
    cost->recursive |= from->recursive;
    cost->partial |= from->partial;
    if (!cost->borrowed_from)
        cost->borrowed_from = from->borrowed_from;
}

static const bc_formula *recursive_calls(bc_pool *pool, const bc_program_function *function)
{
    return bc_formula_unknown(
        pool, &(bc_unknown){.origin = BC_ORIGIN_RECURSION, .label = function->symbol.name});
}

/* `name` is the program's own copy. */
static const routine *find_routine(solver *state, const bc_table *table, const char *name)
{
    uint64_t key = bc_mix((uintptr_t)name, (uintptr_t)table);
    const bc_memo_entry *known = bc_memo_find(&state->routines, key);
    if (known)
        return known->pointer;
    bc_pool *pool = state->program->pool;
    bc_routine_formula found;
    routine *kept = bc_find_routine(table, name, &found) ? bc_pool_take(pool, sizeof *kept) : NULL;
    if (kept)
        *kept = (routine){bc_routine_cycles(pool, &found),
                          {.partial = found.routine->traits & BC_ROUTINE_FLOOR,
                           .borrowed_from = found.borrowed_from}};
    pool->exhausted |= !bc_memo_add(&state->routines, (bc_memo_entry){key, .pointer = kept});
    return kept;
}

/* The cost of one call in the callee's own unknowns, or NULL. Sets the call's kind. */
static const bc_formula *outside_callee(solver *state, bc_program_function *caller,
                                        bc_callee_cost *call)
{
    const bc_program_function *callee =
        call->function == BC_NONE ? NULL : state->program->functions[call->function];
    if (callee && callee->component == caller->component) {
        call->kind = BC_CALLEE_RECURSIVE;
        caller->cost.recursive = true;
        return NULL;
    }
    if (callee && callee->packed) {
        call->kind = BC_CALLEE_FUNCTION;
        inherit_flags(&caller->cost, &callee->cost);
        return callee->body;
    }
    const routine *found = find_routine(state, caller->table, call->name);
    if (!found) {
        caller->cost.partial = true;
        return NULL;
    }
    call->kind = BC_CALLEE_ROUTINE;
    inherit_flags(&caller->cost, &found->flags);
    return found->cycles;
}

static const bc_formula *runs_of(solver *state, const bc_call_site *site)
{
    const bc_formula *formulas[BC_SITE_FORMULAS];
    bc_unpack_list(&state->unpacker, site->formulas, 1U << BC_SITE_RUNS, formulas);
    return formulas[BC_SITE_RUNS];
}

/* Only the arguments that the callee's cost depends on are unpacked, and those that vary. */
static const bc_formula *called_at(solver *state, const bc_call_site *site, const bc_formula *each)
{
    const bc_formula *formulas[BC_SITE_FORMULAS] = {NULL};
    unsigned wanted = (each->arguments & site->passed) | site->varying;
    bc_unpack_list(&state->unpacker, site->formulas, wanted << BC_SITE_ARGUMENTS, formulas);
    return bc_formula_call(state->scratch, each, formulas + BC_SITE_ARGUMENTS);
}

/* Adds a site's calls of something that costs `each` to the sum, and to the callee's share. */
static void charge(solver *state, const bc_call_site *site, const bc_formula *runs,
                   const bc_formula *each, bc_callee_cost *call)
{
    bc_pool *pool = state->scratch;
    if (bc_is_number(runs) && bc_is_number(each) && !each->simplified) {
        call->cycles += (float)(runs->number * each->number);
        state->constant += runs->number * each->number;
        return;
    }
    const bc_formula *all = bc_formula_multiply(pool, runs, called_at(state, site, each));
    call->cycles += (float)fmax(bc_formula_value(&state->binding, all), 0);
    state->sum = bc_formula_add(pool, state->sum, 1, all);
    if (++state->terms % TERMS_AT_ONCE == 0)
        state->sum = bc_formula_simplify(pool, &state->binding, state->sum);
}

static const bc_formula *total_of(solver *state)
{
    bc_pool *pool = state->scratch;
    if (state->constant)
        state->sum =
            bc_formula_add(pool, state->sum, 1, bc_formula_constant(pool, state->constant));
    return bc_formula_simplify(pool, &state->binding, state->sum);
}

static void begin(solver *state, const bc_program_function *function)
{
    if (state->program->status == BC_OK)
        state->program->status = bc_pool_status(state->scratch);
    bc_binding_reset(&state->binding);
    bc_pool_clear(state->scratch);
    bc_unpacker_end(&state->unpacker);
    bc_unpacker_start(&state->unpacker, state->scratch, function->packed);
    state->binding.trips = function->trips;
    state->binding.values = function->values;
    state->binding.value_count = function->value_count;
}

static void start_sum(solver *state, const bc_formula *first)
{
    state->sum = first;
    state->constant = 0;
    state->terms = 0;
}

/* Leaves the body in the scratch pool. */
static void solve_body(solver *state, bc_program_function *function)
{
    bc_unpack_list(&state->unpacker, function->own, 1, &function->body);
    start_sum(state, function->body);
    for (uint32_t i = 0; i < function->cost.callee_count; i++)
        if (function->callees[i].function != BC_NONE)
            __builtin_prefetch(state->program->functions[function->callees[i].function]->body);
    const bc_formula *each = NULL;
    for (uint32_t i = 0; i < function->site_count; i++) {
        const bc_call_site *site = &function->sites[i];
        bc_callee_cost *call = &function->callees[site->callee];
        if (!i || site->callee != site[-1].callee)
            each = outside_callee(state, function, call);
        const bc_formula *runs = runs_of(state, site);
        call->frequency += (float)bc_formula_value(&state->binding, runs);
        if (each)
            charge(state, site, runs, each, call);
    }
    function->body = total_of(state);
}

static void solve_recursion(solver *state, bc_program_function *function)
{
    start_sum(state, function->body);
    bc_pool *pool = state->scratch;
    bc_callee_cost *itself = NULL;
    for (uint32_t i = 0; i < function->site_count; i++) {
        const bc_call_site *site = &function->sites[i];
        bc_callee_cost *call = &function->callees[site->callee];
        if (call->kind != BC_CALLEE_RECURSIVE)
            continue;
        const bc_program_function *callee = state->program->functions[call->function];
        if (callee == function)
            itself = call;
        else
            charge(state, site, runs_of(state, site),
                   bc_formula_multiply(pool, recursive_calls(pool, callee), callee->body), call);
    }
    const bc_formula *total = total_of(state);
    /* From the parts, since simplifying the formula may have moved its value. */
    for (uint32_t i = 0; i < function->cost.callee_count; i++)
        function->cost.cycles += function->callees[i].cycles;
    if (itself) {
        const bc_formula *calls = recursive_calls(pool, function);
        itself->cycles =
            (float)(function->cost.cycles * (bc_formula_value(&state->binding, calls) - 1));
        function->cost.cycles += itself->cycles;
        total = bc_formula_multiply(pool, calls, total);
    }
    function->cost.formula = bc_formula_move(state->program->pool, state->scratch, total);
    /* Simplifying folds assumed values into the constants. */
    function->cost.assumed = total->simplified || bc_formula_is_assumed(&state->binding, total);
}

static void solve_component(solver *state, bc_program_function *const *members, size_t count)
{
    bc_inclusive_cost flags = {0};
    for (size_t i = 0; i < count; i++) {
        begin(state, members[i]);
        solve_body(state, members[i]);
        if (count > 1)
            members[i]->body =
                bc_formula_move(state->program->pool, state->scratch, members[i]->body);
        inherit_flags(&flags, &members[i]->cost);
    }
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            begin(state, members[i]);
        solve_recursion(state, members[i]);
        inherit_flags(&members[i]->cost, &flags);
    }
    for (size_t i = 0; i < count; i++) {
        const bc_inclusive_cost *cost = &members[i]->cost;
        if (count > 1)
            begin(state, members[i]);
        const bc_formula *seen =
            bc_formula_for_callers(state->scratch, &state->binding, cost->formula, cost->recursive);
        members[i]->body = bc_formula_move(state->program->pool, state->scratch, seen);
    }
}

/* Callees lie all over memory, so what the next functions need is fetched ahead, in two steps. */
static void prefetch(bc_program_function *const *next)
{
    if (!next[0] || !next[1])
        return;
    __builtin_prefetch(next[0]->callees);
    __builtin_prefetch(next[0]->sites);
    __builtin_prefetch(next[0]->packed);
    __builtin_prefetch(next[1]);
    __builtin_prefetch(&next[1]->sites);
}

/* The costs take the place in memory of the sites that they come from. Functions are solved roughly
 * in order of number, and all before `*first` have been. */
static void release_solved(bc_program *program, size_t *first)
{
    enum { AT_ONCE = 1024 };
    size_t before = *first;
    while (*first + 1 < program->count &&
           (program->functions[*first]->body || !program->functions[*first]->packed))
        ++*first;
    if (*first / AT_ONCE != before / AT_ONCE)
        bc_arena_release_before(program->unsolved, program->functions[*first]->sites);
}

bc_status bc_program_solve(bc_program *program)
{
    if (program->solved || program->status != BC_OK)
        return program->status;
    program->solved = true;
    bc_memo_free(&program->names);
    solver state = {.program = program, .scratch = bc_pool_new()};
    bc_program_function **order = (bc_program_function **)calloc(program->count + 1, sizeof *order);
    program->status =
        order && state.scratch ? bc_order_call_graph(program, order) : BC_ERROR_MEMORY;
    for (size_t first = 0, end, unsolved = 0; program->status == BC_OK && order[first];
         first = end) {
        for (end = first + 1; order[end] && order[end]->component == order[first]->component;)
            end++;
        prefetch(order + end);
        /* One that cannot be decoded has no calls, and so is alone. */
        if (order[first]->packed)
            solve_component(&state, order + first, end - first);
        release_solved(program, &unsolved);
    }
    if (program->status == BC_OK &&
        (bc_pool_status(state.scratch) != BC_OK || bc_pool_status(program->pool) != BC_OK))
        program->status = BC_ERROR_MEMORY;
    bc_binding_reset(&state.binding);
    bc_unpacker_end(&state.unpacker);
    bc_memo_free(&state.routines);
    bc_memo_free(&program->pool->copies);
    bc_pool_free(state.scratch);
    free((void *)order);
    return program->status;
}
