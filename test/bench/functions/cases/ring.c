/* Ciphers, curves and big numbers: the portable C in Debian's librust-ring-dev. */
#include "case.h"

#define NDEBUG
#include <crypto/curve25519/curve25519.c>
#include <crypto/fipsmodule/aes/aes_nohw.c>
#include <crypto/fipsmodule/bn/montgomery_inv.c>
#include <crypto/limbs/limbs.c>
#include <crypto/mem.c>
#include <crypto/poly1305/poly1305_vec.c>

static AES_KEY key;
static _Alignas(64) poly1305_state mac;
static fe element;
static ge_p3 point;
static ge_cached cached;

#define LIMBS(at) ((const Limb *)noise + (at))
#define RESULT ((void *)output)

CASE(poly1305_blocks, "1024 bytes=1024", poly1305_aligned_state(&mac), noise, 1024)
CASE(GFp_poly1305_init, "32", RESULT, noise)
CASE(aes_nohw_setup_key_128, "16", RESULT, noise)
CASE(aes_nohw_setup_key_256, "32", RESULT, noise)
CASE(aes_nohw_sub_bytes, "8", RESULT)
CASE(aes_nohw_mix_columns, "8", RESULT)
CASE(GFp_aes_nohw_encrypt, "10 key->rounds=10", noise, output, &key)
CASE(GFp_aes_nohw_ctr32_encrypt_blocks, "10 blocks=32 key->rounds=10", noise, output, 32, &key,
     ramp)
CASE(LIMBS_equal, "64 num_limbs=64", LIMBS(0), LIMBS(64), 64)
CASE(LIMBS_less_than, "48 num_limbs=48", LIMBS(0), LIMBS(64), 48)
CASE(LIMBS_add_mod, "32 num_limbs=32", RESULT, LIMBS(0), LIMBS(64), LIMBS(128), 32)
CASE(LIMBS_shl_mod, "32 num_limbs=32", RESULT, LIMBS(0), LIMBS(64), 32)
CASE(LIMBS_select_512_32, "16 num_limbs=16", RESULT, LIMBS(0), 16, 5)
CASE(GFp_limbs_mul_add_limb, "64 num_limbs=64", RESULT, LIMBS(0), 0, 64)
CASE(GFp_bn_neg_inv_mod_r_u64, "64", 0x123456789abcdef1)
CASE(GFp_memcmp, "700 len=700", noise, ramp, 700)
CASE(fe_mul_impl, "5", RESULT, element.v, point.X.v)
CASE(fe_sq_tt, "5", RESULT, &element)
CASE(fe_tobytes, "32", output, &element)
CASE(fe_pow22523, "5", RESULT, &element)
CASE(x25519_ge_add, "5", RESULT, &point, &cached)
CASE(ge_p3_dbl, "5", RESULT, &point)
CASE(table_select, "8", RESULT, 3, -5)
CASE(sc_muladd, "32", output, noise, noise + 32, noise + 64)
CASE(GFp_x25519_scalar_mult_generic_masked, "32", output, noise, ramp)

__attribute__((constructor)) static void set_keys(void)
{
    GFp_aes_nohw_set_encrypt_key(noise, 128, &key);
    GFp_poly1305_init(&mac, noise);
    GFp_poly1305_update(&mac, noise, 128);
    fe_frombytes(&element, noise);
    GFp_x25519_ge_scalarmult_base(&point, ramp);
    x25519_ge_p3_to_cached(&cached, &point);
}
