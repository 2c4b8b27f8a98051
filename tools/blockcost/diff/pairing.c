/* Pairs the loops of a function's two builds, and costs the head at the base's loop counts. */
#include "blockcost/diff/pairing.h"
#include "candidates.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The dearest of each side's loops are paired. */
enum { MOST_LOOPS = 200 };
enum { SMALL_FUNCTION = 20 }; /* blocks */

/* The overlap from which two loops are the same code. */
static const double alike = 0.4;

void each_form(const region *base, const region *head, void (*visit)(void *context, form_change),
               void *context)
{
    for (size_t i = 0, j = 0; i < base->form_count || j < head->form_count;) {
        int order = (i == base->form_count) - (j == head->form_count);
        if (!order)
            order = strcmp(base->forms[i].form, head->forms[j].form);
        form_change change = {order <= 0 ? base->forms[i].form : head->forms[j].form, {0, 0}};
        if (order <= 0)
            change.counts[BASE] = base->forms[i++].count;
        if (order >= 0)
            change.counts[HEAD] = head->forms[j++].count;
        visit(context, change);
    }
}

static void add_overlap(void *context, form_change change)
{
    double *sums = context;
    sums[0] += fmin(change.counts[BASE], change.counts[HEAD]);
    sums[1] += fmax(change.counts[BASE], change.counts[HEAD]);
}

/* The share of instructions that two regions have in common. */
static double overlap(const region *base, const region *head)
{
    double sums[2] = {0, 0};
    each_form(base, head, add_overlap, sums);
    return sums[1] ? sums[0] / sums[1] : 0;
}

/* Source iterations per call. */
static double work_of(const region *loop)
{
    return loop->entries * loop->trips * loop->width;
}

static bool within(double first, double second, double ratio)
{
    return fmax(first, second) <= ratio * fmin(first, second);
}

/* Source lines would help, but a baseline has none and must give the same verdict. */
static double likeness(const region *base, const region *head)
{
    double shared = overlap(base, head);
    bool same_work = within(work_of(base), work_of(head), 4);
    bool unchanged = same_work && shared == 1 && within(base->cycles, head->cycles, 1.02);
    /* A vector loop's scalar remainder looks more like the scalar build than the loop does. */
    return 8 * unchanged + 3 * (base->remainder == head->remainder) + 2 * shared +
           0.5 * (base->depth == head->depth) + 0.5 * same_work;
}

static int compare_loops(const void *left, const void *right)
{
    const region *first = *(region *const *)left;
    const region *second = *(region *const *)right;
    if (first->cycles != second->cycles)
        return first->cycles > second->cycles ? -1 : 1;
    return (first > second) - (first < second);
}

static region **dearest_loops(const region_list *list, size_t *count)
{
    region **loops = (region **)allocate(list->count, sizeof *loops);
    *count = list->count - 1;
    for (size_t i = 0; i < *count; i++)
        loops[i] = &list->regions[i + 1];
    qsort((void *)loops, *count, sizeof *loops, compare_loops);
    *count = *count < MOST_LOOPS ? *count : MOST_LOOPS;
    return loops;
}

static void join(region *base, region *head)
{
    if (!base->partner && !head->partner) {
        base->partner = head;
        head->partner = base;
    }
}

static void find_partners(region_list lists[2])
{
    size_t counts[2];
    region **base = dearest_loops(&lists[BASE], &counts[BASE]);
    region **head = dearest_loops(&lists[HEAD], &counts[HEAD]);
    join(lists[BASE].regions, lists[HEAD].regions);
    candidate *candidates = allocate(counts[BASE] * counts[HEAD], sizeof *candidates);
    size_t count = 0;
    for (uint32_t i = 0; i < counts[BASE]; i++)
        for (uint32_t j = 0; j < counts[HEAD]; j++) {
            double score = likeness(base[i], head[j]);
            /* A loop that never runs is no partner for a new one. */
            if (within(work_of(base[i]), work_of(head[j]), 1e9) ||
                overlap(base[i], head[j]) >= alike)
                candidates[count++] = (candidate){score, i, j};
        }
    sort_candidates(candidates, count);
    for (size_t i = 0; i < count; i++)
        join(base[candidates[i].base], head[candidates[i].head]);
    free(candidates);
    free((void *)base);
    free((void *)head);
}

/* What the head's loop would cost, over what it does, if its doubtful counts were the base's. */
static double scale_of(const region *base, const region *head, size_t blocks, double outer_scale)
{
    bool fixed = base->basis == BC_TRIPS_KNOWN && head->basis == BC_TRIPS_KNOWN;
    /* In a small function a new bound or nesting is the source's, and only the odds are guessed. A
     * loop that counts on one side alone may be the analysis's doing, unless it is rewritten. */
    bool small = blocks <= SMALL_FUNCTION;
    if ((base->basis == BC_TRIPS_GUESSED) != (head->basis == BC_TRIPS_GUESSED))
        small = blocks <= SMALL_FUNCTION / 2 && overlap(base, head) < alike;
    if (small && base->depth == head->depth && base->odds < 1.05 && head->odds < 1.05)
        return outer_scale * (within(base->odds, head->odds, 1.02) ? 1 : base->odds / head->odds);
    if (small && !within(base->entries, head->entries, 4))
        return 1;
    double before = fixed || small ? base->entries : work_of(base);
    double after = fixed || small ? head->entries : work_of(head);
    return within(before, after, 1.02) ? 1 : before / after;
}

double counted_cycles(const region *part, counting counts)
{
    if (counts == OWN_COUNTS || !part->is_loop)
        return part->cycles;
    if (!part->partner)
        return counts == BASE_COUNTS ? part->cycles * part->scale : 0;
    if (part->scale == 1)
        return part->cycles;
    const region *base = part->partner;
    bool same_code = overlap(base, part) >= alike;
    /* If unrolling went unnoticed, fewer and dearer trips are no slowdown. */
    bool same_trip = (base->basis != part->basis && base->width == part->width) ||
                     within(base->trips * base->width, part->trips * part->width, 1.02);
    bool comparable =
        isfinite(part->scale) &&
        (counts == SURE_COUNTS ? same_code && same_trip : same_code || within(part->scale, 1, 4));
    return comparable ? part->cycles * part->scale : base->cycles;
}

pairing pair_regions(const diff_context *context, const balance *weighed)
{
    pairing paired = {.base_total = weighed->sides[BASE].cycles};
    for (int side = BASE; side <= HEAD; side++)
        paired.lists[side] = find_regions(context, &weighed->sides[side]);
    find_partners(paired.lists);
    size_t blocks = MIN(paired.lists[BASE].blocks, paired.lists[HEAD].blocks);
    region *regions = paired.lists[HEAD].regions;
    for (size_t i = 0; i < paired.lists[HEAD].count; i++) {
        region *part = &regions[i];
        part->scale = i ? regions[part->parent].scale : 1;
        if (part->is_loop && part->partner)
            part->scale = scale_of(part->partner, part, blocks, part->scale);
        else if (!isfinite(part->scale))
            part->scale = 1;
        paired.doubted |= part->scale != 1;
    }
    /* A nest may be one loop on one side and two on the other. */
    for (size_t i = paired.lists[HEAD].count; i-- > 1;) {
        region *around = &regions[regions[i].parent];
        if (!around->partner)
            around->scale = fmin(around->scale, regions[i].scale);
    }
    /* Inlining copies a callee's loop to each site, and its one partner then stands for all. */
    bool copied = paired.doubted && weighed->sides[BASE].part_count > 1;
    for (size_t i = 0; i < paired.lists[HEAD].count; i++) {
        region *part = &regions[i];
        if (copied && !part->partner)
            part->scale = 0;
        for (int counts = 0; counts < COUNTING_COUNT; counts++)
            paired.totals[counts] += counted_cycles(part, (counting)counts);
        const region *base = part->partner;
        if (part->is_loop && base && !base->decisions[CALLS] &&
            within(work_of(base), work_of(part), 1.1))
            paired.loop_growth += part->cycles - base->cycles;
    }
    return paired;
}

void pairing_free(pairing *paired)
{
    for (int side = BASE; side <= HEAD; side++) {
        for (size_t i = 0; i < paired->lists[side].count; i++)
            region_free(&paired->lists[side].regions[i]);
        free(paired->lists[side].regions);
    }
}
