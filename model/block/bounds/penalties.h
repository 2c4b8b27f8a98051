/* Stalls that hold up the whole core. */
#ifndef BLOCKCOST_BOUNDS_PENALTIES_H
#define BLOCKCOST_BOUNDS_PENALTIES_H

#include "memory.h"

/* Legacy SSE while a ymm register's upper half is in use makes the core set that half aside, and
 * the next wide instruction brings it back. */
BC_INLINE unsigned bc_avx_transitions(const bc_survey *survey)
{
    enum { CLEAN, IN_USE, SET_ASIDE } upper = CLEAN;
    unsigned transitions = 0;
    for (int pass = survey->options.mode == BC_MODE_ONCE; pass < 2; pass++) {
        transitions = 0;
        for (size_t i = 0; i < survey->count; i++) {
            const bc_instruction *instruction = &survey->instructions[i];
            if (bc_has(instruction, BC_CLEARS_UPPER)) {
                upper = CLEAN;
            } else if (bc_has(instruction, BC_WIDE_AVX)) {
                transitions += upper == SET_ASIDE;
                upper = IN_USE;
            } else if (bc_has(instruction, BC_LEGACY_SSE) && upper == IN_USE) {
                transitions++;
                upper = SET_ASIDE;
            }
        }
    }
    return transitions;
}

BC_INLINE void bc_penalty_terms(const bc_parameters *core, const bc_survey *survey,
                                const bc_forwards *forwards, bc_terms *terms)
{
    const uint32_t mixed = BC_FLAG(BC_LEGACY_SSE) | BC_FLAG(BC_WIDE_AVX);
    if ((survey->flags & mixed) == mixed)
        terms->values[BC_TERM_TRANSITIONS] =
            (float)bc_avx_transitions(survey) * core->avx_transition;
    for (size_t i = 0; forwards->any_fail && i < forwards->count; i++)
        terms->values[BC_TERM_FORWARD_STALLS] +=
            forwards->list[i].fails ? core->failed_forward_stall : 0;
}

#endif
