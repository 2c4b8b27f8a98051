/* The hot code, compiled for AVX2 and BMI2. */
#include "bounds/combine.h"

const bc_kernel bc_avx2_kernel = {bc_decode_some, bc_cost_piece, bc_piece_terms};
