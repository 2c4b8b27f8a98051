/* Building, evaluating, substituting, simplifying and printing formulas. */
#include "function/formula/pack.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bc_pool *pool;
static const bc_formula *n, *m;

static const bc_formula *number(double value)
{
    return bc_formula_constant(pool, value);
}

static const bc_formula *unknown(bc_unknown description)
{
    return bc_formula_unknown(pool, &description);
}

static const bc_formula *times(const bc_formula *left, const bc_formula *right)
{
    return bc_formula_multiply(pool, left, right);
}

static const char *text_of(const bc_formula *formula)
{
    static char text[256];
    bc_formula_print(formula, text, sizeof text);
    return text;
}

static double value_at(const bc_formula *formula, double n_value, double m_value)
{
    bc_named_value values[] = {{"n", n_value}, {"arg2", m_value}};
    bc_binding binding = {.values = values, .value_count = 2};
    double value = bc_formula_value(&binding, formula);
    bc_binding_reset(&binding);
    return value;
}

static double assumed(const bc_formula *formula, uint32_t trips)
{
    bc_binding binding = {.trips = trips};
    double value = bc_formula_value(&binding, formula);
    bc_binding_reset(&binding);
    return value;
}

static void like_terms_merge_and_cancel(void **state)
{
    (void)state;
    const bc_formula *rows = times(bc_formula_offset(pool, n, 1), m);
    assert_string_equal(text_of(bc_formula_add(pool, rows, -1, times(m, n))), "m");
    const bc_formula *cost =
        bc_formula_add(pool, bc_formula_add(pool, number(12), 3, n), 0.25, times(n, m));
    assert_string_equal(text_of(cost), "12 + 3*n + 0.25*m*n");
    assert_int_equal(bc_formula_degree(cost), 2);
    assert_true(value_at(cost, 10, 4) == 52 && assumed(cost, 2) == 19);

    char cut[8];
    assert_int_equal(bc_formula_print(cost, cut, sizeof cut), 7);
    assert_string_equal(cut, "12 +...");
}

static void different_unknowns_have_different_keys(void **state)
{
    (void)state;
    enum { INDICES = 16, COUNT = (BC_ORIGIN_OTHER + 1) * INDICES };
    uint64_t keys[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        keys[i] =
            bc_formula_key(unknown((bc_unknown){.origin = i / INDICES, .index = i % INDICES}));
        for (unsigned j = 0; j < i; j++)
            assert_true(keys[i] != keys[j]);
    }
    /* A name from debug info does not make another unknown. */
    assert_true(keys[0] == bc_formula_key(n));
}

static void unknowns_are_assumed_inside_their_ranges(void **state)
{
    (void)state;
    assert_true(assumed(unknown((bc_unknown){.low = 1, .high = 999}), 0) == 999);
    assert_true(assumed(unknown((bc_unknown){.low = 32, .high = INFINITY}), 3) == 3);
    assert_true(assumed(unknown((bc_unknown){.origin = BC_ORIGIN_TRIPS}), 0) == 10);
    bc_binding binding = {.values = &(bc_named_value){"n", 5}, .value_count = 1};
    assert_false(bc_formula_is_assumed(&binding, n));
    assert_true(bc_formula_is_assumed(&binding, times(n, m)));
    bc_binding_reset(&binding);
}

static void a_series_is_exact_when_short_or_straight(void **state)
{
    (void)state;
    const bc_formula *counter = bc_formula_counter(pool, 1);
    const bc_formula *triangle = bc_formula_series(pool, 1, n, counter);
    assert_true(value_at(triangle, 1031, 0) == 1031 * 1030 / 2.0);
    const bc_formula *odd = bc_formula_apply(pool, BC_REMAINDER, counter, number(2));
    assert_true(value_at(bc_formula_series(pool, 1, n, odd), 7, 0) == 3);
    bc_binding binding = {0};
    assert_string_equal(text_of(bc_formula_polynomial(pool, &binding, triangle)),
                        "-0.5*n + 0.5*n*n");
    bc_binding_reset(&binding);
}

static void a_constant_argument_rules_out_a_path(void **state)
{
    (void)state;
    const bc_formula *given = bc_formula_test(pool, BC_IS_ZERO, true, m, NULL, 0.5);
    const bc_formula *callee = bc_formula_offset(pool, times(given, n), 7);
    assert_true(assumed(callee, 100) == 57);
    const bc_formula *arguments[BC_ARGUMENTS] = {m, number(0)};
    assert_string_equal(text_of(bc_formula_call(pool, callee, arguments)), "7");
    arguments[1] = number(1);
    assert_string_equal(text_of(bc_formula_call(pool, callee, arguments)), "7 + m");
    arguments[0] = NULL;
    assert_string_equal(text_of(bc_formula_call(pool, callee, arguments)), "7 + callee_value");
}

static void a_range_passed_to_a_callee_becomes_its_length(void **state)
{
    (void)state;
    const bc_formula *range = unknown((bc_unknown){
        .origin = BC_ORIGIN_DISTANCE, .of = bc_formula_add(pool, m, -1, n), .unit = 4});
    assert_string_equal(text_of(bc_formula_scale(pool, range, 0.5)), "2*(n..m)");
    assert_true(assumed(range, 10) == 40 && value_at(range, 100, 108) == 8);
    const bc_formula *arguments[BC_ARGUMENTS] = {n, bc_formula_add(pool, n, 4, m)};
    assert_string_equal(text_of(bc_formula_call(pool, range, arguments)), "4*m");
}

static void a_large_formula_is_simplified_to_the_same_value(void **state)
{
    (void)state;
    bc_binding binding = {.trips = 50};
    const bc_formula *large = bc_formula_min(pool, n, number(9));
    assert_ptr_equal(bc_formula_simplify(pool, &binding, large), large);
    for (uint32_t i = 0; i < 3000; i++)
        large = bc_formula_add(
            pool, large, i,
            bc_formula_max(pool, number(i % 100),
                           unknown((bc_unknown){.origin = BC_ORIGIN_OTHER, .index = i})));
    const bc_formula *small = bc_formula_simplify(pool, &binding, large);
    assert_true(bc_formula_is_simplified(small) && !bc_formula_is_simplified(large));
    assert_true(fabs(assumed(small, 50) / assumed(large, 50) - 1) < 1e-9);
    const bc_unknown *unknowns[64];
    assert_in_range(bc_formula_unknowns(small, unknowns, 64), 0, BC_FORMULA_TERMS);
    bc_binding_reset(&binding);
}

static void a_copy_outlives_its_original(void **state)
{
    (void)state;
    bc_pool *other = bc_pool_new();
    const bc_formula *size = bc_formula_unknown(other, &(bc_unknown){.label = "text"});
    size = bc_formula_unknown(other, &(bc_unknown){.origin = BC_ORIGIN_STRING_LENGTH, .of = size});
    const bc_formula *copy =
        bc_formula_copy(pool, bc_formula_min(other, size, bc_formula_constant(other, 8)));
    bc_pool_free(other);
    assert_non_null(strstr(text_of(copy), "strlen(text)"));
    assert_true(assumed(copy, 0) == 8);
}

static void a_packed_formula_comes_back_whole(void **state)
{
    (void)state;
    enum { TERMS = 1000, FORMULAS = 4 };
    const bc_formula *field = unknown((bc_unknown){.origin = BC_ORIGIN_FIELD,
                                                   .of = bc_formula_offset(pool, n, 8),
                                                   .label = "count",
                                                   .low = 1,
                                                   .high = 99,
                                                   .varies = true});
    const bc_formula *guard = bc_formula_test(pool, BC_IS_BELOW, true, n, m, BC_DECIDED);
    const bc_formula *series =
        bc_formula_series(pool, 1, n, times(bc_formula_counter(pool, 1), field));
    bc_term terms[TERMS];
    for (int i = 0; i < TERMS; i++)
        terms[i] = (bc_term){0.1 * (i + 1), bc_formula_min(pool, n, number(i))};
    const bc_formula *formulas[FORMULAS] = {times(guard, series), NULL,
                                            bc_mark_simplified(pool, number(-2.5), true),
                                            bc_formula_total(pool, 3, terms, TERMS)};
    bc_packer packer;
    bc_packer_start(&packer, pool);
    uint32_t place = bc_pack_list(&packer, formulas, FORMULAS);
    size_t size = bc_packer_end(&packer);
    uint8_t *bytes = memcpy(malloc(size), packer.bytes, size);

    const bc_formula *found[FORMULAS] = {n, n, n, n};
    bc_unpacker unpacker;
    bc_unpacker_start(&unpacker, pool, bytes);
    bc_unpack_list(&unpacker, place, 1U << 2, found);
    assert_ptr_equal(found[0], n);
    assert_true(bc_formula_is_simplified(found[2]));
    bc_unpack_list(&unpacker, place, (1U << FORMULAS) - 1, found);
    bc_unpacker_end(&unpacker);
    free(bytes);
    assert_null(found[1]);
    for (int i = 0; i < FORMULAS; i += 1 + (i == 0)) {
        assert_int_equal(found[i]->key, formulas[i]->key);
        assert_true(value_at(found[i], 20, 7) == value_at(formulas[i], 20, 7));
    }
    assert_true(found[0]->varies);
    assert_non_null(strstr(text_of(found[0]), "n->count"));
}

static int open_pool(void **state)
{
    (void)state;
    pool = bc_pool_new();
    n = unknown((bc_unknown){.index = 0, .label = "n"});
    m = unknown((bc_unknown){.index = 1, .label = "m"});
    return 0;
}

static int close_pool(void **state)
{
    (void)state;
    bc_pool_free(pool);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(like_terms_merge_and_cancel),
        cmocka_unit_test(different_unknowns_have_different_keys),
        cmocka_unit_test(unknowns_are_assumed_inside_their_ranges),
        cmocka_unit_test(a_series_is_exact_when_short_or_straight),
        cmocka_unit_test(a_constant_argument_rules_out_a_path),
        cmocka_unit_test(a_range_passed_to_a_callee_becomes_its_length),
        cmocka_unit_test(a_large_formula_is_simplified_to_the_same_value),
        cmocka_unit_test(a_copy_outlives_its_original),
        cmocka_unit_test(a_packed_formula_comes_back_whole),
    };
    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
