/* The hardware's rules about one or two instructions. The bounds and the pipeline model both take
 * them from here. */
#ifndef BLOCKCOST_RULES_H
#define BLOCKCOST_RULES_H

#include "table/table.h"
#include "x86/instruction.h"

enum { BC_LINE = 64, BC_WORD = 4 };

/* Fusion */

/* Whether a compare and the branch after it are dispatched and executed as the branch alone. */
static inline bool bc_fuses(uint32_t first_flags, uint32_t branch_flags)
{
    return first_flags >> BC_FUSES_WITH & branch_flags >> BC_BRANCH_KIND & 7;
}

/* Whether a move between registers and the instruction after it are dispatched as one, on a core
 * with `fuses_moves`. That must work on the copy, at the same size, and take no other from
 * memory.*/
static inline bool bc_fuses_move(const bc_instruction *move, const bc_instruction *next)
{
    const uint64_t operations =
        1ULL << BC_OP_ADD | 1ULL << BC_OP_ADD_CARRY | 1ULL << BC_OP_SUBTRACT |
        1ULL << BC_OP_SUBTRACT_CARRY | 1ULL << BC_OP_INCREMENT | 1ULL << BC_OP_DECREMENT |
        1ULL << BC_OP_NOT | 1ULL << BC_OP_AND | 1ULL << BC_OP_OR | 1ULL << BC_OP_XOR |
        1ULL << BC_OP_SHIFT_LEFT | 1ULL << BC_OP_SHIFT_RIGHT | 1ULL << BC_OP_SHIFT_SIGNED;
    return bc_has(move, BC_MOVE) && move->target < BC_REGISTERS && next->target == move->target &&
           next->left == move->target && next->right != move->target && next->size == move->size &&
           !next->access_size && (operations >> next->operation & 1);
}

/* The micro-op cache */

/* The micro-ops in one fetch. */
static inline float bc_pipe_width(const bc_parameters *core)
{
    return core->fetch_pipes > 1 ? core->fetch_width / 2 : core->fetch_width;
}

/* The slots of a fetch that an instruction takes, on a core with `fetch_slots`: two for each
 * micro-op, and one for each 32 bits of its displacement and immediate. */
static inline unsigned bc_fetch_slots_of(const bc_instruction *instruction, unsigned micro_ops)
{
    static const uint8_t immediates[BC_OPERAND_OTHER + 1] = {[BC_OPERAND_IMMEDIATE] = 1,
                                                             [BC_OPERAND_WIDE_IMMEDIATE] = 2};
    bool displaced = (instruction->displacement != 0) > bc_has(instruction, BC_STACK);
    /* A branch's distance is both its displacement and its operand. */
    unsigned immediate = instruction->flow == BC_FLOW_NEXT ? immediates[instruction->right] : 0;
    return 2 * micro_ops + displaced + immediate;
}

/* Intel's legacy decoders */

/* An instruction's part in a cycle of the decoders. */
typedef struct bc_decoder_use {
    int room;  /* it starts a new cycle if at least so many decoders are taken */
    int taken; /* by it */
} bc_decoder_use;

/* Only the first of `width` decoders takes an instruction of several micro-ops. Before Skylake, the
 * last does not take one that might fuse with a branch. */
static inline bc_decoder_use bc_decoder_use_of(const bc_parameters *core, int width,
                                               const bc_instruction *instruction)
{
    float weight = instruction->form->weights[BC_COLUMN_MICRO_OPS] + 0.25f;
    int micro_ops = (int)(weight < 4 ? weight : 4);
    bool avoids_last = (instruction->flags >> BC_FUSES_WITH & 7) && core->fuses_last_decoded == 0;
    return (bc_decoder_use){micro_ops > 1 ? 0 : width - avoids_last,
                            micro_ops > 2 ? micro_ops - 1 : 1};
}

/* Results that `writes` cannot describe. Both kinds of instruction have a second result. */

/* An xchg of two registers is two moves: writes[0] waits only for reads[1], and writes[1] only for
 * reads[0]. */
static inline bool bc_swaps_registers(const bc_instruction *instruction)
{
    return instruction->operation == BC_OP_EXCHANGE && !instruction->access_size &&
           instruction->size >= sizeof(uint32_t);
}

/* vzeroall writes every register of its `write_set`. */
static inline bool bc_zeroes_vectors(const bc_instruction *instruction)
{
    return bc_has(instruction, BC_CLEARS_UPPER) && instruction->writes[0] != BC_SLOT_SINK;
}

/* Loads and stores */

/* Whether it has a scaled index, or both an index and a displacement. */
static inline bool bc_has_complex_address(const bc_instruction *instruction)
{
    return instruction->scale + (instruction->displacement != 0) > 1;
}

/* From the address registers to the loaded data. */
static inline float bc_load_latency(const bc_parameters *core, bool vector, bool complex_address)
{
    return (vector ? core->vector_load_latency : core->load_latency) +
           (complex_address ? core->scaled_latency : 0);
}

/* Whether two accesses share a byte. `offset` is the first's address less the second's. */
static inline bool bc_overlaps(uint32_t offset, unsigned size, unsigned other_size)
{
    return offset + size - 1 < size + other_size - 1;
}

/* A load that overlaps a store must wait for it to reach the cache, unless the store holds all of
 * the load's bytes. `offset` is the load's address less the store's. */
static inline bool bc_forward_fails(uint32_t offset, unsigned load_size, unsigned store_size)
{
    return load_size > store_size || offset > store_size - load_size;
}

/* Whether a store's mask keeps it from forwarding at all. MMX registers have the masks' slots, but
 * are narrower than any masked vector. */
static inline bool bc_is_masked_off(const bc_parameters *core, const bc_instruction *store)
{
    bool masked = false;
    for (size_t i = 0; core->masks_forwarding != 0 && i < BC_READS; i++)
        masked |= store->reads[i] >= BC_SLOT_MASK && store->reads[i] < BC_SLOT_CARRY;
    return masked && store->access_size > sizeof(uint64_t);
}

/* Whether the renamer can match a load with a store by their offsets from the same registers. It
 * follows rsp as it moves. Any other base or index must be `steady`: not written between the two.
 */
static inline bool bc_matches_offsets(const bc_parameters *core, const bc_instruction *load,
                                      const bc_instruction *store, bool steady)
{
    bool indexed = load->index != BC_SLOT_NONE;
    bool followed =
        (load->base == BC_SLOT_RSP && !indexed) ||
        (core->renames_by_base != 0 && steady && (load->base != BC_SLOT_NONE || indexed));
    return followed && load->base == store->base && load->index == store->index;
}

/* Whether a load from a store's own address can take its register, at no cost, once the renamer
 * knows of the pair. It must be a plain load, a conditional move, one with an index, or one that
 * writes its result back. With `renames_operands` it can be any but a narrow, zero-extending one.
 */
static inline bool bc_is_renamable(const bc_parameters *core, const bc_instruction *load,
                                   const bc_instruction *store)
{
    bool plain = (bc_copies(load) && load->operation != BC_OP_SIGN_EXTEND) ||
                 load->operation == BC_OP_SELECT || bc_has(load, BC_INDEXED) ||
                 bc_has(load, BC_STORE);
    bool whole = load->access_size >= BC_WORD;
    return core->renames_memory != 0 && !((load->flags | store->flags) & BC_FLAG(BC_VECTOR)) &&
           (core->renames_operands != 0 ? whole || load->operation != BC_OP_ZERO_EXTEND
                                        : whole && plain);
}

/* Whether both instructions read, modify and write. */
static inline bool bc_are_updates(const bc_instruction *load, const bc_instruction *store)
{
    return bc_has(load, BC_STORE) && bc_has(store, BC_LOAD);
}

/* From a store's data to the result of a load that it is forwarded to. */
static inline float bc_forward_latency(const bc_parameters *core, const bc_instruction *load,
                                       const bc_instruction *store)
{
    if ((load->flags | store->flags) & BC_FLAG(BC_VECTOR))
        return core->vector_forward_latency;
    if (load->access_size != store->access_size)
        return core->partial_forward_latency;
    if (core->update_latency > 0 && bc_are_updates(load, store))
        return core->update_latency;
    return load->access_size < BC_WORD ? core->narrow_forward_latency : core->forward_latency;
}

/* The same where forwarding fails. bc_commit_delay comes on top. */
static inline float bc_failed_forward_latency(const bc_parameters *core, const bc_instruction *load)
{
    return core->failed_forward_latency +
           (bc_has(load, BC_VECTOR) ? core->failed_vector_latency : 0);
}

/* A bit at the start of each 4-byte word of which `bytes` has some but not all. */
static inline uint32_t bc_partial_words(uint32_t bytes)
{
    uint32_t any = bytes | bytes >> 1 | bytes >> 2 | bytes >> 3;
    uint32_t all = bytes & bytes >> 1 & bytes >> 2 & bytes >> 3;
    return any & ~all & 0x11111111;
}

/* Zen's cache protects whole 4-byte words, so a store to part of one must read it first, and
 * reaches the cache later. It need not if it `joins` a store just before it to the same word. */
static inline float bc_commit_delay(const bc_parameters *core, uint32_t address, unsigned size,
                                    bool joins)
{
    return (address | size) % BC_WORD && !joins ? core->partial_word_latency : 0;
}

/* The stack engine */

/* Whether rsp must be brought up to date first, if a push or pop has moved it since. */
static inline bool bc_needs_rsp(const bc_instruction *instruction)
{
    bool addresses = (instruction->base == BC_SLOT_RSP) > bc_has(instruction, BC_STACK);
    return addresses | bc_has(instruction, BC_NAMES_RSP);
}

/* Latencies that depend on which instruction made an operand */

/* The domain of floating-point additions, on a core with `adder_bypass`. */
enum { BC_ADDER = 3, BC_DOMAINS };

/* What is known of a register's last writer. All zero stands for a scalar made in no domain. */
typedef struct bc_producer {
    uint8_t domain; /* a bit for floating point, one for integer vectors, neither, or BC_ADDER */
    uint8_t width;  /* bytes of a vector register that may not be zero */
    bool loaded;
    uint8_t unused;
} bc_producer;

static inline uint8_t bc_domain_of(const bc_instruction *instruction)
{
    return instruction->flags >> BC_FLOAT_DOMAIN & 3;
}

/* The operand whose width a result keeps. */
static inline uint8_t bc_source_slot(const bc_instruction *instruction)
{
    return instruction->reads[instruction->reads[0] == BC_SLOT_NONE];
}

/* What an instruction makes of operands that are zero. */
static inline bc_producer bc_made_by(const bc_instruction *instruction)
{
    bool loads = bc_has(instruction, BC_LOAD);
    return (bc_producer){.domain =
                             bc_domain_of(instruction) * (instruction->writes[0] >= BC_SLOT_VECTOR),
                         .width = instruction->width,
                         .loaded = bc_copies(instruction) & loads};
}

/* And of `source`, given its flags. */
static inline bc_producer bc_made_from(bc_producer made, uint32_t flags, bc_producer source)
{
    made.width = made.width > source.width ? made.width : source.width;
    return flags & BC_FLAG(BC_MOVE) ? source : made;
}

/* Updates `producers`, which has an entry for each register slot. */
static inline void bc_note_producer(const bc_instruction *instruction, bc_producer *producers)
{
    bc_producer source = producers[bc_source_slot(instruction)];
    producers[instruction->writes[1]] = (bc_producer){0};
    producers[instruction->writes[0]] =
        bc_made_from(bc_made_by(instruction), instruction->flags, source);
}

/* A value takes a cycle longer to reach the other kind of vector unit, or to leave the adder. */
static inline float bc_bypass_delay(const bc_parameters *core, bc_producer from, uint8_t domain)
{
    bool leaves_adder = (from.domain == BC_ADDER) & (domain != BC_ADDER);
    return core->bypass_latency * (float)(from.domain * domain == 2) +
           core->adder_bypass * (float)leaves_adder;
}

/* Zen remembers which lanes are zero, and need not wait for a register just to keep those. */
static inline bool bc_skips_merge(const bc_parameters *core, const bc_instruction *instruction,
                                  bc_producer kept)
{
    return bc_has(instruction, BC_MERGES_SCALAR) && core->tracks_zero_lanes != 0 &&
           kept.width <= instruction->width;
}

/* Intel starts a load early if its base comes from a load and its offset stays in the page. */
static inline bool bc_chases_pointer(const bc_instruction *instruction, bc_producer base)
{
    return base.loaded & bc_has(instruction, BC_LOAD) & (instruction->index == BC_SLOT_NONE) &
           ((uint32_t)instruction->displacement < 2048);
}

/* SSE/AVX transitions */

/* The upper halves of the ymm registers. */
typedef enum bc_upper_halves {
    BC_UPPER_CLEAN,
    BC_UPPER_IN_USE,
    BC_UPPER_SET_ASIDE
} bc_upper_halves;

/* A legacy SSE write while they are in use makes the core set them aside, and the next VEX
 * instruction brings them back. Updates `upper`, and returns whether the instruction pays for that
 * round trip. */
static inline bool bc_pays_transition(const bc_instruction *instruction, bc_upper_halves *upper)
{
    bool pays = false;
    bool writes_vector =
        instruction->writes[0] >= BC_SLOT_VECTOR && instruction->writes[0] < BC_SLOT_MASK;
    if (bc_has(instruction, BC_CLEARS_UPPER)) {
        *upper = BC_UPPER_CLEAN;
    } else if (bc_has(instruction, BC_LEGACY_SSE)) {
        pays = *upper == BC_UPPER_IN_USE;
        *upper = *upper == BC_UPPER_CLEAN ? BC_UPPER_CLEAN : BC_UPPER_SET_ASIDE;
    } else if (bc_has(instruction, BC_WIDE_AVX) ||
               (writes_vector && *upper == BC_UPPER_SET_ASIDE)) {
        *upper = BC_UPPER_IN_USE;
    }
    return pays;
}

/* Flags after a shift by zero */

/* Start with all zeros: every register holds an aligned pointer. Sets of register slots. */
typedef struct bc_shift_state {
    uint64_t unaligned; /* may not hold a multiple of 64 */
    uint64_t stale;     /* flags last written by a shift by zero */
} bc_shift_state;

/* Whether to follow bc_replays_flags over a block. */
static inline bool bc_shifts_by_zero(const bc_parameters *core, bc_options options)
{
    return options.shift_counts == BC_SHIFTS_ZERO && options.mode == BC_MODE_UNROLLED &&
           core->flags_replay > 0;
}

static inline uint64_t bc_follow_alignment(const bc_instruction *instruction, uint64_t unaligned)
{
    int32_t added = instruction->operation == BC_OP_ADDRESS        ? instruction->displacement
                    : bc_has(instruction, BC_IMMEDIATE_KEEPS_THEM) ? 0
                                                                   : instruction->immediate;
    bool aligned = bc_has(instruction, BC_KEEPS_LOW_ZEROS) && !(added & 63) &&
                   !(instruction->read_set & unaligned);
    uint64_t results = BC_SLOT_BIT(instruction->writes[0]) | BC_SLOT_BIT(instruction->writes[1]);
    return aligned ? unaligned & ~results : unaligned | results;
}

/* A shift by zero leaves the flags alone. Zen bets that it does not, and replays whatever reads
 * them, as bsf and bsr do where they are microcoded. Updates `state`, and returns whether the
 * instruction is replayed. */
static inline bool bc_replays_flags(const bc_instruction *instruction, bc_shift_state *state)
{
    const uint64_t all_flags = BC_SLOT_BIT(BC_SLOT_CARRY) | BC_SLOT_BIT(BC_SLOT_FLAGS);
    const bc_form *form = instruction->form;
    bool merges_flags = form->scans_bits && form->weights[BC_COLUMN_MICRO_OPS] > 2;
    bool replayed = state->stale & (merges_flags ? all_flags : instruction->read_set);
    /* A multiplication leaves the flags that it does not define as they were. */
    uint64_t fresh = instruction->write_set & ~(form->multiplies ? BC_SLOT_BIT(BC_SLOT_FLAGS) : 0);
    state->stale = replayed ? 0 : state->stale & ~fresh;
    if (bc_has(instruction, BC_SHIFTS_BY_CL) && !(state->unaligned & BC_SLOT_BIT(BC_SLOT_RCX)))
        state->stale |= instruction->write_set & all_flags;
    else
        state->unaligned = bc_follow_alignment(instruction, state->unaligned);
    return replayed;
}

/* The JCC erratum */

/* bc_set_address sets an instruction's `place` to this bit, plus its offset in its line. */
enum { BC_PLACED = 0x80 };

enum { BC_CACHED_CHUNK = 32 }; /* the bytes of code that the micro-op cache takes or leaves whole */

/* On a core with `jcc_erratum`, a jump, call or return that crosses or ends on a 32-byte boundary
 * keeps the chunks that it touches out of the micro-op cache. A fused pair counts as one jump. */
static inline bool bc_jump_is_uncached(uint64_t address, unsigned length)
{
    return address % BC_CACHED_CHUNK + length >= BC_CACHED_CHUNK;
}

#endif
