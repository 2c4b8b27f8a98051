/* Linear algebra, statistics, polynomials and special functions, from Debian's source package gsl.
 */
#include "../case.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_complex_math.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_poly.h>
#include <gsl/gsl_sf.h>
#include <gsl/gsl_statistics.h>

enum { COUNT = 1024 };
static _Alignas(64) double xs[COUNT + 40], ys[COUNT + 80], results[COUNT + 120], nodes[32];
static gsl_sf_result result;

CASE(cblas_ddot, "500 N=500 incX=1 incY=1", 500, xs, 1, ys, 1)
CASE(cblas_daxpy, "500 N=500 incX=1 incY=1", 500, 0.5, xs, 1, results, 1)
CASE(cblas_dasum, "500 N=500 incX=1", 500, xs, 1)
CASE(cblas_dnrm2, "200 N=200 incX=1", 200, xs, 1)
CASE(cblas_dscal, "500 N=500 incX=1", 500, -1, results, 1)
CASE(cblas_dcopy, "500 N=500 incX=1 incY=1", 500, xs, 1, results, 1)
CASE(cblas_drot, "200 N=200 incX=1 incY=1", 200, results, 1, results + 300, 1, 0.6, 0.8)
CASE(cblas_idamax, "500 N=500 incX=1", 500, xs, 1)
CASE(cblas_sdot, "1000 N=1000 incX=1 incY=1", 1000, reals, 1, reals + 1000, 1)
CASE(cblas_zdotu_sub, "200 N=200 incX=1 incY=1", 200, xs, 1, ys, 1, results)
CASE(cblas_dgemv, "24 order=101 TransA=111 M=24 N=24 lda=24", CblasRowMajor, CblasNoTrans, 24, 24,
     1.5, xs, 24, ys, 1, 0.5, results, 1)
CASE(cblas_dger, "24 order=101 M=24 N=24 incX=1 incY=1 lda=24", CblasRowMajor, 24, 24, 1.5, xs, 1,
     ys, 1, results, 24)
CASE(cblas_dgemm, "16 Order=101 TransA=111 TransB=111 M=16 N=16 K=16 lda=16 ldb=16 ldc=16",
     CblasRowMajor, CblasNoTrans, CblasNoTrans, 16, 16, 16, 1.5, xs, 16, ys, 16, 0.5, results, 16)
CASE(cblas_dsymv, "24 order=101 Uplo=121 N=24 lda=24", CblasRowMajor, CblasUpper, 24, 1.5, xs, 24,
     ys, 1, 0.5, results, 1)

CASE(gsl_stats_mean, "200 size=200", xs, 1, 200)
CASE(gsl_stats_variance, "200 n=200", xs, 1, 200)
CASE(gsl_stats_absdev, "200 n=200", xs, 1, 200)
CASE(gsl_stats_kurtosis, "200 n=200", xs, 1, 200)
CASE(gsl_stats_correlation, "200 n=200", xs, 1, ys, 1, 200)
CASE(gsl_stats_lag1_autocorrelation, "200 n=200", xs, 1, 200)
CASE(gsl_stats_max, "500 n=500", xs, 1, 500)
CASE(gsl_stats_minmax, "500 n=500", results, results + 1, xs, 1, 500)

CASE(gsl_poly_eval, "20 len=20", xs, 20, 0.7)
CASE(gsl_poly_complex_eval, "20 len=20", xs, 20, (gsl_complex){{0.3, 0.6}})
CASE(gsl_poly_eval_derivs, "12 lenc=12 lenres=4", xs, 12, 0.7, results, 4)
CASE(gsl_poly_dd_init, "16 size=16", results, nodes, ys, 16)
CASE(gsl_poly_dd_eval, "16 size=16", xs, nodes, 16, 0.7)
CASE(gsl_poly_dd_taylor, "16 size=16", results, 0.7, xs, nodes, 16, results + 64)
CASE(gsl_poly_solve_quadratic, "1", 1, -3.5, 2, results, results + 1)
CASE(gsl_poly_solve_cubic, "1", -6.5, 11, -6, results, results + 1, results + 2)

CASE(gsl_fft_complex_radix2_forward, "128 n=128", results, 1, 128)
CASE(gsl_fft_real_radix2_transform, "256 n=256", results, 1, 256)
CASE(gsl_complex_div, "1", (gsl_complex){{0.3, 0.6}}, (gsl_complex){{1.3, 2.6}})
CASE(gsl_complex_sqrt, "1", (gsl_complex){{0.3, 0.6}})
CASE(gsl_complex_exp, "1", (gsl_complex){{0.3, 0.6}})
CASE(gsl_hypot3, "1", 0.3, 0.6, 1.7)
CASE(gsl_pow_int, "27 n=27", 1.1, 27)
CASE(gsl_sf_bessel_J0_e, "1", 2.7, &result)
CASE(gsl_sf_erfc_e, "1", 0.7, &result)
CASE(gsl_sf_legendre_Pl_array, "30 lmax=30", 30, 0.7, results)
CASE(gsl_sf_gegenpoly_array, "30 nmax=30", 30, 1.5, 0.7, results)
CASE(gsl_sf_hermite_array, "30 nmax=30", 30, 0.7, results)
CASE(gsl_sf_debye_1_e, "1", 2.7, &result)
CASE(gsl_sf_dawson_e, "1", 0.7, &result)
CASE(gsl_sf_sin_e, "1", 2.7, &result)
CASE(gsl_sf_log_1plusx_e, "1", 0.3, &result)
CASE(gsl_sf_exprel_e, "1", 0.7, &result)

__attribute__((constructor)) static void prepare_inputs(void)
{
    for (int i = 0; i < COUNT; i++) {
        xs[i] = reals[i];
        ys[i] = reals[COUNT + i];
        nodes[i % 32] = i % 32;
    }
}
