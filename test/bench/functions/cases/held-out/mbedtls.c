/* Ciphers, digests and ASN.1, from Debian's source package mbedtls. */
#include "../case.h"

#include <mbedtls/aria.h>
#include <mbedtls/asn1.h>
#include <mbedtls/base64.h>
#include <mbedtls/blowfish.h>
#include <mbedtls/camellia.h>
#include <mbedtls/chacha20.h>
#include <mbedtls/md4.h>
#include <mbedtls/poly1305.h>
#include <mbedtls/ripemd160.h>
#include <mbedtls/sha512.h>
#include <mbedtls/xtea.h>

void mbedtls_ct_memcmp(), mbedtls_ct_memcpy_if_eq(), mbedtls_ct_memcpy_offset();
void mbedtls_ct_mpi_uint_cond_assign();

static mbedtls_aria_context aria, new_aria;
static mbedtls_blowfish_context blowfish;
static mbedtls_camellia_context camellia, new_camellia;
static mbedtls_md4_context md4;
static mbedtls_ripemd160_context ripemd160;
static mbedtls_sha512_context sha512;
static mbedtls_xtea_context xtea, new_xtea;
static unsigned char vector[16], stream[16], encoded[512];
static unsigned char integer[] = {2, 3, 1, 2, 3}, algorithm[] = {0x30, 7, 6, 3, 1, 2, 3, 5, 0};
static size_t size;

CASE(mbedtls_aria_setkey_enc, "16 keybits=128", &new_aria, noise, 128)
CASE(mbedtls_aria_setkey_dec, "16 keybits=128", &new_aria, noise, 128)
CASE(mbedtls_aria_crypt_ecb, "12 ctx->nr=12", &aria, noise, output)
CASE(mbedtls_aria_crypt_cbc, "12 mode=1 length=256", &aria, 1, 256, vector, noise, output)
CASE(mbedtls_aria_crypt_ctr, "12 length=256", &aria, 256, &size, vector, stream, noise, output)
CASE(mbedtls_camellia_setkey_enc, "16 keybits=128", &new_camellia, noise, 128)
CASE(mbedtls_camellia_setkey_dec, "16 keybits=128", &new_camellia, noise, 128)
CASE(mbedtls_camellia_crypt_ecb, "3 ctx->nr=3", &camellia, 1, noise, output)
CASE(mbedtls_camellia_crypt_cbc, "3 mode=1 length=256", &camellia, 1, 256, vector, noise, output)
CASE(mbedtls_camellia_crypt_cfb128, "3 mode=1 length=256", &camellia, 1, 256, &size, vector, noise,
     output)
CASE(mbedtls_blowfish_crypt_ecb, "8 mode=1", &blowfish, 1, noise, output)
CASE(mbedtls_blowfish_crypt_cbc, "256 mode=0 length=256", &blowfish, 0, 256, vector, noise, output)
CASE(mbedtls_blowfish_crypt_ctr, "256 length=256", &blowfish, 256, &size, vector, stream, noise,
     output)
CASE(mbedtls_xtea_setup, "16", &new_xtea, noise)
CASE(mbedtls_xtea_crypt_ecb, "8 mode=1", &xtea, 1, noise, output)
CASE(mbedtls_xtea_crypt_cbc, "128 mode=1 length=128", &xtea, 1, 128, vector, noise, output)
CASE(mbedtls_chacha20_crypt, "1024 data_len=1024", noise, ramp, 0, 1024, noise, output)
CASE(mbedtls_poly1305_mac, "1024 ilen=1024", ramp, noise, 1024, output)

CASE(mbedtls_internal_ripemd160_process, "64", &ripemd160, noise)
CASE(mbedtls_ripemd160_ret, "1000 ilen=1000", noise, 1000, output)
CASE(mbedtls_internal_sha512_process, "128", &sha512, noise)
CASE(mbedtls_sha512_ret, "2000 ilen=2000", noise, 2000, output, 0)
CASE(mbedtls_internal_md4_process, "64", &md4, noise)
CASE(mbedtls_md4_ret, "1500 ilen=1500", noise, 1500, output)

CASE(mbedtls_ct_memcmp, "200 n=200", noise, ramp, 200L)
CASE(mbedtls_ct_memcpy_if_eq, "300 len=300", output, noise, 300L, 1L, 1L)
CASE(mbedtls_ct_memcpy_offset, "32 offset_min=0 offset_max=20 len=32", output, noise, 7L, 0L, 20L,
     32L)
CASE(mbedtls_ct_mpi_uint_cond_assign, "64 n=64", 64L, output, noise, 1)

CASE(mbedtls_base64_encode, "300 dlen=512 slen=300", output, 512, &(size_t){0}, noise, 300)
CASE(mbedtls_base64_decode, "400 dlen=512 slen=400", output, 512, &(size_t){0}, encoded, 400)
CASE(mbedtls_asn1_get_int, "3", &(unsigned char *){integer}, integer + 5, (int *)output)
CASE(mbedtls_asn1_get_alg, "9", &(unsigned char *){algorithm}, algorithm + 9, (void *)output,
     (void *)(output + 64))

__attribute__((constructor)) static void prepare_inputs(void)
{
    mbedtls_aria_setkey_enc(&aria, noise, 128);
    mbedtls_blowfish_setkey(&blowfish, noise, 128);
    mbedtls_camellia_setkey_enc(&camellia, noise, 128);
    mbedtls_xtea_setup(&xtea, noise);
    mbedtls_base64_encode(encoded, sizeof encoded, &(size_t){0}, noise, 300);
}
