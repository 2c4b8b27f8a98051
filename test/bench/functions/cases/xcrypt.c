/* Hashes and ciphers, from Debian's libxcrypt-source. */
#include "case.h"

#include <assert.h>
#include <stdbool.h>
#include <sys/types.h>

/* What the library's crypt-port.h would define. */
#define _CRYPT_PORT_H 1
#define INCLUDE_descrypt 1
#define INCLUDE_nt 1
#define INCLUDE_scrypt 1
#define INCLUDE_sha512crypt 1
#define MIN_SIZE(size) static size

#include "alg-des-tables.c"
#include "alg-des.c"
#include "alg-md4.c"
#include "alg-sha256.c"
#define PAD PAD_512
#undef Ch
#undef Maj
#undef ROTR
#undef SHR
#define K K_512
#include "alg-sha512.c"

static struct des_ctx des;
static MD4_CTX md4;

CASE(des_set_key, "8", &des, noise)
CASE(des_set_salt, "24", &(struct des_ctx){0}, 0x5a5a5a)
CASE(des_crypt_block, "4 count=4", &des, output, noise, 4, false)
CASE(MD4_Update, "1024 size=1024", &md4, noise, 1024)
CASE(libcperciva_SHA256_Buf, "1000 len=1000", noise, 1000, output)
CASE(libcperciva_SHA256_Update, "2048 len=2048", &(SHA256_CTX){0}, noise, 2048)
CASE(libcperciva_HMAC_SHA256_Buf, "600 Klen=32 len=600", ramp, 32, noise, 600, output)
CASE(SHA512_Transform, "128", (uint64_t *)output, noise)
CASE(libcperciva_SHA512_Update, "2048 len=2048", &(SHA512_CTX){0}, noise, 2048)
CASE(libcperciva_SHA512_Buf, "1000 len=1000", noise, 1000, output)
