/* JSON, from Debian's source package cjson. */
#include "../case.h"

#include <cJSON.c>

#define BUFFER(string)                                                                             \
    &(parse_buffer){(unsigned char *)(string), sizeof(string), 0, 0, global_hooks}

static char quoted[TEXT_LENGTH + 3], blanks[101];
static cJSON item, *array;

CASE(case_insensitive_strcmp, "200", (unsigned char *)text, (unsigned char *)same_text)
CASE(parse_hex4, "4", (unsigned char *)"1f3A")
CASE(parse_string, "200", &item, BUFFER(quoted))
CASE(buffer_skip_whitespace, "100", BUFFER(blanks))
CASE(print_string_ptr, "200", (unsigned char *)text, &(printbuffer){output, BYTES, .noalloc = 1})
CASE(cJSON_Minify, "200", same_text)
CASE(cJSON_GetArraySize, "50", array)
CASE(cJSON_GetArrayItem, "40 index=40", array, 40)

__attribute__((constructor)) static void prepare_inputs(void)
{
    snprintf(quoted, sizeof quoted, "\"%s\"", text);
    memset(blanks, ' ', sizeof blanks - 1);
    array = cJSON_CreateIntArray((int *)noise, 50);
}
