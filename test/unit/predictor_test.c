/* What each branch predictor can and cannot learn. */
#include "blockcost.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ROUNDS = 3000, SUBJECT = 0x4000, NOISE = 0x4011, MOST_NOISE = 64 };

typedef bool rule_function(const bool *noise, int count, int round);

static bc_predictor *open_predictor(const char *name)
{
    bc_predictor *predictor;
    assert_int_equal(bc_predictor_open(name, &predictor, NULL), BC_OK);
    return predictor;
}

static bool step(bc_predictor *predictor, uint64_t address, bool taken)
{
    bc_branch branch = {.address = address, .taken = taken};
    size_t misses = bc_predictor_run(predictor, &branch, 1);
    assert_int_equal(misses, branch.missed);
    return branch.missed;
}

/* Each round has `count` random branches, then one that follows the rule. Returns the percentage
 * of the latter that were missed in the second half. */
static int train(bc_predictor *predictor, int count, rule_function *rule)
{
    unsigned short seed[3] = {1, 2, 3};
    int misses = 0;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        bool noise[MOST_NOISE] = {0};
        for (int i = 0; i < count; i++) {
            noise[i] = erand48(seed) < 0.5;
            step(predictor, NOISE, noise[i]);
        }
        misses += step(predictor, SUBJECT, rule(noise, count, round)) && round >= ROUNDS;
    }
    return 100 * misses / ROUNDS;
}

static int percent_missed(const char *name, int count, rule_function *rule)
{
    bc_predictor *predictor = open_predictor(name);
    int percent = train(predictor, count, rule);
    bc_predictor_close(predictor);
    return percent;
}

static bool opposes_oldest(const bool *noise, int count, int round)
{
    (void)count, (void)round;
    return !noise[0];
}

static bool exclusive_or(const bool *noise, int count, int round)
{
    (void)round;
    return noise[count - 1] != noise[count - 2];
}

static bool leaves_long_loop(const bool *noise, int count, int round)
{
    (void)noise, (void)count;
    return round % 50 != 0;
}

static void perceptron_learns_a_long_linear_correlation(void **state)
{
    (void)state;
    assert_int_equal(percent_missed("perceptron:62:65536", 60, opposes_oldest), 0);
    assert_in_range(percent_missed("perceptron:59:65536", 60, opposes_oldest), 45, 55);
    assert_in_range(percent_missed("gshare:18", 60, opposes_oldest), 45, 55);
}

static void perceptron_cannot_learn_exclusive_or(void **state)
{
    (void)state;
    assert_in_range(percent_missed("perceptron", 2, exclusive_or), 25, 75);
    assert_int_equal(percent_missed("hashed", 2, exclusive_or), 0);
}

static void weights_point_at_the_branch_that_is_followed(void **state)
{
    (void)state;
    bc_predictor *predictor = open_predictor("perceptron");
    train(predictor, 20, opposes_oldest);
    bc_weight weights[BC_MAX_WEIGHTS];
    assert_int_equal(bc_predictor_weights(predictor, SUBJECT, weights), 25);
    assert_int_equal(weights[20].oldest, 20);
    assert_true(weights[20].value < -60);
    for (int age = 0; age <= 24; age++)
        assert_true(age == 20 || abs(weights[age].value) < 20);
    bc_predictor_close(predictor);
}

static void default_counts_a_long_loop_within_its_budget(void **state)
{
    (void)state;
    assert_int_equal(percent_missed(NULL, 0, leaves_long_loop), 0);
    assert_int_equal(percent_missed("bimodal", 0, leaves_long_loop), 2);
    assert_int_equal(percent_missed("taken", 0, leaves_long_loop), 2);
    assert_int_equal(percent_missed("not-taken", 0, leaves_long_loop), 98);
    bc_predictor *predictor = open_predictor(NULL);
    assert_in_range(bc_predictor_describe(predictor)->bytes, 60 << 10, 64 << 10);
    bc_predictor_close(predictor);
}

/* The paper's algorithm, a weight at a time. `inputs[0]` is the bias's. */
static bool plain_perceptron(int *weights, int *inputs, int history, bool taken)
{
    int outcome = taken ? 1 : -1;
    int output = 0;
    for (int i = 0; i <= history; i++)
        output += weights[i] * inputs[i];
    bool missed = (output >= 0) != taken;
    for (int i = 0; i <= history && (missed || abs(output) <= (int)((1.93 * history) + 14)); i++) {
        int moved = weights[i] + (outcome * inputs[i]);
        if (moved >= INT8_MIN && moved <= INT8_MAX)
            weights[i] = moved;
    }
    memmove(inputs + 2, inputs + 1, (history - 1) * sizeof *inputs);
    inputs[1] = outcome;
    return missed;
}

static void compare_with_plain(const char *name, int history)
{
    enum { ROWS = 3 };
    int weights[ROWS][BC_MAX_WEIGHTS] = {0};
    int inputs[BC_MAX_WEIGHTS] = {1};
    for (int i = 1; i <= history; i++)
        inputs[i] = -1;
    bc_predictor *predictor = open_predictor(name);
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; i < 20000; i++) {
        /* One row is random, and the others follow one input, which saturates its weight. */
        uint64_t address = nrand48(seed);
        int row = (int)(address % ROWS);
        bool taken = row ? (inputs[history] > 0) == (row == 1) : erand48(seed) < 0.5;
        assert_int_equal(step(predictor, address, taken),
                         plain_perceptron(weights[row], inputs, history, taken));
    }
    bc_predictor_close(predictor);
}

static void perceptron_matches_the_plain_algorithm(void **state)
{
    (void)state;
    compare_with_plain("perceptron:1:6", 1);
    compare_with_plain("perceptron:15:48", 15);
    compare_with_plain("perceptron:16:51", 16);
    compare_with_plain("perceptron:62:189", 62);
    compare_with_plain("perceptron:256:771", 256);
}

static void counters_start_weakly_not_taken_and_saturate(void **state)
{
    (void)state;
    const char *outcomes = "1111000011";
    const char *misses = "1000110011";
    bc_predictor *predictor = open_predictor("bimodal:4");
    for (int i = 0; outcomes[i]; i++)
        assert_int_equal(step(predictor, 5 + (16 * i), outcomes[i] == '1'), misses[i] == '1');
    bc_predictor_close(predictor);
}

static void bad_names_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"tage", "unknown predictor 'tage'"}, {"", "unknown predictor"},
        {"gshare:", "from 1 to 26"},          {"gshare:27", "from 1 to 26"},
        {"gshare:-1", "from 1 to 26"},        {"gshare:13x", "from 1 to 26"},
        {"gshare:13:1", "too many"},          {"taken:1", "too many"},
        {"perceptron:257", "HISTORY"},        {"perceptron:24:24", "needs 25 bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bc_predictor *predictor;
        bc_error error;
        assert_int_equal(bc_predictor_open(cases[i][0], &predictor, &error), BC_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perceptron_learns_a_long_linear_correlation),
        cmocka_unit_test(perceptron_cannot_learn_exclusive_or),
        cmocka_unit_test(weights_point_at_the_branch_that_is_followed),
        cmocka_unit_test(default_counts_a_long_loop_within_its_budget),
        cmocka_unit_test(perceptron_matches_the_plain_algorithm),
        cmocka_unit_test(counters_start_weakly_not_taken_and_saturate),
        cmocka_unit_test(bad_names_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
