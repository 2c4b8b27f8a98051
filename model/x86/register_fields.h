/* Finds the bits of an encoding that only choose registers, so that one entry can serve them all.
 */
#ifndef BLOCKCOST_X86_REGISTER_FIELDS_H
#define BLOCKCOST_X86_REGISTER_FIELDS_H

#include "decoded.h"
#include "entry.h"

typedef struct bc_register_fields {
    /* The leading bytes that decide the entry, and the bits of each that do not. */
    size_t key_length; /* 0 if the instruction cannot be cached */
    uint8_t open_bits[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisRegister *registers[BC_REGISTER_FIELDS]; /* in the decoded instruction; NULL if fixed */
    /* The bits of the registers that each byte holds. A prefix's count whether or not they name a
     * register. A byte holds parts of no more than two fields. */
    struct bc_field_part {
        uint8_t mask, shift; /* in the byte */
        uint8_t place;       /* of its lowest bit in the registers */
    } parts[ZYDIS_MAX_INSTRUCTION_LENGTH][2];
    size_t inverted_before; /* VEX and EVEX store their bits inverted */
    unsigned fixed;         /* bits of the registers that the key holds, but that roles expect */
    uint16_t unused;        /* as in an entry */
    uint8_t specials;
} bc_register_fields;

bc_register_fields bc_find_register_fields(bc_decoded *decoded, const uint8_t *code);

/* What `byte`, in place of the key's byte at `offset`, adds to the registers. */
static inline unsigned bc_registers_in_byte(const bc_register_fields *fields, size_t offset,
                                            unsigned byte)
{
    unsigned registers = offset + 1 == fields->key_length ? fields->fixed : 0;
    byte = offset < fields->inverted_before ? ~byte : byte;
    for (const struct bc_field_part *part = fields->parts[offset]; part < fields->parts[offset] + 2;
         part++)
        registers |= (byte & part->mask) >> part->shift << part->place;
    return registers;
}

/* The values of a ModRM or SIB byte's open bits that mean another kind of address, not other
 * registers: a bit for each value of its lowest three bits, and for each of the next three. */
typedef struct bc_reserved_values {
    uint8_t low, middle;
} bc_reserved_values;

bc_reserved_values bc_find_reserved_values(const bc_decoded *decoded,
                                           const bc_register_fields *fields, size_t offset);

/* Puts in each open field a register that the instruction has nowhere else, so that its role can be
 * seen in the features. `special` says which choices to keep, and fields that keep rsp become
 * fixed. */
void bc_use_placeholders(const bc_decoded *decoded, bc_register_fields *fields, unsigned special);

/* The places that one field's register has in a bc_instruction. Equal roles compare equal. */
typedef struct bc_role {
    uint16_t slots;     /* a bit for each of reads[], then writes[], base and index */
    uint8_t others;     /* and for each of the sets, and of the effect's operands */
    uint8_t first_slot; /* that of register 0 */
} bc_role;

/* Clears the placeholder's places in the instruction. */
bc_role bc_take_role(bc_instruction *instruction, ZydisRegister placeholder);
/* All zeros, but for that register in the role's places. */
bc_instruction bc_play_role(bc_role role, unsigned number);

#endif
