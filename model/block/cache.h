/* Decoding from memory. What Zydis says of an instruction is kept in a trie under its leading
 * bytes (prefixes, opcode and ModRM), so the next such instruction needs only its SIB byte,
 * displacement and immediate read. Readers take no lock. */
#ifndef BLOCKCOST_CACHE_H
#define BLOCKCOST_CACHE_H

#include "function/effect.h"
#include "instruction.h"
#include "table.h"

#include <stdatomic.h>
#include <string.h>

/* Where an instruction's variable fields lie. A field is read as 32 bits and keeps its low
 * `32 - shift` bits, so a shift of 32 means that there is none. */
typedef struct bc_layout {
    uint8_t sib_offset; /* 0 if there is no SIB byte to read */
    uint8_t rex_base, rex_index;
    uint8_t displacement_offset, displacement_shift, displacement_scale;
    uint8_t immediate_offset, immediate_shift;
    int8_t implied_displacement, implied_immediate;
    bool may_lack_base; /* mod is 0: base 5 in the SIB byte then means a displacement instead */
    uint8_t if_indexed; /* the traits that an index adds */
} bc_layout;

/* The layout lies over the fields that it is used to fill, which keeps an entry to one line. */
typedef union bc_entry {
    _Alignas(64) bc_instruction instruction;
    struct {
        const bc_form *form;
        bc_layout layout;
    };
} bc_entry;

_Static_assert(sizeof(bc_entry) == 64 &&
                   offsetof(bc_instruction, taken) == sizeof(void *) + sizeof(bc_layout),
               "the layout must cover displacement, immediate and symbol");

/* The root is indexed by two bytes and the other nodes by one. A link is 0 if unfilled, a node's
 * first index times 2, or a leaf: entry << 6 | length << 1 | 1. When either array is full,
 * further instructions go through Zydis each time. */
enum { BC_ROOT_LINKS = 1 << 16, BC_LINKS = 1 << 22, BC_ENTRIES = 1 << 17, BC_PADDING = 24 };

typedef struct bc_cache {
    size_t nodes, entry_count;
    _Atomic uint32_t links[BC_LINKS];
    bc_entry entries[BC_ENTRIES];
    bc_effect effects[BC_ENTRIES];
} bc_cache;

/* Asks Zydis, and remembers the answer where it can. */
bc_status bc_decode_entry(const bc_table *table, const uint8_t *code, size_t size, bc_entry *entry);

/* The effect of the instruction that was decoded from `code`. */
bc_effect bc_cached_effect(const bc_table *table, const bc_instruction *instruction,
                           const uint8_t *code);

static inline uint32_t bc_link(const bc_cache *cache, size_t index)
{
    return atomic_load_explicit(&cache->links[index], memory_order_acquire);
}

static inline uint32_t bc_find_leaf(const bc_cache *cache, const uint8_t *code)
{
    uint32_t link = bc_link(cache, (size_t)code[0] << 8 | code[1]);
    /* Whether a third byte counts is a coin toss in real code, so this step has no branch. */
    uint32_t inner = -(uint32_t)(link && !(link & 1));
    link = (link & ~inner) | (bc_link(cache, ((link >> 1) + code[2]) & inner) & inner);
    for (code += 3; !(link & 1) && link; code++)
        link = bc_link(cache, (link >> 1) + *code);
    return link;
}

static inline int32_t bc_read_field(const uint8_t *at, unsigned shift)
{
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    return (int32_t)((int64_t)(int32_t)(uint32_t)((uint64_t)bits << shift) >> shift);
}

/* Returns how many bytes longer than its entry the instruction is. */
static inline unsigned bc_complete(const bc_entry *entry, const uint8_t *code, bc_instruction *out)
{
    const bc_layout *layout = &entry->layout;
    unsigned sib = code[layout->sib_offset];
    unsigned has_sib = -(unsigned)(layout->sib_offset != 0);
    unsigned base =
        (entry->instruction.base & ~has_sib) | (((sib & 7) | layout->rex_base) & has_sib);
    unsigned named = (sib >> 3 & 7) | layout->rex_index;
    unsigned has_index = has_sib & -(unsigned)(named != BC_SLOT_RSP);
    unsigned index = (entry->instruction.index & ~has_index) | (named & has_index);
    unsigned displacement_shift = layout->displacement_shift;
    unsigned extra = 0;
    if (__builtin_expect(layout->may_lack_base & ((sib & 7) == 5), 0)) {
        base = BC_SLOT_NONE;
        displacement_shift = 0;
        extra = 4;
    }
    *out = entry->instruction;
    out->length += extra;
    out->base = (uint8_t)base;
    out->index = (uint8_t)index;
    out->scale = (uint8_t)((entry->instruction.scale & ~has_sib) | (1U << (sib >> 6) & has_sib));
    out->flags |= layout->if_indexed & -(unsigned)(index != BC_SLOT_NONE);
    out->displacement = bc_read_field(code + layout->displacement_offset, displacement_shift) *
                            layout->displacement_scale +
                        layout->implied_displacement;
    out->immediate =
        bc_read_field(code + layout->immediate_offset + extra, layout->immediate_shift) +
        layout->implied_immediate;
    out->symbol = 0;
    return extra;
}

/* Decodes until the code or the room ends, and moves `*code` and `*size` past what it took. */
static inline bc_status bc_decode_some(const bc_table *table, const uint8_t **code, size_t *size,
                                       bc_instruction *out, size_t capacity, size_t *count)
{
    /* Fields are read without bounds checks, so the code's end is read from a padded copy. */
    enum { TAIL = 256 };
    uint8_t tail[TAIL + BC_PADDING];
    const bc_cache *cache = table->cache;
    const uint8_t *at = *code;
    size_t left = *size;
    size_t copy_below = TAIL;
    size_t done = 0;
    bc_status status = BC_OK;
    for (; left && done < capacity; done++) {
        if (left <= copy_below) {
            at = memcpy(tail, at, left);
            memset(tail + left, 0, BC_PADDING);
            copy_below = 0;
        }
        uint32_t leaf = bc_find_leaf(cache, at);
        const bc_entry *entry = &cache->entries[leaf >> 6];
        size_t length = leaf >> 1 & 31;
        bc_entry fresh;
        if (__builtin_expect(!leaf, 0)) {
            if ((status = bc_decode_entry(table, at, left, &fresh)) != BC_OK)
                break;
            entry = &fresh;
            length = fresh.instruction.length;
        }
        length += bc_complete(entry, at, &out[done]);
        if (__builtin_expect(length > left || length > 15, 0)) {
            status = length > 15 ? BC_ERROR_INVALID : BC_ERROR_TRUNCATED;
            break;
        }
        at += length;
        left -= length;
    }
    *code += *size - left;
    *size = left;
    *count = done;
    return status;
}

#endif
