/* Hashes and random numbers, from Debian's librust-blake3-dev, libwyhash-dev and librandom123-dev.
 */
#include "case.h"

#define NDEBUG
#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <blake3_portable.c>
#define compress_pre compress_pre_sse2
#define round_fn round_fn_sse2
#include <blake3_sse2.c>
#include <wyhash/wyhash.h>

static const uint8_t *const inputs[] = {noise, noise + 1024, noise + 2048, noise + 3072};

#define KEY ((const uint32_t *)ramp)

CASE(blake3_compress_xof_portable, "64", KEY, noise, 64, 0, 0, output)
CASE(blake3_compress_xof_sse2, "64", KEY, noise, 64, 0, 0, output)
CASE(blake3_hash_many_portable, "8 num_inputs=4 blocks=8", inputs, 4, 8, KEY, 0, true, 0, 1, 2,
     output)
CASE(blake3_hash4_sse2, "16 blocks=16", inputs, 16, KEY, 0, true, 0, 1, 2, output)
CASE(wyhash, "2000 len=2000", noise, 2000, 1, _wyp)
CASE(philox2x64_R, "10 R=10", 10, (philox2x64_ctr_t){{1, 2}}, (philox2x64_key_t){{3}})
CASE(philox4x32_R, "10 R=10", 10, (philox4x32_ctr_t){{1, 2, 3, 4}}, (philox4x32_key_t){{5, 6}})
CASE(threefry2x32_R, "20 Nrounds=20", 20, (threefry2x32_ctr_t){{1, 2}},
     (threefry2x32_key_t){{3, 4}})
CASE(threefry4x32_R, "20 Nrounds=20", 20, (threefry4x32_ctr_t){{1, 2, 3, 4}},
     (threefry4x32_key_t){{5, 6, 7, 8}})
