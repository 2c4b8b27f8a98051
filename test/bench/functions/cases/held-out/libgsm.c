/* Speech, from Debian's source package libgsm. */
#include "../case.h"

#include <private.h>

#include <gsm.h>

static struct gsm_state state = {.nrp = 40};
static word speech[320], scratch[320], ratios[8], codes[13], lag, gain, grid, peak;
static gsm_frame frame;

CASE(Gsm_Preprocess, "160", &state, speech, scratch)
CASE(Gsm_LPC_Analysis, "160", &state, speech, ratios)
CASE(Gsm_Short_Term_Analysis_Filter, "160", &state, ratios, scratch)
CASE(Gsm_Short_Term_Synthesis_Filter, "160", &state, ratios, speech, scratch)
CASE(Gsm_Long_Term_Predictor, "40", &state, speech, speech + 200, scratch, scratch + 64, &lag,
     &gain)
CASE(Gsm_Long_Term_Synthesis_Filtering, "40", &state, 60, 2, speech, scratch + 160)
CASE(Gsm_RPE_Encoding, "40", &state, speech + 200, &peak, &grid, codes)
CASE(Gsm_RPE_Decoding, "40", &state, 20, 1, codes, scratch)
CASE(gsm_encode, "160", &state, speech, output)
CASE(gsm_decode, "160", &state, frame, scratch)
CASE(gsm_explode, "33", &state, frame, scratch)
CASE(gsm_div, "15", 1234, 23456)

__attribute__((constructor)) static void prepare_inputs(void)
{
    for (int i = 0; i < 320; i++)
        speech[i] = (word)(8000 * reals[i]);
    gsm_encode(&state, speech, frame);
}
