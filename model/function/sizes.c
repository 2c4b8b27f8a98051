/* Finds the part that each symbol plays in the trip counts: a size, an end of a range, a start or a
 * stride. */
#include "guards.h"
#include "policy.h"
#include "unknowns.h"

#include <math.h>

enum { LARGEST_COUNT = 4000 };

typedef struct survey {
    bc_unknowns *unknowns;
    uint32_t loop;  /* BC_NONE for a repeated instruction */
    uint32_t block; /* whose guards apply */
    bool ranges;    /* the second round, once the sizes that stand alone are known */
    bool *has_range;
} survey;

static bool is_free(const bc_evolution *evolution, const bc_formula *node)
{
    return node->kind == BC_CONTENTS || node->kind == BC_UNKNOWN_VALUE ||
           bc_value_of_symbol(evolution, node);
}

static bc_size *size_for(const survey *look, const bc_formula *symbol)
{
    bc_unknowns *unknowns = look->unknowns;
    bc_context *context = unknowns->evolution->context;
    bc_size *size = bc_size_of(unknowns, symbol);
    if (!size) {
        size = bc_take(context, 1, sizeof *size);
        *size = (bc_size){.symbol = symbol,
                          .ceiling = INFINITY,
                          .low = INFINITY,
                          .high = -INFINITY,
                          .loop = BC_NONE};
        context->pool->exhausted |=
            !bc_memo_put(&unknowns->sizes, (bc_memo_entry){.key = symbol->key, .pointer = size});
    }
    return size;
}

static void note_bound(const survey *look, bc_size *size)
{
    if (look->loop != BC_NONE && !look->unknowns->loops[look->loop].size)
        look->unknowns->loops[look->loop].size = size;
}

/* Where an earlier loop left off may be too involved to follow. What it left is still little. */
static void note_remainder(const survey *look, const bc_formula *symbol)
{
    const bc_evolution *evolution = look->unknowns->evolution;
    const bc_value *value = bc_value_of_symbol(evolution, symbol);
    if (!value || value->kind != BC_VALUE_PHI || look->loop == BC_NONE ||
        evolution->cfg->loops[look->loop].depth > 1)
        return;
    uint32_t phi = bc_phi_behind(evolution, (uint32_t)symbol->number, false);
    const bc_induction_variable *variable = bc_solved_variable(evolution, phi);
    look->unknowns->loops[look->loop].finishes |= variable && variable->exact;
}

/* `most` is the largest value that makes sense where the symbol stands; 0 for a start. */
static void note_size(const survey *look, const bc_formula *symbol, double most)
{
    bc_size *size = size_for(look, symbol);
    note_remainder(look, symbol);
    if (most == BC_LARGEST_EXPONENT)
        size->ceiling = fmin(size->ceiling, most);
    if (most > BC_LARGEST_STRIDE) {
        size->alone = true;
        note_bound(look, size);
    }
    if (symbol->kind == BC_CONTENTS && symbol->number == BC_BYTE)
        most = fmin(most, BC_LARGEST_BYTE_COUNT);
    if ((most <= size->high && size->low == -INFINITY) ||
        (size->loop == look->block && isinf(most)))
        return;
    bc_interval range = bc_guarded_range(look->unknowns->evolution, look->block, symbol);
    size->loop = isinf(most) ? look->block : size->loop;
    size->low = fmin(size->low, range.low);
    size->high = fmax(size->high, fmin(range.high, fmax(most, range.low)));
}

static bool define_by_distance(bc_size *size, bc_size *base, double direction)
{
    if (size->alone || size->base || size->is_base || base->base)
        return false;
    size->base = base->symbol;
    size->direction = direction;
    base->is_base = true;
    return true;
}

static void note_range(const survey *look, const bc_formula *end_symbol,
                       const bc_formula *start_symbol)
{
    note_remainder(look, start_symbol);
    bc_size *end = size_for(look, end_symbol);
    bc_size *start = size_for(look, start_symbol);
    bool known = (end->base && end->base->key == start_symbol->key) ||
                 (start->base && start->base->key == end_symbol->key);
    /* The end that changes more often is the one to define from the other. */
    bool start_moves =
        start_symbol->loops > end_symbol->loops || end_symbol->kind == BC_UNKNOWN_VALUE;
    if (!known && end->alone && !start_moves)
        note_size(look, start_symbol, 0);
    else if (!known && (start_moves || !define_by_distance(end, start, 1)))
        define_by_distance(start, end, -1);
    note_bound(look, start->base ? start : end);
}

static void survey_formula(const survey *look, const bc_formula *formula, const bc_formula *around,
                           double sign, double most);

/* Takes `max(begin + 1, end) - begin` as the two sums that it may be. */
static bool survey_clamped_range(const survey *look, const bc_formula *sum, double sign,
                                 double most)
{
    bc_pool *pool = look->unknowns->evolution->context->pool;
    const bc_term *clamp = NULL;
    const bc_term *free = NULL;
    for (const bc_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->node->kind == BC_MINIMUM || term->node->kind == BC_MAXIMUM)
            clamp = term;
        else if (is_free(look->unknowns->evolution, term->node))
            free = term;
    }
    if (!clamp || !free || clamp->scale != -free->scale || sum->count > 3)
        return false;
    const bc_formula *rest = bc_formula_add(pool, sum, -clamp->scale, clamp->node);
    if (!bc_coefficient(bc_operand(clamp->node, 0), free->node) &&
        !bc_coefficient(bc_operand(clamp->node, 1), free->node))
        return false;
    for (unsigned i = 0; i < 2; i++)
        survey_formula(look, bc_formula_add(pool, rest, clamp->scale, bc_operand(clamp->node, i)),
                       NULL, sign, most);
    return true;
}

/* `around` is the sum that holds `a` in `a + condition * (b - a)`, which is no range. */
static void survey_sum(const survey *look, const bc_formula *sum, const bc_formula *around,
                       double sign, double most)
{
    const bc_evolution *evolution = look->unknowns->evolution;
    const bc_term *terms_end = sum->terms + sum->count;
    const bc_term *end = NULL;
    const bc_term *start = NULL;
    for (const bc_term *one = sum->terms; one < terms_end && !end; one++) {
        if (one->scale * sign > 0 || !is_free(evolution, one->node) ||
            (around && bc_coefficient(around, one->node) != 0))
            continue;
        for (const bc_term *other = sum->terms; other < terms_end; other++) {
            if (other->scale == -one->scale && is_free(evolution, other->node) &&
                !(around && bc_coefficient(around, other->node) != 0)) {
                start = one;
                end = other;
            }
        }
    }
    *look->has_range |= end != NULL;
    if (end && look->ranges)
        note_range(look, end->node, start->node);
    for (const bc_term *term = sum->terms; term < terms_end; term++) {
        bool offsets =
            around && is_free(evolution, term->node) && bc_coefficient(around, term->node) != 0;
        if (term != end && term != start && !offsets)
            survey_formula(look, term->node, sum, copysign(1, sign * term->scale), most);
    }
}

/* Whether the remainder is subtracted, and is of bits that are not followed, as those of two
 * pointers are in a test of their alignment. */
static bool is_offset(const survey *look, const bc_formula *remainder, double sign)
{
    const bc_value *value = bc_value_of_symbol(look->unknowns->evolution, bc_operand(remainder, 0));
    return sign < 0 && value && value->kind == BC_VALUE_OPERATION;
}

/* In `used ? capacity - used : 0`, a buffer is topped up, and is taken to be empty. */
static void note_buffer(const survey *look, const bc_formula *product)
{
    bool first = bc_operand(product, 0)->kind == BC_IS_ZERO;
    const bc_formula *test = bc_operand(product, !first);
    const bc_formula *room = bc_operand(product, first);
    if (test->kind == BC_IS_ZERO && room->kind == BC_SUM && room->count == 1 &&
        room->number / room->terms[0].scale < -1 && bc_operand(room, 0)->kind == BC_CONTENTS &&
        bc_operand(room, 0)->key == bc_operand(test, 0)->key)
        size_for(look, bc_operand(room, 0))->ceiling = 0;
}

static void survey_formula(const survey *look, const bc_formula *formula, const bc_formula *around,
                           double sign, double most)
{
    if (is_free(look->unknowns->evolution, formula)) {
        if (!look->ranges && formula->kind != BC_UNKNOWN_VALUE)
            note_size(look, formula, sign > 0 ? most : 0);
        return;
    }
    if (formula->kind == BC_SUM) {
        if (!survey_clamped_range(look, formula, sign, most))
            survey_sum(look, formula, around, sign, most);
        return;
    }
    if (formula->kind == BC_PRODUCT && formula->count == 2)
        note_buffer(look, formula);
    if (formula->kind == BC_RECIPROCAL)
        most = BC_LARGEST_STRIDE;
    if (formula->kind == BC_POWER)
        most = BC_LARGEST_EXPONENT;
    /* A callee may do the quotient's share of the work, but a narrow type has no quotient. */
    if (formula->kind == BC_REMAINDER &&
        (look->unknowns->evolution->ssa->calls.count == 0 || bc_unmasked(formula) != formula))
        most = fmin(most, formula->high);
    /* What a quotient is taken of is positive, whichever way the quotient counts. */
    if (formula->kind == BC_RECIPROCAL || formula->kind == BC_POWER ||
        (formula->kind == BC_REMAINDER && !is_offset(look, formula, sign)))
        sign = 1;
    for (uint32_t i = 0; i < formula->count && !bc_is_condition(formula); i++) {
        /* In `min(n, capacity - used)`, what is used is a start, however the result counts,
         * and is taken to be no more than half the capacity. */
        const bc_formula *operand = bc_operand(formula, i);
        bool is_room = formula->kind == BC_MINIMUM && operand->kind == BC_SUM &&
                       operand->count == 1 && operand->number > 1;
        if (is_room && operand->terms[0].scale < 0 && bc_is_symbol(bc_operand(operand, 0))) {
            bc_size *used = size_for(look, bc_operand(operand, 0));
            used->ceiling =
                fmin(used->ceiling, floor(operand->number / -operand->terms[0].scale / 2));
        }
        survey_formula(look, operand,
                       formula->kind == BC_PRODUCT && formula->conditional ? around : NULL,
                       is_room ? 1 : sign, most);
    }
}

static void survey_count(const survey *look, const bc_formula *count)
{
    if (count->size <= LARGEST_COUNT)
        survey_formula(look, count, NULL, 1, INFINITY);
}

void bc_find_sizes(bc_evolution *evolution, bc_unknowns *unknowns)
{
    const bc_cfg *cfg = evolution->cfg;
    const bc_uses *repeats = &evolution->ssa->repeats;
    unknowns->evolution = evolution;
    BC_NEW(evolution->context, unknowns->loops, cfg->loop_count);
    uint32_t uncounted = 0;
    for (uint32_t i = 0; i < cfg->loop_count; i++) {
        unknowns->loops[i].last =
            bc_resolve(evolution, evolution->trip_counts[i].last, UINT32_MAX, true);
        unknowns->loops[i].number = uncounted;
        uncounted += evolution->trip_counts[i].limit_count == 0;
    }
    bool *has_ranges;
    BC_NEW(evolution->context, has_ranges, cfg->loop_count + 1);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < cfg->loop_count; i++)
            if (round == 0 || has_ranges[i])
                survey_count(&(survey){unknowns, i, cfg->loops[i].header, round, &has_ranges[i]},
                             unknowns->loops[i].last);
        for (const bc_use *use = repeats->items; use < repeats->items + repeats->count; use++) {
            const bc_formula *count =
                bc_formula_of(evolution, use->values[0], cfg->blocks[use->block].loop);
            survey_count(
                &(survey){unknowns, BC_NONE, use->block, round, &has_ranges[cfg->loop_count]},
                bc_resolve(evolution, count, UINT32_MAX, true));
        }
    }
    memset(unknowns->inputs, 0, sizeof unknowns->inputs);
    for (uint32_t i = 0; unknowns->sizes.capacity && i < evolution->ssa->value_count; i++) {
        const bc_formula *formula = evolution->formulas[i];
        uint64_t hash = evolution->ssa->values[i].hash;
        if (formula && bc_is_symbol(formula) && bc_size_of(unknowns, formula))
            unknowns->inputs[hash / 64 % BC_INPUT_WORDS] |= UINT64_C(1) << hash % 64;
    }
    bc_find_widths(unknowns);
    if (uncounted)
        bc_share_lengths(unknowns);
}

static bool is_data(const bc_unknowns *unknowns, uint32_t number, unsigned depth)
{
    enum { DEEPEST = 4 };
    const bc_ssa *ssa = unknowns->evolution->ssa;
    if (number == BC_NONE || depth == DEEPEST)
        return false;
    const bc_value *value = &ssa->values[bc_original(ssa, number)];
    if (value->from_arguments ||
        unknowns->inputs[value->hash / 64 % BC_INPUT_WORDS] >> value->hash % 64 & 1)
        return false;
    if (value->kind == BC_VALUE_LINEAR || value->kind == BC_VALUE_FLAGS ||
        value->kind == BC_VALUE_OPERATION)
        return is_data(unknowns, value->left, depth + 1) ||
               is_data(unknowns, value->right, depth + 1);
    return value->kind == BC_VALUE_LOAD || value->kind == BC_VALUE_RESULT ||
           value->kind == BC_VALUE_OPAQUE;
}

bool bc_is_data(const bc_unknowns *unknowns, uint32_t value)
{
    return is_data(unknowns, value, 0);
}
