/* The first pass over a block: sums its forms' columns, counts its traits, and finds the
 * registers that it carries from one iteration to the next. */
#ifndef BLOCKCOST_BOUNDS_SURVEY_H
#define BLOCKCOST_BOUNDS_SURVEY_H

#include "block/kernel.h"
#include "lanes.h"

typedef uint16_t bc_counts __attribute__((vector_size(2 * BC_TRAITS)));

typedef struct bc_survey {
    const bc_instruction *instructions;
    size_t count;
    bc_options options;
    bc_counts traits;
    uint32_t flags; /* of any instruction */
    uint32_t bytes;
    bool misaligned; /* some offset is no multiple of its size */
    uint32_t taken;  /* branches */
    uint64_t live_in, written, addressing;
} bc_survey;

BC_INLINE bool bc_fuses(uint32_t first_flags, uint32_t branch_flags)
{
    return first_flags >> BC_FUSES_WITH & branch_flags >> BC_BRANCH_KIND & 7;
}

/* A fused pair is dispatched and executed as its branch alone. */
BC_INLINE void bc_remove_fused(const bc_instruction *first, bc_terms *terms)
{
    bc_lanes *sums = (bc_lanes *)terms->values;
    const bc_lanes *columns = (const bc_lanes *)first->form->weights;
    for (size_t i = 0; i < BC_EXECUTION_RESOURCES / BC_LANES; i++)
        sums[i] = bc_lanes_max(sums[i] - columns[i], bc_all(0));
    terms->values[BC_COLUMN_MICRO_OPS] -= bc_min(first->form->weights[BC_COLUMN_MICRO_OPS], 1);
}

BC_INLINE void bc_survey_branches(bc_survey *survey, bc_terms *terms)
{
    const bc_instruction *code = survey->instructions;
    for (size_t i = 0; i < survey->count; i++) {
        if (code[i].flow != BC_FLOW_BRANCH)
            continue;
        survey->taken +=
            code[i].taken || (i + 1 == survey->count && survey->options.mode == BC_MODE_LOOP);
        if (i && bc_fuses(code[i - 1].flags, code[i].flags))
            bc_remove_fused(&code[i - 1], terms);
    }
}

BC_INLINE void bc_survey_block(bc_survey *survey, bc_terms *terms)
{
    enum { GROUPS = BC_COLUMNS / BC_LANES };
    const bc_counts trait_bits = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                  0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    bc_lanes sums[GROUPS] = {0};
    bc_counts traits = {0};
    uint64_t live_in = 0;
    uint64_t written = 0;
    uint64_t addressing = 0;
    uint32_t flags = 0;
    uint32_t bytes = 0;
    uint32_t misaligned = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const bc_instruction *instruction = &survey->instructions[i];
        for (size_t group = 0; group < GROUPS; group++)
            sums[group] += ((const bc_lanes *)instruction->form->weights)[group];
        traits -= (bc_counts)((trait_bits & (uint16_t)instruction->flags) == trait_bits);
        uint64_t address = BC_SLOT_BIT(instruction->base) | BC_SLOT_BIT(instruction->index);
        uint64_t accesses = -(uint64_t)(instruction->access_size != 0);
        addressing |= address & accesses;
        misaligned |= (uint32_t)instruction->displacement & (instruction->access_size - 1) &
                      (uint32_t)accesses;
        live_in |= (instruction->read_set | address) & ~written;
        written |= instruction->write_set;
        flags |= instruction->flags;
        bytes += instruction->length;
    }
    survey->traits = traits;
    survey->live_in = live_in & BC_REAL_SLOTS;
    survey->written = written & BC_REAL_SLOTS;
    survey->addressing = addressing & BC_REAL_SLOTS;
    survey->flags = flags;
    survey->bytes = bytes;
    survey->misaligned = misaligned;
    survey->taken = traits[BC_TAKEN];

    bc_lanes *values = (bc_lanes *)terms->values;
    for (size_t group = 0; group < GROUPS; group++)
        values[group] = sums[group];
    values[GROUPS] = __builtin_convertvector(
        __builtin_convertvector(__builtin_shufflevector(traits, traits, 0, 1, 2, 3, 4, 5, 6, 7),
                                bc_lane_mask),
        bc_lanes);
    values[GROUPS + 1] = __builtin_convertvector(
        __builtin_convertvector(
            __builtin_shufflevector(traits, traits, 8, 9, 10, 11, 12, 13, 14, 15), bc_lane_mask),
        bc_lanes);
    values[GROUPS + 2] = values[GROUPS + 3] = bc_all(0);
    terms->values[BC_TERM_BANKS] = terms->values[BC_TERM_SPLITS] = 0;
    terms->values[BC_TERM_MOVING] = (float)((addressing & written & live_in & BC_REAL_SLOTS) != 0);
    terms->values[BC_TERM_INSTRUCTIONS] = (float)(int)survey->count / 4;
    terms->values[BC_TERM_BYTES] = (float)bytes / 16;
    if (flags >> BC_BRANCH_KIND & 7)
        bc_survey_branches(survey, terms);
}

#endif
