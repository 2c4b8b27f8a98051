/* Hex as people paste it. */
#include "blockcost/predict/digits.h"
#include "common/hex.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* The block as plain hex, or what is wrong with it. */
static const char *read_back(const char *text)
{
    static char plain[256];
    uint8_t code[128];
    size_t size;
    const char *problem = hex_parse(text, strlen(text), code, &size);
    *hex_format(plain, code, problem ? 0 : size) = '\0';
    return problem ? problem : plain;
}

static void every_form_gives_the_same_block(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "480fafc0",
        "480FAFC0",
        "  48 0f af c0  ",
        "48\t0f\taf\tc0",
        "48,0f,af,c0",
        "48, 0f, af, c0, 300",
        "480f\u00a0afc0",
        "0x480fafc0",
        "0x48, 0x0f, 0xaf, 0xc0,",
        "{0X48,0xf,0xAF,0xc0};",
        "[0x48,0x0f,0xaf,0xc0]",
        "[48, 0f, af, c0],50",
        "0x48 0x0f 0xaf 0xc0,30",
        ".byte 0x48, 0x0f, /* imul */ 0xaf, 0xc0",
        "\\x48\\x0f\\xaf\\xc0",
        "b'\\x48\\x0f\\xaf\\xc0'",
        "\"\\x48\\x0f\" \"\\xaf\\xc0\"",
        "480fafc0 # a, b",
        "480fafc0// imul",
        "480fafc0 ; imul",
        "480fafc0,30",
        "\"480fafc0\",\"300\"",
        "480fafc0;300,5",
        "480fafc0\t30",
        "480fafc0 300",
        "480fafc0 30.5",
        "48 0f af c0,30",
        "48 0f af c0 \timul %rax,%rax",
        "480fafc0,,system-call,znver3,loop,v1",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (strcmp(read_back(forms[i]), "480fafc0") != 0)
            fail_msg("%s: %s", forms[i], read_back(forms[i]));
}

static void short_blocks_and_labels_stay_apart(void **state)
{
    (void)state;
    assert_string_equal(read_back("90,25"), "90");
    assert_string_equal(read_back("31,c0"), "31c0");
    assert_string_equal(read_back("90 90"), "9090");
    assert_string_equal(read_back("0107,1200"), "0107");
}

static void some_lines_hold_no_block(void **state)
{
    (void)state;
    static const char *const lines[] = {"",     "  ",         "# 90", "// 90",
                                        ",100", "Hex,Cycles", ";;",   "\"hex\""};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_string_equal(read_back(lines[i]), "");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"480", "odd number"},
        {"48 0 f", "odd number"},
        {"48zz", "not hex"},
        {"4889c84889c84889cg", "not hex"},
        {"0x", "not hex"},
        {"mov %rax, %rbx", "not hex"},
        {"50,480fafc0", "first column"},
        {"300.5;480fafc0", "first column"},
        {"[90, 195]", "could be decimal"},
        {"b'H\\x0f\\xaf\\xc0'", "Python"},
        {"  d:\t48 0f af c0", "address"},
        {"nop # encoding: [0x90]", "after 'encoding:'"},
        {"480fafc0 50", "code or a label"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strstr(read_back(cases[i][0]), cases[i][1]))
            fail_msg("%s: %s", cases[i][0], read_back(cases[i][0]));
}

static void the_vector_path_takes_exactly_the_digits(void **state)
{
    (void)state;
    for (int c = 0; c < 256; c++) {
        char text[4 * DIGITS_STRIDE] = "";
        uint8_t code[2 * DIGITS_STRIDE], expected[DIGITS_STRIDE];
        size_t place = (size_t)c % 99, size;
        for (size_t i = 0; i < 100; i++)
            text[i] = "0123456789abcdefABCDEF"[i % 22];
        text[place] = (char)c;
        size_t digits = digits_decode(text, code);
        assert_int_equal(digits, isxdigit(c) ? 100 : place);
        assert_null(hex_parse(text, digits / 2 * 2, expected, &size));
        assert_memory_equal(code, expected, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_block),
        cmocka_unit_test(short_blocks_and_labels_stay_apart),
        cmocka_unit_test(some_lines_hold_no_block),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_vector_path_takes_exactly_the_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
