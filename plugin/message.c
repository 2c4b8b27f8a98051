/* A remark's arguments, which read as a sentence when joined. */
#include "message.h"

#include <math.h>
#include <stdio.h>

/* Writes backwards from `end`, and returns the start. printf would cost ten times as much. */
static char *digits_before(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

const char *format_integer(char text[NUMBER_SIZE], uint64_t number)
{
    text[NUMBER_SIZE - 1] = '\0';
    return digits_before(text + NUMBER_SIZE - 1, number);
}

const char *format_decimal(char text[NUMBER_SIZE], double number)
{
    if (number != 0 && !(number >= 0.1 && number < 1e15)) {
        snprintf(text, NUMBER_SIZE, "%.2g", number);
        return text;
    }
    uint64_t hundredths = (uint64_t)llrint(number * 100);
    format_integer(text, 100 + hundredths % 100);
    char *point = text + NUMBER_SIZE - sizeof ".00";
    *point = '.';
    return digits_before(point, hundredths / 100);
}

void message_begin(struct message *message, const char *name, struct place place)
{
    message->remark = (struct remark){
        .name = name, .place = place, .arguments = message->arguments, .shown = SIZE_MAX};
}

void message_hide_rest(struct message *message)
{
    if (message->remark.count < message->remark.shown)
        message->remark.shown = message->remark.count;
}

void message_send(struct message *message, LLVMValueRef function, unsigned outputs)
{
    glue_emit_remark(function, message->remark, outputs);
}
