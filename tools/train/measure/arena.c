/* Maps pages as a block first touches them, and fills them with pointers that it can follow. */
#include "train/measure/arena.h"

#include "train/random.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* The smallest first-level TLBs hold 64 pages, and the timer needs a few. */
    PAGE_LIMIT = 48,
    POOL_SIZE = 16,
    POINTER_ALIGNMENT = 256,
    FIRST_POINTER = 0x1000000,
    POINTER_REGION = 0x100000,
    /* What most systems allow, and root must not do better: a null pointer is a fault. */
    LOWEST_ADDRESS = 0x10000,
};

static struct {
    uintptr_t pages[PAGE_LIMIT];
    volatile unsigned count;
    uint64_t pool[POOL_SIZE];
    uint64_t seed;
} arena;

/* Sixteen pointers, each in a region and a group of cache sets of its own. */
static void draw_pointers(uint64_t *random, unsigned first_region, uint64_t pointers[16])
{
    unsigned sets[16] = {0};
    for (unsigned i = 0; i < 16; i++) {
        size_t other = random_below(random, i + 1);
        sets[i] = sets[other];
        sets[other] = i;
    }
    for (uint64_t i = 0; i < 16; i++) {
        uint64_t page = random_below(random, POINTER_REGION / PAGE_SIZE_BYTES / 2);
        pointers[i] = FIRST_POINTER + (first_region + i) * POINTER_REGION + page * PAGE_SIZE_BYTES +
                      (uint64_t)sets[i] * POINTER_ALIGNMENT;
    }
}

/* Raw system calls here keep sanitizers from bookkeeping for addresses that are not theirs. */
void arena_reset(unsigned layout, uint64_t registers[GENERAL_REGISTERS])
{
    while (arena.count)
        syscall(SYS_munmap, arena.pages[--arena.count], PAGE_SIZE_BYTES);
    uint64_t random = layout;
    draw_pointers(&random, 0, registers);
    draw_pointers(&random, GENERAL_REGISTERS, arena.pool);
    arena.seed = random_next(&random);
}

__attribute__((no_sanitize("address", "thread"))) static void fill(uint64_t *words)
{
    uint64_t random = arena.seed ^ (uintptr_t)words;
    for (size_t i = 0; i < PAGE_SIZE_BYTES / sizeof *words; i += 16) {
        uint64_t choices = random_next(&random);
        for (size_t j = 0; j < 16; j++, choices /= POOL_SIZE)
            words[i + j] = arena.pool[choices % POOL_SIZE];
    }
}

reason arena_map(uintptr_t address)
{
    uintptr_t page = address & -(uintptr_t)PAGE_SIZE_BYTES;
    if (arena.count == PAGE_LIMIT)
        return REASON_TOO_MANY_PAGES;
    if (page < LOWEST_ADDRESS ||
        syscall(SYS_mmap, page, PAGE_SIZE_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
                0) != (long)page ||
        page > INT64_MAX)
        return REASON_MEMORY_FAULT;
    arena.pages[arena.count++] = page;
    fill((uint64_t *)page); /* NOLINT(performance-no-int-to-ptr) */
    return REASON_NONE;
}

unsigned arena_pages(void)
{
    return arena.count;
}
