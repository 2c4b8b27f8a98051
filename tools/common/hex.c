/* Machine code as hex text, in every form that people paste. */
#include "common/hex.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* 16 for a character that is no digit. */
static unsigned digit_value(char c)
{
    unsigned decimal = (unsigned)c - '0', letter = ((unsigned)c | 0x20) - 'a';
    if (decimal < 10)
        return decimal;
    return letter < 6 ? letter + 10 : 16;
}

/* `digits` is even. False if any character is no digit. */
static bool decode(const char *text, size_t digits, uint8_t *code)
{
    unsigned seen = 0;
    for (size_t i = 0; i < digits; i += 2) {
        unsigned high = digit_value(text[i]), low = digit_value(text[i + 1]);
        code[i / 2] = (uint8_t)(high << 4 | low);
        seen |= high | low;
    }
    return seen < 16;
}

typedef struct scanner {
    const char *at, *end;
} scanner;

static bool take(scanner *s, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(s->end - s->at) < length || strncasecmp(s->at, word, length) != 0)
        return false;
    s->at += length;
    return true;
}

static bool take_one_of(scanner *s, const char *characters)
{
    if (s->at == s->end || !*s->at || !strchr(characters, *s->at))
        return false;
    s->at++;
    return true;
}

static size_t take_run(scanner *s, const char *characters)
{
    size_t count = 0;
    while (take_one_of(s, characters))
        count++;
    return count;
}

static size_t take_digits(scanner *s)
{
    const char *start = s->at;
    while (s->at < s->end && digit_value(*s->at) < 16)
        s->at++;
    return (size_t)(s->at - start);
}

static bool take_prefix(scanner *s)
{
    return take(s, "0x") || take(s, "\\x");
}

static bool take_separator(scanner *s)
{
    return take_one_of(s, ",;\t");
}

/* Spaces (no-break ones too), brackets, quotes and comments. */
static void skip_filler(scanner *s)
{
    for (;;) {
        if (take(s, "/*")) {
            const char *close = memmem(s->at, (size_t)(s->end - s->at), "*/", 2);
            s->at = close ? close + 2 : s->end;
        } else if (take(s, "#") || take(s, "//")) {
            s->at = s->end;
        } else if (!take_one_of(s, " \"'{}[]") && !take(s, "\xc2\xa0")) {
            return;
        }
    }
}

static bool at_column_end(scanner s)
{
    skip_filler(&s);
    return s.at == s.end || take_separator(&s);
}

static bool is_header(scanner s)
{
    return (take(&s, "hex") || take(&s, "block") || take(&s, "code") || take(&s, "bytes")) &&
           at_column_end(s);
}

/* The length of the column at `s` if it is all hex digits, otherwise 0. Moves to the next. */
static size_t take_hex_column(scanner *s, bool *has_letter)
{
    skip_filler(s);
    scanner decimal = *s;
    size_t digits = take_digits(s);
    *has_letter = take_run(&decimal, "0123456789") < digits;
    if (!at_column_end(*s))
        return 0;
    skip_filler(s);
    take_separator(s);
    return digits;
}

/* "48,89,c8" and "31,c0" are lists of bytes, but "90,25" is a block and its label. */
static bool is_byte_list(scanner s)
{
    bool has_letter;
    if (take_hex_column(&s, &has_letter) != 2)
        return false;
    if (take_hex_column(&s, &has_letter) != 2)
        return false;
    return has_letter || take_hex_column(&s, &has_letter) == 2;
}

/* A label or a row number, then the block. */
static bool is_in_second_column(scanner s)
{
    bool has_letter;
    take_run(&s, "0123456789.");
    skip_filler(&s);
    return take_separator(&s) && take_hex_column(&s, &has_letter) >= 4 && has_letter;
}

/* After a separator: does the block go on, or does another column start? */
static bool list_continues(scanner s, bool prefixed, bool byte_list)
{
    bool has_letter;
    skip_filler(&s);
    return prefixed ? take_prefix(&s) : byte_list && take_hex_column(&s, &has_letter) == 2;
}

/* The characters in a decimal number that ends the line, or 0. */
static size_t final_number(scanner s, bool *has_point)
{
    size_t length = take_run(&s, "0123456789");
    *has_point = take(&s, ".") && take_run(&s, "0123456789");
    skip_filler(&s);
    return s.at == s.end ? length : 0;
}

static const char *take_token(scanner *s, bool prefixed, uint8_t *code, size_t *size)
{
    const char *start = s->at;
    size_t digits = take_digits(s);
    scanner after = *s;
    skip_filler(&after);
    if (!digits || (after.at == s->at && !at_column_end(after) && !take(&after, "\\x")))
        return "not hex: expected pairs of the digits 0-9 and a-f";
    if (prefixed && digits == 1) {
        code[(*size)++] = (uint8_t)digit_value(*start);
        return NULL;
    }
    if (digits % 2)
        return "an odd number of hex digits";
    decode(start, digits, code + *size);
    *size += digits / 2;
    return NULL;
}

/* Brackets leave no room for other columns, and their numbers might be decimal. */
static bool is_unclear_list(scanner s)
{
    bool has_letter, any_letter = false;
    size_t count = 0;
    if (!take_one_of(&s, "[{") || !memchr(s.at, ',', (size_t)(s.end - s.at)))
        return false;
    for (size_t digits; (digits = take_hex_column(&s, &has_letter)); count++)
        any_letter |= has_letter || digits > 3;
    return count > 1 && !any_letter;
}

/* The causes of the commonest lines that are not hex. */
static const char *advice_on(scanner s, const char *otherwise)
{
    take_run(&s, " \t");
    if (take(&s, "b'") || take(&s, "b\""))
        return "not hex: this Python string shows some bytes as characters; give its .hex()";
    if (memmem(s.at, (size_t)(s.end - s.at), "# encoding:", 11))
        return "not hex: give only the bytes after 'encoding:'";
    take_prefix(&s);
    if (take_digits(&s) && (take(&s, ": ") || take(&s, ":\t") || take(&s, " <")))
        return "not hex: the line starts with an address; `blockcost explain` reads such dumps";
    return otherwise;
}

static const char *scan(scanner s, uint8_t *code, size_t *size)
{
    take_run(&s, " \t");
    (void)(take(&s, "b'") || take(&s, "b\"") || take(&s, ".byte"));
    take_run(&s, " \t");
    if (is_unclear_list(s))
        return "the numbers in this list could be decimal; write each as 0x..";
    skip_filler(&s);
    if (is_header(s))
        return NULL;
    if (is_in_second_column(s))
        return "the block must be in the first column";
    bool byte_list = is_byte_list(s), prefixed = false, has_point;
    for (size_t tokens = 0; skip_filler(&s), s.at < s.end;) {
        if (take_separator(&s)) {
            if (list_continues(s, prefixed, byte_list))
                continue;
            break;
        }
        size_t number = tokens == 1 && *size > 1 ? final_number(s, &has_point) : 0;
        if (number && (number % 2 || has_point))
            break;
        if (number)
            return "the last number could be code or a label: join it to the block, or put a "
                   "comma before it";
        prefixed = take_prefix(&s);
        const char *problem = take_token(&s, prefixed, code, size);
        if (problem)
            return problem;
        tokens++;
        byte_list &= s.at == s.end || (*s.at != ']' && *s.at != '}');
    }
    return NULL;
}

const char *hex_parse(const char *text, size_t length, uint8_t *code, size_t *size)
{
    *size = length / 2;
    if (length % 2 == 0 && decode(text, length, code))
        return NULL;
    *size = 0;
    scanner line = {text, text + length};
    const char *problem = scan(line, code, size);
    return problem ? advice_on(line, problem) : NULL;
}

char *hex_format(char *text, const uint8_t *code, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *text++ = "0123456789abcdef"[code[i] >> 4];
        *text++ = "0123456789abcdef"[code[i] & 15];
    }
    return text;
}
