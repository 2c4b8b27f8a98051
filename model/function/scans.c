/* Finds the loops that take turns along one string, each going on from where another stopped, and
 * shares the string's length out among them. */
#include "policy.h"
#include "unknowns.h"

#include <math.h>

/* What is known of a chain of such loops, kept with the first. */
typedef struct chain {
    uint32_t first;
    double narrowest, widest; /* stride */
    uint32_t turns;           /* the loops that share the length, along the longest way */
    uint32_t number;          /* of the length */
} chain;

static bool counts(const bc_unknowns *unknowns, uint32_t loop)
{
    return unknowns->evolution->trip_counts[loop].limit_count;
}

static bool takes_turn(const bc_unknowns *unknowns, uint32_t loop)
{
    return unknowns->evolution->cfg->loops[loop].depth == 1 && unknowns->loops[loop].stride > 0;
}

static double entries_of(const bc_evolution *evolution, uint32_t loop)
{
    return evolution->estimates->blocks[evolution->cfg->loops[loop].header].mass;
}

void bc_share_lengths(bc_unknowns *unknowns)
{
    const bc_evolution *evolution = unknowns->evolution;
    uint32_t count = evolution->cfg->loop_count;
    bc_loop_shape *shapes = unknowns->loops;
    chain *chains = bc_take_zeros(evolution->context, count, sizeof *chains);
    uint32_t *before = bc_take(evolution->context, count, sizeof *before);
    for (uint32_t i = 0; i < count; i++) {
        if (!takes_turn(unknowns, i))
            continue;
        uint32_t phi =
            bc_phi_behind(evolution, evolution->ssa->values[shapes[i].cursor].right, false);
        /* An index that starts at zero may be added to where the last loop stopped. */
        phi = phi ? phi : bc_phi_behind(evolution, shapes[i].base, false);
        const bc_induction_variable *variable = bc_solved_variable(evolution, phi);
        uint32_t last = variable && variable->at
                            ? evolution->cfg->blocks[evolution->ssa->values[phi].block].loop
                            : BC_NONE;
        /* Skipping blanks is only a prelude to the loop that follows. */
        if (last < i && takes_turn(unknowns, last) && evolution->trip_counts[last].skips &&
            !counts(unknowns, last)) {
            shapes[last].finishes = true;
            last = before[last];
        }
        before[i] = last < i && takes_turn(unknowns, last) ? last : BC_NONE;
        chains[i] = (chain){before[i] == BC_NONE ? i : chains[last].first, INFINITY, 0, 0, 0};
        chain *whole = &chains[chains[i].first];
        whole->narrowest = fmin(whole->narrowest, shapes[i].stride);
        chains[i].widest = fmax(before[i] == BC_NONE ? 0 : chains[last].widest, shapes[i].stride);
    }
    uint32_t *turns = bc_take_zeros(evolution->context, count, sizeof *turns);
    for (uint32_t i = 0; i < count; i++) {
        if (!takes_turn(unknowns, i) || counts(unknowns, i) || shapes[i].finishes)
            continue;
        chain *whole = &chains[chains[i].first];
        uint32_t last = before[i];
        shapes[i].finishes =
            shapes[i].stride < chains[i].widest ||
            (last != BC_NONE &&
             entries_of(evolution, i) < BC_OPTIONAL_LOOP_SHARE * entries_of(evolution, last)) ||
            (last != BC_NONE && shapes[last].stride == shapes[i].stride && turns[last] == 0);
        if (shapes[i].finishes)
            continue;
        turns[i] = last == BC_NONE ? 1 : turns[last] + 1;
        whole->number = whole->turns ? whole->number : shapes[i].number;
        whole->turns = turns[i] > whole->turns ? turns[i] : whole->turns;
        /* A word at a time. */
        shapes[i].width = fmax(shapes[i].width, floor(shapes[i].stride / whole->narrowest));
    }
    for (uint32_t i = 0; i < count; i++) {
        shapes[i].turns = turns[i] ? chains[chains[i].first].turns : 1;
        shapes[i].number = turns[i] ? chains[chains[i].first].number : shapes[i].number;
    }
}
