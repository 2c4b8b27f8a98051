/* Pools, and what the library's users can ask of a node. */
#include "node.h"

#include <stdlib.h>

const bc_formula bc_zero = {.key = 1, .size = 1};
const bc_formula bc_one = {.key = 2, .low = 1, .high = 1, .number = 1, .size = 1};

bc_pool *bc_pool_new(void)
{
    return calloc(1, sizeof(bc_pool));
}

void bc_pool_clear(bc_pool *pool)
{
    bc_arena_clear(pool->arena);
    bc_memo_free(&pool->copies);
    bc_binding_reset(&pool->binding);
    pool->exhausted = false;
}

void bc_pool_free(bc_pool *pool)
{
    if (pool) {
        bc_arena_free(pool->arena);
        bc_memo_free(&pool->copies);
        bc_binding_reset(&pool->binding);
    }
    free(pool);
}

bc_binding *bc_pool_binding(bc_pool *pool, uint32_t trips, const bc_named_value *values,
                            size_t value_count)
{
    bc_binding *binding = &pool->binding;
    if (binding->trips != trips || binding->values != values ||
        binding->value_count != value_count) {
        bc_binding_reset(binding);
        *binding = (bc_binding){.trips = trips, .values = values, .value_count = value_count};
    }
    return binding;
}

bc_status bc_pool_status(const bc_pool *pool)
{
    return pool->exhausted ? BC_ERROR_MEMORY : BC_OK;
}

bool bc_formula_is_simplified(const bc_formula *formula)
{
    return formula->simplified;
}

bool bc_formula_is_constant(const bc_formula *formula, double *value)
{
    if (value && bc_is_number(formula))
        *value = formula->number;
    return bc_is_number(formula);
}

const bc_unknown *bc_formula_as_unknown(const bc_formula *formula)
{
    return formula->kind == BC_UNKNOWN_VALUE ? formula->unknown : NULL;
}

uint64_t bc_formula_key(const bc_formula *formula)
{
    return formula->key;
}

unsigned bc_formula_degree(const bc_formula *formula)
{
    return formula->degree;
}

unsigned bc_formula_arguments(const bc_formula *formula)
{
    return formula->arguments;
}
