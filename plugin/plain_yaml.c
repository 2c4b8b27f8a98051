/* Writes a remark in LLVM's YAML format. */
#include "plain_yaml.h"

#include "message.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

struct output {
    void (*write)(void *file, struct text part);
    void *file;
};

/* Whether it can stand as it is between single quotes. */
static bool plain(struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.start[i] < ' ' || text.start[i] > '~' || text.start[i] == '\'')
            return false;
    return true;
}

/* Whether it can stand with no quotes, as LLVM would write it. */
static bool bare(struct text name)
{
    static const char letters[] =
        "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.";
    static const char *const keywords[] = {"true", "false", "null", "yes", "no", "on", "off"};
    if (name.size == 0 || name.start[0] < 'A' || strspn(name.start, letters) != name.size)
        return false;
    for (size_t i = 0; name.size <= strlen("false") && i < sizeof keywords / sizeof *keywords; i++)
        if (strcasecmp(name.start, keywords[i]) == 0)
            return false;
    return true;
}

static void put(const struct output *out, const char *text)
{
    out->write(out->file, (struct text){text, strlen(text)});
}

static void put_field(const struct output *out, const char *before, struct text value)
{
    put(out, before);
    out->write(out->file, value);
}

static void put_number(const struct output *out, const char *before, uint64_t number)
{
    char digits[NUMBER_SIZE];
    put(out, before);
    put(out, format_integer(digits, number));
}

bool write_plain_yaml(LLVMValueRef function, const struct remark *remark,
                      void (*write)(void *file, struct text part), void *file)
{
    struct text name, source = {0};
    name.start = LLVMGetValueName2(function, &name.size);
    if (remark->place.file && remark->place.line) {
        unsigned size;
        source.start = LLVMDIFileGetFilename(remark->place.file, &size);
        source.size = size;
    }
    if (!bare(name) || !plain(source))
        return false;
    for (size_t i = 0; i < remark->count; i++)
        if (!plain(remark->arguments[i].value))
            return false;

    const struct output out = {write, file};
    put(&out, "--- !Analysis\nPass:            blockcost\nName:            ");
    put(&out, remark->name);
    if (source.size) {
        put_field(&out, "\nDebugLoc:        { File: '", source);
        put_number(&out, "', Line: ", remark->place.line);
        put_number(&out, ", Column: ", remark->place.column);
        put(&out, " }");
    }
    put_field(&out, "\nFunction:        ", name);
    if (remark->hotness)
        put_number(&out, "\nHotness:         ", remark->hotness);
    for (size_t i = 0; i < remark->count; i++) {
        put(&out, i ? "'\n  - " : "\nArgs:\n  - ");
        put(&out, remark->arguments[i].key);
        put_field(&out, ": '", remark->arguments[i].value);
    }
    put(&out, "'\n...\n");
    return true;
}
