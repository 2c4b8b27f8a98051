/* The hot code for any x86-64. */
#include "bounds/combine.h"

const bc_kernel bc_baseline_kernel = {bc_decode_some, bc_cost_piece, bc_piece_terms};
