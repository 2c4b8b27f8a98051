/* Decoding from memory. What Zydis says of an instruction is kept in a trie under its leading
 * bytes (prefixes, opcode and ModRM), less the bits that only choose registers. The next
 * instruction of that form needs only its registers, displacement and immediate read. Readers take
 * no lock. */
#ifndef BLOCKCOST_CACHE_H
#define BLOCKCOST_CACHE_H

#include "core.h"
#include "entry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A link holds, from the bottom, an instruction's length, the register bits in the byte that it is
 * for, the number of an entry or a node, and a bit that is set for a node. An unfilled link is 0.
 * When the cache is full, further forms go through Zydis each time. */
enum {
    BC_NODE = 256, /* links */
    BC_LINKS = 1 << 22,
    BC_ENTRIES = 1 << 15,
    BC_REGISTERS_SHIFT = 4,
    BC_REGISTERS_MASK = (BC_REGISTER_CHOICES - 1) << BC_REGISTERS_SHIFT,
    BC_ENTRY_SHIFT = 16,
    BC_ROLES = 1 << 8,
    BC_HUGE_PAGE = 2 << 20,
    BC_PADDING = 24 /* bytes that may be read from an instruction's start */
};

#define BC_TO_NODE (1U << 31)

/* Where the trie starts for a first byte. After a common prefix, the next two bytes index a run of
 * nodes together, so that most instructions need only one link. */
typedef struct bc_root {
    uint32_t first_link;
    uint16_t registers; /* those in a REX prefix, placed as in a link */
    uint8_t shift;      /* drops the third byte, if it is not used */
    uint8_t bytes;      /* how many lead to the link */
} bc_root;

/* Entry 0 and role 0 stay all zeros. */
typedef struct bc_cache {
    bc_describe_core *describe;
    void *context, *mapping;
    pthread_mutex_t lock; /* held to fill the cache, and so during `describe` */
    size_t link_count, entry_count, role_count;
    bc_root roots[256];
    bc_choice choices[BC_REGISTER_CHOICES];
    bc_sib_parts sib_parts[256][2];
    uint32_t role_keys[BC_ROLES];
    /* For each role and register, the bits to add to an entry's instruction. */
    _Alignas(64) bc_instruction roles[BC_ROLES * BC_REGISTERS];
    bc_entry entries[BC_ENTRIES];
    _Alignas(BC_HUGE_PAGE) _Atomic uint32_t links[BC_LINKS];
} bc_cache;

/* With no `describe`, instructions have no form and only the architecture's dependencies. Returns
 * NULL if memory runs out. */
bc_cache *bc_cache_new(bc_describe_core *describe, void *context);
void bc_cache_free(bc_cache *cache);

/* Where the bytes that a linker may fill lie in an instruction. A size of 0 means no such field. A
 * direct branch's distance is its displacement. Fields of eight bytes are given as four. */
typedef struct bc_fields {
    uint8_t displacement_offset, displacement_size, immediate_offset, immediate_size;
} bc_fields;

/* Decodes any instruction, asking Zydis if need be. BC_PADDING bytes of the code must be readable,
 * and the result may be longer than `size`. `fields` may be NULL. */
bc_status bc_decode_slowly(bc_cache *cache, const uint8_t *code, size_t size, bc_instruction *out,
                           bc_fields *fields);
/* Decodes the first instruction of at least one byte of code. */
bc_status bc_decode_one(bc_cache *cache, const uint8_t *code, size_t size,
                        bc_instruction *instruction, bc_fields *fields);

static inline uint32_t bc_link(const bc_cache *cache, size_t index)
{
    return atomic_load_explicit(&cache->links[index], memory_order_acquire);
}

static inline size_t bc_node_of(uint32_t link)
{
    return (size_t)((link & ~BC_TO_NODE) >> BC_ENTRY_SHIFT) * BC_NODE;
}

static inline uint32_t bc_first_link(const bc_cache *cache, const uint8_t *code)
{
    const bc_root *root = &cache->roots[code[0]];
    uint32_t next = (uint32_t)code[1] << CHAR_BIT | code[2];
    return root->registers | bc_link(cache, root->first_link + (next >> root->shift));
}

static inline uint32_t bc_next_link(const bc_cache *cache, uint32_t link, uint8_t byte)
{
    return (link & BC_REGISTERS_MASK) | bc_link(cache, bc_node_of(link) + byte);
}

/* Goes on from a link to its leaf. `rest` is the code after the bytes that led to the link. */
static inline uint32_t bc_follow_links(const bc_cache *cache, uint32_t link, const uint8_t *rest)
{
    while (__builtin_expect(link & BC_TO_NODE, 0))
        link = bc_next_link(cache, link, *rest++);
    return link;
}

/* The leaf comes with all the register bits on its way. Its entry and length are 0 if there is
 * none. */
static inline uint32_t bc_find_leaf(const bc_cache *cache, const uint8_t *code)
{
    return bc_follow_links(cache, bc_first_link(cache, code), code + cache->roots[code[0]].bytes);
}

static inline uint32_t bc_leaf_length(uint32_t leaf)
{
    return leaf % (1 << BC_REGISTERS_SHIFT);
}

static inline bc_choice bc_leaf_choice(const bc_cache *cache, uint32_t leaf)
{
    return cache->choices[(leaf & BC_REGISTERS_MASK) >> BC_REGISTERS_SHIFT];
}

/* The index of the entry for a leaf's own registers, or 0. */
static inline size_t bc_choose_variant(const bc_cache *cache, uint32_t leaf)
{
    const bc_entry *entry = &cache->entries[leaf >> BC_ENTRY_SHIFT];
    bc_choice choice = bc_leaf_choice(cache, leaf);
    if (__builtin_expect(!bc_has_variant(choice, entry->heeded), 0))
        return 0;
    return atomic_load_explicit(&entry->variants[bc_variant_for(choice, entry->heeded)],
                                memory_order_acquire);
}

static inline int32_t bc_read_constant(const uint8_t *code, const bc_constant_field *field)
{
    uint32_t bits;
    memcpy(&bits, code + field->offset, sizeof bits);
    return (int32_t)((int64_t)((uint64_t)bits << field->left) >> field->right);
}

/* The rows of the roles that a leaf's registers play in an entry. */
static inline bc_choice bc_choose_roles(const bc_cache *cache, const bc_entry *entry, uint32_t leaf)
{
    return (bc_choice){.bits = entry->roles.bits + bc_leaf_choice(cache, leaf).bits};
}

static inline void bc_complete(const bc_cache *cache, const bc_entry *entry, bc_choice roles,
                               const uint8_t *code, bc_instruction *out)
{
    typedef uint64_t half __attribute__((vector_size(32), may_alias, aligned(8)));
    _Static_assert(offsetof(bc_instruction, displacement) == 8 &&
                       offsetof(bc_instruction, flags) == 24 &&
                       offsetof(bc_instruction, base) == 24 + offsetof(bc_sib_parts, base),
                   "the constants are lane 1, and a SIB byte's parts lane 3");
    half low = ((const half *)entry)[0], high = ((const half *)entry)[1];
#pragma GCC unroll 3
    for (size_t i = 0; i < BC_REGISTER_FIELDS; i++) {
        const half *role =
            (const half *)((const char *)cache->roles + (size_t)roles.rows[i] * BC_ROW_UNIT);
        low |= role[0];
        high |= role[1];
    }
    const bc_layout *layout = &entry->layout;
    uint64_t constants = (uint32_t)bc_read_constant(code, &layout->displacement) |
                         (uint64_t)bc_read_constant(code, &layout->immediate) << 32;
    uint64_t parts =
        cache->sib_parts[code[layout->sib_offset]][layout->high_index].bits & layout->sib_mask.bits;
    ((half *)out)[0] = low | (half){0, constants, 0, parts};
    ((half *)out)[1] = high;
}

/* Decodes the instruction that led to `leaf`. */
static inline bc_status bc_decode_leaf(bc_cache *cache, uint32_t leaf, const uint8_t *code,
                                       size_t size, bc_instruction *out)
{
    size_t index = bc_choose_variant(cache, leaf);
    if (__builtin_expect(!index, 0))
        return bc_decode_slowly(cache, code, size, out, NULL);
    const bc_entry *entry = &cache->entries[index];
    bc_complete(cache, entry, bc_choose_roles(cache, entry, leaf), code, out);
    return BC_OK;
}

/* Decodes from `*at` until that reaches `stop`, or `*out` reaches `full`, and moves both on.
 * BC_PADDING bytes after `stop` must be readable. The last instruction may pass `end`. */
static inline bc_status bc_decode_until(bc_cache *cache, const uint8_t **at, const uint8_t *stop,
                                        const uint8_t *end, bc_instruction **out,
                                        const bc_instruction *full)
{
    const uint8_t *code = *at;
    bc_instruction *next = *out;
    bc_status status = BC_OK;
    for (; code < stop && next < full; next++) {
        uint32_t leaf = bc_find_leaf(cache, code);
        if ((status = bc_decode_leaf(cache, leaf, code, (size_t)(end - code), next)) != BC_OK)
            break;
        /* The leaf has the length sooner than the entry does. */
        code +=
            __builtin_expect(bc_leaf_length(leaf) != 0, 1) ? bc_leaf_length(leaf) : next->length;
    }
    *at = code;
    *out = next;
    return status;
}

/* Decodes until the code or the room ends, and moves `*code` and `*size` past what it took. */
static inline bc_status bc_decode_some(bc_cache *cache, const uint8_t **code, size_t *size,
                                       bc_instruction *out, size_t capacity, size_t *count)
{
    /* Fields are read without bounds checks, so the code's end is read from a padded copy. */
    enum { TAIL = 256 };
    const uint8_t *end = *code + *size;
    bc_instruction *next = out;
    bc_status status = BC_OK;
    if (__builtin_expect(*size > TAIL, 0))
        status = bc_decode_until(cache, code, end - TAIL, end, &next, out + capacity);
    size_t left = (size_t)(end - *code);
    if (__builtin_expect(left <= TAIL, 1)) {
        uint8_t tail[TAIL + BC_PADDING];
        const uint8_t *at = memcpy(tail, *code, left);
        memset(tail + left, 0, BC_PADDING);
        status = bc_decode_until(cache, &at, tail + left, tail + left, &next, out + capacity);
        if (__builtin_expect(at > tail + left, 0)) {
            at -= (--next)->length;
            status = BC_ERROR_TRUNCATED;
        }
        *code += at - tail;
    }
    *size = (size_t)(end - *code);
    *count = (size_t)(next - out);
    return status;
}

#endif
