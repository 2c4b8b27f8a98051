/* Takes skipped passes through the model in batches. What a pass did is as hard for the host to
 * predict as for the model, so the loops here sort passes into lists with no branch, and the lists
 * are worked off afterwards. */
#include "run/skipped.h"

#include "pipeline/core.h"

enum { LOWEST_ADDRESS = 1 << 20, GROUP = 64 };
_Static_assert(BC_MOST_SKIPPED + BC_LONGEST_HISTORY < BC_PATH_KEPT, "a batch's paths are kept");

/* A bit for each of up to 64 words that is not in the filter. */
static uint64_t filter_words(uint32_t *filter, const uint64_t *words, size_t count)
{
    uint64_t missed = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t line = (uint32_t)(words[i] >> BC_LINE_BITS);
        missed = (missed << 1) + (filter[line % BC_FILTER_LINES] != line);
        filter[line % BC_FILTER_LINES] = line;
    }
    return missed;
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
        uint64_t missed = filter_words(sampler->filter, words + start, size) << (GROUP - size);
        while (missed) {
            int place = __builtin_clzll(missed);
            missed ^= UINT64_C(1) << (GROUP - 1 - place);
            uint64_t address = batch[used] = words[start + place];
            used += address >= LOWEST_ADDRESS;
            if (bc_page_set_add(sampler->pages, address >> BC_PAGE_BITS) &&
                address >= LOWEST_ADDRESS)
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

static void touch_code(bc_sampler *sampler, const bc_skipped *skipped)
{
    uint64_t batch[BC_MOST_SKIPPED];
    size_t used = 0;
    uint8_t upper = BC_UPPER_UNCHANGED;
    for (size_t i = 0, count = skipped->count; i < count; i++) {
        const bc_outline *outline = &skipped->counters[i]->outline;
        uint32_t line = (uint32_t)(outline->address >> BC_LINE_BITS);
        batch[used] = outline->address;
        used += sampler->code_filter[line % BC_CODE_FILTER_LINES] != line;
        sampler->code_filter[line % BC_CODE_FILTER_LINES] = line;
        upper = outline->upper == BC_UPPER_UNCHANGED ? upper : outline->upper;
    }
    if (used)
        bc_pipeline_touch(sampler->pipeline, batch, used);
    if (upper != BC_UPPER_UNCHANGED)
        sampler->pipeline->upper_halves = upper;
}

static void train_branches(bc_branch_unit *unit, const bc_skipped *skipped, uint64_t next)
{
    struct {
        uint32_t pass, place; /* on the path */
    } doubted[BC_MOST_SKIPPED];
    uint64_t targets[BC_MOST_SKIPPED + 1];
    size_t count = skipped->count, used = 0;
    for (size_t i = 1; i < count; i++)
        targets[i - 1] = skipped->counters[i]->outline.address;
    targets[count - 1] = next;
    bc_path_end at = unit->path.end;
    for (size_t i = 0; i < count; i++) {
        const bc_counter *counter = skipped->counters[i];
        uint64_t end = counter->outline.address + counter->outline.size;
        doubted[used].pass = (uint32_t)i;
        doubted[used].place = at.place;
        used += counter->doubt != 0;
        bool taken = (targets[i] != end) & (counter->outline.flow != BC_FLOW_NEXT);
        at = bc_extend_path(&unit->path, at, taken, end, targets[i]);
    }
    unit->path.end = at;
    for (size_t i = 0; i < used; i++) {
        bc_counter *counter = skipped->counters[doubted[i].pass];
        const bc_outline *outline = &counter->outline;
        bc_counter_note_branch(
            counter, bc_branch_unit_train(unit, outline->flow, outline->address + outline->size,
                                          targets[doubted[i].pass], doubted[i].place));
    }
}

void bc_sampler_catch_up(bc_sampler *sampler, const bc_skipped *skipped, const uint64_t *words,
                         const uint64_t *end, uint64_t next)
{
    if (!skipped->count)
        return;
    touch_data(sampler, skipped, words, (size_t)(end - words));
    touch_code(sampler, skipped);
    train_branches(&sampler->pipeline->branches, skipped, next);
}
