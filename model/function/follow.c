/* Walks a function in order, carrying the state of registers and variables along its arcs. */
#include "follow.h"

#include <math.h>
#include <string.h>

/* The share of runs left for the other way, when a merely typical value decides a branch. */
static const double ATYPICAL_SHARE = 1.0 / 256;
/* An arc with less than this share of the heaviest one's flow brings no values to a merge. */
static const double NEGLIGIBLE_SHARE = 1.0 / 16;
/* In the first walk, a way round the main loop shows what the remainder counts. */
static const double FIRST_NEGLIGIBLE_SHARE = 1.0 / 4096;

typedef struct walk {
    bc_follower follower;
    bc_state **states; /* after each node that runs, while some arc has yet to read it */
    uint32_t *readers; /* those arcs */
    bool *entered;     /* each loop */
    bc_state *spares;
} walk;

static bc_state *new_state(walk *walk)
{
    bc_state *state = walk->spares;
    if (!state)
        return bc_take(walk->follower.analysis, 1, sizeof *state);
    walk->spares = state->next_spare;
    return state;
}

static void discard(walk *walk, bc_state *state)
{
    state->next_spare = walk->spares;
    walk->spares = state;
}

static bc_state *entry_state(walk *walk)
{
    bc_follower *follower = &walk->follower;
    bc_state *state = new_state(walk);
    memset(state, 0, offsetof(bc_state, slots));
    for (unsigned i = 0; i < BC_REGISTERS; i++) {
        bc_value argument = bc_value_of(&follower->arguments[i]);
        state->registers[i] = bc_keep(follower, bc_substitute(&argument, BC_USE_ASSUMED));
    }
    return state;
}

static void settle(bc_follower *follower, const bc_value **value)
{
    for (unsigned i = 0; i < (*value)->count; i++) {
        if ((*value)->symbols[i]->last) {
            *value = bc_keep(follower, bc_substitute(*value, BC_USE_LAST));
            return;
        }
    }
}

/* Replaces the counters of loops that are now behind us by their last values. */
static void settle_state(bc_follower *follower, bc_state *state)
{
    for (unsigned i = 0; i < BC_REGISTERS; i++)
        settle(follower, &state->registers[i]);
    for (uint32_t i = 0; i < state->slot_count; i++)
        settle(follower, &state->slots[i].value);
}

static void merge_value(bc_follower *follower, const bc_value **value, const bc_value *other)
{
    if (*value == other)
        return;

    bc_value either = bc_value_either(*value, other);
    if (either.doubts != (*value)->doubts || either.constant != (*value)->constant ||
        !bc_same_terms(&either, *value))
        *value = bc_keep(follower, either);
}

static void merge_state(bc_follower *follower, bc_state *state, bc_state *other)
{
    for (unsigned i = 0; i < BC_REGISTERS; i++)
        merge_value(follower, &state->registers[i], other->registers[i]);
    for (uint32_t i = 0; i < state->slot_count; i++) {
        bc_slot *slot = &state->slots[i];
        if (i < other->slot_count && other->slots[i].value == slot->value)
            continue;
        const bc_value **value = bc_find_place(other, (bc_place){true, slot->offset});
        if (value)
            merge_value(follower, &slot->value, *value);
    }
    if (state->flags.left != other->flags.left || state->flags.right != other->flags.right)
        state->flags.left = NULL;
}

/* Adds what an arc brings to `state`, which is NULL for the first. */
static bc_state *take_in(walk *walk, bc_state *state, const bc_arc *arc)
{
    bc_follower *follower = &walk->follower;
    bc_state *source = walk->states[arc->from];
    bool exits = bc_arc_exits(follower->analysis, arc);
    if (state && !exits) {
        merge_state(follower, state, source);
        return state;
    }
    if (walk->readers[arc->from] == 1) {
        walk->states[arc->from] = NULL;
    } else {
        size_t size = offsetof(bc_state, slots) + source->slot_count * sizeof(bc_slot);
        source = memcpy(new_state(walk), source, size);
    }
    if (exits)
        settle_state(follower, source);
    if (!state)
        return source;
    merge_state(follower, state, source);
    discard(walk, source);
    return state;
}

/* The state that a node's forward or back arcs bring, or NULL if none runs. The earliest arc,
 * which skipped most, comes first. */
static bc_state *gather_state(walk *walk, const bc_node *node, bool back)
{
    const bc_analysis *analysis = walk->follower.analysis;
    double heaviest = 0;
    for (uint32_t i = node->first_in; i != BC_NONE; i = analysis->arcs[i].next_in)
        if (analysis->arcs[i].flow > heaviest &&
            bc_arc_goes_back(analysis, &analysis->arcs[i]) == back)
            heaviest = analysis->arcs[i].flow;
    bc_state *state = NULL;
    for (uint32_t i = node->first_in; i != BC_NONE; i = analysis->arcs[i].next_in) {
        const bc_arc *arc = &analysis->arcs[i];
        if (bc_arc_goes_back(analysis, arc) != back || !walk->states[arc->from])
            continue;
        if (arc->flow >
            heaviest * (walk->follower.first_walk ? FIRST_NEGLIGIBLE_SHARE : NEGLIGIBLE_SHARE))
            state = take_in(walk, state, arc);
        if (--walk->readers[arc->from] == 0 && walk->states[arc->from]) {
            discard(walk, walk->states[arc->from]);
            walk->states[arc->from] = NULL;
        }
    }
    return state;
}

static bc_symbol *variable_at(bc_follower *follower, bc_place place)
{
    bc_loop_facts *facts = &follower->facts[follower->loop];
    for (bc_variable *variable = facts->variables; variable; variable = variable->next)
        if (variable->place.on_stack == place.on_stack && variable->place.offset == place.offset)
            return &variable->symbol;
    bc_variable *variable = bc_take(follower->analysis, 1, sizeof *variable);
    *variable = (bc_variable){
        .place = place,
        .symbol = {.number = follower->symbol_count++, .loop = follower->loop, .carried = true},
        .next = facts->variables};
    facts->variables = variable;
    return &variable->symbol;
}

/* Gives a variable that the loop may change a symbol for its value in any one iteration. */
static void carry(bc_follower *follower, bc_place place, const bc_value **value)
{
    const bc_loop *loop = &follower->analysis->loops[follower->loop];
    bc_symbol *symbol = variable_at(follower, place);
    symbol->start = *value;
    symbol->last = NULL;
    symbol->typical = NULL;
    if (symbol->step && symbol->step->count == 0 && symbol->step->constant == 0)
        return; /* the first walk found it restored */
    if (symbol->step && !loop->innermost) {
        bc_value middle = **value;
        bc_value step = bc_substitute(symbol->step, BC_USE_ASSUMED);
        bc_value_add(&middle, &step, floor(loop->trips / 2));
        middle.doubts |= BC_TYPICAL | (loop->basis == BC_TRIPS_KNOWN ? 0 : BC_ASSUMED);
        symbol->typical = bc_keep(follower, middle);
    } else if (symbol->assumed) {
        symbol->typical = bc_keep(follower, bc_substitute(symbol->assumed, BC_USE_ASSUMED));
    }
    *value = bc_keep(follower, bc_value_of(symbol));
}

static void open_loop(bc_follower *follower, bc_state *state)
{
    bc_loop_facts *facts = &follower->facts[follower->loop];
    facts->exits = NULL;
    for (int i = 0; i < BC_REGISTERS; i++)
        if (i != BC_RSP && facts->written >> i & 1)
            carry(follower, (bc_place){.offset = i}, &state->registers[i]);
    for (uint32_t i = 0; i < state->slot_count; i++)
        if (facts->stored & bc_displacement_bit(state->slots[i].displacement))
            carry(follower, (bc_place){true, state->slots[i].offset}, &state->slots[i].value);
    state->flags.left = NULL;
}

static void close_loop(walk *walk, uint32_t index)
{
    bc_follower *follower = &walk->follower;
    bc_analysis *analysis = follower->analysis;
    const bc_loop *loop = &analysis->loops[index];
    bc_state *state = gather_state(walk, &analysis->nodes[analysis->order[loop->begin]], true);
    for (bc_variable *variable = follower->facts[index].variables; variable;
         variable = variable->next) {
        const bc_value **next = state ? bc_find_place(state, variable->place) : NULL;
        variable->symbol.next = next ? *next : NULL;
    }
    if (state)
        discard(walk, state);
    follower->loop = index;
    bc_count_trips(follower, index);
    bc_balance_exits(analysis, loop);
}

/* An exit gets its probability when its loop closes; until then everything stays in the loop. */
static void note_exit(bc_follower *follower, const bc_state *state, bc_arc *arc)
{
    bc_loop_facts *facts = &follower->facts[follower->loop];
    bc_exit *exit = bc_take(follower->analysis, 1, sizeof *exit);
    *exit = (bc_exit){.arc = arc, .next = facts->exits};
    if (bc_arc_condition(follower->analysis, arc, &exit->condition))
        exit->flags = state->flags;
    facts->exits = exit;
    arc->probability = 0;
}

static void branch(bc_follower *follower, const bc_state *state, const bc_node *node)
{
    const bc_analysis *analysis = follower->analysis;
    bool decidable = true;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        arc->probability = arc->odds;
        if (bc_arc_exits(analysis, arc)) {
            note_exit(follower, state, arc);
            decidable = false;
        }
        decidable &= !arc->cold || arc->kind == BC_EDGE_UNWIND;
    }
    bc_value taken = {.doubts = BC_ROUGH};
    unsigned condition;
    if (decidable && bc_branch_condition(analysis, node, &condition))
        taken = bc_decide(follower, &state->flags, condition);
    double other_way = taken.doubts & BC_TYPICAL ? ATYPICAL_SHARE : 0;
    double total = 0;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        if (!(taken.doubts & BC_ROUGH) && arc->kind != BC_EDGE_UNWIND)
            arc->probability =
                (arc->kind == BC_EDGE_BRANCH) == taken.constant ? 1 - other_way : other_way;
        total += arc->probability;
    }
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        arc->probability = total > 0 ? arc->probability / total : 0;
        arc->flow = node->mass * arc->probability;
    }
}

static void visit(walk *walk, uint32_t index)
{
    bc_follower *follower = &walk->follower;
    bc_analysis *analysis = follower->analysis;
    bc_node *node = &analysis->nodes[index];
    follower->loop = node->loop;
    bc_gather_mass(analysis, index);
    bc_state *state = index == 0 ? entry_state(walk) : gather_state(walk, node, false);
    walk->states[index] = state;
    walk->readers[index] = 0;
    for (bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        arc->flow = 0;
        walk->readers[index] += arc->to != BC_NONE;
    }
    if (bc_loop_headed(analysis, node)) {
        walk->entered[node->loop] = state;
        if (state)
            open_loop(follower, state);
    }
    if (!state || walk->readers[index] == 0) {
        if (state)
            discard(walk, state);
        walk->states[index] = NULL;
        return;
    }
    for (uint32_t i = 0; i < node->count; i++)
        bc_execute(follower, state, node->first + i);
    branch(follower, state, node);
}

static void walk_function(walk *walk)
{
    const bc_analysis *analysis = walk->follower.analysis;
    /* The first walk learns nothing past the last loop. */
    uint32_t end = walk->follower.first_walk ? 0 : analysis->order_count;
    for (uint32_t i = 0; i < analysis->loop_count; i++)
        if (analysis->loops[i].end > end)
            end = analysis->loops[i].end;
    for (uint32_t position = 0; position < end; position++) {
        visit(walk, analysis->order[position]);
        for (uint32_t loop = analysis->nodes[analysis->order[position]].loop;
             loop != BC_NONE && analysis->loops[loop].end == position + 1;
             loop = analysis->loops[loop].parent)
            if (walk->entered[loop])
                close_loop(walk, loop);
    }
}

/* Notes what each loop writes. */
static void survey_loops(bc_follower *follower)
{
    const bc_analysis *analysis = follower->analysis;
    for (uint32_t index = 0; index < analysis->node_count; index++) {
        const bc_node *node = &analysis->nodes[index];
        if (node->loop == BC_NONE)
            continue;
        bc_loop_facts *facts = &follower->facts[node->loop];
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            const bc_effect *effect = bc_effect_at(analysis, i);
            facts->written |= effect->written;
            if (bc_may_be_spill(effect))
                facts->stored |= bc_displacement_bit(analysis->instructions[i].displacement);
            if (effect->element && (!facts->element || effect->element < facts->element))
                facts->element = effect->element;
        }
    }
    for (uint32_t i = analysis->loop_count; i-- > 0;) {
        uint32_t parent = analysis->loops[i].parent;
        if (parent != BC_NONE) {
            follower->facts[parent].written |= follower->facts[i].written;
            follower->facts[parent].stored |= follower->facts[i].stored;
        }
    }
}

static void start_follower(bc_follower *follower, bc_analysis *analysis)
{
    size_t buckets = 16;
    while (buckets <= 2 * (size_t)analysis->instruction_count)
        buckets *= 2;
    *follower = (bc_follower){
        .analysis = analysis,
        .first_walk = true,
        .facts = bc_take_zeros(analysis, analysis->loop_count, sizeof(bc_loop_facts)),
        .arguments = bc_take(analysis, BC_REGISTERS, sizeof(bc_symbol)),
        .results = (bc_symbol **)bc_take_zeros(analysis, 2 * (size_t)analysis->instruction_count,
                                               sizeof(bc_symbol *)),
        .addresses = bc_take_zeros(analysis, buckets, sizeof(bc_known_address)),
        .address_mask = buckets - 1,
        .symbol_count = BC_REGISTERS,
    };
    for (uint32_t i = 0; i < BC_REGISTERS; i++)
        follower->arguments[i] = (bc_symbol){.number = i, .loop = BC_NONE};
    for (uint32_t i = 0; i < analysis->instruction_count; i++)
        follower->vectors |= analysis->effects[i].element || analysis->effects[i].access >= 16;
    survey_loops(follower);
}

void bc_follow_counters(bc_analysis *analysis)
{
    uint32_t count = analysis->node_count;
    walk walk = {.states = (bc_state **)bc_take_zeros(analysis, count, sizeof(bc_state *)),
                 .readers = bc_take(analysis, count, sizeof(uint32_t)),
                 .entered = bc_take(analysis, analysis->loop_count, sizeof(bool))};
    bc_follower *follower = &walk.follower;
    start_follower(follower, analysis);
    walk_function(&walk);
    follower->first_walk = false;
    if (bc_assume_bounds(follower)) {
        walk_function(&walk);
        /* Code may insist that a count is small. Odd values let remainders run. If neither suits,
         * guards decide nothing. */
        if (bc_lower_bounds(follower, 61, 0)) {
            walk_function(&walk);
            if (bc_lower_bounds(follower, 7, BC_ROUGH))
                walk_function(&walk);
        }
    }
    bc_shorten_tangles(follower);
}
