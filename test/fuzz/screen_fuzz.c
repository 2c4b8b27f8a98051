/* Reads any bytes as a block to time, without running it. What passes must stay within itself. */
#include "train/measure/prepare.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int close_loop = 0; close_loop < 2; close_loop++) {
        program prepared;
        if (program_prepare(&prepared, data, size, close_loop))
            continue;
        for (size_t i = 0; i < prepared.patch_count; i++) {
            const patch *change = &prepared.patches[i];
            if (change->offset + (change->kind == PATCH_FS_PREFIX ? 1U : 4U) > size)
                abort();
        }
        if (prepared.is_loop && (prepared.loop.counter == NO_REGISTER || prepared.loop.step == 0))
            abort();
    }
    return 0;
}
