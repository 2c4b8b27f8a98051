/* What the ELF reader needs to know of an instruction: where control goes and what it addresses. */
#ifndef INPUT_ELF_DECODE_H
#define INPUT_ELF_DECODE_H

#include "input/elf/image.h"

typedef struct elf_instruction {
    uint64_t address;
    const uint8_t *bytes;
    /* What it jumps to, calls or addresses, if `field` is set; an addend if `name` is too. */
    uint64_t target;
    const char *name;         /* of an undefined symbol */
    const elf_symbol *anchor; /* an earlier array to name the target from, or NULL */
    uint32_t block;
    bc_flow flow; /* a byte that starts no instruction is a trap */
    uint8_t length;
    uint8_t field;      /* the offset of the bytes that hold the target, or 0 */
    bool slot;          /* it addresses the target's slot in the GOT */
    bool absolute;      /* a plain displacement, which may be no address at all */
    bool takes_address; /* of its target, and reads nothing there */
    bool nop, avx512;
    bool leader; /* it starts a block */
    bool final;  /* a call that never returns */
    bool padding, cold;
} elf_instruction;

/* `size` bytes lie at `address`; at least one. */
elf_instruction decode_at(const elf_image *image, uint64_t address, const uint8_t *bytes,
                          uint64_t size);

static inline bool jumps_directly(const elf_instruction *instruction)
{
    return instruction->flow == BC_FLOW_BRANCH || instruction->flow == BC_FLOW_JUMP;
}

/* Looks through the PLT and the GOT to what an instruction really refers to. */
void resolve_target(const elf_image *image, elf_instruction *instruction);

/* For a call whose target is resolved. */
bool never_returns(const elf_image *image, const elf_instruction *call);

#endif
