/* Writes a remark in LLVM's YAML format. */
#include "plain_yaml.h"

#include "message.h"

#include <emmintrin.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* More than the keys, numbers and punctuation of a remark's head, and of one argument. */
enum { HEAD_SIZE = 256, ARGUMENT_SIZE = 64 };

/* Whether it can stand with no quotes, as LLVM would write it. */
static bool bare(struct text name)
{
    static const char *const keywords[] = {"true", "false", "null", "yes", "no", "on", "off"};
    if (name.size == 0 || name.start[0] < 'A')
        return false;
    for (const char *at = name.start; at < name.start + name.size; at++)
        if ((unsigned)(*at | ('a' - 'A')) - 'a' > 'z' - 'a' && *at != '_' && *at != '.' &&
            (*at < '0' || *at > '9'))
            return false;
    for (size_t i = 0; name.size <= strlen("false") && i < sizeof keywords / sizeof *keywords; i++)
        if (strcasecmp(name.start, keywords[i]) == 0)
            return false;
    return true;
}

/* Counts the bytes that cannot stand as they are between single quotes. */
static size_t count_special(const char *text, const char *end)
{
    size_t count = 0;
    for (; text < end; text += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)text);
        /* Adding 1 makes DEL negative, as the bytes above it are. */
        __m128i control =
            _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(1)), _mm_set1_epi8(' ' + 1));
        __m128i special = _mm_or_si128(control, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\'')));
        __m128i sums = _mm_sad_epu8(_mm_and_si128(special, _mm_set1_epi8(1)), _mm_setzero_si128());
        count += (size_t)_mm_cvtsi128_si32(sums) + (size_t)_mm_extract_epi16(sums, 4);
    }
    return count;
}

/* Adds the two quotes and their line's start to the special bytes that are expected. */
static char *put_quoted(char *end, struct text text, size_t *expected)
{
    *expected += 3;
    *end++ = '\'';
    end = mempcpy(end, text.start, text.size);
    *end++ = '\'';
    return end;
}

static char *put_number(char *end, uint64_t number)
{
    char digits[NUMBER_SIZE];
    return stpcpy(end, format_integer(digits, number));
}

size_t plain_yaml(LLVMValueRef function, const struct remark *remark, char *text, size_t capacity)
{
    struct text name, source = {0};
    name.start = LLVMGetValueName2(function, &name.size);
    if (!bare(name))
        return 0;
    if (remark->place.file && remark->place.line) {
        unsigned size;
        source.start = LLVMDIFileGetFilename(remark->place.file, &size);
        source.size = size;
    }
    size_t size = HEAD_SIZE + name.size + source.size;
    for (size_t i = 0; i < remark->count; i++)
        size += ARGUMENT_SIZE + remark->arguments[i].value.size;

    if (size > capacity)
        return size;
    size_t expected = 0;
    char *end = stpcpy(text, "--- !Analysis\nPass:            blockcost\nName:            ");
    end = stpcpy(end, remark->name);
    const char *checked = end;
    if (source.size) {
        end = put_quoted(stpcpy(end, "\nDebugLoc:        { File: "), source, &expected);
        end = put_number(stpcpy(end, ", Line: "), remark->place.line);
        end = put_number(stpcpy(end, ", Column: "), remark->place.column);
        end = stpcpy(end, " }");
    }
    end = mempcpy(stpcpy(end, "\nFunction:        "), name.start, name.size);
    if (remark->hotness)
        end = put_number(stpcpy(end, "\nHotness:         "), remark->hotness);
    end = stpcpy(end, "\nArgs:");
    for (size_t i = 0; i < remark->count; i++) {
        struct text key = remark->arguments[i].key;
        end = mempcpy(stpcpy(end, "\n  - "), key.start, key.size);
        end = put_quoted(stpcpy(end, ": "), remark->arguments[i].value, &expected);
    }
    expected += 2 + (remark->hotness != 0); /* the lines with no quotes */
    memset(end, ' ', sizeof(__m128i));
    bool plain = count_special(checked, end) == expected;
    end = stpcpy(end, "\n...\n");
    return plain ? (size_t)(end - text) : 0;
}
