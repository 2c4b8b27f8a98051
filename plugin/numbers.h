/* Numbers as the plugin shows them. printf would cost ten times as much. */
#ifndef PLUGIN_NUMBERS_H
#define PLUGIN_NUMBERS_H

#include <stdint.h>

enum { NUMBER_SIZE = 32 };

/* Each needs room for NUMBER_SIZE bytes, ends the text with a zero, and returns where that is. A
 * decimal has two places, or two significant digits where those would show too little. */
char *put_integer(char *text, uint64_t number);
char *put_decimal(char *text, double number);

#endif
