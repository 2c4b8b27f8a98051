/* Finds header phis that are one variable, which a compiler keeps in two registers, or in a
 * register and in memory. They start alike, and an iteration that finds them equal leaves
 * them so. Also finds those that are no variable at all. */
#include "evolution.h"

enum { MOST_STEPS = 32 };

typedef struct supposition {
    const bc_evolution *evolution;
    uint32_t first, second;
    unsigned steps;
} supposition;

static bool are_equal(supposition *given, uint32_t a, uint32_t b);

static bool have_equal_inputs(supposition *given, const bc_value *a, const bc_value *b)
{
    const bc_ssa *ssa = given->evolution->ssa;
    BC_EACH_EDGE_IN(edge, &given->evolution->cfg->blocks[a->block])
        if (edge->back == (a->kind == BC_VALUE_CARRIED) &&
            !are_equal(given, bc_value_after(ssa, edge->from, a->left),
                       bc_value_after(ssa, edge->from, b->left)))
            return false;
    return true;
}

static bool are_equal(supposition *given, uint32_t a, uint32_t b)
{
    if (given->steps++ >= MOST_STEPS)
        return false;
    if (a == b || (a == given->first && b == given->second) ||
        (a == given->second && b == given->first))
        return true;
    const bc_value *left = &given->evolution->ssa->values[a];
    const bc_value *right = &given->evolution->ssa->values[b];
    if (left->kind == BC_VALUE_CONSTANT && right->kind == BC_VALUE_CONSTANT)
        return left->constant == right->constant;
    return left->kind == BC_VALUE_PHI && right->kind == BC_VALUE_PHI &&
           left->block == right->block && have_equal_inputs(given, left, right);
}

/* An argument on the stack is a new value each time that it is loaded. */
static bool is_same_argument(const bc_value *a, const bc_value *b)
{
    return a->from_arguments && b->from_arguments && a->hash == b->hash &&
           (a->kind == BC_VALUE_LOAD || a->kind == BC_VALUE_INITIAL);
}

/* Whether each input to `phi` is the header's phi, `first`, or its start, `second`. A register may
 * be put back from the stack on some ways round a loop, or on all. */
static bool is_restored(supposition *given, const bc_value *phi)
{
    const bc_ssa *ssa = given->evolution->ssa;
    BC_EACH_EDGE_IN(edge, &given->evolution->cfg->blocks[phi->block]) {
        if (edge->back != (phi->kind == BC_VALUE_CARRIED))
            continue;
        uint32_t number = bc_value_after(ssa, edge->from, phi->left);
        const bc_value *input = &ssa->values[number];
        if (given->steps++ >= 2 * MOST_STEPS)
            return false;
        if (number != given->first &&
            !are_equal(&(supposition){given->evolution, 0, 0, 0}, number, given->second) &&
            !is_same_argument(input, &ssa->values[given->second]) &&
            !(input->kind == BC_VALUE_PHI && number > given->first && is_restored(given, input)))
            return false;
    }
    return true;
}

uint32_t bc_congruent_value(bc_evolution *evolution, uint32_t phi)
{
    const bc_value *values = evolution->ssa->values;
    const bc_value *own = &values[phi];
    uint32_t start = bc_original(evolution->ssa, own->right);
    if (is_restored(&(supposition){evolution, phi, start, 0}, own))
        return start;
    uint32_t outside = evolution->cfg->loops[evolution->cfg->blocks[own->block].loop].parent;
    /* A header's phis are numbered together. */
    for (uint32_t i = phi - 1;
         values[i].block == own->block &&
         (values[i].kind == BC_VALUE_CARRIED || values[i].kind == BC_VALUE_COPY);
         i--) {
        if (values[i].kind == BC_VALUE_CARRIED &&
            have_equal_inputs(&(supposition){evolution, i, phi, 0}, &values[i], own) &&
            bc_formula_of(evolution, values[i].right, outside)->key ==
                bc_formula_of(evolution, own->right, outside)->key)
            return i;
    }
    return BC_NONE;
}
