/* Scanners of text, from Debian's libutf8.h-dev. */
#include "case.h"

#include <utf8/utf8.h>

CASE(utf8len, "200", text)
CASE(utf8nlen, "150 n=150", text, 150)
CASE(utf8size, "200", text)
CASE(utf8valid, "200", text)
CASE(utf8nvalid, "120 n=120", text, 120)
CASE(utf8makevalid, "200", same_text, '?')
CASE(utf8cmp, "200", text, same_text)
CASE(utf8casecmp, "200", text, same_text)
CASE(utf8cpy, "200", (char *)output, text)
CASE(utf8ncpy, "200 n=200", (char *)output, text, 200)
CASE(utf8rchr, "200 chr=47", text, '/')
CASE(utf8cspn, "200", text, ",;: ")
CASE(utf8lwr, "200", same_text)
