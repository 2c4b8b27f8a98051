/* Estimates how many source iterations each iteration of a loop does, from how fast its count grows
 * with its size, and from how far its accesses move. */
#include "policy.h"
#include "unknowns.h"

#include <math.h>

enum {
    WIDEST_LOOP = 512,

    LEAST_UNROLLING = 4, /* fewer scalar accesses side by side are a structure's fields */
    MOST_ACCESSES = 96,
    LARGEST_COUNT = 4000,
    LARGEST_ELEMENT = 1 << 20,
};

/* A loop's accesses that move most slowly. */
typedef struct stream {
    double stride, element, bytes;
    unsigned lane; /* the narrowest that the loop's vector instructions compute on, or 0 */
    unsigned accesses;
} stream;

static bool follows_link(bc_evolution *evolution, const bc_value *phi, const bc_formula *symbol)
{
    const bc_formula *next = bc_merge_edges(evolution, phi->block, phi->left, true);
    const bc_value *load = next ? bc_value_of_symbol(evolution, next) : NULL;
    if (!load || load->kind != BC_VALUE_LOAD)
        return false;
    bc_sum_view address;
    bc_view_sum(bc_formula_of(evolution, load->left, evolution->cfg->blocks[load->block].loop),
                &address);
    return address.count == 1 && address.terms[0].node->key == symbol->key;
}

static bool find_halving(void *context, const bc_formula *node)
{
    bc_sum_view sum;
    bc_view_sum(node->kind == BC_FLOOR ? bc_operand(node, 0) : &bc_zero, &sum);
    for (const bc_term *term = sum.terms; term < sum.terms + sum.count; term++)
        *(bool *)context |=
            fabs(term->scale) == 0.5 && term->node->loops && bc_is_symbol(term->node);
    return node->loops && !bc_is_condition(node);
}

/* Whether the phi moves by half of a range, as in a binary search. */
static bool bisects(bc_evolution *evolution, uint32_t phi)
{
    const bc_formula *next = bc_induction_variable_of(evolution, phi)->next;
    bool halves = false;
    if (next)
        bc_formula_visit(next, find_halving, &halves);
    return halves;
}

/* For a phi with no recurrence, in an outermost loop that does not count. `size` is that of an
 * access that it leads to. */
static void note_uneven_walk(bc_unknowns *unknowns, uint32_t loop, const bc_formula *symbol,
                             double size)
{
    bc_evolution *evolution = unknowns->evolution;
    bc_loop_shape *shape = &unknowns->loops[loop];
    uint32_t phi = (uint32_t)symbol->number;
    shape->follows_links = follows_link(evolution, &evolution->ssa->values[phi], symbol);
    /* It may come from a phi that is congruent to it. */
    uint32_t behind = bc_phi_behind(evolution, phi, true);
    if (shape->follows_links || !behind ||
        bc_formula_of(evolution, behind, loop)->key != symbol->key || bisects(evolution, phi))
        return;
    shape->cursor = phi;
    shape->stride = size;
    if (!evolution->cfg->loops[loop].innermost)
        shape->mean_step = bc_formula_constant(evolution->context->pool, BC_TOKEN_LENGTH);
}

/* Returns how far the term moves in each iteration of `loop`; NaN if that is not a constant. */
static double note_term(bc_unknowns *unknowns, uint32_t loop, const bc_term *term, double size)
{
    bc_evolution *evolution = unknowns->evolution;
    const bc_value *value = bc_value_of_symbol(evolution, term->node);
    unsigned depth = evolution->cfg->loops[loop].depth;
    if (!value || value->kind != BC_VALUE_CARRIED || !term->node->loops)
        return term->node->loops & bc_depth_bit(depth) ? NAN : 0;
    uint32_t own = evolution->cfg->blocks[value->block].loop;
    const bc_induction_variable *variable =
        bc_induction_variable_of(evolution, (uint32_t)term->node->number);
    bc_loop_shape *shape = &unknowns->loops[own];
    unsigned own_depth = evolution->cfg->loops[own].depth;
    bc_pool *pool = evolution->context->pool;
    double step =
        variable->at ? bc_coefficient(variable->at, bc_formula_counter(pool, own_depth)) : 0;
    const bc_formula *start;
    if (step != 0 && !shape->stride) {
        shape->cursor = (uint32_t)term->node->number;
        /* Going back while data equals a constant only trims an end. */
        shape->finishes |= step * term->scale < 0 && evolution->trip_counts[own].skips;
        shape->stride = variable->exact ? fabs(step * term->scale) : size;
        if (own_depth == 1 && evolution->trip_counts[own].limit_count == 0 &&
            (!variable->exact || !evolution->cfg->loops[own].innermost) &&
            bc_split_affine(pool, variable->at, own_depth, &start, &shape->mean_step))
            shape->mean_step =
                bc_formula_scale(pool, shape->mean_step, copysign(term->scale / size, step));
    }
    /* It may move only in inner loops. */
    bool unsteady = !variable->at || (step == 0 && !evolution->cfg->loops[own].innermost &&
                                      (variable->at->loops & bc_depth_bit(own_depth)));
    if (unsteady && own_depth == 1 && evolution->trip_counts[own].limit_count == 0 &&
        !shape->follows_links && !shape->stride)
        note_uneven_walk(unknowns, own, term->node, size);
    if (own != loop)
        return 0;
    return variable->exact ? step * term->scale : NAN;
}

static void note_access(bc_unknowns *unknowns, const bc_use *access, stream *streams)
{
    bc_evolution *evolution = unknowns->evolution;
    const bc_cfg *cfg = evolution->cfg;
    uint32_t loop = cfg->blocks[access->block].loop;
    stream *slowest = &streams[loop];
    bool counts = evolution->trip_counts[loop].limit_count;
    if (slowest->accesses++ >= MOST_ACCESSES || (counts && !cfg->loops[loop].innermost))
        return;
    bc_sum_view address;
    bc_view_sum(bc_formula_of(evolution, access->values[0], loop), &address);
    double size = cfg->instructions[access->instruction].access_size;
    double element = size;
    double stride = 0;
    for (const bc_term *term = address.terms; term < address.terms + address.count; term++) {
        double moves = note_term(unknowns, loop, term, size);
        stride += moves;
        /* What an index is multiplied by is at least an element's size. */
        if (moves != 0 && term->scale > 1)
            element = fmin(element, term->scale);
    }
    stride = fabs(stride);
    const bc_value *sum = &evolution->ssa->values[access->values[0]];
    if (stride >= 1 && !unknowns->loops[loop].base && sum->kind == BC_VALUE_LINEAR &&
        sum->right == unknowns->loops[loop].cursor && sum->left != BC_NONE)
        unknowns->loops[loop].base = sum->left;
    if (!(stride >= 1) || (slowest->stride && stride > slowest->stride))
        return;
    if (stride != slowest->stride)
        *slowest = (stream){stride, slowest->lane ? slowest->lane : INFINITY, 0, slowest->lane,
                            slowest->accesses};
    slowest->element = fmin(slowest->element, element);
    slowest->bytes += size;
}

/* A loop may leave all its accesses to callees, as in `p = next(p)`. */
static void note_call(bc_unknowns *unknowns, const bc_use *call)
{
    bc_evolution *evolution = unknowns->evolution;
    uint32_t loop = evolution->cfg->blocks[call->block].loop;
    const bc_value *argument = &evolution->ssa->values[call->values[0]];
    if (loop != BC_NONE && evolution->cfg->loops[loop].depth == 1 &&
        evolution->trip_counts[loop].limit_count == 0 && argument->kind == BC_VALUE_CARRIED)
        note_term(unknowns, loop, &(bc_term){1, bc_formula_of(evolution, call->values[0], loop)},
                  1);
}

static unsigned narrowest_lane(const bc_cfg *cfg, const bc_cfg_loop *loop)
{
    unsigned lane = 0;
    for (uint32_t position = loop->begin; loop->innermost && position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            /* Beside a call, vectors only copy structures, unless the callee takes them. */
            if (bc_has(&cfg->instructions[i], BC_CALL) &&
                strncmp(bc_symbol_at(cfg, i), "_ZGV", 4) != 0)
                return 0;
            unsigned element = cfg->instructions[i].element;
            lane = element && (!lane || element < lane) ? element : lane;
        }
    }
    return lane;
}

/* The elements that an iteration goes through, or 0 if the loop skips some. */
static uint32_t elements_of(const stream *slowest)
{
    if (!slowest->stride || slowest->bytes < slowest->stride)
        return 0;
    return (uint32_t)(slowest->stride / slowest->element);
}

/* How much the formula grows when the sizes in it grow by 1. */
static double slope_of(const bc_unknowns *unknowns, const bc_formula *formula)
{
    const bc_size *size = bc_is_symbol(formula) ? bc_size_of(unknowns, formula) : NULL;
    if (size || formula->kind == BC_COUNTER)
        return !size || size->alone || size->base;
    if (bc_is_condition(formula) || formula->kind == BC_LOGARITHM ||
        formula->kind == BC_SQUARE_ROOT || formula->kind == BC_CONTENTS)
        return 0;
    double slope = 0;
    for (const bc_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        double part = fabs(term->scale) * slope_of(unknowns, term->node);
        slope = formula->kind == BC_PRODUCT && slope && part ? slope * part : fmax(slope, part);
    }
    return slope;
}

/* A compiler finds the elements in a range by dividing its bytes, before it divides again by the
 * width. Returns that first divisor, or 0. */
static double first_divisor(const bc_formula *formula, const bc_formula *symbol, unsigned quotients)
{
    double scale = fabs(bc_coefficient(formula, symbol));
    if (scale > 0)
        return quotients > 1 && scale < 1 ? 1 / scale : 0;
    double divisor = 0;
    for (uint32_t i = 0; i < formula->count && divisor == 0 && !bc_is_condition(formula); i++)
        divisor =
            first_divisor(bc_operand(formula, i), symbol,
                          quotients + (formula->kind == BC_FLOOR || formula->kind == BC_REMAINDER));
    return divisor;
}

static double size_per_iteration(const bc_unknowns *unknowns, uint32_t loop)
{
    const bc_formula *last = unknowns->loops[loop].last;
    bool known = unknowns->evolution->trip_counts[loop].exact && last->size <= LARGEST_COUNT;
    double slope = known ? slope_of(unknowns, last) : 0;
    return slope > 0 ? 1 / slope : 0;
}

static double streaming_width(const bc_cfg_loop *loop, const stream *slowest)
{
    uint32_t elements = loop->innermost ? elements_of(slowest) : 0;
    return elements ? elements & -elements : 1;
}

static double width_of(const bc_unknowns *unknowns, uint32_t index, const stream *slowest)
{
    const bc_cfg_loop *loop = &unknowns->evolution->cfg->loops[index];
    const bc_size *size = unknowns->loops[index].size;
    double width = size_per_iteration(unknowns, index) / (size ? fmax(1, size->unit) : 1);
    if (width < 0.99 || fabs(width - round(width)) > 0.01 || width > WIDEST_LOOP)
        return streaming_width(loop, slowest);
    /* Scalar code with branches is only as wide as it has copies of an access. */
    if (!slowest->lane && loop->end > loop->begin + 1 && width > elements_of(slowest))
        return 1;
    /* A loop to n / 2 is no wider for that. */
    if (loop->innermost && elements_of(slowest) && (slowest->lane || slowest->element <= 8))
        width = fmin(width, elements_of(slowest));
    return round(width);
}

void bc_find_widths(bc_unknowns *unknowns)
{
    const bc_evolution *evolution = unknowns->evolution;
    const bc_cfg *cfg = evolution->cfg;
    stream *streams = bc_take_zeros(evolution->context, cfg->loop_count, sizeof *streams);
    for (uint32_t i = 0; i < cfg->loop_count; i++)
        streams[i].lane = narrowest_lane(cfg, &cfg->loops[i]);
    for (uint32_t i = 0; i < evolution->ssa->accesses.count; i++)
        note_access(unknowns, &evolution->ssa->accesses.items[i], streams);
    for (uint32_t i = 0; cfg->loop_count && i < evolution->ssa->calls.count; i++)
        note_call(unknowns, &evolution->ssa->calls.items[i]);
    /* An element is as large as the smallest step of the loops over its range suggests. */
    for (uint32_t i = 0; i < cfg->loop_count; i++) {
        bc_size *size = unknowns->loops[i].size;
        double step = size && size->base ? size_per_iteration(unknowns, i) : 0;
        if (!size || step == 0)
            continue;
        double width = streaming_width(&cfg->loops[i], &streams[i]);
        if (!streams[i].lane && width < LEAST_UNROLLING)
            width = 1;
        double unit = fmin(fmax(1, round(step / width)), LARGEST_ELEMENT);
        double divisor = round(first_divisor(unknowns->loops[i].last, size->symbol, 0));
        unit = divisor > 1 ? fmin(unit, divisor) : unit;
        size->unit = size->unit ? fmin(size->unit, unit) : unit;
    }
    for (uint32_t i = 0; i < cfg->loop_count; i++)
        unknowns->loops[i].width = width_of(unknowns, i, &streams[i]);
}
