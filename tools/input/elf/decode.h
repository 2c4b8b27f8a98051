/* An instruction in its place in an ELF file: where it leads, what its address fields refer to, and
 * its part in the function. */
#ifndef INPUT_ELF_DECODE_H
#define INPUT_ELF_DECODE_H

#include "input/elf/image.h"
#include "x86/instruction.h"

typedef struct placed_instruction {
    uint64_t address;
    const uint8_t *bytes;
    /* What it jumps to, calls or addresses, if `field` is set; an addend if `name` is too. */
    uint64_t target;
    const char *name;         /* of an undefined symbol */
    const elf_symbol *anchor; /* an earlier array to name the target from, or NULL */
    uint32_t block;
    uint32_t jumps_to; /* the number of an instruction in the function, or BC_NONE */
    union {
        struct {
            /* These three as in the library's description. Bytes that are no instruction are a trap
             * of one byte. */
            uint8_t flow, operation;
            bool avx512;
            uint8_t field;      /* the offset of the bytes that hold the target, or 0 */
            bool relative;      /* they hold a distance from the instruction's end */
            bool absolute;      /* a plain displacement, which may be no address at all */
            bool takes_address; /* of its target, and reads nothing there */
            bool decodable;
        };
        uint64_t outline; /* all that follows from its form */
    };
    uint8_t length;
    bool slot;   /* it addresses the target's slot in the GOT */
    bool leader; /* it starts a block */
    bool final;  /* a call that never returns */
    bool padding, cold;
} placed_instruction;

/* `size` bytes of the file lie at `address`; at least one. Returns how many instructions it made.
 */
size_t decode_some(const elf_image *image, uint64_t address, const uint8_t *bytes, uint64_t size,
                   placed_instruction *instructions, size_t capacity);

static inline void decode_at(const elf_image *image, uint64_t address, const uint8_t *bytes,
                             uint64_t size, placed_instruction *instruction)
{
    decode_some(image, address, bytes, size, instruction, 1);
}

/* The library's whole description, which few instructions need. */
bc_instruction describe(const elf_image *image, const placed_instruction *instruction);

static inline bool is_nop(const placed_instruction *instruction)
{
    return instruction->operation == BC_OP_NOP;
}

static inline bool jumps_directly(const placed_instruction *instruction)
{
    return instruction->flow == BC_FLOW_BRANCH || instruction->flow == BC_FLOW_JUMP;
}

/* Looks through the PLT and the GOT to what an instruction really refers to. */
void resolve_target(const elf_image *image, placed_instruction *instruction);

#endif
