/* Gathers a program's functions. Each name is kept once, and formulas are packed. */
#include "function/formula/sort.h"
#include "program/call_graph.h"
#include "program/hash.h"

#include <math.h>
#include <stdlib.h>

bc_program *bc_program_new(void)
{
    bc_program *program = calloc(1, sizeof *program);
    if (!program || !(program->pool = bc_pool_new())) {
        free(program);
        return NULL;
    }
    pthread_mutex_init(&program->lock, NULL);
    return program;
}

void bc_program_free(bc_program *program)
{
    if (!program)
        return;
    pthread_mutex_destroy(&program->lock);
    free((void *)program->functions);
    bc_symbols_free(&program->symbols);
    bc_memo_free(&program->names);
    bc_pool_free(program->pool);
    bc_arena_free(program->storage);
    bc_arena_free(program->unsolved);
    free(program);
}

static void *keep_in(bc_program *program, bc_arena **arena, const void *bytes, size_t size)
{
    void *copy = bc_arena_take(arena, size);
    if (!copy)
        program->status = BC_ERROR_MEMORY;
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

static void *keep_bytes(bc_program *program, const void *bytes, size_t size)
{
    return keep_in(program, &program->storage, bytes, size);
}

/* `key` is the text's hash. */
static const char *keep_text(bc_program *program, const char *text, uint64_t key)
{
    const bc_memo_entry *kept = bc_memo_find(&program->names, key);
    const char *copy = kept ? kept->pointer : keep_bytes(program, text, strlen(text) + 1);
    if (!kept && copy && !bc_memo_add(&program->names, (bc_memo_entry){key, .pointer = copy}))
        program->status = BC_ERROR_MEMORY;
    return copy ? copy : "";
}

/* A call on its way into the program. */
typedef struct pending_call {
    const bc_call *call;
    uint64_t key; /* of the arguments that are passed */
    const bc_formula *runs;
    unsigned passed; /* a bit for each argument */
} pending_call;

/* A constant, or something near an argument: itself, a field, a product. In a function with loops,
 * also any other unknown, which may bound them too. */
static bool is_worth_passing(const bc_function_cost *cost, const bc_formula *argument)
{
    enum { HIGHEST = 3 };
    if (argument->varies || argument->passed || argument->degree == 0)
        return true;
    return argument->height <= HIGHEST &&
           (argument->arguments || (cost->loop_count && bc_formula_as_unknown(argument)));
}

/* Keeps only what a callee's cost or a caller's constants could depend on. */
static pending_call trim_call(const bc_function_cost *cost, const bc_call *call)
{
    const double seldom = 1e-4;
    bool fixed =
        !bc_formula_degree(call->runs) && !bc_formula_arguments(call->runs) && !cost->loop_count;
    bool cold = call->frequency > 0 && call->frequency < seldom;
    pending_call pending = {call, .runs = fixed || cold || !*call->name
                                              ? bc_formula_constant(cost->pool, call->frequency)
                                              : call->runs};
    for (size_t i = 0; i < call->argument_count && *call->name && !cold; i++) {
        const bc_formula *given = call->arguments[i];
        bool passed = given && is_worth_passing(cost, given);
        pending.passed |= (unsigned)passed << i;
        pending.key = bc_hash_add(pending.key, passed ? given->key : 0);
    }
    return pending;
}

/* A record holds each name once, but for the "" of an indirect call. */
static bool same_callee(const bc_call *first, const bc_call *second)
{
    return first->name == second->name || (!*first->name && !*second->name);
}

static int compare_calls(const void *left, const void *right)
{
    const pending_call *first = left;
    const pending_call *second = right;
    if (!same_callee(first->call, second->call))
        return strcmp(first->call->name, second->call->name);
    return first->key != second->key ? BC_ORDER(first->key, second->key)
                                     : BC_ORDER(first->call->offset, second->call->offset);
}

static bc_call_site pack_site(bc_packer *packer, const pending_call *pending, uint32_t callee)
{
    const bc_formula *formulas[BC_SITE_FORMULAS];
    formulas[BC_SITE_RUNS] = pending->runs;
    unsigned varying = 0;
    unsigned count = 0;
    for (; pending->passed >> count; count++) {
        const bc_formula *given =
            pending->passed >> count & 1 ? pending->call->arguments[count] : NULL;
        formulas[BC_SITE_ARGUMENTS + count] = given;
        varying |= (unsigned)(given && given->varies) << count;
    }
    return (bc_call_site){bc_pack_list(packer, formulas, BC_SITE_ARGUMENTS + count), callee,
                          (uint16_t)pending->passed, (uint16_t)varying};
}

/* Makes one site of the calls that have the same callee and arguments. */
static void add_sites(const bc_function_cost *cost, bc_binding *binding, bc_packer *packer,
                      bc_program_function *draft)
{
    pending_call *calls = bc_pool_take(cost->pool, cost->call_count * sizeof *calls);
    draft->sites = bc_pool_take(cost->pool, cost->call_count * sizeof *draft->sites);
    draft->callees = bc_pool_take(cost->pool, cost->call_count * sizeof *draft->callees);
    if (!calls || !draft->sites || !draft->callees)
        return;
    for (uint32_t i = 0; i < cost->call_count; i++)
        calls[i] = trim_call(cost, &cost->calls[i]);
    bc_sort(calls, cost->call_count, sizeof *calls, compare_calls);
    const pending_call *end = calls + cost->call_count;
    for (const pending_call *next = calls; next < end;) {
        pending_call site = *next;
        if (next == calls || !same_callee(next[-1].call, site.call))
            draft->callees[draft->cost.callee_count++] =
                (bc_callee_cost){site.call->name, BC_NONE, BC_CALLEE_UNCOUNTED, 0, 0};
        for (next++; next < end && next->key == site.key && same_callee(next->call, site.call);
             next++)
            site.runs = bc_formula_add(cost->pool, site.runs, 1, next->runs);
        site.runs = bc_formula_simplify(cost->pool, binding, site.runs);
        draft->sites[draft->site_count++] = pack_site(packer, &site, draft->cost.callee_count - 1);
    }
}

/* Returns the size of the draft's packed formulas. */
static size_t add_formulas(const bc_function_cost *cost, bc_program_function *draft)
{
    bc_binding *binding =
        bc_pool_binding(cost->pool, draft->trips, draft->values, draft->value_count);
    bc_packer packer;
    bc_packer_start(&packer, cost->pool);
    const bc_formula *own = bc_formula_simplify(cost->pool, binding, cost->formula);
    draft->own = bc_pack_list(&packer, &own, 1);
    draft->cost.cycles = cost->cycles;
    draft->symbol.content = own->key;
    add_sites(cost, binding, &packer, draft);
    size_t size = bc_packer_end(&packer);
    draft->packed = packer.bytes;
    return size;
}

static bool reserve_function(bc_program *program)
{
    if (program->count < program->capacity)
        return true;
    size_t capacity = 2 * program->capacity + 16;
    void *functions = realloc((void *)program->functions, capacity * sizeof(void *));
    if (functions) {
        program->functions = (bc_program_function **)functions;
        program->capacity = capacity;
    }
    return functions;
}

/* The table is far larger than the processor's cache, so several names are looked for at once. */
static void keep_names(bc_program *program, bc_callee_cost *callees, uint32_t count)
{
    enum { AT_ONCE = 16 };
    uint64_t keys[AT_ONCE];
    for (uint32_t first = 0; first < count; first += AT_ONCE) {
        for (uint32_t i = 0; i < AT_ONCE && first + i < count; i++)
            bc_memo_prefetch(&program->names, keys[i] = bc_hash_text(callees[first + i].name));
        for (uint32_t i = 0; i < AT_ONCE && first + i < count; i++)
            callees[first + i].name = keep_text(program, callees[first + i].name, keys[i]);
    }
}

/* `draft` points into the caller's memory. */
static void keep_function(bc_program *program, const bc_program_function *draft, size_t packed_size,
                          uint32_t *number)
{
    bc_program_function *function = keep_bytes(program, draft, sizeof *draft);
    if (!function || !reserve_function(program)) {
        program->status = BC_ERROR_MEMORY;
        return;
    }
    uint32_t callee_count = draft->cost.callee_count;
    function->cost.callees = function->callees =
        keep_bytes(program, draft->callees, callee_count * sizeof *draft->callees);
    function->sites = keep_in(program, &program->unsolved, draft->sites,
                              draft->site_count * sizeof *draft->sites);
    function->packed =
        draft->packed ? keep_in(program, &program->unsolved, draft->packed, packed_size) : NULL;
    function->symbol.name =
        keep_text(program, draft->symbol.name, bc_hash_text(draft->symbol.name));
    function->symbol.unit =
        keep_text(program, draft->symbol.unit, bc_hash_text(draft->symbol.unit));
    function->symbol.file =
        keep_text(program, draft->symbol.file, bc_hash_text(draft->symbol.file));
    if (function->callees)
        keep_names(program, function->callees, callee_count);
    if (!bc_symbols_add(&program->symbols, &function->symbol))
        program->status = BC_ERROR_MEMORY;
    *number = function->number = (uint32_t)program->count;
    program->functions[program->count++] = function;
}

bc_status bc_program_add(bc_program *program, const bc_table *table, const bc_record *record,
                         const bc_function_options *options, const bc_function_cost *cost,
                         const char *unit, uint32_t *function)
{
    static const bc_function_options defaults;
    options = options ? options : &defaults;
    *function = BC_NONE;
    bc_program_function draft = {
        .symbol = {record->name ? record->name : "", unit ? unit : "",
                   record->file ? record->file : "", record->linkage, 0},
        .component = BC_NONE,
        .table = table,
        .trips = options->trips,
        .values = options->values,
        .value_count = options->value_count,
        .cost.cycles = NAN,
    };
    size_t packed_size = cost->formula ? add_formulas(cost, &draft) : 0;
    pthread_mutex_lock(&program->lock);
    if (program->status == BC_OK && cost->formula)
        program->status = bc_pool_status(cost->pool);
    bc_status status = program->solved ? BC_ERROR_ARGUMENT : program->status;
    if (status == BC_OK) {
        keep_function(program, &draft, packed_size, function);
        status = program->status;
    }
    pthread_mutex_unlock(&program->lock);
    return status;
}

const bc_inclusive_cost *bc_program_cost(const bc_program *program, uint32_t function)
{
    return program->solved && program->status == BC_OK && function < program->count
               ? &program->functions[function]->cost
               : NULL;
}
