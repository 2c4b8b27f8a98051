/* ELF objects, libraries and archives, with their DWARF. */
#include "input_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input(data, size, KIND_OBJECT);
    fuzz_input(data, size, KIND_LINKED);
    fuzz_input(data, size, KIND_ARCHIVE);
    return 0;
}
