/* Makes explanations from costed outlines. */
#ifndef BLOCKCOST_PROGRAM_EXPLAIN_H
#define BLOCKCOST_PROGRAM_EXPLAIN_H

#include "program/judge.h"

/* Describes the strongest of the slowdowns, or if there is none, what changed most. */
void bc_explain_slowdowns(bc_comparison *both, const bc_slowdowns *found, bc_explanation *why);
/* A copy that lives as long as the explanation. */
const char *bc_keep_text(bc_comparison *both, bc_explanation *why, const char *text);

/* Fills in the finding's regions and forms. */
void bc_summarise_regions(bc_comparison *both, bc_explanation *why, bc_region *const pair[2],
                          bc_finding *finding);
/* As in bc_region_summary. */
uint32_t bc_own_loop_number(const bc_region *region);

#endif
