/* The pipeline model with the shipped tables, against loops that were timed on Zen 3 and Zen 5. */
#include "block_fixture.h"
#include "blockcost/pipeline.h"

enum { MOST = 128 };

#define LOAD "488b07"     /* mov rax,[rdi] */
#define ADD "4801c0"      /* add rax,rax */
#define SQUARE "480fafc0" /* imul rax,rax */
#define FOUR(hex) hex hex hex hex
#define CHASE "488b00" /* mov rax,[rax] */

/* Each is a head, a part repeated, and a tail. */
static const struct {
    const char *name, *head, *part;
    int repeats;
    const char *tail;
    float cycles;
} zen_loops[] = {
    {"a chain and its reader on two ALUs", FOUR(ADD) "488d5801", "b901000000", 2, FOUR(ADD) ADD ADD,
     10},
    {"on the same ALU", FOUR(ADD) "488d5801", "b901000000", 3, FOUR(ADD) ADD ADD, 11},
    {"on two address units", "488b18", "8b4e08", 1, CHASE CHASE CHASE, 12},
    {"on the same address unit", "488b18", "8b4e08", 2, CHASE CHASE CHASE, 13},
    {"a burst at dispatch", FOUR(LOAD) LOAD LOAD, "90", 16, "", 4},
    {"two operations, split between groups", "", "4a8d4c4201", 3, "", 1.75f},
    {"constants at dispatch", "", "837f0801", 3, "", 1.33f},
    {"an integer from a vector unit", "660f7ec0", "c4e37bf0ca01", 4, "", 3},
    {"a byte that is updated in place", "", "fe00", 1, "", 6},
    {"a branch alone in its line", "", "4989fa", 20, "", 4},
    {"stores and the loads that they feed", FOUR("52"), "58", 4, "", 4},
    {"a partial store that starts again", "8816488917", "48895740", 1, "", 6},
    {"pairs that renaming can learn", "", "488907" LOAD SQUARE, 8, "", 24},
    {"too many pairs", "", "488907" LOAD SQUARE, 32, "", 288},
    {"a store within reach", FOUR(SQUARE) "48890424", "890e", 15, "488b0424", 12},
    {"a store out of reach", FOUR(SQUARE) "48890424", "890e", 16, "488b0424", 18},
    {"a small frame", "", SQUARE, 4, "504881ecf80000004881c4f800000058", 12},
    {"a large frame", "", SQUARE, 4, "504881ec000100004881c40001000058", 18},
    {"a stack that leaves L1", "4881c4c8000000", "5b", 4, "", 3.53f},
};

static void append(const bc_table *table, const char *hex, bc_instruction *code, size_t *count)
{
    block bytes = block_of(hex);
    size_t added = 0;
    if (bytes.size)
        assert_int_equal(
            bc_decode(table, bytes.code, bytes.size, code + *count, MOST - *count, &added), BC_OK);
    *count += added;
}

static void matches_zen_3(void **state)
{
    (void)state;
    bc_table *table;
    assert_int_equal(bc_table_open("znver3", &table, NULL), BC_OK);
    int wrong = 0;
    for (size_t i = 0; i < sizeof zen_loops / sizeof *zen_loops; i++) {
        bc_instruction code[MOST];
        size_t count = 0;
        append(table, zen_loops[i].head, code, &count);
        for (int n = 0; n < zen_loops[i].repeats; n++)
            append(table, zen_loops[i].part, code, &count);
        append(table, zen_loops[i].tail, code, &count);
        append(table, "49ffcf75f0", code, &count); /* dec r15; jnz */
        bc_cost cost;
        bc_options options = {.mode = BC_MODE_LOOP};
        assert_int_equal(bc_pipeline_predict(table, code, count, &options, NULL, &cost), BC_OK);
        float ratio = cost.cycles / zen_loops[i].cycles;
        if (ratio < 0.95f || ratio > 1.05f) {
            print_error("%s: %.2f cycles, for %s\n", zen_loops[i].name, cost.cycles, cost.cause);
            wrong++;
        }
    }
    bc_table_close(table);
    assert_int_equal(wrong, 0);
}

/* Only the scheduler, and not the queue before it, lets one chain overlap the next. */
static void overlaps_vector_chains_as_zen_5(void **state)
{
    (void)state;
    const float timed = 65;
    bc_table *table;
    assert_int_equal(bc_table_open("znver5", &table, NULL), BC_OK);
    bc_instruction code[MOST];
    size_t count = 0;
    append(table, "f20f1017", code, &count); /* movsd xmm2,[rdi] */
    for (int n = 0; n < 64; n++)
        append(table, "f20f59d1", code, &count); /* mulsd xmm2,xmm1 */
    bc_cost cost;
    bc_options options = {.mode = BC_MODE_LOOP};
    assert_int_equal(bc_pipeline_predict(table, code, count, &options, NULL, &cost), BC_OK);
    assert_float_equal(cost.cycles, timed, timed / 8);
    bc_table_close(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_zen_3),
                                       cmocka_unit_test(overlaps_vector_chains_as_zen_5)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
