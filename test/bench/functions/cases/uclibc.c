/* Strings, random numbers and maths, from Debian's uclibc-source. */
#include "case.h"

#include <math.h>

double __ieee754_acosh(double), __ieee754_atanh(double), __ieee754_sinh(double);
double __ieee754_log2(double), __ieee754_fmod(double, double);
double __ieee754_remainder(double, double), __ieee754_lgamma_r(double, int *);

CASE(strchrnul, "200 c_in=47", text, '/')
CASE(strspn, "200", text, "abcdefghijklmnopqrstuvwxyz")
CASE(strrchr, "200 c=47", text, '/')
CASE(strnlen, "200 maxlen=200", text, 200)
CASE(strncpy, "200 n=200", (char *)output, text, 200)
CASE(strcpy, "200", (char *)output, text)
CASE(memchr, "200 n=200 c_in=47", text, '/', 200)
CASE(memmem, "200 haystack_len=200 needle_len=4", text, 200, "/usr", 4)
CASE(memset, "1500 len=1500", output, 0, 1500)
CASE(a64l, "6", "abcdef")
CASE(l64a, "5 n=123456789", 123456789)
CASE(rand_r, "1", &(unsigned){1})
CASE(__ieee754_acosh, "1", 2.7)
CASE(__ieee754_atanh, "1", 0.7)
CASE(__ieee754_sinh, "1", 2.5)
CASE(__ieee754_log2, "1", 27.5)
CASE(__ieee754_fmod, "1", 27.3, 1.9)
CASE(__ieee754_remainder, "1", 27.3, 1.9)
CASE(__ieee754_lgamma_r, "1", 4.5, (int *)output)
CASE(asinh, "1", 0.9)
CASE(ceil, "1", 27.3)
CASE(rint, "1", 27.3)
CASE(modf, "1", 27.3, (double *)output)
CASE(frexp, "1", 27.3, (int *)output)
CASE(scalbln, "1 n=5", 2.7, 5)
CASE(nextafter, "1", 27.3, 1.9)
CASE(lround, "1", 27.3)
