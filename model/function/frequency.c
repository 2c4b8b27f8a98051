/* Solves frequencies in one walk: each loop for a single iteration, which is then added up over the
 * loop's trips. */
#include "frequency.h"
#include "formula/evaluate.h"
#include "policy.h"
#include "threading.h"

#include <math.h>

/* A frequency with more levels than this is simplified, which bounds the depth of recursion. */
enum { HIGHEST_FREQUENCY_FORMULA = 150 };

static const bc_cfg *cfg_of(const bc_frequencies *frequencies)
{
    return frequencies->unknowns->evolution->cfg;
}

static bc_context *context_of(const bc_frequencies *frequencies)
{
    return frequencies->unknowns->evolution->context;
}

static inline double value_of(const bc_frequencies *frequencies, const bc_formula *formula)
{
    double value = bc_is_number(formula) && formula->number < BC_HIGHEST_VALUE
                       ? formula->number
                       : bc_formula_value(&context_of(frequencies)->binding, formula);
    return value > 0 ? value : 0;
}

static bc_edge_frequency *frequency_of(const bc_frequencies *frequencies, const bc_cfg_edge *edge)
{
    return &frequencies->edges[edge - cfg_of(frequencies)->edges];
}

/* The iterations that get past the given limits' tests, and so the runs of a block after them. */
static const bc_formula *iterations_past(const bc_frequencies *frequencies, uint32_t loop,
                                         unsigned passed)
{
    bc_pool *pool = context_of(frequencies)->pool;
    const bc_loop_frequency *own = &frequencies->loops[loop];
    if (own->trip_count && passed == own->passed)
        return own->trip_count;
    const bc_formula *count = NULL;
    for (unsigned i = 0; i < BC_MOST_LIMITS && own->limits[i]; i++) {
        const bc_formula *limit = bc_formula_offset(pool, own->limits[i], !(passed >> i & 1));
        count = count ? bc_formula_min(pool, count, limit) : limit;
    }
    return bc_formula_max(pool, count, passed ? &bc_zero : &bc_one);
}

static unsigned passed_before(const bc_frequencies *frequencies, uint32_t block)
{
    return bc_is_header(cfg_of(frequencies), block) ? 0 : frequencies->blocks[block].passed;
}

/* Adds up an amount per iteration of `loop`, at a place after the limits `passed`. */
static const bc_formula *over_loops(const bc_frequencies *frequencies, uint32_t loop,
                                    unsigned passed, const bc_formula *amount)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    bc_pool *pool = context_of(frequencies)->pool;
    for (; loop != BC_NONE; loop = cfg->loops[loop].parent) {
        const bc_loop_frequency *own = &frequencies->loops[loop];
        if (!amount->loops && own->iterations && passed == own->passed)
            return bc_formula_multiply(pool, amount, own->iterations);
        const bc_block_frequency *header = &frequencies->blocks[cfg->loops[loop].header];
        amount = bc_formula_series(pool, cfg->loops[loop].depth,
                                   iterations_past(frequencies, loop, passed), amount);
        amount = bc_formula_multiply(pool, header->local, amount);
        passed = header->passed;
    }
    return amount;
}

const bc_formula *bc_per_call(const bc_frequencies *frequencies, uint32_t block,
                              const bc_formula *amount)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    bc_pool *pool = context_of(frequencies)->pool;
    const bc_block_frequency *own = &frequencies->blocks[block];
    if (own->runs && !amount->loops)
        return bc_formula_multiply(pool, amount, own->runs);
    if (!bc_is_header(cfg, block))
        amount = bc_formula_multiply(pool, amount, own->local);
    return over_loops(frequencies, cfg->blocks[block].loop, passed_before(frequencies, block),
                      amount);
}

const bc_formula *bc_at_middle(const bc_frequencies *frequencies, uint32_t loop,
                               const bc_formula *formula)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    bc_pool *pool = context_of(frequencies)->pool;
    for (; formula->loops && loop != BC_NONE; loop = cfg->loops[loop].parent) {
        const bc_formula *last = bc_formula_offset(pool, iterations_past(frequencies, loop, 0), -1);
        formula =
            bc_formula_at(pool, formula, cfg->loops[loop].depth, bc_formula_scale(pool, last, 0.5));
    }
    return formula;
}

/* The mean of a formula over the iterations of `loop`. */
static double varying_mean(const bc_frequencies *frequencies, uint32_t loop,
                           const bc_formula *formula)
{
    const bc_loop_frequency *own = &frequencies->loops[loop];
    double iterations = value_of(frequencies, own->iterations);
    if (iterations == 0)
        return value_of(frequencies, bc_at_middle(frequencies, loop, formula));
    return value_of(frequencies, over_loops(frequencies, loop, own->passed, formula)) / iterations;
}

static inline double mean_of(const bc_frequencies *frequencies, uint32_t loop,
                             const bc_formula *formula)
{
    return formula->loops && loop != BC_NONE ? varying_mean(frequencies, loop, formula)
                                             : value_of(frequencies, formula);
}

uint64_t bc_branch_key(const bc_evolution *evolution, const bc_cfg_edge *edge, bool *holds)
{
    const bc_cfg_block *block = &evolution->cfg->blocks[edge->from];
    const bc_value *values = evolution->ssa->values;
    unsigned condition;
    *holds = edge == block->edges;
    if (!bc_edge_test(evolution->cfg, edge, &condition))
        return bc_mix(BC_FLAGS, (uint64_t)(block->edges_end - block->edges));
    const bc_value *flags = &values[bc_value_after(evolution->ssa, edge->from, BC_FLAGS)];
    unsigned test = condition & ~1U;
    *holds = !(condition & 1);
    if (flags->kind != BC_VALUE_FLAGS)
        return bc_mix(BC_FLAGS, test);
    uint64_t left = values[flags->left].hash;
    uint64_t right = flags->right == BC_NONE ? 0 : values[flags->right].hash;
    if (test == BC_IF_EQUAL)
        return bc_mix(bc_mix(left, 0) + bc_mix(right, 0), test);
    /* `a <= b` is the opposite of `b < a`, and for a constant the same as `a < b + 1`. */
    if (test == BC_IF_BELOW_OR_EQUAL || test == BC_IF_LESS_OR_EQUAL) {
        if (flags->right == BC_NONE || values[flags->right].kind == BC_VALUE_CONSTANT)
            return bc_mix(bc_mix(left, right + BC_MOST_VARIABLES), BC_IF_LESS);
        *holds = !*holds;
        return bc_mix(bc_mix(right, left), BC_IF_LESS);
    }
    return bc_mix(bc_mix(left, right), BC_IF_LESS);
}

static bool find_odds(void *context, const bc_formula *node)
{
    *(bool *)context |= bc_is_condition(node) && node->number != BC_DECIDED;
    return node->conditional && !bc_is_condition(node);
}

static bool is_decided(const bc_formula *chance, double odds)
{
    if (bc_is_number(chance))
        return (chance->number == 0 || chance->number == 1) && chance->number != odds;
    bool has_odds = false;
    bc_formula_visit(chance, find_odds, &has_odds);
    return !has_odds;
}

/* Whether the edge is the second way of a branch, and nothing but odds is known of the first. */
static bool follows_guess(const bc_frequencies *frequencies, const bc_cfg_edge *edge)
{
    const bc_cfg_block *block = &cfg_of(frequencies)->blocks[edge->from];
    const bc_edge_frequency *first = frequency_of(frequencies, block->edges);
    return edge == block->edges + 1 && block->edges_end == edge + 1 && !block->cases &&
           first->basis == BC_BASIS_UNKNOWN &&
           bc_equals(first->chance,
                     bc_estimate_of(frequencies->unknowns->evolution, block->edges)->probability);
}

static void set_chance(bc_frequencies *frequencies, const bc_cfg_edge *edge, size_t ways)
{
    bc_evolution *evolution = frequencies->unknowns->evolution;
    const bc_cfg *cfg = evolution->cfg;
    const bc_edge_estimate *estimate = bc_estimate_of(evolution, edge);
    bc_edge_frequency *own = frequency_of(frequencies, edge);
    own->basis = estimate->measured ? BC_BASIS_PROFILED : BC_BASIS_COLD;
    if (edge->exits != BC_NONE) {
        own->chance =
            bc_name_unknowns(frequencies->unknowns, evolution->exit_shares[edge - cfg->edges]);
        return;
    }
    if (estimate->measured || estimate->cold || ways < 2) {
        own->chance = bc_formula_constant(evolution->context->pool, estimate->probability);
        return;
    }
    if (follows_guess(frequencies, edge)) {
        own->chance = bc_formula_constant(evolution->context->pool, estimate->probability);
        own->basis = BC_BASIS_UNKNOWN;
        return;
    }
    const bc_formula *periodic = ways == 2 ? bc_periodic_chance(evolution, edge) : NULL;
    if (periodic) {
        own->chance = bc_name_unknowns(frequencies->unknowns, periodic);
        own->basis = BC_BASIS_DECIDED;
        own->periodic = true;
        return;
    }
    double odds = bc_edge_odds(evolution, edge);
    uint32_t flags = bc_deciding_flags(evolution, edge->from);
    bool has_sizes = cfg->loop_count || evolution->ssa->repeats.count;
    own->chance = bc_formula_constant(evolution->context->pool, odds);
    if (has_sizes ? !bc_is_data(frequencies->unknowns, flags)
                  : evolution->ssa->values[flags].from_arguments)
        own->chance =
            bc_name_unknowns(frequencies->unknowns, bc_edge_condition(evolution, edge, odds));
    frequencies->tested_arguments |= own->chance->arguments;
    if (is_decided(own->chance, odds)) {
        own->basis = BC_BASIS_DECIDED;
        own->periodic = own->chance->kind == BC_IS_ZERO && own->chance->loops;
    } else if (odds == 0 || odds == 1) {
        own->basis = BC_BASIS_VERSION;
        own->version = odds == 1 ? bc_version_test_of(evolution, edge) : BC_NO_VERSION;
    } else {
        own->basis = BC_BASIS_UNKNOWN;
    }
}

static void set_chances(bc_frequencies *frequencies, const bc_cfg_block *block)
{
    const bc_evolution *evolution = frequencies->unknowns->evolution;
    size_t ways = 0;
    size_t exits = 0;
    BC_EACH_EDGE(edge, block) {
        bool warm = !bc_estimate_of(evolution, edge)->cold;
        ways += warm && edge->exits == BC_NONE;
        exits += warm && edge->exits != BC_NONE;
    }
    BC_EACH_EDGE(edge, block) {
        bc_edge_frequency *own = frequency_of(frequencies, edge);
        set_chance(frequencies, edge, ways);
        if (own->basis == BC_BASIS_COLD && exits && !bc_estimate_of(evolution, edge)->cold)
            own->basis = BC_BASIS_LOOP;
        uint32_t loop =
            edge->exits == BC_NONE ? block->loop : evolution->cfg->loops[edge->exits].parent;
        own->share = mean_of(frequencies, loop, own->chance);
    }
}

static unsigned passed_after(const bc_frequencies *frequencies, const bc_cfg_edge *edge)
{
    const bc_evolution *evolution = frequencies->unknowns->evolution;
    const bc_cfg_block *from = &evolution->cfg->blocks[edge->from];
    if (edge->exits != BC_NONE)
        return frequencies->blocks[edge->source].passed;
    unsigned passed = passed_before(frequencies, edge->from);
    for (const bc_cfg_edge *other = from->edges; from->branch != BC_NONE && other < from->edges_end;
         other++)
        passed |= 1U << evolution->exit_limits[other - evolution->cfg->edges] >> 1;
    return passed;
}

static void find_passed_limits(bc_frequencies *frequencies)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    int64_t *lead = bc_take_zeros(context_of(frequencies), cfg->loop_count, sizeof *lead);
    for (uint32_t position = 1; position < cfg->order_count; position++) {
        uint32_t index = cfg->order[position];
        unsigned passed = UINT8_MAX;
        BC_EACH_EDGE_IN(edge, &cfg->blocks[index])
            passed &= edge->back ? UINT8_MAX : passed_after(frequencies, edge);
        frequencies->blocks[index].passed = (uint8_t)passed;
    }
    /* A loop that tests first runs its body once less than its header. */
    for (uint32_t position = 0; position < cfg->order_count; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        if (block->loop != BC_NONE)
            lead[block->loop] += passed_before(frequencies, cfg->order[position]) & 1
                                     ? block->count
                                     : -(int64_t)block->count;
    }
    for (uint32_t i = 0; i < cfg->loop_count; i++)
        frequencies->loops[i].passed = lead[i] > 0;
}

static bool calls_itself(const bc_frequencies *frequencies, uint32_t loop)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    const char *name = context_of(frequencies)->record->name;
    for (uint32_t position = cfg->loops[loop].begin; position < cfg->loops[loop].end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            if (cfg->instructions[i].flow == BC_FLOW_CALL && bc_symbol_at(cfg, i) == name)
                return true;
    }
    return false;
}

/* A recursion that ends has, on average, no more than one call at each level for each call at the
 * level above. That goes for the levels that a compiler has inlined, too. */
static const bc_formula *share_of_recursion(const bc_frequencies *frequencies, uint32_t index)
{
    const bc_cfg_loop *loop = &cfg_of(frequencies)->loops[index];
    const bc_formula *trips = frequencies->loops[index].trip_count;
    if (loop->parent == BC_NONE || trips->loops ||
        bc_equals(frequencies->blocks[loop->header].local, 1) || !calls_itself(frequencies, index))
        return &bc_one;
    return bc_formula_apply(context_of(frequencies)->pool, BC_RECIPROCAL, trips, NULL);
}

static void enter_loop(bc_frequencies *frequencies, uint32_t index)
{
    const bc_evolution *evolution = frequencies->unknowns->evolution;
    bc_pool *pool = evolution->context->pool;
    const bc_cfg_loop *loop = &evolution->cfg->loops[index];
    bc_block_frequency *header = &frequencies->blocks[loop->header];
    bc_loop_frequency *own = &frequencies->loops[index];
    own->trip_count = iterations_past(frequencies, index, own->passed);
    header->local =
        bc_formula_multiply(pool, header->local, share_of_recursion(frequencies, index));
    own->entries = over_loops(frequencies, loop->parent, header->passed, header->local);
    own->iterations = over_loops(frequencies, index, own->passed, &bc_one);
    own->entry_count = value_of(frequencies, own->entries);
    own->trips = own->entry_count > 0 ? value_of(frequencies, own->iterations) / own->entry_count
                                      : mean_of(frequencies, loop->parent, own->trip_count);
}

/* `arrivals` holds each block's `local`, before any share of recursion. */
static const bc_formula *gather(const bc_frequencies *frequencies, const bc_formula **arrivals,
                                uint32_t index)
{
    const bc_evolution *evolution = frequencies->unknowns->evolution;
    const bc_cfg *cfg = evolution->cfg;
    bc_context *context = evolution->context;
    const bc_cfg_block *block = &cfg->blocks[index];
    if (index == 0)
        return &bc_one;
    if (evolution->estimates->blocks[index].follows_dominator) {
        bool heads_it = bc_is_header(cfg, block->dominator) &&
                        bc_loop_holds(cfg, cfg->blocks[block->dominator].loop, index);
        return heads_it ? &bc_one : arrivals[block->dominator];
    }
    const bc_formula *sum = &bc_zero;
    double constant = 0;
    BC_EACH_EDGE_IN(edge, block) {
        if (edge->back)
            continue;
        bool starts = edge->exits == BC_NONE && bc_is_header(cfg, edge->from);
        const bc_formula *before = starts ? &bc_one : arrivals[edge->source];
        const bc_formula *chance = frequency_of(frequencies, edge)->chance;
        if (bc_is_number(before) && bc_is_number(chance))
            constant += before->number * chance->number;
        else
            sum = bc_formula_add(context->pool, sum, 1,
                                 bc_formula_multiply(context->pool, before, chance));
        if (sum->height > HIGHEST_FREQUENCY_FORMULA)
            sum = bc_formula_simplify(context->pool, &context->binding, sum);
    }
    return bc_formula_offset(context->pool, sum, constant);
}

/* An exit takes its share of the loop's entries, and the edges that stay make room for it. */
static void set_probabilities(const bc_frequencies *frequencies, uint32_t index)
{
    const bc_cfg_block *block = &cfg_of(frequencies)->blocks[index];
    double runs = frequencies->blocks[index].frequency;
    double leaving = 0;
    BC_EACH_EDGE(edge, block) {
        if (edge->exits == BC_NONE)
            continue;
        const bc_loop_frequency *loop = &frequencies->loops[edge->exits];
        bc_edge_frequency *own = frequency_of(frequencies, edge);
        double share =
            own->share * (runs > 0 ? loop->entry_count / runs : 1 / fmax(1, loop->trips));
        leaving += own->probability = fmin(share, 1 - leaving);
    }
    BC_EACH_EDGE(edge, block)
        if (edge->exits == BC_NONE)
            frequency_of(frequencies, edge)->probability =
                frequency_of(frequencies, edge)->share * (1 - leaving);
}

/* Whether nothing is guessed about the ways out of the block, or about a loop that it heads. */
static bool is_exact(const bc_frequencies *frequencies, uint32_t index)
{
    static const double NEGLIGIBLE = 16 * BC_COLD_ODDS;
    const bc_evolution *evolution = frequencies->unknowns->evolution;
    const bc_cfg_block *block = &evolution->cfg->blocks[index];
    if (frequencies->blocks[index].frequency < NEGLIGIBLE)
        return true;
    const bc_trip_count *trips =
        bc_is_header(evolution->cfg, index) ? &evolution->trip_counts[block->loop] : NULL;
    if (trips && (!trips->limit_count || !trips->exact || trips->exits_early ||
                  frequencies->unknowns->loops[block->loop].finishes))
        return false;
    BC_EACH_EDGE(edge, block) {
        const bc_edge_frequency *way = frequency_of(frequencies, edge);
        bool follows_counter = way->chance->loops && way->basis != BC_BASIS_UNKNOWN;
        if (way->basis == BC_BASIS_VERSION ||
            (!follows_counter && fabs(way->share - round(way->share)) > NEGLIGIBLE))
            return false;
    }
    return true;
}

/* An edge into the middle of a loop has been counted as if it went by way of the header. */
static void discount_skipped(bc_frequencies *frequencies, const bc_cfg_edge *edge)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    bc_pool *pool = context_of(frequencies)->pool;
    const bc_edge_frequency *way = frequency_of(frequencies, edge);
    if (!bc_skips_only_tests(cfg, edge->to, edge->target)) {
        frequencies->approximate |=
            way->probability * frequencies->blocks[edge->from].frequency > 0;
        return;
    }
    uint32_t loop =
        edge->exits == BC_NONE ? cfg->blocks[edge->from].loop : cfg->loops[edge->exits].parent;
    bool starts = edge->exits == BC_NONE && bc_is_header(cfg, edge->from);
    const bc_formula *before = starts ? &bc_one : frequencies->blocks[edge->source].local;
    const bc_formula *runs = over_loops(frequencies, loop, passed_after(frequencies, edge),
                                        bc_formula_multiply(pool, before, way->chance));
    for (uint32_t at = edge->target; at != edge->to;) {
        at = cfg->blocks[at].dominator;
        bc_block_frequency *skipped = &frequencies->blocks[at];
        skipped->runs = bc_formula_add(pool, skipped->runs, -1, runs);
        skipped->frequency = value_of(frequencies, skipped->runs);
    }
}

static void count_runs(bc_frequencies *frequencies, uint32_t index)
{
    const bc_cfg *cfg = cfg_of(frequencies);
    const bc_cfg_block *block = &cfg->blocks[index];
    bc_block_frequency *own = &frequencies->blocks[index];
    uint32_t loop = block->loop;
    if (bc_is_header(cfg, index)) {
        enter_loop(frequencies, loop);
        loop = cfg->loops[loop].parent;
    } else if (index && cfg->blocks[block->dominator].loop == loop &&
               !bc_is_header(cfg, block->dominator)) {
        const bc_block_frequency *same = &frequencies->blocks[block->dominator];
        if (same->local == own->local && same->passed == own->passed) {
            *own = *same;
            return;
        }
    }
    own->mass = mean_of(frequencies, loop, own->local);
    own->runs = bc_per_call(frequencies, index, &bc_one);
    own->frequency = value_of(frequencies, own->runs);
}

void bc_solve_frequencies(bc_unknowns *unknowns, bc_frequencies *frequencies)
{
    const bc_evolution *evolution = unknowns->evolution;
    const bc_cfg *cfg = evolution->cfg;
    bc_context *context = evolution->context;
    const bc_formula **arrivals;
    *frequencies = (bc_frequencies){.unknowns = unknowns};
    BC_NEW(context, frequencies->edges, cfg->edge_count);
    BC_NEW(context, frequencies->blocks, cfg->block_count);
    BC_NEW(context, frequencies->loops, cfg->loop_count);
    BC_NEW(context, arrivals, cfg->block_count);
    /* Trip counts are named first, so that their unknowns' numbers depend on nothing else. */
    for (uint32_t i = 0; i < cfg->loop_count; i++) {
        const bc_trip_count *trips = &evolution->trip_counts[i];
        for (uint32_t j = 0; j == 0 || j < trips->limit_count; j++)
            frequencies->loops[i].limits[j] = bc_name_limit(unknowns, i, j);
    }
    frequencies->approximate = unknowns->took_odds;
    if (cfg->loop_count)
        find_passed_limits(frequencies);
    for (uint32_t position = 0; position < cfg->order_count; position++) {
        uint32_t index = cfg->order[position];
        frequencies->blocks[index].local = arrivals[index] = gather(frequencies, arrivals, index);
        count_runs(frequencies, index);
        set_chances(frequencies, &cfg->blocks[index]);
        set_probabilities(frequencies, index);
        frequencies->approximate = frequencies->approximate || !is_exact(frequencies, index);
    }
    for (uint32_t position = 0; cfg->loop_count && position < cfg->order_count; position++)
        BC_EACH_EDGE(edge, bc_block_at(cfg, position))
            if (edge->to != edge->target)
                discount_skipped(frequencies, edge);
    bc_apply_profile(context, cfg, evolution->estimates, frequencies);
}
