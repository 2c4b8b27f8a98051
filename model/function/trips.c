/* Works out how often a loop runs, from its variables' steps and the comparisons at its exits. */
#include "follow.h"

#include <math.h>

/* How often a counted loop is left early, by a test on its data. */
static const double EARLY_EXIT_SHARE = 1.0 / 16;
static const double UNLIKELY_EXIT_SHARE = 1e-9;
/* A higher limit on a loop that also stops on data is only a safeguard. */
static const double HIGHEST_REAL_LIMIT = 1 << 24;
static const double HIGHEST_ROUGH_COUNT = 1 << 16;
/* A rough count that misses the end by up to this many iterations meant a short loop. */
static const double NEAR_MISS = 64;
/* For a cycle that is only one of the ways round another loop. */
static const double DETOUR_TRIPS = 2;

static bool changes_here(const bc_follower *follower, const bc_symbol *symbol)
{
    return bc_changes_in(follower->analysis, symbol, follower->loop);
}

static void mark_terms(const bc_symbol *variable)
{
    const bc_value *start = variable->start;
    for (unsigned i = 0; i < start->count; i++)
        start->symbols[i]->pointer |= variable->pointer && start->factors[i] == 1;
    if (variable->step && variable->step->count == 1)
        variable->step->symbols[0]->stride = true;
}

static void find_step(bc_follower *follower, bc_symbol *variable)
{
    const bc_value *next = variable->next;
    variable->step = NULL;
    if (next && next->constant == variable->start->constant &&
        bc_same_terms(next, variable->start) && !(next->doubts & (BC_ROUGH | BC_TYPICAL))) {
        variable->step =
            bc_keep(follower, bc_constant(0, 0)); /* reloaded from where it was spilled */
    } else if (next && bc_factor_of(next, variable) == 1 && !(next->doubts & BC_HALVED)) {
        bc_value self = bc_value_of(variable);
        bc_value step = bc_value_minus(next, &self);
        /* One that only some paths leave alone is no counter, and no constant either. */
        bool steady = step.count || step.constant || !(step.doubts & (BC_ROUGH | BC_TYPICAL));
        for (unsigned i = 0; i < step.count; i++)
            steady &= !changes_here(follower, step.symbols[i]);
        if (steady)
            variable->step = bc_keep(follower, step);
    }
    mark_terms(variable);
}

/* A variable that holds a counter's previous value steps as that counter does. */
static void find_lag(bc_follower *follower, bc_symbol *variable)
{
    const bc_value *next = variable->next;
    if (variable->step || !next || next->count != 1 || next->symbols[0]->loop != follower->loop ||
        !next->symbols[0]->step)
        return;
    bc_value step = bc_value_times(next->symbols[0]->step, next->factors[0]);
    bc_value gap = bc_constant(next->constant, 0);
    bc_value_add(&gap, next->symbols[0]->start, next->factors[0]);
    bc_value_add(&gap, variable->start, -1);
    if (bc_same_terms(&gap, &step) && gap.constant == step.constant)
        variable->step = bc_keep(follower, step);
}

static bool is_geometric(const bc_symbol *variable)
{
    if (!variable->next)
        return false;
    float factor = bc_factor_of(variable->next, variable);
    return (variable->next->doubts & BC_HALVED) || (factor != 0 && fabsf(factor) != 1);
}

/* Iterations before `distance + step * iterations` meets the condition; negative if never. */
static double iterations_until(double distance, double step, unsigned condition)
{
    if (condition == BC_IF_EQUAL) {
        double iterations = round(-distance / step);
        return iterations < -NEAR_MISS ? -1 : fmax(0, iterations);
    }
    if (condition == (BC_IF_EQUAL | 1))
        return distance == 0;
    unsigned test = condition & ~1U;
    if (test == BC_IF_BELOW_OR_EQUAL || test == BC_IF_LESS_OR_EQUAL)
        distance -= 1;
    if (condition & 1) {
        distance = -distance - 1;
        step = -step;
    }
    if (distance < 0)
        return step < 0 ? 0 : -1;
    return step < 0 ? floor(distance / -step) + 1 : -1;
}

/* A rough count is not believed if it is huge, or if it ends an outer loop at once. */
static void solve_exit(bc_exit *exit, const bc_value *step, bool innermost)
{
    unsigned test = exit->condition & ~1U;
    bool on_carry = test == BC_IF_BELOW || test == BC_IF_BELOW_OR_EQUAL;
    bc_value stride = bc_substitute(step, BC_USE_TYPICAL);
    bc_value distance = bc_substitute(&exit->distance, BC_USE_LAST | BC_USE_TYPICAL);
    exit->kind = BC_EXIT_UNBOUNDED;
    if (stride.count || test == BC_IF_OVERFLOW || test == BC_IF_PARITY ||
        (on_carry && exit->flags.carry == BC_CARRY_UNKNOWN))
        return;
    exit->step = (double)bc_signed(stride.constant, exit->flags.size);
    if (distance.count || exit->step == 0)
        return;
    unsigned condition = exit->condition ^ (on_carry && exit->flags.carry == BC_CARRY_INVERTED);
    double iterations = iterations_until((double)bc_signed(distance.constant, exit->flags.size),
                                         exit->step, condition);
    bool rough = (distance.doubts | stride.doubts) & BC_ROUGH;
    if (iterations >= (rough && !innermost) && !(rough && iterations >= HIGHEST_ROUGH_COUNT)) {
        exit->kind = BC_EXIT_COUNTED;
        exit->trips = iterations + 1;
        exit->doubts = distance.doubts | stride.doubts;
    }
}

static void classify_exit(const bc_follower *follower, bc_exit *exit)
{
    exit->kind = BC_EXIT_ON_DATA;
    if (!exit->flags.left)
        return;
    bc_value compared = bc_value_minus(exit->flags.left, exit->flags.right);
    compared = bc_substitute(&compared, BC_USE_LAST);
    bc_value step = {0};
    bool on_data = false;
    bool halves = false;
    exit->distance = compared;
    for (unsigned i = 0; i < compared.count; i++) {
        bc_symbol *symbol = compared.symbols[i];
        if (!changes_here(follower, symbol))
            continue;
        if (symbol->step && symbol->loop == follower->loop) {
            bc_value self = bc_value_of(symbol);
            bc_value_add(&exit->distance, &self, -compared.factors[i]);
            bc_value_add(&exit->distance, symbol->start, compared.factors[i]);
            bc_value_add(&step, symbol->step, compared.factors[i]);
        } else {
            on_data = true;
            halves |= symbol->carried && is_geometric(symbol);
        }
    }
    if (halves) {
        exit->kind = BC_EXIT_HALVING;
    } else if (!on_data && (step.count || step.constant)) {
        solve_exit(exit, &step, follower->analysis->loops[follower->loop].innermost);
    } else if (!on_data) {
        bc_value taken = bc_decide(follower, &exit->flags, exit->condition);
        /* The bounds may rule out a second iteration, if every one comes by this exit. */
        bool ends =
            (taken.doubts & BC_ASSUMED) && follower->analysis->nodes[exit->arc->from].mass > 0.9;
        if ((taken.doubts & (BC_ROUGH | BC_TYPICAL)) || (taken.constant && !ends))
            return;
        exit->kind = taken.constant ? BC_EXIT_COUNTED : BC_EXIT_UNLIKELY;
        exit->trips = 1;
        exit->doubts = taken.doubts;
    }
}

/* Whether the loop walks along an array or a list, however unevenly. */
static bool walks(const bc_follower *follower)
{
    const bc_loop_facts *facts = &follower->facts[follower->loop];
    for (const bc_variable *variable = facts->variables; variable; variable = variable->next) {
        const bc_symbol *symbol = &variable->symbol;
        const bc_value *next = symbol->next;
        if (!next || (next->doubts & BC_HALVED))
            continue;
        bool advances = bc_factor_of(next, symbol) == 1 && (next->constant || next->count > 1);

        bool follows_link =
            next->count == 1 && next->symbols[0]->field && changes_here(follower, next->symbols[0]);
        if (symbol->pointer && (advances || follows_link) && !(next->doubts & BC_ROUGH))
            return true;
        for (const bc_exit *exit = facts->exits; advances && exit; exit = exit->next)
            if (exit->flags.left && (bc_factor_of(exit->flags.left, symbol) != 0 ||
                                     bc_factor_of(exit->flags.right, symbol) != 0))
                return true;
    }
    return false;
}

static bool scans(const bc_follower *follower)
{
    const bc_loop *loop = &follower->analysis->loops[follower->loop];
    const bc_variable *variable = follower->facts[follower->loop].variables;
    for (; variable && loop->depth == 1 && !loop->innermost; variable = variable->next) {
        const bc_symbol *symbol = &variable->symbol;
        const bc_value *next = symbol->next;
        if (symbol->pointer && next && !(next->doubts & BC_HALVED) && next->count == 1 &&
            next->constant && bc_factor_of(next, symbol) == 1)
            return true;
    }
    return false;
}

static bool leaves_parent(const bc_follower *follower, const bc_exit *exit)
{
    const bc_analysis *analysis = follower->analysis;
    uint32_t parent = analysis->loops[follower->loop].parent;
    return parent != BC_NONE && !bc_loop_holds(analysis, &analysis->loops[parent], exit->arc->to);
}

/* Jump threading splits one loop into nested cycles that share its counter and its end. */
static bool shares_count(const bc_follower *follower, const bc_exit *exit)
{
    uint32_t parent = follower->analysis->loops[follower->loop].parent;
    bool shared = false;
    for (unsigned i = 0; i < exit->distance.count; i++)
        shared |= exit->distance.symbols[i]->carried && exit->distance.symbols[i]->loop == parent;
    return shared && exit->kind != BC_EXIT_ON_DATA && leaves_parent(follower, exit);
}

typedef struct verdict {
    const bc_exit *counted; /* the first to be reached */
    unsigned kinds;         /* a bit for each kind of exit that it has */
    bool shared;
} verdict;

static verdict judge_exits(const bc_follower *follower)
{
    verdict found = {0};
    for (bc_exit *exit = follower->facts[follower->loop].exits; exit; exit = exit->next) {
        if (exit->arc->cold)
            continue;
        classify_exit(follower, exit);
        found.kinds |= 1U << exit->kind;
        found.shared |= shares_count(follower, exit);
        if (exit->kind == BC_EXIT_COUNTED && (!found.counted || exit->trips < found.counted->trips))
            found.counted = exit;
    }
    if (found.counted && found.counted->trips > HIGHEST_REAL_LIMIT &&
        (found.kinds & 1U << BC_EXIT_ON_DATA))
        found.counted = NULL;
    return found;
}

/* Sets the loop's trips and their basis, and returns the doubts about them. */
static unsigned choose_trips(const bc_follower *follower, const verdict *verdict)
{
    const bc_analysis *analysis = follower->analysis;
    bc_loop *loop = &analysis->loops[follower->loop];
    uint32_t header = analysis->order[loop->begin];
    uint32_t given = bc_is_hub(analysis, header) ? 0 : analysis->record->blocks[header].trips;

    bc_loop_facts *facts = &follower->facts[follower->loop];
    facts->irregular = false;
    loop->basis = BC_TRIPS_GUESSED;
    if (given) {
        loop->trips = given;
        loop->basis = BC_TRIPS_KNOWN;
        return BC_TYPICAL;
    }
    if (verdict->shared) {
        loop->trips = DETOUR_TRIPS;
    } else if (verdict->counted) {
        unsigned doubts = verdict->counted->doubts & ~BC_HALVED;
        loop->trips = verdict->counted->trips;
        if (doubts & BC_ASSUMED)
            loop->basis = BC_TRIPS_ASSUMED;
        else if (!(doubts & BC_ROUGH))
            loop->basis = BC_TRIPS_KNOWN;
        return doubts;
    } else if (!(verdict->kinds & 1U << BC_EXIT_HALVING) &&
               ((verdict->kinds & 1U << BC_EXIT_UNBOUNDED) ||
                (loop->depth == 1 && walks(follower)))) {
        loop->trips = ceil(analysis->options.trips / loop->width);
        loop->basis = BC_TRIPS_ASSUMED;
        return follower->first_walk ? BC_ASSUMED | BC_ROUGH : BC_ASSUMED | BC_TYPICAL;
    } else {
        loop->trips = fmax(1, round(log2(analysis->options.trips)));
        facts->irregular = true;
        facts->scans = !(verdict->kinds & 1U << BC_EXIT_HALVING) && scans(follower);
    }
    return BC_ROUGH;
}

static double exit_share(const bc_follower *follower, const verdict *verdict, const bc_exit *exit)
{
    if (exit->kind == BC_EXIT_UNLIKELY)
        return UNLIKELY_EXIT_SHARE;
    bool counts = verdict->counted && !verdict->shared;
    if (counts && exit->kind == BC_EXIT_COUNTED)
        return exit->trips == verdict->counted->trips;
    double share = counts ? EARLY_EXIT_SHARE : 1;
    return leaves_parent(follower, exit) ? share / follower->analysis->options.trips : share;
}

static void share_out_exits(const bc_follower *follower, const verdict *verdict)
{
    const bc_analysis *analysis = follower->analysis;
    const bc_exit *exits = follower->facts[follower->loop].exits;
    double total = 0;
    for (const bc_exit *exit = exits; exit; exit = exit->next)
        if (!exit->lent)
            total += exit_share(follower, verdict, exit) * analysis->nodes[exit->arc->from].mass;
    /* Just short of 1, so that even a loop of one trip has a way round to cost. */
    double leaving = fmin(1 / analysis->loops[follower->loop].trips, 1 - 1e-9);
    for (const bc_exit *exit = exits; exit && total > 0; exit = exit->next) {
        if (exit->lent)
            continue;
        const bc_node *node = &analysis->nodes[exit->arc->from];
        /* A test on data must not starve the code behind it. */
        double most = exit->kind == BC_EXIT_COUNTED ? 1 : 0.5;
        exit->arc->probability = fmin(most, exit_share(follower, verdict, exit) * leaving / total);
        exit->arc->flow = node->mass * exit->arc->probability;
    }
}

/* The exit that ends the loop just when a counter meets an unknown, or NULL. */
static const bc_exit *meeting_exit(const bc_follower *follower, const verdict *verdict)
{
    const bc_exit *found = verdict->counted;
    for (const bc_exit *exit = follower->facts[follower->loop].exits; exit && !found;
         exit = exit->next)
        if (exit->kind == BC_EXIT_UNBOUNDED)
            found = exit;
    bool only_counts = !verdict->shared && !(verdict->kinds & 1U << BC_EXIT_ON_DATA);
    return found && only_counts && found->condition == BC_IF_EQUAL && found->step != 0 &&
                   found->distance.count
               ? found
               : NULL;
}

static void set_last_values(bc_follower *follower, const verdict *verdict, unsigned doubts)
{
    double trips = follower->analysis->loops[follower->loop].trips;
    const bc_exit *meeting = meeting_exit(follower, verdict);
    for (bc_variable *variable = follower->facts[follower->loop].variables; variable;
         variable = variable->next) {
        bc_symbol *symbol = &variable->symbol;
        if (!symbol->step) {
            symbol->last = symbol->typical;
            continue;
        }
        bc_value last = *symbol->start;
        if (meeting && symbol->step->count == 0 && symbol->step->constant) {
            bc_value_add(&last, &meeting->distance,
                         -(double)symbol->step->constant / meeting->step);
        } else if (symbol->step->count || symbol->step->constant) {
            bc_value_add(&last, symbol->step, trips - 1);
            last.doubts |= doubts;
        }
        symbol->last = bc_keep(follower, last);
    }
}

/* A product of bounds is one more unknown bound, whether or not its factors bound other loops. */
static void limit_trips(const bc_analysis *analysis, bc_loop *loop)
{
    double bound = analysis->options.trips;
    if (loop->basis == BC_TRIPS_ASSUMED && loop->trips * loop->width > bound * fmax(16, bound / 16))
        loop->trips = ceil(bound / loop->width);
}

/* The exits that end a shared count tell the parent's trips too. They keep their probabilities. */
static void lend_exits(bc_follower *follower)
{
    bc_analysis *analysis = follower->analysis;
    for (const bc_exit *exit = follower->facts[follower->loop].exits; exit; exit = exit->next) {
        if (exit->lent || !shares_count(follower, exit))
            continue;
        bc_loop_facts *parent = &follower->facts[analysis->loops[follower->loop].parent];
        bc_exit *copy = bc_take(analysis, 1, sizeof *copy);
        *copy = (bc_exit){.arc = exit->arc,
                          .flags = exit->flags,
                          .condition = exit->condition,
                          .lent = true,
                          .next = parent->exits};
        parent->exits = copy;
    }
}

void bc_count_trips(bc_follower *follower, uint32_t loop)
{
    for (bc_variable *variable = follower->facts[loop].variables; variable;
         variable = variable->next)
        find_step(follower, &variable->symbol);
    for (bc_variable *variable = follower->facts[loop].variables; variable;
         variable = variable->next)
        find_lag(follower, &variable->symbol);
    bc_analysis *analysis = follower->analysis;
    /* An interpreter's handlers each move in their own way. */
    if (follower->first_walk && !bc_is_hub(analysis, analysis->order[analysis->loops[loop].begin]))
        analysis->loops[loop].width = bc_streaming_width(follower, loop);
    verdict verdict = judge_exits(follower);
    unsigned doubts = choose_trips(follower, &verdict);
    set_last_values(follower, &verdict, doubts);
    limit_trips(analysis, &analysis->loops[loop]);
    share_out_exits(follower, &verdict);
    if (verdict.shared)
        lend_exits(follower);
}

void bc_shorten_tangles(bc_follower *follower)
{
    bc_analysis *analysis = follower->analysis;
    double *detours = bc_take_zeros(analysis, analysis->loop_count, sizeof *detours);
    for (uint32_t i = analysis->loop_count; i-- > 0;) {
        bc_loop *loop = &analysis->loops[i];
        if (!follower->facts[i].irregular)
            continue;
        bool inner = loop->parent != BC_NONE && follower->facts[loop->parent].irregular;
        double rounds = inner ? fmin(loop->trips, DETOUR_TRIPS) : loop->trips;
        if (follower->facts[i].scans) {
            rounds = analysis->options.trips;
            loop->basis = BC_TRIPS_ASSUMED;
        }
        loop->trips = fmax(1, rounds / (1 + detours[i]));
        if (inner)
            detours[loop->parent] += loop->entry_mass * (loop->trips * (1 + detours[i]) - 1);
    }
}
