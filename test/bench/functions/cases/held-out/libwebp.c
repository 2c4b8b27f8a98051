/* Images, from Debian's source package libwebp. */
#include "../case.h"

#include <src/dsp/alpha_processing.c>
#include <src/dsp/dec.c>
#include <src/dsp/dec_clip_tables.c>
#include <src/dsp/filters.c>
#include <src/dsp/ssim.c>

#include <src/dsp/lossless.h>

#define PIXELS (uint32_t *)noise
#define NEW_PIXELS (uint32_t *)output
#define BLOCK (output + 1024)

void VP8LCollectColorRedTransforms_C(const uint32_t *, int, int, int, int, int *);

static const VP8LMultipliers multipliers = {3, 250, 17};

CASE(VP8LAddGreenToBlueAndRed_C, "256 num_pixels=256", PIXELS, 256, NEW_PIXELS)
CASE(VP8LTransformColorInverse_C, "256 num_pixels=256", &multipliers, PIXELS, 256, NEW_PIXELS)
CASE(VP8LConvertBGRAToRGB_C, "256 num_pixels=256", PIXELS, 256, output)
CASE(VP8LConvertBGRAToRGBA_C, "256 num_pixels=256", PIXELS, 256, output)
CASE(VP8LConvertBGRAToRGBA4444_C, "256 num_pixels=256", PIXELS, 256, output)
CASE(VP8LConvertBGRAToRGB565_C, "256 num_pixels=256", PIXELS, 256, output)
CASE(VP8LSubtractGreenFromBlueAndRed_C, "256 num_pixels=256", NEW_PIXELS, 256)
CASE(VP8LTransformColor_C, "256 num_pixels=256", &multipliers, NEW_PIXELS, 256)
CASE(VP8LCollectColorRedTransforms_C, "16 tile_width=32 tile_height=16", PIXELS, 64, 32, 16, 3,
     (int *)output)
CASE(VP8LCollectColorBlueTransforms_C, "16 tile_width=32 tile_height=16", PIXELS, 64, 32, 16, 3, 5,
     (int *)output)
CASE(VP8LBundleColorMap_C, "512 width=512 xbits=2", ramp, 512, 2, NEW_PIXELS)
CASE(VP8LPredictor11_C, "1", PIXELS, PIXELS + 8)
CASE(VP8LPredictor12_C, "1", PIXELS, PIXELS + 8)

CASE(WebPMultARGBRow_C, "256 width=256 inverse=0", (uint32_t *)(noise + 4096), 256, 0)
CASE(WebPMultRow_C, "256 width=256 inverse=1", output, noise, 256, 1)
CASE(ApplyAlphaMultiply_C, "16 alpha_first=0 w=32 h=16", ramp + 4096, 0, 32, 16, 128)
CASE(ApplyAlphaMultiply_16b_C, "16 w=32 h=16", ramp + 6144, 32, 16, 64)
CASE(DispatchAlpha_C, "16 width=48 height=16", noise, 64, 48, 16, output, 256)
CASE(DispatchAlphaToGreen_C, "16 width=48 height=16", noise, 64, 48, 16, NEW_PIXELS, 64)
CASE(ExtractAlpha_C, "16 width=48 height=16", noise, 256, 48, 16, output, 64)
CASE(ExtractGreen_C, "500 size=500", PIXELS, output, 500)
CASE(PackRGB_C, "300 len=300 step=3", noise, noise + 1, noise + 2, 300, 3, NEW_PIXELS)

CASE(HorizontalFilter_C, "16 width=100 height=16", noise, 100, 16, 128, output)
CASE(VerticalFilter_C, "16 width=100 height=16", noise, 100, 16, 128, output)
CASE(GradientFilter_C, "16 width=100 height=16", ramp, 100, 16, 128, output)
CASE(HorizontalUnfilter_C, "500 width=500", ramp, noise, output, 500)
CASE(VerticalUnfilter_C, "500 width=500", ramp, noise, output, 500)
CASE(GradientUnfilter_C, "500 width=500", ramp, noise, output, 500)

CASE(TransformOne_C, "4", (int16_t *)ramp, BLOCK)
CASE(TransformAC3_C, "4", (int16_t *)ramp, BLOCK)
CASE(TransformDC_C, "4", (int16_t *)ramp, BLOCK)
CASE(TransformWHT_C, "4", (int16_t *)ramp, (int16_t *)output)
CASE(TM4_C, "4", BLOCK)
CASE(TM16_C, "16", BLOCK)
CASE(DC16_C, "16", BLOCK)
CASE(HE16_C, "16", BLOCK)
CASE(RD4_C, "4", BLOCK)
CASE(VL4_C, "4", BLOCK)
CASE(DC8uv_C, "8", BLOCK)
CASE(SimpleVFilter16_C, "16", ramp + 1024, 32, 20)
CASE(VFilter16_C, "16", ramp + 2048, 32, 20, 10, 2)
CASE(HFilter16i_C, "16", ramp + 3072, 32, 20, 10, 2)
CASE(DitherCombine8x8_C, "8", noise, output, 32)

CASE(SSIMGet_C, "7", noise, 64, ramp, 64)
CASE(AccumulateSSE_C, "1000 len=1000", noise, ramp, 1000)
