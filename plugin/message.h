/* Builds one remark from words and named values, and its arguments' YAML along with it. */
#ifndef PLUGIN_MESSAGE_H
#define PLUGIN_MESSAGE_H

#include "formula_text.h"
#include "glue/glue.h"
#include "numbers.h"

#include <assert.h>
#include <string.h>

/* Inlined, so that literals are measured, checked and copied as constants. */
#define MESSAGE_INLINE __attribute__((always_inline)) static inline

enum { MAX_ARGUMENTS = 48, USUAL_YAML_SIZE = 4096 };

/* One that is begun must be sent. */
struct message {
    struct remark remark;
    struct remark_argument arguments[MAX_ARGUMENTS];
    char numbers[MAX_ARGUMENTS][NUMBER_SIZE];
    char values[BC_FORMULA_TEXT_SIZE]; /* room for those of a formula's unknowns */
    char *yaml, *yaml_end, *yaml_limit;
    bool needs_escaping;
    char usual_yaml[USUAL_YAML_SIZE];
};

void message_begin(struct message *message, const char *name, struct place place);

/* What is added from now on goes only to the remark file. */
void message_hide_rest(struct message *message);

void message_send(struct message *message, LLVMValueRef function, unsigned outputs);

/* The steps of the functions below. The first returns the end of the YAML, with room after it. */
char *message_grow(struct message *message, size_t room);
void message_quote(struct message *message, char *end, struct text value);

/* Returns where the value goes in the YAML. */
MESSAGE_INLINE char *message_add(struct message *message, const char *key, struct text value)
{
    enum { PUNCTUATION = 2 * NUMBER_SIZE }; /* and what a copy or a check may overrun by */
    assert(message->remark.count < MAX_ARGUMENTS - 1);
    message->arguments[message->remark.count++] =
        (struct remark_argument){{key, strlen(key)}, value};
    size_t room = strlen(key) + value.size + PUNCTUATION;
    char *end = (size_t)(message->yaml_limit - message->yaml_end) >= room
                    ? message->yaml_end
                    : message_grow(message, room);
    return stpcpy(stpcpy(stpcpy(end, "'\n  - "), key), ": '");
}

/* Strings are not copied, and `words` should be a literal. */
MESSAGE_INLINE void message_words(struct message *message, const char *words)
{
    if (!*words)
        return;
    char *end = message_add(message, "String", (struct text){words, strlen(words)});
    message->yaml_end = stpcpy(end, words);
    message->needs_escaping |= strchr(words, '\'') != NULL;
}

/* Each of the next three adds `words`, which may be empty, then a value. */
MESSAGE_INLINE void message_text(struct message *message, const char *words, const char *key,
                                 const char *text)
{
    message_words(message, words);
    struct text value = {text, strlen(text)};
    message_quote(message, message_add(message, key, value), value);
}

MESSAGE_INLINE void message_number(struct message *message, const char *key, const char *digits,
                                   const char *digits_end)
{
    size_t size = (size_t)(digits_end - digits);
    char *end = message_add(message, key, (struct text){digits, size});
    message->yaml_end = (char *)memcpy(end, digits, NUMBER_SIZE) + size;
}

MESSAGE_INLINE void message_decimal(struct message *message, const char *words, const char *key,
                                    double number)
{
    message_words(message, words);
    char *digits = message->numbers[message->remark.count];
    message_number(message, key, digits, put_decimal(digits, number));
}

MESSAGE_INLINE void message_integer(struct message *message, const char *words, const char *key,
                                    uint64_t number)
{
    message_words(message, words);
    char *digits = message->numbers[message->remark.count];
    message_number(message, key, digits, put_integer(digits, number));
}

#endif
