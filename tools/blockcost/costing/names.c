/* Functions' names: as people read them, as builds share them, and as options match them. */
#include "blockcost/costing/names.h"

#include "blockcost/costing/demangle.h"
#include "blockcost/costing/json.h"
#include "common/memory.h"
#include "input/text.h"

#include <error.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool is_printable_ascii(const char *text)
{
    /* With no branch the loop is vectorised. */
    unsigned char special = 0;
    for (size_t i = 0, length = strlen(text); i < length; i++)
        special |= (unsigned char)(text[i] - ' ') > '~' - ' ';
    return !special;
}

char *printable(const char *text)
{
    char *copy = allocated(strdup(text));
    if (is_printable_ascii(copy))
        return copy;
    bool ascii = true;
    for (char *at = copy; *at; at++) {
        ascii &= (unsigned char)*at <= '\x7f';
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    }
    if (!ascii) {
        json_t *valid = json_text(copy);
        memcpy(copy, json_string_value(valid), json_string_length(valid));
        json_decref(valid);
    }
    return copy;
}

char *readable_path(const char *path)
{
    char *plain = path_from_here(path);
    char *text = printable(plain);
    free(plain);
    return text;
}

static char *name_with(const char *symbol, bool parameters)
{
    char *name = demangle_rust(symbol);
    if (!name)
        name = demangle_cpp(symbol, parameters);
    char *text = printable(name ? name : symbol);
    free(name);
    return text;
}

char *readable_name(const char *symbol)
{
    return name_with(symbol, true);
}

char *bare_name(const char *symbol)
{
    return name_with(symbol, false);
}

char *stable_name(const char *symbol)
{
    static const char *const numbered[] = {".llvm.", ".__uniq.", ".lto_priv."};
    char *name = allocated(strdup(symbol));
    for (char *dot = strchr(name, '.'); dot && (dot = strrchr(name, '.')) && dot != name;) {
        if (!dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
            break;
        for (size_t i = 0; i < sizeof numbered / sizeof *numbered; i++) {
            size_t length = strlen(numbered[i]) - 1;
            if ((size_t)(dot - name) > length && !strncmp(dot - length, numbered[i], length))
                dot -= length;
        }
        *dot = '\0';
    }
    char *rust = demangle_rust(name);
    if (!rust)
        return name;
    free(name);
    return rust;
}

void rules_add(name_rules *rules, char *pattern, double value, bool percent)
{
    rules->rules = reserve(rules->rules, &rules->capacity, rules->count + 1, sizeof(name_rule));
    rules->rules[rules->count++] = (name_rule){allocated(pattern), value, .percent = percent};
}

/* "operator[]" is no glob for itself. */
static bool fits(const char *pattern, const char *text)
{
    return !strcmp(pattern, text) || !fnmatch(pattern, text, 0);
}

static bool fits_path(const char *pattern, const char *path)
{
    while (!fits(pattern, path)) {
        path = strchr(path, '/');
        if (!path)
            return false;
        path++;
    }
    return true;
}

const name_rule *rules_find(const name_rules *rules, const function_names *names)
{
    if (!rules->count)
        return NULL;
    char *stable = stable_name(names->symbol);
    char *bare = bare_name(stable);
    const name_rule *found = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        name_rule *rule = &rules->rules[i];
        const char *pattern = rule->pattern;
        if (rule->unknowns_only)
            continue;
        if (strncmp(pattern, "file:", 5) != 0 || pattern[5] == ':'
                ? fits(pattern, names->symbol) || fits(pattern, names->readable) ||
                      fits(pattern, bare)
                : fits_path(pattern + 5, names->file)) {
            rule->used = true;
            found = rule;
        }
    }
    free(stable);
    free(bare);
    return found;
}

bool rules_all_used(const name_rules *rules, const char *option)
{
    bool used = true;
    for (size_t i = 0; i < rules->count; i++)
        if (!rules->rules[i].used) {
            error(0, 0, "%s '%s' matches no function%s", option, rules->rules[i].pattern,
                  rules->of_unknowns ? " and no unknown" : "");
            used = false;
        }
    return used;
}

void rules_free(name_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        free(rules->rules[i].pattern);
    free(rules->rules);
}
