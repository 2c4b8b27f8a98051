/* Following loop counters through machine code.
 *
 * A first walk over the function keeps integers as linear forms, and so learns which unknowns
 * bound its loops. Those are given values, and a second walk then computes what the compiler's
 * guards compute. Main loop, epilogue and remainder thus get counts that agree with each other. */
#ifndef BLOCKCOST_FUNCTION_FOLLOW_H
#define BLOCKCOST_FUNCTION_FOLLOW_H

#include "value.h"

enum { BC_MOST_SLOTS = 64 };

/* The flags, as those of `left` minus `right`. */
typedef struct bc_flags {
    const bc_value *left, *right; /* NULL if they are unknown */
    uint8_t size;
    enum { BC_CARRY_BORROWS, BC_CARRY_INVERTED, BC_CARRY_UNKNOWN } carry;
} bc_flags;

/* Where a variable lives: a register's number, or an offset in the stack frame. */
typedef struct bc_place {
    bool on_stack;
    int32_t offset;
} bc_place;

typedef struct bc_slot {
    int32_t offset;
    int32_t displacement; /* in the instruction that stored it */
    const bc_value *value;
} bc_slot;

typedef struct bc_state {
    const bc_value *registers[BC_REGISTERS];
    bc_flags flags;
    uint32_t slot_count;
    uint32_t evictions;
    struct bc_state *next_spare;
    bc_slot slots[BC_MOST_SLOTS];
} bc_state;

typedef struct bc_variable {
    bc_place place;
    bc_symbol symbol;
    struct bc_variable *next;
} bc_variable;

typedef struct bc_access {
    const bc_value *address;
    uint8_t size;
    struct bc_access *next;
} bc_access;

typedef enum bc_exit_kind {
    BC_EXIT_UNLIKELY,
    BC_EXIT_ON_DATA,
    BC_EXIT_UNBOUNDED, /* on a counter, against an unknown */
    BC_EXIT_HALVING,
    BC_EXIT_COUNTED,
} bc_exit_kind;

typedef struct bc_exit {
    bc_arc *arc;
    bc_flags flags;
    unsigned condition; /* on which it is taken */
    bool lent;          /* by an inner loop */
    bc_exit_kind kind;
    bc_value distance; /* the comparison's difference in the first iteration */
    double step;       /* what each iteration adds to it, or 0 if that is unknown */
    double trips;      /* if it is counted */
    unsigned doubts;   /* about those */
    struct bc_exit *next;
} bc_exit;

/* What the walks learn about a loop. */
typedef struct bc_loop_facts {
    uint16_t written;    /* registers */
    uint64_t stored;     /* bc_displacement_bit of each store */
    uint8_t element;     /* the narrowest vector lane in its own blocks, or 0 */
    bool irregular;      /* it does not count linearly */
    bool scans;          /* though irregular, it moves a pointer on through its inner loops */
    uint32_t most_width; /* that its moves through memory allow, or 0 */
    bc_variable *variables;
    bc_access *accesses;
    bc_exit *exits;
    bc_symbol *bound; /* whose value was assumed for it */
} bc_loop_facts;

typedef struct bc_known_address {
    uint64_t key;
    bc_symbol *symbol;
} bc_known_address;

typedef struct bc_follower {
    bc_analysis *analysis;
    bool first_walk;
    bool vectors;  /* the function works on them */
    uint32_t loop; /* the innermost around the node at hand */
    bc_loop_facts *facts;
    bc_symbol *arguments;
    bc_symbol **results;         /* two for each instruction: what it loads, and what it makes */
    bc_known_address *addresses; /* a hash table of globals and loaded values */
    size_t address_mask;
    uint32_t symbol_count;
    bc_value *spare_values;
    size_t spare_value_count;
} bc_follower;

static inline bool bc_may_be_spill(const bc_effect *effect)
{
    return effect->stores && (effect->base == BC_RSP || effect->base == BC_RBP) &&
           effect->index == BC_OPERAND_NONE;
}

static inline uint64_t bc_displacement_bit(int32_t displacement)
{
    return UINT64_C(1) << ((uint32_t)displacement / 4 % 61);
}

/* A copy that lasts. */
static inline const bc_value *bc_keep(bc_follower *follower, bc_value value)
{
    enum { BATCH = 64 };
    if (follower->spare_value_count == 0) {
        follower->spare_values = bc_take(follower->analysis, BATCH, sizeof value);
        follower->spare_value_count = BATCH;
    }
    bc_value *kept = &follower->spare_values[--follower->spare_value_count];
    *kept = value;
    return kept;
}

/* Whether the symbol changes from one iteration of `loop` to the next. */
static inline bool bc_changes_in(const bc_analysis *analysis, const bc_symbol *symbol,
                                 uint32_t loop)
{
    if (symbol->loop == BC_NONE || loop == BC_NONE)
        return false;
    uint32_t begin = analysis->loops[symbol->loop].begin;
    return begin >= analysis->loops[loop].begin && begin < analysis->loops[loop].end;
}

/* storage.c: registers and memory */

/* The place that holds a variable, or NULL if the state does not have it. */
const bc_value **bc_find_place(bc_state *state, bc_place place);
bc_value bc_address_of(bc_follower *follower, const bc_state *state, uint32_t index);
bc_value bc_read(bc_follower *follower, bc_state *state, uint32_t instruction, unsigned operand,
                 unsigned size);
void bc_write(bc_follower *follower, bc_state *state, uint32_t instruction, unsigned operand,
              bc_value value);
/* The symbol for an instruction's result, which changes in `loop`; or the value assumed for it. */
bc_value bc_unknown_result(bc_follower *follower, uint32_t instruction, uint32_t loop);
/* The same for another result, of an instruction whose load is not followed. */
bc_value bc_second_result(bc_follower *follower, uint32_t instruction);
/* The innermost open loop in which either value changes, or BC_NONE. */
uint32_t bc_loop_changing(const bc_follower *follower, const bc_value *left, const bc_value *right);

/* execute.c */

void bc_execute(bc_follower *follower, bc_state *state, uint32_t instruction);

/* decide.c */

/* The value with outer loops' counters at their typical values, which a triangular loop's guards
 * need. */
bc_value bc_typical(const bc_follower *follower, const bc_value *value);
/* Whether the condition holds, as a constant 0 or 1 that is rough if the flags do not tell. */
bc_value bc_decide(const bc_follower *follower, const bc_flags *flags, unsigned condition);

/* trips.c */

/* Once a loop's variables have their `next` values, sets its trips, the probabilities of its
 * exits, and its variables' steps and last values. */
void bc_count_trips(bc_follower *follower, uint32_t loop);

/* How irregular cycles nest is an accident of compilation, so those inside others count little. */
void bc_shorten_tangles(bc_follower *follower);

/* bounds.c */

/* Source iterations to one iteration, judged by how the loop moves through memory. */
double bc_streaming_width(bc_follower *follower, uint32_t loop);
/* After the first walk, gives values to the unknowns that bound loops. Returns whether a second
 * walk could learn more. */
bool bc_assume_bounds(bc_follower *follower);
/* Lowers each bound that its own loops' guards turned away. Returns whether there were any. */
bool bc_lower_bounds(bc_follower *follower, uint32_t lower, unsigned doubts);

#endif
