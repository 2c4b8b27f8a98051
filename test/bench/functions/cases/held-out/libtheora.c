/* Video, from Debian's source package libtheora. */
#include "../case.h"

void oc_idct8x8_c(), oc_enc_fdct8x8_c(), oc_frag_copy_c(), oc_frag_recon_intra_c();
void oc_frag_recon_inter_c(), oc_frag_recon_inter2_c(), oc_enc_frag_sub_c();
void oc_enc_frag_sub_128_c(), oc_enc_frag_sad_c(), oc_enc_frag_sad_thresh_c();
void oc_enc_frag_sad2_thresh_c(), oc_enc_frag_satd_thresh_c(), oc_enc_frag_satd2_thresh_c();
void oc_enc_frag_intra_satd_c(), oc_enc_frag_copy2_c(), oc_bexp64(), oc_blog64();

CASE(oc_idct8x8_c, "8 _last_zzi=64", output, 64)
CASE(oc_enc_fdct8x8_c, "8", output, ramp)
CASE(oc_frag_copy_c, "8", output, noise, 64)
CASE(oc_frag_recon_intra_c, "8", output, 64, ramp)
CASE(oc_frag_recon_inter_c, "8", output, noise, 64, ramp)
CASE(oc_frag_recon_inter2_c, "8", output, noise, noise + 8, 64, ramp)
CASE(oc_enc_frag_sub_c, "8", output, noise, ramp, 64)
CASE(oc_enc_frag_sub_128_c, "8", output, noise, 64)
CASE(oc_enc_frag_sad_c, "8", noise, ramp, 64)
CASE(oc_enc_frag_sad_thresh_c, "8", noise, ramp, 64, 1 << 20)
CASE(oc_enc_frag_sad2_thresh_c, "8", noise, ramp, ramp + 8, 64, 1 << 20)
CASE(oc_enc_frag_satd_thresh_c, "8", noise, ramp, 64, 1 << 20)
CASE(oc_enc_frag_satd2_thresh_c, "8", noise, ramp, ramp + 8, 64, 1 << 20)
CASE(oc_enc_frag_intra_satd_c, "8", noise, 64)
CASE(oc_enc_frag_copy2_c, "8", output, noise, ramp, 64)
CASE(oc_bexp64, "1", 0x1234567890abcdefL)
CASE(oc_blog64, "1", 123456789L)
