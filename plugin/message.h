/* Builds one remark from words and named values. */
#ifndef PLUGIN_MESSAGE_H
#define PLUGIN_MESSAGE_H

#include "formula_text.h"
#include "glue/glue.h"

#include <assert.h>
#include <string.h>

enum { MAX_ARGUMENTS = 48, NUMBER_SIZE = 32 };

struct message {
    struct remark remark;
    struct remark_argument arguments[MAX_ARGUMENTS];
    char numbers[MAX_ARGUMENTS][NUMBER_SIZE];
    char values[BC_FORMULA_TEXT_SIZE]; /* room for those of a formula's unknowns */
};

void message_begin(struct message *message, const char *name, struct place place);

/* What is added from now on goes only to the remark file. */
void message_hide_rest(struct message *message);

void message_send(struct message *message, LLVMValueRef function, unsigned outputs);

/* These return a string within `text`. A decimal has two places, or two significant digits where
 * those would show too little. */
const char *format_integer(char text[NUMBER_SIZE], uint64_t number);
const char *format_decimal(char text[NUMBER_SIZE], double number);

static inline void message_add(struct message *message, const char *key, const char *value)
{
    assert(message->remark.count < MAX_ARGUMENTS - 1);
    message->arguments[message->remark.count++] =
        (struct remark_argument){{key, strlen(key)}, {value, strlen(value)}};
}

/* Strings are not copied. These are inline so that the lengths of literals are constants. */
static inline void message_words(struct message *message, const char *words)
{
    if (*words)
        message_add(message, "String", words);
}

/* Each of the next three adds `words`, which may be empty, then a value. */
static inline void message_text(struct message *message, const char *words, const char *key,
                                const char *text)
{
    message_words(message, words);
    message_add(message, key, text);
}

static inline void message_decimal(struct message *message, const char *words, const char *key,
                                   double number)
{
    char *text = message->numbers[message->remark.count];
    message_text(message, words, key, format_decimal(text, number));
}

static inline void message_integer(struct message *message, const char *words, const char *key,
                                   uint64_t number)
{
    char *text = message->numbers[message->remark.count];
    message_text(message, words, key, format_integer(text, number));
}

#endif
