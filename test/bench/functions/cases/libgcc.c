/* Floating point in software, from Debian's gcc-12-source. */
#include "case.h"

typedef __float128 quad;
quad __addtf3(quad, quad), __subtf3(quad, quad), __multf3(quad, quad), __divtf3(quad, quad);
quad __extenddftf2(double), __floatditf(long);
double __trunctfdf2(quad), __adddf3(double, double), __muldf3(double, double),
    __divdf3(double, double);
float __mulsf3(float, float), __truncdfsf2(double);
long __fixtfdi(quad), __letf2(quad, quad);

CASE(__addtf3, "1", 27.3Q, 1.9Q)
CASE(__subtf3, "1", 27.3Q, 1.9Q)
CASE(__multf3, "1", 27.3Q, 1.9Q)
CASE(__divtf3, "1", 27.3Q, 1.9Q)
CASE(__letf2, "1", 27.3Q, 1.9Q)
CASE(__extenddftf2, "1", 27.3)
CASE(__trunctfdf2, "1", 27.3Q)
CASE(__floatditf, "1 i=123456", 123456)
CASE(__fixtfdi, "1", 27.3Q)
CASE(__adddf3, "1", 27.3, 1.9)
CASE(__muldf3, "1", 27.3, 1.9)
CASE(__divdf3, "1", 27.3, 1.9)
CASE(__mulsf3, "1", 27.3F, 1.9F)
CASE(__truncdfsf2, "1", 27.3)
