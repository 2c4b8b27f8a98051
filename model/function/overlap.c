/* An iteration of a loop, with all the trips of the innermost loops in it, is bounded as one long
 * block is: by its work, by what it carries to the next iteration, and by how much of its latency
 * the schedulers can hide. An innermost loop that has no parent overlaps with the next call. */
#include "overlap.h"
#include "table/table.h"
#include "x86/instruction.h"

#include <math.h>

/* Waiting micro-ops fill the schedulers before they fill the window. */
static const double WAITING_SHARE = 0.45;
/* The trips of a loop with a changing count whose exit is mispredicted half the time. */
static const double HALF_LEARNT_TRIPS = 80;

/* The innermost loops that one iteration runs, added up over their trips. */
typedef struct inner_work {
    const bc_formula *cycles, *hideable, *micro_ops;
    const bc_formula *chained; /* the cycles that the next iteration must wait for */
    double waiting_entries;    /* to loops that wait for their recurrences */
    double stall;              /* the least time that failed forwarding leaves between entries */
    /* That of the last loop so far to load the previous iteration's result, or -1. It holds for its
     * remainder too. */
    double later_share;
    bool waits_early; /* most of the first such loop comes after that load */
} inner_work;

static const inner_work no_work = {&bc_zero, &bc_zero, &bc_zero, &bc_zero, 0, 0, -1, false};

static bc_context *context_of(const bc_frequencies *frequencies)
{
    return frequencies->unknowns->evolution->context;
}

static const bc_cfg_loop *loop_at(const bc_frequencies *frequencies, uint32_t index)
{
    return &frequencies->unknowns->evolution->cfg->loops[index];
}

double bc_overlap_window(const bc_context *context)
{
    return WAITING_SHARE * bc_table_describe(context->table)->window + 1;
}

unsigned bc_waiting_operations(const bc_instruction *first, const bc_instruction *end)
{
    uint64_t late = 0;
    for (const bc_instruction *at = first; at < end; at++) {
        bool steps = !at->access_size &&
                     (at->right == BC_OPERAND_IMMEDIATE || at->right == BC_OPERAND_NONE) &&
                     at->operation >= BC_OP_ADD && at->operation <= BC_OP_DECREMENT;
        late |= steps ? 0 : at->write_set;
    }
    unsigned count = 0;
    for (const bc_instruction *at = first; at < end; at++) {
        bool waits =
            (at->read_set | BC_SLOT_BIT(at->base) | BC_SLOT_BIT(at->index)) & late & BC_REAL_SLOTS;
        late = waits ? late | at->write_set : late & ~at->write_set;
        count += waits && !bc_has(at, BC_VECTOR) && !bc_has(at, BC_MOVE);
    }
    return count;
}

double bc_room_taken(const bc_context *context, const bc_instruction *instructions, size_t count,
                     double micro_ops)
{
    double room = context->table->parameters.waiting_room;
    if (room == 0)
        return micro_ops;
    return fmax(micro_ops, bc_waiting_operations(instructions, instructions + count) *
                               bc_overlap_window(context) / room);
}

static const bc_formula *trips_of(const bc_frequencies *frequencies, uint32_t index)
{
    return bc_at_middle(frequencies, loop_at(frequencies, index)->parent,
                        frequencies->loops[index].trip_count);
}

/* In the middle iteration of its parent. */
static const bc_formula *entries_of(const bc_frequencies *frequencies, uint32_t index)
{
    enum { LARGEST_GUARD = 64 }; /* nodes */
    const bc_cfg_loop *loop = loop_at(frequencies, index);
    const bc_block_frequency *header = &frequencies->blocks[loop->header];
    return header->local->size <= LARGEST_GUARD
               ? bc_at_middle(frequencies, loop->parent, header->local)
               : bc_formula_constant(context_of(frequencies)->pool, header->mass);
}

static void add_work(bc_pool *pool, inner_work *work, const bc_iteration *each,
                     const bc_formula *count, double entries)
{
    work->cycles = bc_formula_add(pool, work->cycles, each->cycles, count);
    work->hideable = bc_formula_add(pool, work->hideable, each->hideable, count);
    work->micro_ops = bc_formula_add(pool, work->micro_ops, each->micro_ops, count);
    /* Only a reduction's own chain waits for a late operand. The rest of its trips run ahead. */
    double held_up = each->reduces ? fmin(each->cycles, each->recurrence) : each->cycles;
    work->chained =
        bc_formula_add(pool, work->chained,
                       each->chained ? each->cycles : held_up * fmax(work->later_share, 0), count);
    work->waiting_entries += each->hideable > 0 ? entries : 0;
}

/* The least that an iteration takes, for what it must hand to the next. */
static const bc_formula *carried_cycles(bc_pool *pool, const bc_iteration *own,
                                        const inner_work *inner)
{
    double around =
        inner->chained == &bc_zero ? own->recurrence : own->recurrence - own->inner_cycles;
    if (inner->later_share >= 0)
        around = fmax(around,
                      inner->waits_early ? own->latency - own->inner_cycles : own->closing_latency);
    return bc_formula_offset(pool, inner->chained, fmax(around, inner->stall));
}

static const bc_formula *exposed_share(const bc_context *context, const bc_iteration *own,
                                       const inner_work *inner)
{
    bc_pool *pool = context->pool;
    const bc_formula *nominal = bc_formula_offset(pool, inner->cycles, own->cycles);
    const bc_formula *cycles =
        bc_formula_offset(pool, bc_formula_add(pool, nominal, -1, inner->hideable), -own->hideable);
    if (inner->waiting_entries > 0) {
        /* Each of those loops overlaps with what comes after it. */
        double window = bc_overlap_window(context) * fmax(1, inner->waiting_entries);
        const bc_formula *in_flight =
            bc_formula_offset(pool, inner->micro_ops, own->micro_ops + window);
        const bc_formula *waiting = bc_formula_add(
            pool, &bc_one, -window, bc_formula_apply(pool, BC_RECIPROCAL, in_flight, NULL));
        cycles = bc_formula_max(pool, cycles, bc_formula_multiply(pool, nominal, waiting));
    }
    cycles = bc_formula_max(pool, cycles, carried_cycles(pool, own, inner));
    /* As one reciprocal, the share has no degree, and is a number in the polynomial. */
    return bc_formula_apply(pool, BC_RECIPROCAL, bc_formula_divide(pool, nominal, cycles), NULL);
}

/* A predictor learns where a loop with a changing count ends only if the loop is short. */
static const bc_formula *with_mispredicted_exits(const bc_frequencies *frequencies, uint32_t index,
                                                 double cycles, const bc_formula *share)
{
    const bc_context *context = context_of(frequencies);
    bc_pool *pool = context->pool;
    const bc_formula *trips =
        bc_formula_offset(pool, trips_of(frequencies, index), HALF_LEARNT_TRIPS);
    return bc_formula_add(pool, share,
                          bc_table_describe(context->table)->mispredict_penalty / cycles,
                          bc_formula_apply(pool, BC_RECIPROCAL, trips, NULL));
}

const bc_formula **bc_find_exposed_shares(const bc_frequencies *frequencies,
                                          const bc_iteration *iterations,
                                          const bc_dependence *dependences)
{
    bc_context *context = context_of(frequencies);
    bc_pool *pool = context->pool;
    uint32_t count = frequencies->unknowns->evolution->cfg->loop_count;
    const bc_formula **shares = (const bc_formula **)bc_take(context, count, sizeof *shares);
    inner_work *works = bc_take(context, count, sizeof *works);
    for (uint32_t i = 0; i < count; i++) {
        const bc_cfg_loop *loop = loop_at(frequencies, i);
        works[i] = no_work;
        if (!loop->innermost || loop->parent == BC_NONE)
            continue;
        inner_work *work = &works[loop->parent];
        if (dependences[i].on_result && !work->waits_early) {
            work->waits_early = work->later_share < 0 && dependences[i].later_share > 0.5;
            work->later_share = dependences[i].later_share;
        }
        /* Such loads wait until the stores have reached the cache. */
        if (dependences[i].straddles)
            work->stall =
                context->table->parameters.failed_forward_latency + iterations[i].latency / 2;
        add_work(pool, work, &iterations[i],
                 bc_formula_multiply(pool, entries_of(frequencies, i), trips_of(frequencies, i)),
                 frequencies->blocks[loop->header].mass);
    }
    for (uint32_t i = 0; i < count; i++) {
        const bc_cfg_loop *loop = loop_at(frequencies, i);
        const bc_iteration *each = &iterations[i];
        shares[i] = &bc_one;
        if (works[i].cycles != &bc_zero) {
            shares[i] = exposed_share(context, each, &works[i]);
        } else if (loop->innermost && loop->parent != BC_NONE) {
            shares[i] = shares[loop->parent];
            if (frequencies->loops[i].trip_count->loops && each->cycles > 0 &&
                !works[loop->parent].waits_early)
                shares[i] = with_mispredicted_exits(frequencies, i, each->cycles, shares[i]);
        } else if (loop->innermost && each->hideable > 0 && !each->chained) {
            add_work(pool, &works[i], each, trips_of(frequencies, i), 1);
            shares[i] = exposed_share(context, &(bc_iteration){0}, &works[i]);
        }
    }
    return shares;
}
