/* Chooses the tests that limit each loop, and so finds the iteration in which it ends. */
#include "exits.h"
#include "policy.h"

#include <math.h>

enum { MOST_EXITS = 32, LONGEST_SEARCH = 48 };

static const double SOME_ITERATIONS = 0.2;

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
    if (edge->exits != index || !cfg->loops[index].innermost ||
        !bc_edge_test(cfg, edge, &condition) || condition != (BC_IF_EQUAL | 1) ||
        flags->kind != BC_VALUE_FLAGS || flags->operation != BC_OP_COMPARE)
        return;
    trips->matches |= cfg->loops[index].parent != BC_NONE;
    trips->skips |= evolution->ssa->values[flags->right].kind == BC_VALUE_CONSTANT;
}

/* Lists the exits that count, and returns how many. Also finds the first that is invariant. */
static unsigned find_counted_exits(bc_evolution *evolution, uint32_t index, bc_counted_exit *exits,
                                   bc_counted_exit *invariant)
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
                exits[count] = (bc_counted_exit){.edge = edge};
            if (count < MOST_EXITS && near && bc_solve_exit(evolution, index, &exits[count]))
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
static void add_limit(bc_evolution *evolution, uint32_t index, const bc_counted_exit *exits,
                      unsigned count, const bc_counted_exit *exit)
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
static void choose_limits(bc_evolution *evolution, uint32_t index, const bc_counted_exit *exits,
                          unsigned count)
{

    const bc_cfg *cfg = evolution->cfg;
    bc_trip_count *trips = &evolution->trip_counts[index];
    const bc_counted_exit *best = NULL;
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
            mass >= BC_EVERY_ITERATION && exits[i].exact && trips->limit_count < BC_MOST_LIMITS;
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

static void add_invariant_exit(bc_evolution *evolution, uint32_t index, const bc_counted_exit *exit)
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
    bc_counted_exit exits[MOST_EXITS];
    bc_counted_exit invariant = {0};
    unsigned count = find_counted_exits(evolution, index, exits, &invariant);
    /* Of several tests for equality, as in an unrolled loop, some are stepped over. */
    bool several = false;
    for (unsigned i = 1; i < count; i++)
        several |= exits[i].limit->key != exits[0].limit->key;
    for (unsigned i = 0; i < count; i++)
        if (exits[i].meets && exits[i].exact && (several || bc_is_number(exits[i].limit)))
            exits[i].limit = bc_ceiling(pool, exits[i].limit);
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
    bc_share_out_exits(evolution, index, trips->limit_count ? invariant.edge : NULL);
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
    BC_NEW(context, evolution->exit_values, BC_EXIT_VALUES);
    BC_NEW(context, evolution->trip_counts, cfg->loop_count);
    BC_NEW(context, evolution->exit_limits, cfg->edge_count);
    BC_NEW(context, evolution->exit_shares, cfg->edge_count);
    /* Each loop comes after those inside it and before it, whose results it may use. */
    for (uint32_t position = 0; position < cfg->order_count; position++)
        for (uint32_t i = bc_block_at(cfg, position)->loop;
             i != BC_NONE && cfg->loops[i].end == position + 1; i = cfg->loops[i].parent)
            count_trips(evolution, i);
}
