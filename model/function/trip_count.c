/* Works out in which iteration each loop ends, and by which exit. */
#include "evolution.h"
#include "policy.h"

#include <math.h>

enum { MOST_EXITS = 32, LONGEST_SEARCH = 48 };

static const double EVERY_ITERATION = 0.99;
static const double SOME_ITERATIONS = 0.2;

/* An exit whose test counts. */
typedef struct counted_exit {
    const bc_cfg_edge *edge;
    const bc_formula *limit;
    bool exact;
    bool meets; /* it tests for equality, so `limit` is a whole number if it is ever taken */
    const bc_formula *invariant; /* its condition, if no iteration changes that */
} counted_exit;

/* An unknown stride is taken to be positive. */
static double sign_of(const bc_formula *formula)
{
    if (formula->kind != BC_SUM)
        return 1;
    return copysign(1, formula->count ? formula->terms[0].scale : formula->number);
}

static const bc_formula *floor_plus_one(bc_pool *pool, const bc_formula *formula)
{
    return bc_formula_offset(pool, bc_formula_apply(pool, BC_FLOOR, formula, NULL), 1);
}

static const bc_formula *ceiling(bc_pool *pool, const bc_formula *formula)
{
    formula = bc_formula_apply(pool, BC_FLOOR, bc_formula_scale(pool, formula, -1), NULL);
    return bc_formula_scale(pool, formula, -1);
}

const bc_formula *bc_solve_affine(bc_pool *pool, const bc_formula *start, const bc_formula *step,
                                  bool meets)
{
    if (bc_equals(step, 0) || (!meets && sign_of(step) > 0))
        return NULL;
    const bc_formula *steps = bc_formula_divide(pool, start, bc_formula_scale(pool, step, -1));
    if (meets)
        return steps->high < 0 ? NULL : steps;
    return bc_formula_max(pool, &bc_zero, floor_plus_one(pool, steps));
}

/* Puts the counter for the power of it, and notes the power's rate. */
static const bc_formula *linearise(bc_rewriter *rewriter, const bc_formula *node)
{
    double *growth = rewriter->context;
    if (node->kind == BC_FLOOR)
        return bc_rewrite(rewriter, bc_operand(node, 0));
    if (bc_is_condition(node))
        return &bc_zero; /* the sign, in a signed division */
    if (node->kind == BC_COUNTER)
        *growth = NAN;
    if (node->kind != BC_POWER)
        return NULL;
    bc_sum_view exponent;
    bc_view_sum(bc_operand(node, 0), &exponent);
    if (exponent.count != 1 || exponent.terms[0].node->kind != BC_COUNTER)
        return NULL;
    *growth = *growth == 0 || *growth == exponent.terms[0].scale ? exponent.terms[0].scale : NAN;
    return bc_formula_scale(rewriter->pool, exponent.terms[0].node, exp2(exponent.constant));
}

/* The same for `rest + factor * 2^(growth * k)`. */
static const bc_formula *solve_geometric(bc_pool *pool, const bc_formula *distance, unsigned depth,
                                         bool meets)
{
    double growth = 0;
    const bc_formula *rest;
    const bc_formula *factor;
    distance = bc_rewrite_once(pool, distance, linearise, &growth, bc_depth_bit(depth));
    if (growth == 0 || isnan(growth) || !bc_split_affine(pool, distance, depth, &rest, &factor))
        return NULL;
    double falling = -sign_of(factor) * copysign(1, growth);
    if ((!meets && falling < 0) || (meets && growth > 0 && bc_equals(rest, 0)))
        return NULL;
    if (meets) {
        rest = bc_formula_offset(pool, bc_formula_scale(pool, rest, falling), -1);
        factor = bc_formula_scale(pool, factor, falling);
    }
    const bc_formula *ratio =
        growth > 0 ? bc_formula_divide(pool, rest, factor) : bc_formula_divide(pool, factor, rest);
    const bc_formula *bits =
        bc_formula_apply(pool, BC_LOGARITHM, bc_formula_scale(pool, ratio, -1), NULL);
    const bc_formula *goes_on =
        bc_formula_test(pool, BC_IS_NEGATIVE, true, bc_formula_add(pool, rest, 1, factor), NULL, 1);
    return bc_formula_multiply(
        pool, goes_on, floor_plus_one(pool, bc_formula_scale(pool, bits, 1 / fabs(growth))));
}

/* The first k for which a multiple of a power of two is reached. A pointer's own low bits are not
 * known, and it is taken to be aligned. */
static const bc_formula *solve_alignment(bc_pool *pool, const bc_formula *distance, unsigned depth)
{
    enum { LINE = 64 };
    const bc_formula *start;
    const bc_formula *step;
    if (distance->kind != BC_REMAINDER || distance->high >= LINE ||
        !bc_split_affine(pool, bc_operand(distance, 0), depth, &start, &step) ||
        !bc_is_number(step) || step->number == 0)
        return NULL;
    double offset = start->kind == BC_SUM ? start->number : 0;
    double span = distance->high + 1;
    double ahead = bc_apply(BC_REMAINDER, -offset * copysign(1, step->number), span);
    return bc_formula_constant(pool, floor(ahead / fabs(step->number)));
}

static bool has_short_last_step(bc_evolution *evolution, const bc_formula *formula)
{
    bc_sum_view sum;
    bc_view_sum(formula, &sum);
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        const bc_value *value = bc_value_of_symbol(evolution, term->node);
        const bc_induction_variable *variable =
            value ? evolution->variables[(uint32_t)term->node->number] : NULL;
        if (variable && variable->clamped)
            return true;
    }
    return false;
}

const bc_formula *bc_distance_of(bc_pool *pool, const bc_formula *test)
{
    const bc_formula *distance = bc_operand(test, 0);
    if (test->kind == BC_IS_BELOW)
        distance = bc_formula_add(pool, distance, -1, bc_operand(test, 1));
    return test->negated ? bc_formula_add(pool, bc_formula_constant(pool, -1), -1, distance)
                         : distance;
}

static bool solve_exit(bc_evolution *evolution, uint32_t loop, counted_exit *exit)
{
    bc_pool *pool = evolution->context->pool;
    unsigned depth = evolution->cfg->loops[loop].depth;
    uint32_t own = evolution->cfg->blocks[exit->edge->from].loop;
    const bc_formula *test = bc_edge_condition(evolution, exit->edge, 0.5);
    if (own == loop && !(test->loops & bc_depth_bit(depth)) && !bc_equals(test, 0.5) &&
        bc_mass_before(evolution->cfg, evolution->estimates, exit->edge) >= EVERY_ITERATION)
        exit->invariant = test;
    if (exit->invariant || !bc_is_condition(test) || (test->kind == BC_IS_ZERO && test->negated))
        return false;
    const bc_formula *raw = bc_leave_loops(evolution, bc_distance_of(pool, test), own, loop);
    exit->meets = test->kind == BC_IS_ZERO;
    const bc_formula *distance = bc_resolve(evolution, raw, bc_depth_bit(depth), false);
    const bc_formula *start = bc_formula_at(pool, distance, depth, &bc_zero);
    const bc_formula *step;
    if (start->loops & bc_depth_bit(depth))
        return false;
    exit->exact =
        own == loop && distance->key == bc_resolve(evolution, raw, bc_depth_bit(depth), true)->key;
    if (!has_short_last_step(evolution, raw) &&
        bc_split_affine(pool, distance, depth, &start, &step))
        return (exit->limit = bc_solve_affine(pool, start, step, exit->meets));
    if (exit->meets && (exit->limit = solve_alignment(pool, distance, depth))) {
        evolution->trip_counts[loop].exits_early |= !bc_is_number(start);
        return true;
    }
    for (int varying = 0; varying < 2; varying++) {
        const bc_formula *full = bc_without_clamps(pool, distance, depth, varying);
        if (bc_split_affine(pool, full, depth, &start, &step) &&
            (exit->limit = bc_solve_affine(pool, start, step, exit->meets))) {
            exit->limit = bc_formula_max(pool, &bc_zero, ceiling(pool, exit->limit));
            return true;
        }
    }
    return (exit->limit = solve_geometric(pool, distance, depth, exit->meets));
}

typedef struct search {
    const bc_evolution *evolution;
    uint32_t loop;
    unsigned steps;
    bool found;
    uint32_t phi; /* the last of an outermost loop that was met, or 0 */
} search;

static void search_for_loop(search *state, uint32_t number);

static void search_inputs(search *state, const bc_value *phi, bool back)
{
    const bc_evolution *evolution = state->evolution;
    BC_EACH_EDGE_IN(edge, &evolution->cfg->blocks[phi->block]) {
        if (state->steps++ >= LONGEST_SEARCH)
            return;
        if (edge->back == back)
            search_for_loop(state, bc_value_after(evolution->ssa, edge->from, phi->left));
    }
}

static void search_for_loop(search *state, uint32_t number)
{
    const bc_evolution *evolution = state->evolution;
    if (number == BC_NONE || state->found || state->steps++ >= LONGEST_SEARCH)
        return;
    const bc_value *value = &evolution->ssa->values[bc_original(evolution->ssa, number)];
    if (value->kind == BC_VALUE_CARRIED) {
        number = (uint32_t)(value - evolution->ssa->values);
        state->found =
            state->loop != BC_NONE && bc_loop_holds(evolution->cfg, state->loop, value->block);
        if (bc_depth_of(evolution->cfg, value->block) > 1 && state->loop == BC_NONE)
            search_for_loop(state, value->right);
        else if (number > state->phi)
            state->phi = number;
    } else if (value->kind == BC_VALUE_RESULT && state->loop == BC_NONE) {
        search_for_loop(state, value->left);
    } else if (value->kind == BC_VALUE_PHI) {
        search_inputs(state, value, false);
    } else if (value->kind == BC_VALUE_LINEAR || value->kind == BC_VALUE_SELECT) {
        /* An index that doubles goes down a tree, and not along a string. */
        bool is_sum = value->kind == BC_VALUE_LINEAR && state->loop == BC_NONE;
        if (is_sum && value->left == value->right)
            return;
        search_for_loop(state, value->left);
        if (!is_sum || value->scale <= 1)
            search_for_loop(state, value->right);
    }
}

uint32_t bc_phi_behind(const bc_evolution *evolution, uint32_t value, bool back)
{
    search state = {.evolution = evolution, .loop = BC_NONE};
    if (back)
        search_inputs(&state, &evolution->ssa->values[value], true);
    else
        search_for_loop(&state, value);
    return state.phi;
}

/* Looks for a phi of an outer loop that takes its next value from this loop. */
static bool find_shared_cursor(void *context, const bc_formula *node)
{
    search *state = context;
    const bc_value *value = bc_value_of_symbol(state->evolution, node);
    if (value && value->kind == BC_VALUE_CARRIED) {
        state->steps = 0;
        search_inputs(state, value, true);
    }
    return node->loops && !state->found;
}

/* A loop that stops on its data does not run to a limit that is only a safeguard, nor to the end of
 * a range that an outer loop then carries on through. */
static bool is_real_limit(const bc_evolution *evolution, uint32_t loop, const bc_formula *limit)
{
    search state = {.evolution = evolution, .loop = loop};
    bc_formula_visit(limit, find_shared_cursor, &state);
    return !state.found && limit->low <= BC_HIGHEST_REAL_LIMIT;
}

/* Whether a limit is huge only because it is where an integer wraps round. */
static bool is_overflow(const bc_evolution *evolution, const bc_formula *limit)
{
    static const double NEAR = 4096;
    /* Symbols count as 0 here. */
    double least = bc_formula_value(&evolution->context->binding, limit);
    if (!bc_is_number(limit) || least > BC_HIGHEST_LIMIT)
        return least > BC_HIGHEST_REAL_LIMIT;
    return least > BC_HIGHEST_REAL_LIMIT && fabs(remainder(least, BC_HIGHEST_LIMIT / 16)) < NEAR;
}

static void note_early_exit(const bc_evolution *evolution, uint32_t index, const bc_cfg_edge *edge)
{
    const bc_cfg *cfg = evolution->cfg;
    bc_trip_count *trips = &evolution->trip_counts[index];
    const bc_value *flags = &evolution->ssa->values[bc_deciding_flags(evolution, edge->from)];
    unsigned condition;
    trips->exits_early = true;
    trips->matches |= edge->exits == index && cfg->loops[index].parent != BC_NONE &&
                      cfg->loops[index].innermost && bc_edge_test(cfg, edge, &condition) &&
                      condition == (BC_IF_EQUAL | 1) && flags->kind == BC_VALUE_FLAGS &&
                      flags->operation == BC_OP_COMPARE;
}

/* Lists the exits that count, and returns how many. Also finds the first that is invariant. */
static unsigned find_counted_exits(bc_evolution *evolution, uint32_t index, counted_exit *exits,
                                   counted_exit *invariant)
{
    const bc_cfg *cfg = evolution->cfg;
    const bc_cfg_loop *loop = &cfg->loops[index];
    unsigned count = 0;
    for (uint32_t position = loop->begin; position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        BC_EACH_EDGE(edge, block) {
            if (bc_loop_holds(cfg, index, edge->to) || bc_estimate_of(evolution, edge)->cold)
                continue;
            bool near = block->loop == index || cfg->loops[block->loop].parent == index;
            if (count < MOST_EXITS)
                exits[count] = (counted_exit){.edge = edge};
            if (count < MOST_EXITS && near && solve_exit(evolution, index, &exits[count]))
                count++;
            else if (count < MOST_EXITS && exits[count].invariant && !invariant->edge)
                *invariant = exits[count];
            else
                note_early_exit(evolution, index, edge);
        }
    }
    return count;
}

/* Gives a limit to the exit and to its copies. */
static void add_limit(bc_evolution *evolution, uint32_t index, const counted_exit *exits,
                      unsigned count, const counted_exit *exit)
{
    bc_trip_count *trips = &evolution->trip_counts[index];
    trips->limits[trips->limit_count++] = exit->limit;
    trips->exact &= exit->exact;
    for (unsigned i = 0; i < count; i++)
        if (exits[i].limit->key == exit->limit->key &&
            evolution->cfg->blocks[exits[i].edge->from].loop == index)
            evolution->exit_limits[exits[i].edge - evolution->cfg->edges] = trips->limit_count;
}

static double mass_in(const bc_evolution *evolution, uint32_t loop, const bc_cfg_edge *edge)
{
    uint32_t own = evolution->cfg->blocks[edge->from].loop;
    return own == loop ? bc_mass_before(evolution->cfg, evolution->estimates, edge)
                       : evolution->estimates->blocks[evolution->cfg->loops[own].header].mass;
}

/* A test limits the loop if every iteration meets it or a copy. Failing that, the test that most
 * iterations meet gives the count roughly. */
static void choose_limits(bc_evolution *evolution, uint32_t index, const counted_exit *exits,
                          unsigned count)
{

    const bc_cfg *cfg = evolution->cfg;
    bc_trip_count *trips = &evolution->trip_counts[index];
    const counted_exit *best = NULL;
    double most = SOME_ITERATIONS;
    bool skipped = false;
    for (unsigned i = 0; i < count; i++) {
        if (cfg->blocks[exits[i].edge->from].loop == index &&
            evolution->exit_limits[exits[i].edge - cfg->edges])
            continue;
        if (is_overflow(evolution, exits[i].limit) ||
            (trips->exits_early && !is_real_limit(evolution, index, exits[i].limit)))
            continue;
        double mass = 0;
        for (unsigned j = i; j < count; j++)
            if (exits[j].limit->key == exits[i].limit->key)
                mass += mass_in(evolution, index, exits[j].edge);
        bool limits =
            mass >= EVERY_ITERATION && exits[i].exact && trips->limit_count < BC_MOST_LIMITS;
        if (limits)
            add_limit(evolution, index, exits, count, &exits[i]);
        skipped |= !limits;
        if (mass > most) {
            most = mass;
            best = &exits[i];
        }
    }
    if (trips->limit_count == 0 && best) {
        add_limit(evolution, index, exits, count, best);
        trips->exact = false;
    } else {
        trips->exits_early |= skipped;
    }
}

/* Whether the limit is the first to be reached. */
static const bc_formula *comes_first(bc_pool *pool, const bc_trip_count *trips, uint32_t own)
{
    const bc_formula *first = &bc_one;
    for (uint32_t i = 0; i < trips->limit_count; i++) {
        const bc_formula *lead = bc_formula_add(pool, trips->limits[own], -1, trips->limits[i]);
        lead = bc_formula_offset(pool, lead, -(i >= own));
        first = bc_formula_multiply(pool, first,
                                    bc_formula_test(pool, BC_IS_NEGATIVE, false, lead, NULL, 0.5));
    }
    return first;
}

static unsigned limit_of(const bc_evolution *evolution, const bc_cfg_edge *edge)
{
    const bc_cfg *cfg = evolution->cfg;
    return cfg->blocks[edge->from].loop == edge->exits ? evolution->exit_limits[edge - cfg->edges]
                                                       : 0;
}

static double exit_weight(const bc_evolution *evolution, const bc_cfg_edge *edge)
{
    double mass = bc_mass_before(evolution->cfg, evolution->estimates, edge) + BC_COLD_ODDS;
    return bc_estimate_of(evolution, edge)->cold ? mass * BC_COLD_ODDS : mass;
}

/* Of the copies of one test, the chance that the last iteration meets this one. NULL if that is too
 * hard to say for any of them. */
static const bc_formula *share_of_copy(bc_evolution *evolution, uint32_t index,
                                       const bc_cfg_edge *copy)
{
    enum { LARGEST_SHARE = 200 };
    const bc_cfg_loop *loop = &evolution->cfg->loops[index];
    const bc_formula *own = NULL;
    BC_EACH_EXIT(edge, loop) {
        if (limit_of(evolution, edge) != limit_of(evolution, copy))
            continue;
        const bc_formula *reach = bc_reach_after(evolution, edge->from, loop->header);
        if (!reach || reach->size > LARGEST_SHARE)
            return NULL;
        own = edge == copy ? reach : own;
    }
    return bc_leave_loops(evolution, own, index, loop->parent);
}

static void share_out_exits(bc_evolution *evolution, uint32_t index, const bc_cfg_edge *invariant)
{
    bc_pool *pool = evolution->context->pool;
    const bc_cfg_loop *loop = &evolution->cfg->loops[index];
    const bc_trip_count *trips = &evolution->trip_counts[index];
    /* By limit, from 1; then those of the exits on data. */
    double weights[BC_MOST_LIMITS + 1] = {0};
    bool warm = false;
    uint64_t ahead[2] = {0, 0}; /* the loops after the exits on data, and after the others */
    BC_EACH_EXIT(edge, loop) {
        ahead[limit_of(evolution, edge) != 0] |= bc_estimate_of(evolution, edge)->loops_ahead;
        weights[limit_of(evolution, edge)] += exit_weight(evolution, edge);
        warm |= edge != invariant && !limit_of(evolution, edge) &&
                !bc_estimate_of(evolution, edge)->cold;
    }
    unsigned own_limits = 0;
    for (uint32_t i = 1; i <= trips->limit_count; i++)
        own_limits += weights[i] > 0;
    double early = own_limits == 0 ? 1 : warm ? BC_EARLY_EXIT_SHARE : 0;
    /* As at a guard, the likely way is the one that leads to more work. */
    if (early == BC_EARLY_EXIT_SHARE && ahead[0] != ahead[1] && (ahead[0] & ahead[1]) == ahead[1] &&
        loop->depth == 1)
        early = 1 - early;
    BC_EACH_EXIT(edge, loop) {
        unsigned limit = limit_of(evolution, edge);
        double part = exit_weight(evolution, edge) / weights[limit];
        const bc_formula *share = bc_formula_constant(pool, part * fmax(early, BC_COLD_ODDS));
        if (limit && own_limits == trips->limit_count) {
            const bc_formula *met =
                part < 1 && trips->exact ? share_of_copy(evolution, index, edge) : NULL;
            share = bc_formula_scale(pool, met ? met : bc_formula_constant(pool, part), 1 - early);
            share = bc_formula_multiply(pool, comes_first(pool, trips, limit - 1), share);
        } else if (limit) {
            share = bc_formula_constant(pool, part * (1 - early) / own_limits);
        }
        evolution->exit_shares[edge - evolution->cfg->edges] = share;
    }
}

static void add_invariant_exit(bc_evolution *evolution, uint32_t index, const counted_exit *exit)
{
    bc_pool *pool = evolution->context->pool;
    const bc_cfg *cfg = evolution->cfg;
    bc_trip_count *trips = &evolution->trip_counts[index];
    const bc_formula *goes_on = bc_formula_not(pool, exit->invariant);
    trips->limits[trips->limit_count++] =
        bc_formula_multiply(pool, goes_on, bc_formula_offset(pool, trips->last, 1));
    trips->last = bc_formula_multiply(pool, goes_on, trips->last);
    evolution->exit_limits[exit->edge - cfg->edges] = trips->limit_count;
    BC_EACH_EXIT(edge, &cfg->loops[index]) {
        const bc_formula **share = &evolution->exit_shares[edge - cfg->edges];
        *share = edge == exit->edge ? exit->invariant : bc_formula_multiply(pool, *share, goes_on);
    }
}

static void count_trips(bc_evolution *evolution, uint32_t index)
{
    bc_pool *pool = evolution->context->pool;
    const bc_record *record = evolution->context->record;
    uint32_t header = evolution->cfg->loops[index].header;
    bc_trip_count *trips = &evolution->trip_counts[index];
    counted_exit exits[MOST_EXITS];
    counted_exit invariant = {0};
    unsigned count = find_counted_exits(evolution, index, exits, &invariant);
    /* Of several tests for equality, as in an unrolled loop, some are stepped over. */
    bool several = false;
    for (unsigned i = 1; i < count; i++)
        several |= exits[i].limit->key != exits[0].limit->key;
    for (unsigned i = 0; i < count; i++)
        if (exits[i].meets && exits[i].exact && (several || bc_is_number(exits[i].limit)))
            exits[i].limit = ceiling(pool, exits[i].limit);
    trips->exact = true;
    choose_limits(evolution, index, exits, count);

    uint32_t given = header < record->block_count ? record->blocks[header].trips : 0;
    if (given && !(trips->limit_count && trips->exact && bc_is_number(trips->limits[0]))) {
        trips->limit_count += trips->limit_count == 0;
        for (uint32_t i = 0; i < trips->limit_count; i++)
            trips->limits[i] = bc_formula_constant(pool, given - 1);
        trips->exact = true;
        trips->exits_early = false;
    }
    trips->last = trips->limits[0];
    for (uint32_t i = 1; i < trips->limit_count; i++)
        trips->last = bc_formula_min(pool, trips->last, trips->limits[i]);
    if (trips->limit_count == 0)
        trips->last = bc_formula_offset(
            pool, bc_formula_ssa_value(pool, evolution->ssa->value_count + index, 0), -1);
    share_out_exits(evolution, index, trips->limit_count ? invariant.edge : NULL);
    if (invariant.edge && trips->limit_count && trips->limit_count < BC_MOST_LIMITS)
        add_invariant_exit(evolution, index, &invariant);
}

void bc_analyse_evolution(bc_context *context, const bc_cfg *cfg, const bc_estimates *estimates,
                          const bc_ssa *ssa, bc_evolution *evolution)
{
    *evolution = (bc_evolution){.context = context, .cfg = cfg, .estimates = estimates, .ssa = ssa};
    BC_NEW(context, evolution->formulas, ssa->value_count);
    BC_NEW(context, evolution->reached, cfg->block_count);
    BC_NEW(context, evolution->gates, cfg->edge_count);
    if (cfg->loop_count == 0)
        return;
    BC_NEW(context, evolution->variables, ssa->value_count);
    BC_NEW(context, evolution->trip_counts, cfg->loop_count);
    BC_NEW(context, evolution->exit_limits, cfg->edge_count);
    BC_NEW(context, evolution->exit_shares, cfg->edge_count);
    /* Each loop comes after those inside it and before it, whose results it may use. */
    for (uint32_t position = 0; position < cfg->order_count; position++)
        for (uint32_t i = bc_block_at(cfg, position)->loop;
             i != BC_NONE && cfg->loops[i].end == position + 1; i = cfg->loops[i].parent)
            count_trips(evolution, i);
}
