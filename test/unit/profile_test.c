/* Reading, adding up, writing and searching branch profiles. */
#include "branch/profile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define PROFILE(body) "blockcost-profile 1\n" body "end\n"

static bc_profile *parse(const char *text)
{
    bc_profile *profile;
    assert_int_equal(bc_profile_parse(text, strlen(text), &profile, NULL), BC_OK);
    return profile;
}

static void assert_reads_as(const char *text, const char *functions)
{
    bc_profile *profile = parse(text);
    char written[1000] = "";
    char *end = written;
    for (size_t i = 0; bc_profile_function(profile, i); i++)
        end = bc_profile_write_function(end, bc_profile_function(profile, i));
    assert_string_equal(written, functions);
    bc_profile_close(profile);
}

static void concatenated_profiles_add_up(void **state)
{
    (void)state;
    assert_reads_as(PROFILE("function g 1 1\nbranch 10 4 2\nswitch 1 1 2 3\n")
                        PROFILE("function g 1 2\nbranch 5 5 0\nswitch 2 3 0 1\n"
                                "function f 2 7 a.c\nbranch 1 0 0\n"),
                    "function f 0000000000000002 7 a.c\nbranch 1 0 0\n"
                    "function g 0000000000000001 3\nbranch 15 9 2\nswitch 3 4 2 4\n");
}

static void counts_saturate(void **state)
{
    (void)state;
    assert_reads_as(PROFILE("function f 1 9223372036854775807\nfunction f 1 5\n"),
                    "function f 0000000000000001 9223372036854775807\n");
}

static void any_name_survives(void **state)
{
    (void)state;
    const char *text = PROFILE("function a%20b%0a%25 1 1 caf%c3%a9.c\n");
    bc_profile *profile = parse(text);
    assert_string_equal(bc_profile_function(profile, 0)->name, "a b\n%");
    assert_string_equal(bc_profile_function(profile, 0)->file, "caf\xc3\xa9.c");
    bc_profile_close(profile);
    assert_reads_as(text, "function a%20b%0a%25 0000000000000001 1 caf%c3%a9.c\n");
}

static void an_edited_file_reads_the_same(void **state)
{
    (void)state;
    assert_reads_as("\xef\xbb\xbf# run 1\r\nblockcost-profile 1 \r\n\r\n"
                    "function\tf  AB 1\r  branch 2 1 1\nend",
                    "function f 00000000000000ab 1\nbranch 2 1 1\n");
}

static void damage_is_named_with_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        size_t line;
        const char *message;
    } cases[] = {
        {"", 0, "empty"},
        {"0x40 1\n", 1, "not a branch profile"},
        {"blockcost-profile 2\nend\n", 1, "later release"},
        {"blockcost-profile 1\nfunction f 1 1\n", 2, "cut short"},
        {PROFILE("branch 1 1 1\n"), 2, "before any function"},
        {PROFILE("function f 1\n"), 2, "NAME HASH CALLS"},
        {PROFILE("function f%2 1 1\n"), 2, "NAME HASH CALLS"},
        {PROFILE("function f 1 1 a.c b.c\n"), 2, "too many words"},
        {PROFILE("function f 1 1\nbranch 1 2 0\n"), 3, "more often"},
        {PROFILE("function f 1 1\nbranch 1 -1 0\n"), 3, "EXECUTED TAKEN"},
        {PROFILE("function f 1 1\nbranch 18446744073709551615 0 0\n"), 3, "2^63"},
        {PROFILE("function f 1 1\nswitch 0 1 2\n"), 3, "three or more"},
        {PROFILE("function f 1 1\nswitch 7 1 2 3\n"), 3, "more often"},
        {PROFILE("function f 1 1\nloop 1\n"), 3, "expected 'function'"},
        {PROFILE("function f 1 1\nfunction f 1 1\nbranch 1 1 1\n"), 5, "other sites"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bc_profile *profile;
        bc_error error;
        assert_int_not_equal(
            bc_profile_parse(cases[i].text, strlen(cases[i].text), &profile, &error), BC_OK);
        assert_null(profile);
        assert_int_equal(error.line, cases[i].line);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

static void functions_are_found_by_name_file_and_code(void **state)
{
    (void)state;
    static const struct {
        const char *name, *file;
        uint64_t hash;
        bc_profile_state state;
        uint64_t calls;
    } cases[] = {
        {"global", "", 1, BC_PROFILE_APPLIED, 10},
        {"global", "", 2, BC_PROFILE_APPLIED, 20},
        {"global", "", 3, BC_PROFILE_STALE, 0},
        {"global", "a.c", 1, BC_PROFILE_ABSENT, 0},
        {"other", "", 1, BC_PROFILE_ABSENT, 0},
        {"local", "/p/a/util.c", 1, BC_PROFILE_APPLIED, 30},
        {"local", "../b/util.c", 1, BC_PROFILE_APPLIED, 40},
        {"local", "/moved/b/util.c", 1, BC_PROFILE_APPLIED, 40},
        {"local", "/p/c/util.c", 1, BC_PROFILE_STALE, 0},
        {"local", "/p/d/util.c", 1, BC_PROFILE_ABSENT, 0},
        {"local", "", 1, BC_PROFILE_ABSENT, 0},
    };
    bc_profile *profile = parse(PROFILE("function local 1 30 /p/a/util.c\n"
                                        "function local 1 40 /p/b/util.c\n"
                                        "function local 2 50 /p/c/util.c\n"
                                        "function global 1 10\nfunction global 2 20\n"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const bc_function_profile *found;
        assert_int_equal(
            bc_profile_find(profile, cases[i].name, cases[i].file, cases[i].hash, &found),
            cases[i].state);
        assert_int_equal(found ? found->calls : 0, cases[i].calls);
    }
    bc_profile_close(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concatenated_profiles_add_up),
        cmocka_unit_test(counts_saturate),
        cmocka_unit_test(any_name_survives),
        cmocka_unit_test(an_edited_file_reads_the_same),
        cmocka_unit_test(damage_is_named_with_its_line),
        cmocka_unit_test(functions_are_found_by_name_file_and_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
