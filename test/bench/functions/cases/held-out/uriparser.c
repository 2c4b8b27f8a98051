/* URIs, from Debian's source package uriparser. */
#include "../case.h"

#include <uriparser/Uri.h>
#include <uriparser/UriIp4.h>

static const char address[] = "192.168.100.25";

CASE(uriEscapeExA, "200", text, text + TEXT_LENGTH, (char *)output, 0, 0)
CASE(uriUnescapeInPlaceExA, "200", same_text, 0, URI_BR_DONT_TOUCH)
CASE(uriUnixFilenameToUriStringA, "200", text, (char *)output)
CASE(uriUriStringToUnixFilenameA, "200", text, (char *)output)
CASE(uriParseIpFourAddressA, "14", output, address, address + 14)
