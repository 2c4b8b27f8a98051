/* The linear model's floor and trimming. */
#include "train/fit/linear.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { EXAMPLES = 1000 };
static const uint32_t both[] = {0, 1};

static void the_floor_keeps_weights_from_going_negative(void **state)
{
    (void)state;
    for (int floor = 0; floor < 2; floor++) {
        /* The first feature alone costs 3, and with the second 2. */
        linear_example examples[EXAMPLES];
        for (uint32_t i = 0; i < EXAMPLES; i++)
            examples[i] = (linear_example){both, 1 + i % 2, 1 + i % 2, (float)(3 - i % 2)};
        float weights[2] = {0};
        linear_fit(examples, EXAMPLES, (linear_options){.floor = floor}, weights);
        assert_float_equal(weights[1], floor ? 0 : -1, 0.05);
    }
}

static void trimming_drops_outliers(void **state)
{
    (void)state;
    for (int trim = 0; trim < 2; trim++) {
        linear_example examples[EXAMPLES];
        for (uint32_t i = 0; i < EXAMPLES; i++)
            examples[i] = (linear_example){both, 1, 1, i % 5 ? 2 : 12};
        float weight = 0;
        linear_fit(examples, EXAMPLES, (linear_options){.trim = trim}, &weight);
        assert_float_equal(weight, trim ? 2 : 4, 0.3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floor_keeps_weights_from_going_negative),
        cmocka_unit_test(trimming_drops_outliers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
