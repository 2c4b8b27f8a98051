/* Hashes, conversions and division, from Debian's uthash-dev, libhts-dev, libfp16-dev and
 * libdivide-dev. */
#include "case.h"

#include <fp16.h>
#include <htslib/hts.h>
#include <htslib/khash.h>
#include <htslib/kstring.h>
#include <libdivide.h>
#include <uthash.h>

/* uthash's hashes are macros. */
#define HASH(name, macro)                                                                          \
    static unsigned name(const char *key, unsigned length)                                         \
    {                                                                                              \
        unsigned hash;                                                                             \
        macro(key, length, hash);                                                                  \
        return hash;                                                                               \
    }
HASH(hash_ber, HASH_BER)
HASH(hash_sax, HASH_SAX)
HASH(hash_fnv, HASH_FNV)
HASH(hash_oat, HASH_OAT)
HASH(hash_jen, HASH_JEN)
HASH(hash_sfh, HASH_SFH)

static struct libdivide_u32_t u32;
static struct libdivide_u64_t u64;
static struct libdivide_s64_t s64;

#define STRING &(kstring_t){0, BYTES, (char *)output}

CASE(hash_ber, "200 length=200", text, 200)
CASE(hash_sax, "100 length=100", text, 100)
CASE(hash_fnv, "500 length=500", (char *)noise, 500)
CASE(hash_oat, "64 length=64", text, 64)
CASE(hash_jen, "1000 length=1000", (char *)noise, 1000)
CASE(hash_sfh, "800 length=800", (char *)noise, 800)
CASE(__ac_X31_hash_string, "200", text)
CASE(__ac_Wang_hash, "1", 12345)
CASE(kputuw, "9 x=123456789", 123456789, STRING)
CASE(kputll, "9 c=123456789", 123456789, STRING)
CASE(kputsn, "200 l=200", text, 200, STRING)
CASE(hts_reg2bin, "5 beg=100000 end=3000000 min_shift=14 n_lvls=5", 100000, 3000000, 14, 5)
CASE(hts_bin_level, "4700 bin=4700", 4700)
CASE(fp16_ieee_to_fp32_bits, "1", 0x4567)
CASE(fp16_ieee_to_fp32_value, "1", 0x4567)
CASE(fp16_ieee_from_fp32_value, "1", 2.7F)
CASE(fp16_alt_from_fp32_value, "1", 2.7F)
CASE(libdivide_u32_gen, "1 d=7", 7)
CASE(libdivide_u64_gen, "1 d=7", 7)
CASE(libdivide_s32_gen, "1 d=7", 7)
CASE(libdivide_s64_branchfree_gen, "1 d=7", 7)
CASE(libdivide_u32_recover, "1", &u32)
CASE(libdivide_u64_recover, "1", &u64)
CASE(libdivide_s64_do, "1", 123456789, &s64)

__attribute__((constructor)) static void make_dividers(void)
{
    u32 = libdivide_u32_gen(7);
    u64 = libdivide_u64_gen(7);
    s64 = libdivide_s64_gen(7);
}
