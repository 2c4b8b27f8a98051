/* Pairs the functions that their names did not. */
#ifndef BLOCKCOST_PROGRAM_MATCH_RENAMED_H
#define BLOCKCOST_PROGRAM_MATCH_RENAMED_H

#include "program/build.h"
#include "program/match.h"

void bc_match_renamed(bc_workspace *work, bc_builds *builds);

/* For matchings of functions. */
void bc_join_functions(void *base, void *head);
uint64_t bc_by_code(void *context, void *function);

#endif
