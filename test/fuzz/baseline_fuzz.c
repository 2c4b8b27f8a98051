/* Baselines, and the records in them. */
#include "input_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input(data, size, KIND_BASELINE);
    return 0;
}
