/* Checksums, ciphers, codecs, parsers and integer maths, from Debian's linux-source-6.1. Its
 * headers cannot be mixed with the system's, and every argument is a pointer or an integer. */
#include "case.h"

void crc_ccitt(), crc_itu_t(), crc16(), crc4(), crc7_be(), crc8(), crc8_populate_msb();
void kstrtou16(), __bitmap_or(), des_decrypt(), __siphash_unaligned(), siphash_2u64(),
    __hsiphash_unaligned();
void hsiphash_3u32(), aes_expandkey(), aes_encrypt(), aes_decrypt(), arc4_crypt(), arc4_setkey();
void blake2s_compress_generic(), chacha_block_generic(), hchacha_block_generic(), des_expand_key();
void des_encrypt(), des3_ede_expand_key(), des3_ede_encrypt(), __crypto_memneq(), __crypto_xor();
void poly1305_core_setkey(), poly1305_core_blocks(), poly1305_core_emit(), sha1_transform();
void sha256(), base64_encode(), base64_decode(), hex2bin(), bin2hex(), hex_dump_to_buffer();
void ucs2_strnlen(), ucs2_strncmp(), ucs2_utf8size(), ucs2_as_utf8(), packing(), glob_match();
void _parse_integer(), kstrtoull(), kstrtoint(), mac_pton(), uuid_is_valid(), uuid_parse();
void _find_first_bit(), _find_first_and_bit(), _find_next_bit(), _find_last_bit();
void __bitmap_equal(), __bitmap_complement(), __bitmap_shift_right(), __bitmap_shift_left();
void __bitmap_and(), __bitmap_xor(), __bitmap_replace(), __bitmap_subset(), __bitmap_set();
void cordic_calc_iq(), gcd(), int_pow(), int_sqrt(), rational_best_approximation();
void reciprocal_value(), polynomial_calc(), __sw_hweight64(), LZ4_decompress_safe();
void lcm(), __bitmap_andnot(), __bitmap_intersects(), crc_ccitt_false(), siphash_4u64(),
    crc8_populate_lsb();
int LZ4_compress_default();

static _Alignas(64) char zeros[1024], aes[512], arc4[1100], des[128], des3[384], poly1305[64];
static char encoded[1024], digits[401], packed[2048];
static _Alignas(64) char work[1 << 15];
static uint16_t wide[TEXT_LENGTH + 1], same_wide[TEXT_LENGTH + 1];
static int packed_size;
static const long polynomial[] = {1, 3,     18322, 10000, 10000, 2,     2343, 10000, 10,
                                  1, 87018, 10000, 10,    0,     39269, 1,    1};

#define UUID "c33f4995-3701-450e-9fbf-206a2e98e576"

CASE(crc_ccitt, "600 len=600", 0, noise, 600L)
CASE(crc_ccitt_false, "256 len=256", 0, noise, 256L)
CASE(crc_itu_t, "500 len=500", 0, noise, 500L)
CASE(crc16, "700 len=700", 0, noise, 700L)
CASE(crc4, "60 bits=60", 0, 0x123456789abcdefL, 60)
CASE(crc7_be, "300 len=300", 0, noise, 300L)
CASE(crc8, "400 nbytes=400", ramp, noise, 400L, 0)
CASE(crc8_populate_msb, "256", output, 7)
CASE(crc8_populate_lsb, "256", output, 0x8c)
CASE(__siphash_unaligned, "1000 len=1000", noise, 1000L, ramp)
CASE(siphash_2u64, "2", 1L, 2L, ramp)
CASE(__hsiphash_unaligned, "256 len=256", noise, 256L, ramp)
CASE(siphash_4u64, "4", 1L, 2L, 3L, 4L, ramp)
CASE(hsiphash_3u32, "3", 1, 2, 3, ramp)

CASE(aes_expandkey, "16 key_len=16", output, noise, 16)
CASE(aes_encrypt, "16 ctx->key_length=16", aes, output, noise)
CASE(aes_decrypt, "16 ctx->key_length=16", aes, output, noise)
CASE(arc4_crypt, "64 len=64", arc4, output, noise, 64)
CASE(blake2s_compress_generic, "8 nblocks=8", output, noise, 8L, 64)
CASE(chacha_block_generic, "20 nrounds=20", ramp + 4096, output, 20)
CASE(hchacha_block_generic, "12 nrounds=12", noise, output, 12)
CASE(des_expand_key, "8 keylen=8", des, noise, 8)
CASE(des_encrypt, "8", des, output, noise)
CASE(des_decrypt, "8", des, output, noise)
CASE(des3_ede_expand_key, "24 keylen=24", des3, noise, 24)
CASE(des3_ede_encrypt, "8", des3, output, noise)
CASE(__crypto_memneq, "512 size=512", noise, ramp, 512L)
CASE(__crypto_xor, "900 len=900", output, noise, ramp, 900)
CASE(poly1305_core_blocks, "64 nblocks=64", (long[3]){0}, poly1305, noise, 64, 1)
CASE(poly1305_core_emit, "16", poly1305, noise, output)
CASE(poly1305_core_setkey, "16", poly1305, noise)
CASE(sha1_transform, "64", output, noise, output + 64)
CASE(sha256, "1000 len=1000", noise, 1000, output)

CASE(base64_encode, "600 srclen=600", noise, 600, output)
CASE(base64_decode, "400 srclen=400", encoded, 400, output)
CASE(hex2bin, "200 count=200", output, digits, 200L)
CASE(bin2hex, "300 count=300", output, noise, 300L)
CASE(hex_dump_to_buffer, "32 len=32 rowsize=32 groupsize=1 linebuflen=200 ascii=0", noise, 32L, 32,
     1, output, 200L, 0)
CASE(ucs2_utf8size, "200", wide)
CASE(ucs2_as_utf8, "200 maxlength=200", output, wide, 200L)
CASE(packing, "6 startbit=50 endbit=3 pbuflen=8 op=1 quirks=0", noise, output, 50, 3, 8L, 1, 0)
CASE(LZ4_compress_default, "1024 inputSize=1024 maxOutputSize=2048", ramp, output, 1024, 2048, work)
CASE(LZ4_decompress_safe, "1024 maxDecompressedSize=1024", packed, output, packed_size, 1024)

CASE(ucs2_strnlen, "200 maxlength=200", wide, 200L)
CASE(ucs2_strncmp, "150 len=150", wide, same_wide, 150L)
CASE(glob_match, "200", text, same_text)
CASE(_parse_integer, "15 base=10", "123456789012345", 10, output)
CASE(kstrtoull, "12 base=16", "12345abcdef0", 16, output)
CASE(kstrtoint, "7 base=10", "1234567", 10, output)
CASE(kstrtou16, "5 base=10", "12345", 10, output)
CASE(mac_pton, "17", "00:1b:44:11:3a:b7", output)
CASE(uuid_is_valid, "36", UUID)
CASE(uuid_parse, "36", UUID, output)

CASE(_find_first_bit, "4096 size=4096", zeros, 4096L)
CASE(_find_first_and_bit, "4096 size=4096", zeros, noise, 4096L)
CASE(_find_next_bit, "8000 nbits=8000 start=10", zeros, 8000L, 10L)
CASE(_find_last_bit, "6000 size=6000", zeros, 6000L)
CASE(__bitmap_equal, "1600 bits=1600", text, same_text, 1600)
CASE(__bitmap_complement, "8192 bits=8192", output, noise, 8192)
CASE(__bitmap_shift_right, "4096 shift=70 nbits=4096", output, noise, 70, 4096)
CASE(__bitmap_shift_left, "4096 shift=5 nbits=4096", output, noise, 5, 4096)
CASE(__bitmap_and, "8000 bits=8000", output, noise, ramp, 8000)
CASE(__bitmap_or, "2048 bits=2048", output, noise, ramp, 2048)
CASE(__bitmap_xor, "4096 bits=4096", output, noise, ramp, 4096)
CASE(__bitmap_replace, "4096 nbits=4096", output, noise, ramp, noise + 1024, 4096)
CASE(__bitmap_subset, "5000 bits=5000", zeros, noise, 5000)
CASE(__bitmap_andnot, "6400 bits=6400", output, noise, ramp, 6400)
CASE(__bitmap_intersects, "7000 bits=7000", zeros, noise, 7000)
CASE(__bitmap_set, "4000 start=10 len=4000", output + 4096, 10, 4000)
CASE(cordic_calc_iq, "18", 35)
CASE(gcd, "1000000", 982451L, 567123L)
CASE(int_pow, "37 exp=37", 3L, 37)
CASE(int_sqrt, "1000000000 x=1000000000", 1000000000L)
CASE(rational_best_approximation, "1000 max_numerator=1000 max_denominator=1000", 31415926L,
     10000000L, 1000L, 1000L, output, output + 8)
CASE(reciprocal_value, "1", 12345)
CASE(polynomial_calc, "4", polynomial, 700L)
CASE(lcm, "1000", 840L, 612L)
CASE(__sw_hweight64, "1", 0x123456789abcdefL)

__attribute__((constructor)) static void prepare_inputs(void)
{
    aes_expandkey(aes, noise, 16);
    arc4_setkey(arc4, noise, 16);
    des_expand_key(des, noise, 8);
    des3_ede_expand_key(des3, noise, 24);
    poly1305_core_setkey(poly1305, noise);
    base64_encode(noise, 300, encoded);
    bin2hex(digits, noise, 200L);
    packed_size = LZ4_compress_default(ramp, packed, 1024, 2048, work);
    for (int i = 0; i < TEXT_LENGTH; i++)
        wide[i] = same_wide[i] = text[i];
}
