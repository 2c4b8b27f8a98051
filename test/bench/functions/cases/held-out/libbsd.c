/* Strings and small parsers, from Debian's source package libbsd. */
#include "../case.h"

#include <stdio.h>
#include <wchar.h>

int inet_net_pton(int, const char *, void *, size_t);

static wchar_t wide[TEXT_LENGTH + 1];

CASE(strlcpy, "200 dsize=201", (char *)output, text, 201)
CASE(strlcat, "200 dsize=201", memset(output + 512, 0, 1), text, 201)
CASE(strnstr, "200 slen=200", text, "/usr", 200)
CASE(strmode, "1 mode=33188", 0100644, (char *)output)
CASE(wcslcpy, "200 siz=201", (wchar_t *)output, wide, 201)
CASE(fmtcheck, "20", "%d files in %s: %5.2f", "%d Dateien, %s: %5.2f")
CASE(inet_net_pton, "14 af=2 size=4", 2, "192.168.1.0/24", output, 4)

__attribute__((constructor)) static void prepare_inputs(void)
{
    for (int i = 0; i < TEXT_LENGTH; i++)
        wide[i] = text[i];
}
