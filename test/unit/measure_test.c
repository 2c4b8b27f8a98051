/* What `measure` decides without a clock: which blocks run, how loops are counted, and which
 * timings are believed. */
#include "common/hex.h"
#include "train/measure/prepare.h"
#include "train/measure/sandbox.h"
#include "train/measure/vote.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static reason prepare(program *prepared, const char *hex, bool close_loop)
{
    uint8_t code[256];
    size_t size;
    assert_null(hex_parse(hex, strlen(hex), code, &size));
    return program_prepare(prepared, code, size, close_loop);
}

static void each_block_runs_or_has_a_reason(void **state)
{
    (void)state;
    static const struct {
        const char *hex, *reason;
    } rows[] = {
        {"4801c0 # add rax, rax", ""},
        {"488b00488b4008 # a pointer chase", ""},
        {"0f280501000000 # movaps from an odd rip-relative address", ""},
        {"64488b042528000000 # mov rax, fs:[40]", ""},
        {"4831e4 # xor rsp, rsp", ""},
        {"4839c87400 # a branch to the next instruction", ""},
        {"f30f1efa # endbr64", ""},
        {"48", "invalid-instruction"},
        {"06", "invalid-instruction"},
        {"c3", "branch"},
        {"e800000000", "branch"},
        {"eb01b80f050000 # into the middle of a mov", "branch"},
        {"660f8400000000 # two bytes shorter on AMD", "branch"},
        {"0f05", "system-call"},
        {"0f34", "system-call"},
        {"cd80", "system-call"},
        {"cc", "system-instruction"},
        {"f4", "system-instruction"},
        {"9d # popf", "system-instruction"},
        {"fd # std", "system-instruction"},
        {"8ee0 # mov fs, eax", "system-instruction"},
        {"0fb400 # lfs", "system-instruction"},
        {"f3480faec0 # rdfsbase", "system-instruction"},
        {"0f01ef # wrpkru", "system-instruction"},
        {"0fae10 # ldmxcsr", "system-instruction"},
        {"0fae28 # xrstor", "system-instruction"},
        {"f3a4", "string-instruction"},
        {"d9e8", "x87-or-mmx"},
        {"f30fd6c1 # movq2dq", "x87-or-mmx"},
        {"0f0b", "unsupported-instruction"},
        {"31c948f7f1", "divide-fault"},
        {"31c08b00", "memory-fault"},
        {"48c1e0248b00 # not canonical", "protection-fault"},
        /* Loops. */
        {"ffc975fc # dec ecx", ""},
        {"4883c0044839d075f7 # up to a register", ""},
        {"4883c0044839c277f7 # the limit first", ""},
        {"488d4008483d001000007cf4 # up to a constant", ""},
        {"83e90285c97ff9 # test", ""},
        {"ebfe", "uncounted-loop"},
        {"488b004885c075f8 # a list walk", "uncounted-loop"},
        {"4839d075fb # nothing moves", "uncounted-loop"},
        {"ffc974fc # leaves at once", "uncounted-loop"},
        {"0f05ffc975fa", "system-call"},
    };
    sandbox box = {0};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        program prepared;
        reason why = prepare(&prepared, rows[i].hex, false);
        const char *name = reason_name(why ? why : sandbox_try(&box, &prepared));
        if (strcmp(name, rows[i].reason) != 0)
            fail_msg("%s gave '%s'", rows[i].hex, name);
    }
    sandbox_close(&box);
}

static void loops_close_on_a_free_register(void **state)
{
    (void)state;
    program prepared;
    assert_int_equal(prepare(&prepared, "498b07 # mov rax, [r15]", true), REASON_NONE);
    assert_int_equal(prepared.size, 8);
    assert_memory_equal(prepared.code, "\x49\x8b\x07\x49\xff\xce\x75\xf8", 8);
    assert_int_equal(prepare(&prepared, "5051525355565741504151415241534154415541564157", true),
                     REASON_NO_FREE_REGISTER);
}

/* Closing a loop of any size gives one that is recognised as closed. */
static void closed_loops_jump_to_their_start(void **state)
{
    (void)state;
    static uint8_t nops[BLOCK_LIMIT + 1];
    memset(nops, 0x90, sizeof nops);
    program closed, again;
    for (size_t size = 1; size < 200; size++) {
        assert_int_equal(program_prepare(&closed, nops, size, true), REASON_NONE);
        assert_int_equal(program_prepare(&again, closed.code, closed.size, false), REASON_NONE);
        assert_true(again.is_loop);
        assert_int_equal(again.loop.counter, closed.loop.counter);
    }
    assert_int_equal(program_prepare(&closed, nops, sizeof nops, false), REASON_TOO_LONG);
}

static void masked_loads_get_their_page(void **state)
{
    (void)state;
    program prepared;
    assert_int_equal(prepare(&prepared, "c4e2712c449810 # vmaskmovps [rax+4*rbx+16]", false),
                     REASON_NONE);
    assert_int_equal(prepared.quiet_access_count, 1);
    assert_memory_equal(prepared.quiet_accesses, (&(quiet_access){RAX, RBX, 4, 16}),
                        sizeof(quiet_access));
}

static void only_agreeing_timings_are_believed(void **state)
{
    (void)state;
    assert_float_equal(vote((double[]){3, 3}, 2, 3), 0, 0);
    assert_float_equal(vote((double[]){3.01, 2.99, 3}, 3, 3), 3, 1e-6);
    assert_float_equal(vote((double[]){3, 3, 9}, 3, 3), 0, 0);
    assert_float_equal(vote((double[]){3, 3, 9, 3, 3, 3, 3}, 7, 3), 3, 1e-6);
    assert_float_equal(vote((double[]){3, 3, 3, 3, 3, 4, 4, 4, 4}, 9, 3), 0, 0);
    assert_float_equal(vote((double[]){-1, -1, -1}, 3, 3), 0, 0);
}

static void a_busy_or_drifting_core_voids_a_timing(void **state)
{
    (void)state;
    core_clock clock = {.quiet_nop_rate = 6, .full_work_rate = 1};
    clock_reading quiet = {1.25, 6, 1}, shared = {1.25, 3, 1}, slower = {1.2, 6, 1};
    clock_reading throttled = {1.25, 6, 0.8};
    assert_float_equal(clock_rate(&clock, quiet, quiet), 1.25, 0);
    assert_float_equal(clock_rate(&clock, quiet, shared), 0, 0);
    assert_float_equal(clock_rate(&clock, shared, quiet), 0, 0);
    assert_float_equal(clock_rate(&clock, quiet, slower), 0, 0);
    assert_float_equal(clock_rate(&clock, quiet, throttled), 0, 0);
}

/* No real core is as wide as this clock claims, so to it the machine is never quiet. */
static void a_noisy_machine_gives_no_label(void **state)
{
    (void)state;
    core_clock clock = {.multiply_latency = 3, .quiet_nop_rate = 1e6};
    program prepared;
    assert_int_equal(prepare(&prepared, "4801c0", false), REASON_NONE);
    sandbox box = {0};
    assert_int_equal(sandbox_time(&box, &clock, &prepared).why, REASON_NOISY);
    sandbox_close(&box);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_runs_or_has_a_reason),
        cmocka_unit_test(loops_close_on_a_free_register),
        cmocka_unit_test(closed_loops_jump_to_their_start),
        cmocka_unit_test(masked_loads_get_their_page),
        cmocka_unit_test(only_agreeing_timings_are_believed),
        cmocka_unit_test(a_busy_or_drifting_core_voids_a_timing),
        cmocka_unit_test(a_noisy_machine_gives_no_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
