/* One decode cache with no table, shared by the whole process. */
#include "common/decoder.h"

#include "common/memory.h"

static bc_cache *cache;

static void make_cache(void)
{
    cache = allocated(bc_cache_new(NULL, NULL));
}

bc_cache *shared_decoder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_cache);
    return cache;
}

bool decode_instruction(const uint8_t *code, size_t size, bc_instruction *instruction,
                        bc_fields *fields)
{
    return bc_decode_one(shared_decoder(), code, size, instruction, fields) == BC_OK;
}
