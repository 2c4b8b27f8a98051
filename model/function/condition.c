/* Turns flags into conditions, and a phi into a choice by the conditions that lead to it. */
#include "evolution.h"
#include "policy.h"

enum {
    MOST_INPUTS = 12,
    MOST_CASES = 32,
    LONGEST_CHAIN = 24,      /* of dominators between a phi's input and the phi's own dominator */
    LONGEST_SIZE_CHECK = 32, /* nodes */
    DEEPEST_LOGIC = 6,
    DEEPEST_NESTING = 120,
};

/* Whether a value made of set instructions is 1; NULL if it is another kind of value. */
static const bc_formula *truth_of(bc_evolution *evolution, uint32_t number, uint32_t loop,
                                  double odds, unsigned depth)
{
    bc_pool *pool = evolution->context->pool;
    const bc_value *values = evolution->ssa->values;
    const bc_value *value = &values[bc_original(evolution->ssa, number)];
    if (value->kind == BC_VALUE_SET)
        return bc_condition_of(evolution, value->third, value->condition, loop, odds);
    if (value->kind != BC_VALUE_OPERATION || depth == DEEPEST_LOGIC)
        return NULL;
    const bc_value *mask = &values[value->right];
    bool has_low_bit = mask->kind == BC_VALUE_CONSTANT && (mask->constant & 1);
    bool flips = value->operation == BC_OP_XOR && has_low_bit && mask->constant == 1;
    if (value->operation != BC_OP_AND && value->operation != BC_OP_OR && !flips)
        return NULL;
    const bc_formula *left =
        truth_of(evolution, value->left, loop, flips ? 1 - odds : odds, depth + 1);
    if (!left || (has_low_bit && value->operation != BC_OP_OR))
        return left && flips ? bc_formula_not(pool, left) : left;
    const bc_formula *right = truth_of(evolution, value->right, loop, odds, depth + 1);
    if (!right || value->operation == BC_OP_AND)
        return right ? bc_formula_multiply(pool, left, right) : NULL;
    return bc_formula_not(
        pool, bc_formula_multiply(pool, bc_formula_not(pool, left), bc_formula_not(pool, right)));
}

static const bc_formula *compared_with(bc_evolution *evolution, const bc_value *flags,
                                       uint32_t loop)
{
    if (flags->right == BC_NONE)
        return &bc_zero;
    const bc_value *right = &evolution->ssa->values[flags->right];
    if (right->kind == BC_VALUE_CONSTANT && right->size == 4 && flags->size == 8 &&
        flags->operation == BC_OP_COMPARE)
        return bc_formula_constant(evolution->context->pool, (uint32_t)right->constant);
    return bc_formula_scale(evolution->context->pool, bc_formula_of(evolution, flags->right, loop),
                            flags->operation == BC_OP_ADD ? -1 : 1);
}

static const bc_formula *compare(bc_evolution *evolution, const bc_value *flags, unsigned condition,
                                 uint32_t loop, double odds)
{
    bc_pool *pool = evolution->context->pool;
    bool negated = condition & 1;
    unsigned test = condition & ~1U;
    if (test == BC_IF_OVERFLOW || test == BC_IF_PARITY ||
        (test == BC_IF_BELOW && flags->operation == BC_OP_TEST) ||
        (test == BC_IF_BELOW_OR_EQUAL && flags->operation == BC_OP_ADD))
        return NULL;
    const bc_formula *right = compared_with(evolution, flags, loop);
    if (test == BC_IF_EQUAL && right == &bc_zero) {
        const bc_formula *truth =
            truth_of(evolution, flags->left, loop, negated ? odds : 1 - odds, 0);
        if (truth)
            return negated ? truth : bc_formula_not(pool, truth);
    }
    const bc_formula *left = bc_formula_of(evolution, flags->left, loop);
    /* An addition carries just when the comparison with the negated addend does not. */
    if (test == BC_IF_BELOW)
        return bc_formula_test(pool, BC_IS_BELOW, negated != (flags->operation == BC_OP_ADD), left,
                               right, odds);
    if (test == BC_IF_BELOW_OR_EQUAL)
        return bc_formula_test(pool, BC_IS_BELOW, !negated, right, left, odds);
    const bc_formula *difference = bc_formula_add(pool, left, -1, right);
    if (test == BC_IF_LESS_OR_EQUAL)
        difference = bc_formula_offset(pool, difference, -1);
    return bc_formula_test(pool, test == BC_IF_EQUAL ? BC_IS_ZERO : BC_IS_NEGATIVE, negated,
                           difference, NULL, odds);
}

const bc_formula *bc_condition_of(bc_evolution *evolution, uint32_t flags, unsigned condition,
                                  uint32_t loop, double odds)
{
    const bc_value *value = &evolution->ssa->values[flags];
    const bc_formula *formula = NULL;
    if (value->kind == BC_VALUE_FLAGS && evolution->nesting < DEEPEST_NESTING) {
        evolution->nesting += DEEPEST_NESTING / DEEPEST_LOGIC / 2;
        formula = compare(evolution, value, condition, loop, odds);
        evolution->nesting -= DEEPEST_NESTING / DEEPEST_LOGIC / 2;
    }
    if (formula)
        return formula;
    /* A test of something unknown, which changes in each loop that the flags do. */
    bc_pool *pool = evolution->context->pool;
    unsigned depth = loop == BC_NONE ? 0 : evolution->cfg->loops[loop].depth;
    return bc_formula_test(pool, BC_IS_ZERO, condition & 1,
                           bc_formula_ssa_value(pool, flags, depth), NULL, odds);
}

uint32_t bc_deciding_flags(const bc_evolution *evolution, uint32_t index)
{
    const bc_cfg_block *block = &evolution->cfg->blocks[index];
    if (!block->cases)
        return bc_value_after(evolution->ssa, index, BC_FLAGS);
    const bc_cfg_edge *check = block->first_in;
    unsigned condition;
    bool checked = check && !check->next_in && bc_edge_test(evolution->cfg, check, &condition) &&
                   (condition == BC_IF_BELOW_OR_EQUAL || condition == BC_IF_BELOW);
    return checked ? bc_value_after(evolution->ssa, check->from, BC_FLAGS) : BC_FLAGS;
}

static const bc_formula *case_condition(bc_evolution *evolution, const bc_cfg_edge *edge,
                                        const bc_value *check, double odds)
{
    bc_pool *pool = evolution->context->pool;
    const bc_cfg_block *block = &evolution->cfg->blocks[edge->from];
    bool follows = check->kind == BC_VALUE_FLAGS && check->operation == BC_OP_COMPARE &&
                   block->cases_end - block->cases <= MOST_CASES;
    unsigned count = 0;
    for (const bc_case *entry = block->cases; follows && entry < block->cases_end; entry++)
        count += entry->to == edge->target;
    if (count == 0)
        return bc_formula_constant(pool, odds);
    const bc_formula *index = bc_formula_of(evolution, check->left, block->loop);
    const bc_formula *sum = &bc_zero;
    for (const bc_case *entry = block->cases; entry < block->cases_end; entry++)
        if (entry->to == edge->target)
            sum = bc_formula_add(
                pool, sum, 1,
                bc_formula_test(pool, BC_IS_ZERO, false,
                                bc_formula_offset(pool, index, -(double)entry->index), NULL,
                                odds / count));
    return sum;
}

const bc_formula *bc_edge_condition(bc_evolution *evolution, const bc_cfg_edge *edge, double odds)
{
    unsigned condition;
    uint32_t flags = bc_deciding_flags(evolution, edge->from);
    if (evolution->cfg->blocks[edge->from].cases)
        return case_condition(evolution, edge, &evolution->ssa->values[flags], odds);
    if (!bc_edge_test(evolution->cfg, edge, &condition) || flags == BC_FLAGS)
        return bc_formula_constant(evolution->context->pool, odds);
    return bc_condition_of(evolution, flags, condition, evolution->cfg->blocks[edge->from].loop,
                           odds);
}

static bool find_version_test(void *context, const bc_formula *node)
{
    bc_version_test *found = context;
    if (!bc_is_condition(node))
        return node->conditional;
    const bc_formula *left = bc_operand(node, 0);
    if (node->kind == BC_IS_ZERO && left->kind == BC_SUM && left->count == 1 &&
        left->number == -left->terms[0].scale && bc_is_symbol(bc_operand(left, 0)))
        *found = BC_UNIT_STRIDE;
    /* Two pointers are compared, or their difference with a constant. */
    unsigned pointers = 0;
    for (uint32_t i = 0; node->kind == BC_IS_BELOW && i < node->count; i++) {
        bc_sum_view sum;
        bc_view_sum(bc_operand(node, i), &sum);
        for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++)
            if (bc_is_symbol(term->node) || term->node->kind == BC_UNKNOWN_VALUE)
                pointers |= (term->scale > 0) == (i == 0) ? 1 : 2;
    }
    if (pointers == 3 && *found == BC_NO_VERSION)
        *found = BC_NO_OVERLAP;
    return false;
}

bc_version_test bc_version_test_of(bc_evolution *evolution, const bc_cfg_edge *edge)
{
    bc_version_test found = BC_NO_VERSION;
    if (!bc_estimate_of(evolution, edge)->to_vector_loop)
        return found;
    const bc_formula *test = bc_edge_condition(evolution, edge, 1);
    /* Several pairs of pointers may be compared at once, in a vector, which leaves only a mask. */
    const bc_value *mask =
        test->kind == BC_IS_ZERO ? bc_value_of_symbol(evolution, bc_operand(test, 0)) : NULL;
    if (mask && mask->kind == BC_VALUE_OPAQUE &&
        bc_has(&evolution->cfg->instructions[mask->third], BC_VECTOR))
        return BC_NO_OVERLAP;
    bc_formula_visit(test, find_version_test, &found);
    return found;
}

double bc_edge_odds(bc_evolution *evolution, const bc_cfg_edge *edge)
{
    const bc_cfg_block *block = &evolution->cfg->blocks[edge->from];
    if (block->edges_end - block->edges == 2) {
        bool own = bc_version_test_of(evolution, edge);
        if (own != (bool)bc_version_test_of(evolution, &block->edges[edge == block->edges]))
            return own;
    }
    return bc_estimate_of(evolution, edge)->probability;
}

/* A choice of values goes by the likely way alone, so that a count stays a whole number. */
static double rounded(double odds)
{
    return odds < BC_BELIEVED_SHARE ? 0 : odds > 1 - BC_BELIEVED_SHARE ? 1 : odds;
}

static const bc_formula *chance_of(bc_evolution *evolution, const bc_cfg_edge *edge)
{
    bc_pool *pool = evolution->context->pool;
    if (edge->exits != BC_NONE) {
        const bc_formula *share = evolution->exit_shares[edge - evolution->cfg->edges];
        bool is_scaled = share->kind == BC_SUM && share->count == 1 && share->number == 0;
        if (is_scaled)
            return bc_formula_scale(pool, bc_operand(share, 0), rounded(share->terms[0].scale));
        return bc_is_number(share) ? bc_formula_constant(pool, rounded(share->number)) : share;
    }
    const bc_edge_estimate *estimate = bc_estimate_of(evolution, edge);
    if (estimate->probability == 1 || estimate->cold)
        return bc_formula_constant(pool, rounded(estimate->probability));
    const bc_cfg_block *block = &evolution->cfg->blocks[edge->from];
    double odds = bc_edge_odds(evolution, edge);
    const bc_formula *test =
        bc_edge_condition(evolution, edge, block->branch == BC_NONE ? odds : rounded(odds));
    /* Checks that whole arrays do not overlap are long, and no size decides them. */
    if (test->size > LONGEST_SIZE_CHECK && (odds == 0 || odds == 1) &&
        block->edges_end - block->edges == 2 &&
        bc_version_test_of(evolution, &block->edges[(edge == block->edges) == (odds == 0)]) ==
            BC_NO_OVERLAP)
        return bc_formula_constant(pool, odds);
    return test;
}

static const bc_formula *reach_of(bc_evolution *evolution, uint32_t index);

const bc_formula *bc_reach_after(bc_evolution *evolution, uint32_t block, uint32_t dominator)
{
    const bc_formula *gate = &bc_one;
    unsigned steps = 0;
    for (uint32_t at = block; at != dominator; at = evolution->cfg->blocks[at].dominator) {
        const bc_formula *reach = at && steps++ < LONGEST_CHAIN ? reach_of(evolution, at) : NULL;
        if (!reach)
            return NULL;
        gate = bc_formula_multiply(evolution->context->pool, gate, reach);
    }
    return gate;
}

/* The chance of taking the edge after `dominator`; NULL if that is too far back. An edge is always
 * asked about with the same block: its target if it goes back, and otherwise that one's dominator.
 */
static const bc_formula *gate_of(bc_evolution *evolution, const bc_cfg_edge *edge,
                                 uint32_t dominator)
{
    const bc_formula **gate = &evolution->gates[edge - evolution->cfg->edges];
    const bc_formula *reach = *gate ? NULL : bc_reach_after(evolution, edge->source, dominator);
    if (reach)
        *gate = bc_formula_multiply(evolution->context->pool, chance_of(evolution, edge), reach);
    return *gate;
}

static const bc_formula *reach_of(bc_evolution *evolution, uint32_t index)
{
    const bc_cfg_block *block = &evolution->cfg->blocks[index];
    const bc_formula **reach = &evolution->reached[index];
    if (evolution->estimates->blocks[index].follows_dominator)
        return &bc_one;
    if (*reach || evolution->nesting >= DEEPEST_NESTING)
        return *reach;
    evolution->nesting++;
    const bc_formula *sum = &bc_zero;
    unsigned inputs = 0;
    for (const bc_cfg_edge *edge = block->first_in; edge && sum; edge = edge->next_in) {
        if (edge->back)
            continue;
        const bc_formula *gate =
            inputs++ < MOST_INPUTS ? gate_of(evolution, edge, block->dominator) : NULL;
        sum = gate ? bc_formula_add(evolution->context->pool, sum, 1, gate) : NULL;
    }
    evolution->nesting--;
    return *reach = sum;
}

/* The edges that bring one value. */
typedef struct input {
    const bc_formula *value, *gate;
} input;

/* A condition that is a factor of the first gate, and whose opposite is one of the second. */
static const bc_formula *deciding_condition(bc_pool *pool, const bc_formula *gate,
                                            const bc_formula *other)
{
    if (gate->kind == BC_SUM && gate->count == 1 && gate->number == 0)
        gate = bc_operand(gate, 0);
    if (bc_is_condition(gate))
        return bc_equals(bc_formula_multiply(pool, gate, other), 0) ? gate : NULL;
    const bc_formula *found = NULL;
    for (uint32_t i = 0; gate->kind == BC_PRODUCT && i < gate->count && !found; i++)
        found = deciding_condition(pool, bc_operand(gate, i), other);
    return found;
}

static const bc_formula *choose(bc_pool *pool, const input *inputs, unsigned count, bool complete)
{
    const bc_formula *test =
        count == 2 ? deciding_condition(pool, inputs[0].gate, inputs[1].gate) : NULL;
    if (test && !bc_equals(inputs[1].gate, 0))
        return bc_formula_select(pool, test, inputs[0].value, inputs[1].value);
    const bc_formula *total = &bc_zero;
    for (unsigned i = 0; !complete && i < count; i++)
        total = bc_formula_add(pool, total, 1, inputs[i].gate);
    if (count == 2 && (complete || bc_equals(total, 1))) {
        bool second = inputs[1].gate->size <= inputs[0].gate->size;
        return bc_formula_select(pool, inputs[second].gate, inputs[second].value,
                                 inputs[!second].value);
    }
    const bc_formula *gain = &bc_zero;
    for (unsigned i = 1; i < count; i++) {
        const bc_formula *difference = bc_formula_add(pool, inputs[i].value, -1, inputs[0].value);
        gain = bc_formula_add(pool, gain, 1, bc_formula_multiply(pool, inputs[i].gate, difference));
    }
    return bc_formula_add(pool, inputs[0].value, 1,
                          complete ? gain : bc_formula_divide(pool, gain, total));
}

const bc_formula *bc_merge_edges(bc_evolution *evolution, uint32_t index, uint32_t variable,
                                 bool back)
{
    const bc_cfg *cfg = evolution->cfg;
    const bc_cfg_block *block = &cfg->blocks[index];
    uint32_t loop =
        bc_is_header(cfg, index) && !back ? cfg->loops[block->loop].parent : block->loop;
    const bc_cfg_edge *edges[MOST_INPUTS * MOST_INPUTS];
    uint8_t input_of[MOST_INPUTS * MOST_INPUTS];
    input inputs[MOST_INPUTS];
    unsigned edge_count = 0;
    unsigned count = 0;
    BC_EACH_EDGE_IN(edge, block) {
        if (edge->back != back)
            continue;
        const bc_formula *value =
            bc_formula_of(evolution, bc_value_after(evolution->ssa, edge->from, variable), loop);
        if (bc_is_sentinel(value))
            continue;
        unsigned i = 0;
        while (i < count && inputs[i].value->key != value->key)
            i++;
        if (i == MOST_INPUTS || edge_count == sizeof input_of)
            return NULL;
        count += i == count;
        inputs[i] = (input){value, &bc_zero};
        input_of[edge_count] = (uint8_t)i;
        edges[edge_count++] = edge;
    }
    if (count < 2)
        return count ? inputs[0].value : NULL;
    for (unsigned i = 0; i < edge_count; i++) {
        const bc_formula *gate = gate_of(evolution, edges[i], back ? index : block->dominator);
        if (!gate)
            return NULL;
        input *own = &inputs[input_of[i]];
        own->gate = bc_formula_add(evolution->context->pool, own->gate, 1, gate);
    }
    return choose(evolution->context->pool, inputs, count,
                  back || evolution->estimates->blocks[index].follows_dominator);
}
