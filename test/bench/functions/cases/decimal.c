/* Decimal arithmetic: libdecnumber, from Debian's gcc-12-source. */
#include "case.h"

#define DECNUMDIGITS 64
#include <decNumber.h>

#define FIRST "3.141592653589793238462643383279502"
#define SECOND "2.718281828459045235360287471352662"

static decContext context;
static decNumber first, second, whole, result;

CASE(decNumberFromString, "35", &result, FIRST, &context)
CASE(decNumberToString, "34 dn->digits=34", &first, (char *)output)
CASE(decNumberFromInt32, "9 in=123456789", &result, 123456789)
CASE(decNumberToInt32, "9 dn->digits=9", &whole, &context)
CASE(decNumberCopy, "34 src->digits=34", &result, &first)
CASE(decNumberGetBCD, "34 dn->digits=34", &first, output)
CASE(decNumberSetBCD, "34 n=34 dn->digits=34", &result, output + 1024, 34)
CASE(decNumberAdd, "34", &result, &first, &second, &context)
CASE(decNumberMultiply, "34", &result, &first, &second, &context)
CASE(decNumberCompare, "34", &result, &first, &second, &context)

__attribute__((constructor)) static void read_numbers(void)
{
    decContextDefault(&context, DEC_INIT_DECIMAL128);
    decNumberFromString(&first, FIRST, &context);
    decNumberFromString(&second, SECOND, &context);
    decNumberFromInt32(&whole, 123456789);
    result = first;
}
