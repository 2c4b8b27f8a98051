/* Formulas as bytes, which take a tenth of the room of their nodes. They are kept in memory only,
 * and only those that are asked for are made into nodes again. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_PACK_H
#define BLOCKCOST_FUNCTION_FORMULA_PACK_H

#include "node.h"

/* Its memory is the pool's, which also says if that ran out. */
typedef struct bc_packer {
    bc_pool *pool;
    uint8_t *bytes;
    size_t size, capacity;
    bc_memo_table places; /* of the nodes so far */
} bc_packer;

void bc_packer_start(bc_packer *packer, bc_pool *pool);
/* Returns the place of a list of at most BC_LONGEST_LIST formulas, any of which may be NULL. */
uint32_t bc_pack_list(bc_packer *packer, const bc_formula *const *formulas, unsigned count);
/* Completes the bytes, and returns how many there are. */
size_t bc_packer_end(bc_packer *packer);

enum { BC_LONGEST_LIST = BC_ARGUMENTS + 1 };

typedef struct bc_unpacker {
    bc_pool *pool;
    const uint8_t *bytes;
    bc_memo_table nodes; /* by place */
} bc_unpacker;

void bc_unpacker_start(bc_unpacker *unpacker, bc_pool *pool, const uint8_t *bytes);
/* Sets those of the list's formulas that have a bit in `wanted`. */
void bc_unpack_list(bc_unpacker *unpacker, uint32_t place, unsigned wanted,
                    const bc_formula **formulas);
void bc_unpacker_end(bc_unpacker *unpacker);

#endif
