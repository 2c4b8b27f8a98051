/* Takes skipped passes through the model in batches. What a pass did is as hard for the host to
 * predict as for the model, so the loops here mark passes in bit masks with no branch, and the
 * marked ones are worked off afterwards. */
#include "run/skipped.h"

#include "pipeline/core.h"

enum { LOWEST_ADDRESS = 1 << 20, GROUP = 64 };
_Static_assert(GROUP + BC_LONGEST_HISTORY < BC_PATH_KEPT, "a group's paths are kept");

/* A filter is a direct-mapped cache, which stands in for L1. */
BC_HOT bool misses_filter(uint32_t *filter, uint64_t address)
{
    uint32_t line = (uint32_t)(address >> BC_LINE_BITS);
    bool missed = filter[line % BC_FILTER_LINES] != line;
    filter[line % BC_FILTER_LINES] = line;
    return missed;
}

static uint64_t reversed(uint64_t bits)
{
    bits = __builtin_bswap64(bits);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    return (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
}

/* A bit for each of up to 64 words that is not in the filter, the first word's lowest: finding the
 * highest bit of a word is slow on AMD's cores. */
static uint64_t filter_words(uint32_t *filter, const uint64_t *words, size_t count)
{
    uint64_t missed = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        missed = (missed << 1) + misses_filter(filter, words[i]);
    return reversed(missed) >> (GROUP - count);
}

static void count_fault(const bc_skipped *skipped, size_t word)
{
    size_t pass = 0;
    for (; word > skipped->counters[pass]->outline.address_count; pass++)
        word -= 1 + skipped->counters[pass]->outline.address_count;
    skipped->counters[pass]->tally->faults += skipped->counted[pass];
}

static void touch_data(bc_sampler *sampler, const bc_skipped *skipped, const uint64_t *words,
                       size_t count)
{
    enum { BATCH = 256 };
    uint64_t batch[BATCH + GROUP];
    size_t used = 0;
    for (size_t start = 0; start < count; start += GROUP) {
        size_t size = count - start < GROUP ? count - start : GROUP;
        uint64_t missed = filter_words(sampler->filter, words + start, size);
        for (; missed; missed &= missed - 1) {
            int place = __builtin_ctzll(missed);
            uint64_t address = batch[used] = words[start + place];
            used += address >= LOWEST_ADDRESS;
            if (bc_pages_fault(sampler->pages, address) && address >= LOWEST_ADDRESS)
                count_fault(skipped, start + place);
        }
        if (used >= BATCH || start + size == count) {
            for (size_t i = 0; sampler->approaching && i < used; i++)
                bc_hot_sets_touch(&sampler->pipeline->caches.l1, batch[i] >> BC_LINE_BITS);
            bc_pipeline_touch(sampler->pipeline, batch, used);
            used = 0;
        }
    }
}

/* Takes up to 64 passes. */
static void follow_code(bc_sampler *sampler, bc_counter *const *counters, size_t count,
                        uint64_t next)
{
    uint64_t addresses[GROUP + 1], ends[GROUP];
    uint64_t taken = 0, doubted = 0, unseen = 0; /* a bit for each pass */
    uint32_t later[GROUP], branches = 0;         /* taken branches, from each pass on */
    uint8_t upper = BC_UPPER_UNCHANGED;
    addresses[count] = next;
    for (size_t i = count; i-- > 0;) {
        const bc_outline *outline = &counters[i]->outline;
        uint64_t end = ends[i] = outline->address + outline->size;
        bool jumps = (next != end) & (outline->flow != BC_FLOW_NEXT);
        next = addresses[i] = outline->address;
        later[i] = branches += jumps;
        taken = (taken << 1) + jumps;
        doubted = (doubted << 1) + (counters[i]->doubt != 0);
        unseen = (unseen << 1) + misses_filter(sampler->code_filter, next);
        upper &= outline->upper;
    }
    for (size_t i = 0; upper != BC_UPPER_UNCHANGED && i < count; i++)
        bc_leave_upper_halves(sampler, &counters[i]->outline);
    for (; unseen; unseen &= unseen - 1)
        bc_touch_outer_code(&sampler->pipeline->caches, addresses[__builtin_ctzll(unseen)]);

    bc_branch_unit *unit = &sampler->pipeline->branches;
    uint32_t place = unit->path.place;
    bc_path_point at = bc_point_at(&unit->path, place);
    for (; taken; taken &= taken - 1) {
        int i = __builtin_ctzll(taken);
        unit->path.points[++place % BC_PATH_KEPT] = at =
            bc_point_after(at, ends[i], addresses[i + 1]);
    }
    unit->path.place = place;
    for (; doubted; doubted &= doubted - 1) {
        int i = __builtin_ctzll(doubted);
        /* Or the result would depend on where the group began. */
        if (!counters[i]->doubt)
            continue;
        bc_counter_note_branch(counters[i],
                               bc_branch_unit_train(unit, counters[i]->outline.flow, ends[i],
                                                    addresses[i + 1], place - later[i]));
    }
}

void bc_sampler_catch_up(bc_sampler *sampler, const bc_skipped *skipped, const uint64_t *words,
                         const uint64_t *end, uint64_t next)
{
    touch_data(sampler, skipped, words, (size_t)(end - words));
    for (size_t start = 0; start < skipped->count; start += GROUP) {
        bc_counter *const *counters = skipped->counters + start;
        if (start + GROUP < skipped->count)
            follow_code(sampler, counters, GROUP, counters[GROUP]->outline.address);
        else
            follow_code(sampler, counters, skipped->count - start, next);
    }
}
