/* Long integers: mini-gmp, from Debian's source package gmp. */
#include "../case.h"

#include <mini-gmp.h>

#define FIRST (mp_limb_t *)noise
#define SECOND (mp_limb_t *)ramp
#define RESULT (mp_limb_t *)output

static const mp_limb_t zeros[100];

CASE(mpn_copyi, "100 n=100", RESULT, FIRST, 100)
CASE(mpn_copyd, "100 n=100", RESULT, FIRST, 100)
CASE(mpn_neg, "100 n=100", RESULT, FIRST, 100)
CASE(mpn_zero_p, "100 n=100", zeros, 100)
CASE(mpn_add_1, "100 n=100", RESULT, FIRST, 100, 12345)
CASE(mpn_add_n, "100 n=100", RESULT, FIRST, SECOND, 100)
CASE(mpn_add, "60 an=100 bn=60", RESULT, FIRST, 100, SECOND, 60)
CASE(mpn_sub_1, "100 n=100", RESULT, FIRST, 100, 12345)
CASE(mpn_sub_n, "100 n=100", RESULT, FIRST, SECOND, 100)
CASE(mpn_mul_1, "64 n=64", RESULT, FIRST, 64, 0x123456789abcdefUL)
CASE(mpn_addmul_1, "64 n=64", RESULT, FIRST, 64, 0x123456789abcdefUL)
CASE(mpn_submul_1, "64 n=64", RESULT, FIRST, 64, 0x123456789abcdefUL)
CASE(mpn_mul, "16 un=24 vn=16", RESULT, FIRST, 24, SECOND, 16)
CASE(mpn_sqr, "16 n=16", RESULT, FIRST, 16)
CASE(mpn_lshift, "100 n=100 cnt=13", RESULT, FIRST, 100, 13)
CASE(mpn_rshift, "100 n=100 cnt=13", RESULT, FIRST, 100, 13)
CASE(mpn_com, "100 n=100", RESULT, FIRST, 100)
CASE(mpn_popcount, "32 n=32", FIRST, 32)
CASE(mpn_invert_3by2, "1", 0x923456789abcdef0UL, 12345)
