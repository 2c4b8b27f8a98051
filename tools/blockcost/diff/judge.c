/* Gives each function its verdict. */
#include "blockcost/diff/diff.h"

#include "common/memory.h"
#include "input/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 64 };

/* The model cannot resolve less than this in a call. */
static const double default_least_cycles = 1;

typedef struct judging {
    const diff_context *context;
    const gate *rules;
    diff_result *result;
    bool names_moved; /* some name stands for unrelated functions on the two sides */
} judging;

bool verdict_fails(const gate *rules, verdict kind)
{
    return kind == SLOWER || kind == OVER_BUDGET || (kind == NOT_COMPARABLE && rules->strict);
}

size_t failure_count(const diff_result *result)
{
    size_t count = 0;
    for (int kind = 0; kind < VERDICT_COUNT; kind++)
        count += verdict_fails(result->rules, (verdict)kind) ? result->totals[kind] : 0;
    return count;
}

static bool exceeds(const gate *rules, const change *item, double from, double to)
{
    double threshold =
        item->budget && item->budget->percent ? item->budget->value : rules->threshold;
    double least = item->functions[HEAD]->snippet ? 0 : default_least_cycles;
    if (rules->least_cycles >= 0)
        least = rules->least_cycles;
    /* Sums in another order differ in their last digits. */
    double rounding = 1e-6 * from;
    return to - from > from * threshold / 100 + rounding && to - from >= least;
}

static bool has_cap(const change *item)
{
    return item->budget && !item->budget->percent;
}

/* Fills `cycles`, and returns how the head's were counted. A slowdown must stand at the base's loop
 * counts too, and a fall in estimated counts must not hide one. */
static counting recount(const judging *job, change *item, const balance *weighed, double cycles[2])
{
    const side_total *base = &weighed->sides[BASE];
    const side_total *head = &weighed->sides[HEAD];
    cycles[BASE] = base->cycles;
    cycles[HEAD] = head->cycles;
    bool slower = exceeds(job->rules, item, base->cycles, head->cycles);
    bool measured = item->functions[HEAD]->profiled && !item->under.plain;
    if (measured || fabs(head->loop_counts - base->loop_counts) <= 0.005 * base->loop_counts)
        return OWN_COUNTS;
    pairing paired = pair_regions(job->context, weighed);
    counting counts = slower ? BASE_COUNTS : SURE_COUNTS;
    double total = paired.totals[counts];
    bool doubted = paired.doubted;
    pairing_free(&paired);
    if (!doubted || (slower ? total >= head->cycles : total <= head->cycles))
        return OWN_COUNTS;
    cycles[HEAD] = total;
    return counts;
}

/* No call that is gone accounts for the function's own loops taking twice its whole cost. */
static bool loops_outgrow_calls(const judging *job, const balance *weighed)
{
    pairing paired = pair_regions(job->context, weighed);
    bool outgrown = paired.loop_growth > paired.base_total;
    pairing_free(&paired);
    return outgrown;
}

static verdict judge_balance(const judging *job, change *item, const balance *weighed)
{
    item->counts = recount(job, item, weighed, item->cycles);
    double base = item->cycles[BASE];
    double head = item->cycles[HEAD];
    bool slower = exceeds(job->rules, item, base, head);
    if (item->counts == BASE_COUNTS && !slower) {
        item->recounted = head;
        item->cycles[HEAD] = weighed->sides[HEAD].cycles;
        item->counts = OWN_COUNTS;
        return NOT_COMPARABLE;
    }
    /* An unknown callee can only add to its side, so it matters where it could turn the verdict. */
    item->uncounted_side = slower ? BASE : HEAD;
    item->uncounted = weighed->sides[item->uncounted_side].uncounted;
    if (item->uncounted && !(slower && loops_outgrow_calls(job, weighed)))
        return NOT_COMPARABLE;
    if (slower)
        return SLOWER;
    if (exceeds(job->rules, item, head, base))
        return FASTER;
    return fabs(head - base) < 0.005 + 1e-6 * base ? UNCHANGED : WITHIN_LIMITS;
}

static void look_at_short_loops(const judging *job, change *item)
{
    balance weighed;
    weigh(job->context, item->functions, (conditions){SHORT_TRIPS, item->under.plain}, &weighed);
    item->short_counts = recount(job, item, &weighed, item->short_cycles);
    if (item->verdict != FASTER && !weighed.sides[BASE].uncounted &&
        exceeds(job->rules, item, item->short_cycles[BASE], item->short_cycles[HEAD]))
        item->verdict = SLOWER_WHEN_SHORT;
}

static void judge_pair(const judging *job, change *item)
{
    diff_function *base = item->functions[BASE];
    diff_function *head = item->functions[HEAD];
    item->verdict = UNCHANGED;
    if (base->shape == head->shape && base->references == head->references && !job->names_moved)
        return;
    /* The same code costs the same, whatever each compiler guessed of its branches. */
    item->under.plain = base->weighted != head->weighted || base->profiled != head->profiled ||
                        (base->shape == head->shape && !head->profiled);
    balance weighed;
    weigh(job->context, item->functions, item->under, &weighed);
    /* Machine code is cut into blocks otherwise than the compiler's, which moves the estimates. */
    if (base->weighted != head->weighted && same_instructions(job->context, item->functions) &&
        weighed.sides[BASE].part_count + weighed.sides[HEAD].part_count == 2)
        return;
    item->verdict = judge_balance(job, item, &weighed);
    if (base->shape == head->shape)
        return;
    item->unknown = summary_of(job->context, base, item->under)->unknown +
                    summary_of(job->context, head, item->under)->unknown;
    if (weighed.assumed && item->verdict > NOT_COMPARABLE && item->under.trips > SHORT_TRIPS)
        look_at_short_loops(job, item);
}

/* A budget in cycles takes the place of the thresholds. */
static void apply_cap(const judging *job, change *item)
{
    if (!item->cycles[HEAD]) {
        item->cycles[HEAD] = summary_of(job->context, item->functions[HEAD], item->under)->cycles;
        item->cycles[BASE] = item->functions[BASE] ? item->cycles[HEAD] : 0;
    }
    if (item->cycles[HEAD] > item->budget->value)
        item->verdict = OVER_BUDGET;
    else if (item->verdict == SLOWER || item->verdict == SLOWER_WHEN_SHORT)
        item->verdict = WITHIN_LIMITS;
}

static void judge(const judging *job, change *item)
{
    const gate *rules = job->rules;
    const diff_function *function = item->functions[item->functions[HEAD] ? HEAD : BASE];
    bool by_name =
        rules->budgets.count || rules->ignores.count || rules->settings.function_trips.count;
    char *readable = by_name ? readable_name(function->symbol) : NULL;
    function_names names = {function->symbol, readable, function->file};
    uint32_t recorded = function->trips     ? function->trips
                        : function->partner ? function->partner->trips
                                            : 0;
    item->under.trips =
        settings_trips(&rules->settings, &names, recorded ? recorded : job->result->trips);
    item->budget = item->functions[HEAD] ? rules_find(&rules->budgets, &names) : NULL;
    bool ignored = rules_find(&rules->ignores, &names);
    free(readable);
    if (ignored)
        item->verdict = IGNORED;
    else if (item->functions[BASE] && item->functions[HEAD])
        judge_pair(job, item);
    else
        item->verdict = item->functions[HEAD] ? ADDED : REMOVED;
    if (!ignored && has_cap(item))
        apply_cap(job, item);
}

static bool judge_batch(void *context, size_t batch)
{
    const judging *job = context;
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < job->result->count; i++)
        judge(job, &job->result->changes[i]);
    return true;
}

static uint64_t shape_on(const change *item, int side)
{
    return item->functions[side] ? item->functions[side]->shape : 0;
}

/* Whether an earlier unit's copy of the same inline function changed in the same way. */
static bool is_repeat(const diff_result *result, const change *item, int side)
{
    const diff_function *function = item->functions[side];
    for (size_t i = result->count; i-- > 0 && function->linkage == BC_LINKAGE_WEAK;) {
        const change *earlier = &result->changes[i];
        if (!earlier->functions[side] ||
            strcmp(earlier->functions[side]->symbol, function->symbol) != 0)
            break;
        if (shape_on(earlier, BASE) == shape_on(item, BASE) &&
            shape_on(earlier, HEAD) == shape_on(item, HEAD))
            return true;
    }
    return false;
}

static void list_functions(judging *job, int side)
{
    diff_result *result = job->result;
    const diff_side *all = &job->context->sides[side];
    for (size_t i = 0; i < all->count; i++) {
        diff_function *function = all->functions[i];
        change item = {0};
        item.functions[side] = function;
        item.functions[!side] = function->partner;
        if (side == HEAD && !function->partner) {
            result->unnamed += is_unnamed(function);
            job->names_moved |= is_unnamed(function) ||
                                side_has_symbol(&job->context->sides[BASE], function->symbol);
        }
        if ((side == HEAD || !function->partner) && !is_repeat(result, &item, side))
            result->changes[result->count++] = item;
    }
}

/* How much it matters: by ratio, but a cycle or two on a tiny function does not. */
static double weight_of(const change *item)
{
    const double *cycles = item->verdict == SLOWER_WHEN_SHORT ? item->short_cycles : item->cycles;
    return fabs(log((cycles[HEAD] + 50) / (cycles[BASE] + 50)));
}

static int compare_changes(const void *left, const void *right)
{
    const change *first = left;
    const change *second = right;
    if (first->verdict != second->verdict)
        return first->verdict < second->verdict ? -1 : 1;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

/* As when many units hold a static function from one header. */
static bool says_the_same(const change *item, const change *last)
{
    const diff_function *function = item->functions[HEAD];
    const diff_function *other = last->functions[HEAD];
    return function && other && item->verdict == last->verdict &&
           item->cycles[BASE] == last->cycles[BASE] && item->cycles[HEAD] == last->cycles[HEAD] &&
           function->shape == other->shape && !strcmp(function->symbol, other->symbol) &&
           !strcmp(function->file, other->file);
}

diff_result judge_sides(const diff_context *context, const gate *rules)
{
    diff_result result = {
        .changes =
            allocate(context->sides[BASE].count + context->sides[HEAD].count, sizeof(change)),
        .table = bc_table_describe(context->table)->label,
        .rules = rules};
    trips_vote vote = {0};
    for (size_t i = 0; i < context->sides[HEAD].count; i++)
        vote_for_trips(&vote, context->sides[HEAD].functions[i]->trips);
    result.trips = settings_trips(&rules->settings, NULL, vote.trips);
    judging job = {context, rules, &result, false};
    list_functions(&job, HEAD);
    list_functions(&job, BASE);
    parallel_each(true, (result.count + BATCH - 1) / BATCH, judge_batch, &job);
    size_t kept = 0;
    for (size_t i = 0; i < result.count; i++) {
        change *item = &result.changes[i];
        diff_function *const *pair = item->functions;
        if (kept && says_the_same(item, &result.changes[kept - 1]))
            continue;
        bool compared = pair[BASE] && pair[HEAD] && item->verdict != IGNORED;
        result.totals[item->verdict]++;
        result.common += compared;
        result.common_named += compared && !is_unnamed(pair[HEAD]);
        result.unweighed += compared && (pair[BASE]->weighted != pair[HEAD]->weighted ||
                                         pair[BASE]->profiled != pair[HEAD]->profiled);
        result.unknown += item->unknown != 0;
        item->order = i;
        item->weight = weight_of(item);
        if (item->verdict < IGNORED)
            result.changes[kept++] = *item;
    }
    result.count = kept;
    qsort(result.changes, result.count, sizeof(change), compare_changes);
    return result;
}

static bool describe(void *context, size_t index)
{
    const judging *job = context;
    change *item = &job->result->changes[index];
    if (!item->shown)
        return true;
    int side = item->functions[HEAD] ? HEAD : BASE;
    bc_record *record = &thread_scratch()->record;
    parse_stored(record, item->functions[side]->record);
    source_place place = function_place(record);
    item->symbol = item->functions[side]->symbol;
    item->name = readable_name(record->name);
    item->file = readable_path(place.file);
    item->line = place.line;
    if (!item->functions[!side]) {
        item->cycles[side] = summary_of(job->context, item->functions[side], item->under)->cycles;
    } else if (item->explained && item->cycles[BASE] + item->short_cycles[BASE] !=
                                      item->cycles[HEAD] + item->short_cycles[HEAD]) {
        conditions under = item->under;
        bool when_short = item->verdict == SLOWER_WHEN_SHORT;
        under.trips = when_short ? SHORT_TRIPS : under.trips;
        balance weighed;
        weigh(job->context, item->functions, under, &weighed);
        item->why =
            explain_change(job->context, &weighed, when_short ? item->short_counts : item->counts);
    }
    return true;
}

void choose_shown(const diff_context *context, diff_result *result, size_t top)
{
    size_t seen[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < result->count; i++) {
        change *item = &result->changes[i];
        item->explained = !top || seen[item->verdict]++ < top;
        item->shown = item->explained || verdict_fails(result->rules, item->verdict);
    }
    parallel_each(true, result->count, describe, &(judging){context, result->rules, result, false});
}

void result_free(diff_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        free(result->changes[i].name);
        free(result->changes[i].file);
        explanation_free(result->changes[i].why);
    }
    free(result->changes);
}
