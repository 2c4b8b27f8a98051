/* Writes digits. */
#include "numbers.h"

#include <math.h>
#include <stdlib.h>

char *put_integer(char *text, uint64_t number)
{
    char *end = text + 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    *end = '\0';
    for (char *digit = end; digit > text; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

char *put_decimal(char *text, double number)
{
    if (number != 0 && !(number >= 0.1 && number < 1e15))
        return text + strfromd(text, NUMBER_SIZE, "%.2g", number);
    uint64_t hundredths = (uint64_t)llrint(number * 100);
    char *end = put_integer(text, hundredths / 100);
    *end++ = '.';
    *end++ = (char)('0' + hundredths / 10 % 10);
    *end++ = (char)('0' + hundredths % 10);
    *end = '\0';
    return end;
}
