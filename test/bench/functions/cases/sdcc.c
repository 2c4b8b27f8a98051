/* Numbers, dates and maths in single precision: the portable C in Debian's sdcc-libraries. Its own
 * headers cannot be mixed with the system's. */
#include "case.h"

float sdcc_atof(const char *);
void __uitoa(unsigned, char *, unsigned char), __ultoa(unsigned, char *, unsigned char);
unsigned _divulong(unsigned, unsigned);
unsigned long long _divulonglong(unsigned long long, unsigned long long);
float sincosf(float, _Bool), tancotf(float, _Bool), asincosf(float, _Bool), sincoshf(float, _Bool);
float expf(float), logf(float), log10f(float), powf(float, float), sqrtf(float), tanhf(float);
float atanf(float), atan2f(float, float), floorf(float);
float __fsadd(float, float), __fsmul(float, float), __fsdiv(float, float);

static wchar_t wide[TEXT_LENGTH + 1];

CASE(sdcc_atof, "17", "1234567.123456789")
CASE(atoi, "9", "123456789")
CASE(strtoul, "9 base=10", "123456789", NULL, 10)
CASE(__uitoa, "10 value=1000000000 radix=10", 1000000000, (char *)output, 10)
CASE(__ultoa, "8 value=1000000000 radix=16", 1000000000, (char *)output, 16)
CASE(mbstowcs, "200 n=200", (wchar_t *)output, text, 200)
CASE(wcstombs, "200 n=200", (char *)output, wide, 200)
CASE(strspn, "200", text, "abcdefghijklmnopqrstuvwxyz")
CASE(strncat, "150 count=150", (char *)output, text, 150)
CASE(_divulong, "32", 4000000000, 12345)
CASE(_divulonglong, "64", 123456789012345678, 12345)
CASE(__fsadd, "1", 2.7F, 1.3F)
CASE(__fsmul, "1", 2.7F, 1.3F)
CASE(__fsdiv, "1", 2.7F, 1.3F)
CASE(sincosf, "1 iscos=0", 2.5F, 0)
CASE(tancotf, "1 iscotan=0", 0.9F, 0)
CASE(asincosf, "1 isacos=0", 0.7F, 0)
CASE(sincoshf, "1 iscosh=1", 2.5F, 1)
CASE(expf, "1", 2.5F)
CASE(logf, "1", 2.7F)
CASE(log10f, "1", 27.5F)
CASE(powf, "1", 2.7F, 1.3F)
CASE(sqrtf, "1", 2.7F)
CASE(tanhf, "1", 0.9F)
CASE(atanf, "1", 0.9F)
CASE(atan2f, "1", 0.7F, 1.9F)
CASE(floorf, "1", 2.7F)

__attribute__((constructor)) static void widen_text(void)
{
    for (int i = 0; i < TEXT_LENGTH; i++)
        wide[i] = text[i];
}
