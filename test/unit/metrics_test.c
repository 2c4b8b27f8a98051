/* Error metrics, against their definitions. */
#include "common/metrics.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static void errors_match_a_worked_example(void **state)
{
    (void)state;
    const outcome outcomes[] = {{1, 1}, {2, 3}, {4, 3}, {10, 11}};
    metrics m = metrics_of(outcomes, 4);
    assert_float_equal(m.mean_relative_error, (0.5 + 0.25 + 0.1) / 4, 1e-6);
    assert_float_equal(m.median_relative_error, 0.175, 1e-6);
    assert_float_equal(m.mean_absolute_error, 0.75, 1e-6);
    assert_float_equal(m.share_far_off, 0.25, 1e-6);
    assert_true(isnan(metrics_of(outcomes, 1).kendall_tau));
}

static double tau_by_definition(const outcome *outcomes, size_t count)
{
    double agreement = 0, untied_measured = 0, untied_predicted = 0;
    for (const outcome *a = outcomes; a < outcomes + count; a++) {
        for (const outcome *b = outcomes; b < a; b++) {
            int measured = (a->measured > b->measured) - (a->measured < b->measured);
            int predicted = (a->predicted > b->predicted) - (a->predicted < b->predicted);
            agreement += measured * predicted;
            untied_measured += measured != 0;
            untied_predicted += predicted != 0;
        }
    }
    return agreement / sqrt(untied_measured * untied_predicted);
}

static void tau_matches_its_definition_with_ties(void **state)
{
    (void)state;
    unsigned seed = 1;
    outcome outcomes[200];
    for (size_t count = 10; count <= 200; count += 19) {
        for (size_t i = 0; i < count; i++) {
            outcomes[i].measured = 1 + rand_r(&seed) % 7;
            outcomes[i].predicted = outcomes[i].measured + rand_r(&seed) % 5;
        }
        assert_true(fabs(metrics_of(outcomes, count).kendall_tau -
                         tau_by_definition(outcomes, count)) < 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_match_a_worked_example),
        cmocka_unit_test(tau_matches_its_definition_with_ties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
