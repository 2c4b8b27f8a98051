/* Decoded instructions. */
#ifndef BLOCKCOST_API_INSTRUCTION_H
#define BLOCKCOST_API_INSTRUCTION_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One decoded instruction, valid while its table is open. Copy and reorder these freely. */
typedef struct bc_instruction {
    const struct bc_form *form;
    int32_t displacement; /* of the memory operand; for a direct branch, the distance jumped */
    int32_t immediate;
    /* The caller may set the next two. A non-zero `symbol` tells one global from another, and
     * makes `displacement` an offset from it. `taken` marks a conditional branch as taken; a
     * loop's last branch always is. */
    uint32_t symbol;
    bool taken;
    uint8_t length;
    /* The rest is the library's. */
    uint8_t opcode_offset : 4, condition : 4, access_size;
    uint32_t flags;
    uint8_t base, index, scale : 4, element : 4, reads[5], writes[4];
    uint64_t read_set, write_set;
    uint8_t operation : 6, packed : 2;
    uint8_t flow : 3, width : 5;
    uint16_t written;
    uint32_t target : 5, left : 5, right : 5, size : 4, right_size : 4, avx512 : 1;
    uint8_t place;
} bc_instruction;

enum { BC_FORM_NAME_SIZE = 64 };

typedef enum bc_flow {
    BC_FLOW_NEXT,
    BC_FLOW_BRANCH, /* conditional */
    BC_FLOW_JUMP,
    BC_FLOW_INDIRECT_JUMP,
    BC_FLOW_CALL,
    BC_FLOW_INDIRECT_CALL,
    BC_FLOW_RETURN,
    BC_FLOW_TRAP, /* ud2, int3, hlt */
} bc_flow;

BC_API bc_flow bc_instruction_flow(const bc_instruction *instruction);

#ifdef __cplusplus
}
#endif

#endif
