/* Signal processing: the portable kernels in Debian's libvolk2-dev. */
#include "case.h"

#include <math.h>
#include <volk/volk_common.h>
#include <volk/volk_complex.h>

#define LV_HAVE_GENERIC 1
#include <volk/volk_16i_32fc_dot_prod_32fc.h>
#include <volk/volk_16i_max_star_horizontal_16i.h>
#include <volk/volk_16i_x4_quad_max_star_16i.h>
#include <volk/volk_16ic_magnitude_16i.h>
#include <volk/volk_16ic_x2_dot_prod_16ic.h>
#include <volk/volk_16ic_x2_multiply_16ic.h>
#include <volk/volk_32f_accumulator_s32f.h>
#include <volk/volk_32f_binary_slicer_8i.h>
#include <volk/volk_32f_index_max_32u.h>
#include <volk/volk_32f_invsqrt_32f.h>
#include <volk/volk_32f_log2_32f.h>
#include <volk/volk_32f_s32f_32f_fm_detect_32f.h>
#include <volk/volk_32f_s32f_calc_spectral_noise_floor_32f.h>
#include <volk/volk_32f_s32f_convert_16i.h>
#include <volk/volk_32f_s32f_stddev_32f.h>
#include <volk/volk_32f_stddev_and_mean_32f_x2.h>
#include <volk/volk_32f_tanh_32f.h>
#include <volk/volk_32f_x2_divide_32f.h>
#include <volk/volk_32f_x3_sum_of_poly_32f.h>
#include <volk/volk_32fc_magnitude_32f.h>
#include <volk/volk_32fc_s32f_atan2_32f.h>
#include <volk/volk_32fc_s32fc_x2_rotator_32fc.h>
#include <volk/volk_32fc_x2_divide_32fc.h>
#include <volk/volk_32fc_x2_square_dist_32f.h>
#include <volk/volk_32u_reverse_32u.h>
#include <volk/volk_8ic_x2_multiply_conjugate_16ic.h>

static float positives[FLOATS / 8];

#define IN ((void *)noise)
#define OUT ((void *)output)
#define REALS(at) ((void *)(reals + (at)))

CASE(volk_16i_32fc_dot_prod_32fc_generic, "400 num_points=400", OUT, IN, REALS(0), 400)
CASE(volk_16i_max_star_horizontal_16i_generic, "600 num_points=600", OUT, IN, 600)
CASE(volk_16i_x4_quad_max_star_16i_generic, "300 num_points=300", OUT, IN, IN + 1024, IN + 2048,
     IN + 3072, 300)
CASE(volk_16ic_magnitude_16i_generic, "200 num_points=200", OUT, IN, 200)
CASE(volk_16ic_x2_dot_prod_16ic_generic, "300 num_points=300", OUT, IN, IN + 2048, 300)
CASE(volk_16ic_x2_multiply_16ic_generic, "256 num_points=256", OUT, IN, IN + 2048, 256)
CASE(volk_32f_accumulator_s32f_generic, "1000 num_points=1000", OUT, REALS(0), 1000)
CASE(volk_32f_binary_slicer_8i_generic, "800 num_points=800", OUT, REALS(0), 800)
CASE(volk_32f_index_max_32u_generic, "500 num_points=500", OUT, REALS(0), 500)
CASE(volk_32f_invsqrt_32f_generic, "400 num_points=400", OUT, positives, 400)
CASE(volk_32f_log2_32f_generic, "100 num_points=100", OUT, positives, 100)
CASE(volk_32f_s32f_32f_fm_detect_32f_generic, "300 num_points=300", OUT, REALS(0), 0.75F,
     &(float){0}, 300)
CASE(volk_32f_s32f_calc_spectral_noise_floor_32f_generic, "400 num_points=400", OUT, REALS(0), 0.1F,
     400)
CASE(volk_32f_s32f_convert_16i_generic, "300 num_points=300", OUT, REALS(0), 1000, 300)
CASE(volk_32f_s32f_stddev_32f_generic, "600 num_points=600", OUT, REALS(0), 0, 600)
CASE(volk_32f_stddev_and_mean_32f_x2_generic, "400 num_points=400", OUT, real_output, REALS(0), 400)
CASE(volk_32f_tanh_32f_series, "200 num_points=200", OUT, REALS(0), 200)
CASE(volk_32f_x2_divide_32f_generic, "500 num_points=500", OUT, REALS(0), positives, 500)
CASE(volk_32f_x3_sum_of_poly_32f_generic, "400 num_points=400", OUT, REALS(0), REALS(1024),
     REALS(2048), 400)
CASE(volk_32fc_magnitude_32f_generic, "300 num_points=300", OUT, REALS(0), 300)
CASE(volk_32fc_s32f_atan2_32f_generic, "80 num_points=80", OUT, REALS(0), 2, 80)
CASE(volk_32fc_s32fc_x2_rotator_32fc_generic, "300 num_points=300", OUT, REALS(0),
     lv_cmake(0.6F, 0.8F), &(lv_32fc_t){1}, 300)
CASE(volk_32fc_x2_divide_32fc_generic, "150 num_points=150", OUT, REALS(0), REALS(1024), 150)
CASE(volk_32fc_x2_square_dist_32f_generic, "400 num_points=400", OUT, REALS(0), REALS(1024), 400)
CASE(volk_32u_reverse_32u_lut, "500 num_points=500", OUT, IN, 500)
CASE(volk_32u_reverse_32u_1972magic, "200 num_points=200", OUT, IN, 200)
CASE(volk_32u_reverse_32u_bintree_permute_top_down, "400 num_points=400", OUT, IN, 400)
CASE(volk_8ic_x2_multiply_conjugate_16ic_generic, "400 num_points=400", OUT, IN, IN + 2048, 400)

__attribute__((constructor)) static void fill_positives(void)
{
    for (int i = 0; i < FLOATS / 8; i++)
        positives[i] = reals[i] + 1;
}
