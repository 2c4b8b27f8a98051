/* Writes the head of a remark in LLVM's YAML format, and finds the texts that need escaping. */
#include "plain_yaml.h"

#include "numbers.h"

#include <emmintrin.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* More than the keys, numbers and punctuation of a remark's head. */
enum { HEAD_SIZE = 320 };

static __m128i in_range(__m128i bytes, char first, char last)
{
    return _mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8((char)(INT8_MIN - first))),
                          _mm_set1_epi8((char)(INT8_MIN + last - first + 1)));
}

static __m128i may_be_bare(__m128i bytes)
{
    __m128i letters = in_range(_mm_or_si128(bytes, _mm_set1_epi8('a' - 'A')), 'a', 'z');
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('_')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('.')));
    return _mm_or_si128(_mm_or_si128(letters, marks), in_range(bytes, '0', '9'));
}

static __m128i may_be_quoted(__m128i bytes)
{
    return _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\'')), in_range(bytes, ' ', '~'));
}

static inline bool all_bytes(__m128i (*test)(__m128i), const char *text, char *end)
{
    memset(end, 'a', PLAIN_YAML_PADDING);
    __m128i all = _mm_set1_epi8(-1);
    for (; text < end; text += sizeof all)
        all = _mm_and_si128(all, test(_mm_loadu_si128((const __m128i *)text)));
    return _mm_movemask_epi8(all) == UINT16_MAX;
}

bool plain_yaml_quotes(const char *text, char *end)
{
    return all_bytes(may_be_quoted, text, end);
}

/* Whether it can stand with no quotes, as LLVM would write it. */
static bool is_bare(const char *name, char *end)
{
    static const char *const keywords[] = {"true", "false", "null", "yes", "no", "on", "off"};
    size_t size = (size_t)(end - name);
    for (size_t i = 0; size <= strlen("false") && i < sizeof keywords / sizeof *keywords; i++)
        if (size == strlen(keywords[i]) && strncasecmp(name, keywords[i], size) == 0)
            return false;
    return size && name[0] >= 'A' && all_bytes(may_be_bare, name, end);
}

size_t plain_yaml_head(LLVMValueRef function, const struct remark *remark, char *text,
                       size_t capacity)
{
    struct text name, source = {0};
    name.start = LLVMGetValueName2(function, &name.size);
    if (remark->place.file && remark->place.line) {
        unsigned size;
        source.start = LLVMDIFileGetFilename(remark->place.file, &size);
        source.size = size;
    }
    if (HEAD_SIZE + name.size + source.size > capacity)
        return HEAD_SIZE + name.size + source.size;

    char *end = stpcpy(text, "--- !Analysis\nPass:            blockcost\nName:            ");
    end = stpcpy(end, remark->name);
    if (source.size) {
        end = mempcpy(stpcpy(end, "\nDebugLoc:        { File: '"), source.start, source.size);
        if (!plain_yaml_quotes(end - source.size, end))
            return 0;
        end = put_integer(stpcpy(end, "', Line: "), remark->place.line);
        end = put_integer(stpcpy(end, ", Column: "), remark->place.column);
        end = stpcpy(end, " }");
    }
    end = mempcpy(stpcpy(end, "\nFunction:        "), name.start, name.size);
    if (!is_bare(end - name.size, end))
        return 0;
    if (remark->hotness)
        end = put_integer(stpcpy(end, "\nHotness:         "), remark->hotness);
    return (size_t)(stpcpy(end, "\nArgs:") - text);
}
