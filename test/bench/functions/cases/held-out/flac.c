/* Lossless audio, from Debian's source package flac. */
#include "../case.h"

#include <private/crc.h>
#include <private/fixed.h>
#include <private/lpc.h>
#include <private/window.h>

enum { SAMPLES = 512, HISTORY = 32 };
static int32_t samples[HISTORY + SAMPLES], residual[HISTORY + SAMPLES];
static const int32_t weights[HISTORY] = {900, -400, 120, -30, 20, -10, 5, -2, 1, 1, -1, 1};
static double correlation[HISTORY + 1], errors[HISTORY];
static float coefficients[HISTORY][FLAC__MAX_LPC_ORDER];

#define IN (samples + HISTORY)
#define OUT (residual + HISTORY)

CASE(FLAC__crc8, "200 len=200", noise, 200)
CASE(FLAC__crc16, "1000 len=1000", noise, 1000)
CASE(FLAC__crc16_update_words32, "200 len=200", (uint32_t *)noise, 200, 0)
CASE(FLAC__crc16_update_words64, "100 len=100", (uint64_t *)noise, 100, 0)
CASE(FLAC__fixed_compute_best_predictor, "512 data_len=512", IN, 512, real_output)
CASE(FLAC__fixed_compute_best_predictor_wide, "512 data_len=512", IN, 512, real_output)
CASE(FLAC__fixed_compute_residual, "512 data_len=512 order=2", IN, 512, 2, OUT)
CASE(FLAC__fixed_compute_residual_wide, "512 data_len=512 order=4", IN, 512, 4, OUT)
CASE(FLAC__fixed_restore_signal, "512 data_len=512 order=2", IN, 512, 2, OUT)
CASE(FLAC__fixed_restore_signal_wide, "512 data_len=512 order=3", IN, 512, 3, OUT)
CASE(FLAC__lpc_window_data, "512 data_len=512", IN, reals, real_output, 512)
CASE(FLAC__lpc_compute_autocorrelation, "512 data_len=512 lag=9", reals, 512, 9, (double *)output)
CASE(FLAC__lpc_compute_lp_coefficients, "12", correlation, &(uint32_t){12}, coefficients, errors)
CASE(FLAC__lpc_quantize_coefficients, "12 order=12 precision=12", reals, 12, 12, OUT, &(int){0})
CASE(FLAC__lpc_compute_residual_from_qlp_coefficients, "512 data_len=512 order=8", IN, 512, weights,
     8, 10, OUT)
CASE(FLAC__lpc_compute_residual_from_qlp_coefficients_wide, "512 data_len=512 order=12", IN, 512,
     weights, 12, 10, OUT)
CASE(FLAC__lpc_restore_signal, "512 data_len=512 order=8", IN, 512, weights, 8, 10, OUT)
CASE(FLAC__lpc_restore_signal_wide, "512 data_len=512 order=4", IN, 512, weights, 4, 10, OUT)
CASE(FLAC__lpc_compute_best_order, "12 max_order=12", errors, 12, 512, 12)
CASE(FLAC__window_bartlett, "256 L=256", real_output, 256)
CASE(FLAC__window_connes, "256 L=256", real_output, 256)
CASE(FLAC__window_gauss, "256 L=256", real_output, 256, 0.3F)
CASE(FLAC__window_hann, "256 L=256", real_output, 256)
CASE(FLAC__window_welch, "256 L=256", real_output, 256)

__attribute__((constructor)) static void prepare_inputs(void)
{
    for (int i = 0; i < HISTORY + SAMPLES; i++)
        samples[i] = 64 * ramp[i] + noise[i];
    FLAC__lpc_compute_autocorrelation(reals, SAMPLES, 13, correlation);
    FLAC__lpc_compute_lp_coefficients(correlation, &(uint32_t){12}, coefficients, errors);
}
