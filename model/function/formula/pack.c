/* A node comes after its operands, and refers to each by its distance back; 0 stands for NULL. It
 * is a byte with its kind and flags, and then its number and terms, or its unknown. */
#include "pack.h"

#include <string.h>

enum { KIND = 31, NEGATED = 32, SIMPLIFIED = 64 };
enum { VARIES = 1, LABELLED = 2, HAS_FIGURES = 4 };
/* In bytes. Eight are always read and written for a number. */
enum { LONGEST_COUNT = 5, LONGEST_NUMBER = 9, LONGEST_HEAD = 64, PADDING = 8 };
enum { TERMS_ON_STACK = 16 };

/* Seven bits to a byte, with the eighth set on all but the last. */
static uint8_t *put_count(uint8_t *out, size_t count)
{
    for (; count > 127; count >>= 7)
        *out++ = (uint8_t)(count | 128);
    *out++ = (uint8_t)count;
    return out;
}

static uint32_t get_count(const uint8_t **in)
{
    uint32_t count = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*in)++;
        count |= (uint32_t)(byte & 127) << shift;
        if (byte < 128)
            return count;
    }
}

/* Round numbers end in zero bytes, which are counted and left out. */
static uint8_t *put_number(uint8_t *out, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    unsigned zeros = (unsigned)__builtin_ctzll(bits | UINT64_C(1) << 63) / 8;
    bits >>= 8 * zeros;
    *out = (uint8_t)zeros;
    memcpy(out + 1, &bits, sizeof bits);
    return out + LONGEST_NUMBER - zeros;
}

static double get_number(const uint8_t **in)
{
    unsigned zeros = **in;
    uint64_t bits;
    memcpy(&bits, *in + 1, sizeof bits);
    bits <<= 8 * zeros;
    *in += LONGEST_NUMBER - zeros;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void bc_packer_start(bc_packer *packer, bc_pool *pool)
{
    packer->pool = pool;
    packer->bytes = NULL;
    packer->size = 1; /* so that no place is 0 */
    packer->capacity = packer->places.capacity = 0;
}

/* Where `more` bytes may be added; NULL if there is no memory. */
static uint8_t *make_room(bc_packer *packer, size_t more)
{
    enum { FIRST_CAPACITY = 4096 };
    if (packer->size + more > packer->capacity) {
        size_t capacity = 2 * (packer->size + more) + FIRST_CAPACITY;
        uint8_t *bytes = capacity < UINT32_MAX ? bc_pool_take(packer->pool, capacity) : NULL;
        packer->pool->exhausted |= !bytes;
        if (!bytes)
            return NULL;
        packer->bytes = packer->bytes ? memcpy(bytes, packer->bytes, packer->size) : bytes;
        packer->capacity = capacity;
    }
    return packer->bytes + packer->size;
}

static uint8_t *put_place(const bc_packer *packer, uint8_t *out, uint32_t place)
{
    return put_count(out, place ? packer->size - place : 0);
}

/* Returns the place of what has been written up to `end`. */
static uint32_t finish(bc_packer *packer, const uint8_t *end)
{
    uint32_t place = (uint32_t)packer->size;
    packer->size = (size_t)(end - packer->bytes);
    return place;
}

static uint8_t head_of(const bc_formula *node)
{
    return node->kind | node->negated * NEGATED | node->simplified * SIMPLIFIED;
}

static uint32_t pack(bc_packer *packer, const bc_formula *formula);

static uint32_t pack_unknown(bc_packer *packer, const bc_formula *node)
{
    const bc_unknown *unknown = node->unknown;
    uint32_t of = unknown->of ? pack(packer, unknown->of) : 0;
    size_t label_size = unknown->label ? strlen(unknown->label) + 1 : 0;
    uint8_t *out = make_room(packer, LONGEST_HEAD + label_size);
    if (!out)
        return 0;
    bool has_figures = unknown->low || unknown->high || unknown->unit;
    *out++ = head_of(node);
    *out++ = unknown->varies * VARIES | (label_size != 0) * LABELLED | has_figures * HAS_FIGURES;
    *out++ = (uint8_t)unknown->origin;
    *out++ = unknown->nesting;
    out = put_place(packer, put_count(out, unknown->index), of);
    if (has_figures) {
        out = put_number(put_number(out, unknown->low), unknown->high);
        out = put_number(out, unknown->unit);
    }
    return finish(packer, label_size ? mempcpy(out, unknown->label, label_size) : out);
}

static uint32_t pack_node(bc_packer *packer, const bc_formula *node)
{
    uint32_t few[TERMS_ON_STACK];
    uint32_t *places =
        node->count <= TERMS_ON_STACK ? few : bc_pool_take(packer->pool, node->count * sizeof *few);
    for (uint32_t i = 0; places && i < node->count; i++)
        places[i] = pack(packer, bc_operand(node, i));
    uint8_t *out =
        make_room(packer, LONGEST_HEAD + (size_t)node->count * (LONGEST_COUNT + LONGEST_NUMBER));
    if (!out || !places)
        return 0;
    *out++ = head_of(node);
    out = put_count(put_number(out, node->number), node->count);
    for (uint32_t i = 0; i < node->count; i++) {
        out = put_place(packer, out, places[i]);
        if (node->kind == BC_SUM)
            out = put_number(out, node->terms[i].scale);
    }
    return finish(packer, out);
}

static uint32_t pack(bc_packer *packer, const bc_formula *formula)
{
    uint64_t key = formula->simplified ? ~formula->key : formula->key;
    const bc_memo_entry *entry = bc_memo_find(&packer->places, key);
    if (entry || packer->pool->exhausted)
        return entry ? (uint32_t)entry->index : 0;
    uint32_t place = formula->kind == BC_UNKNOWN_VALUE ? pack_unknown(packer, formula)
                                                       : pack_node(packer, formula);
    if (!bc_memo_add(&packer->places, (bc_memo_entry){.key = key, .index = place}))
        packer->pool->exhausted = true;
    return place;
}

uint32_t bc_pack_list(bc_packer *packer, const bc_formula *const *formulas, unsigned count)
{
    uint32_t places[BC_LONGEST_LIST];
    for (unsigned i = 0; i < count; i++)
        places[i] = formulas[i] ? pack(packer, formulas[i]) : 0;
    uint8_t *out = make_room(packer, (size_t)count * LONGEST_COUNT);
    if (!out)
        return 0;
    for (unsigned i = 0; i < count; i++)
        out = put_place(packer, out, places[i]);
    return finish(packer, out);
}

size_t bc_packer_end(bc_packer *packer)
{
    bc_memo_free(&packer->places);
    uint8_t *out = make_room(packer, PADDING);
    if (out)
        packer->bytes[0] = 0;
    return out ? (size_t)((uint8_t *)memset(out, 0, PADDING) + PADDING - packer->bytes) : 0;
}

void bc_unpacker_start(bc_unpacker *unpacker, bc_pool *pool, const uint8_t *bytes)
{
    unpacker->pool = pool;
    unpacker->bytes = bytes;
    unpacker->nodes.capacity = 0;
}

static const bc_formula *unpack(bc_unpacker *unpacker, uint32_t place);

static const bc_formula *unpack_unknown(bc_unpacker *unpacker, uint32_t place)
{
    const uint8_t *in = unpacker->bytes + place + 1;
    unsigned flags = *in++;
    bc_unknown unknown = {.varies = flags & VARIES, .origin = *in++};
    unknown.nesting = *in++;
    unknown.index = get_count(&in);
    uint32_t distance = get_count(&in);
    unknown.of = distance ? unpack(unpacker, place - distance) : NULL;
    if (flags & HAS_FIGURES) {
        unknown.low = get_number(&in);
        unknown.high = get_number(&in);
        unknown.unit = get_number(&in);
    }
    unknown.label = flags & LABELLED ? (const char *)in : NULL;
    return bc_formula_unknown(unpacker->pool, &unknown);
}

static const bc_formula *unpack_node(bc_unpacker *unpacker, uint32_t place)
{
    const uint8_t *in = unpacker->bytes + place;
    unsigned head = *in++;
    double number = get_number(&in);
    uint32_t count = get_count(&in);
    if (count == 0)
        return (head & KIND) == BC_COUNTER ? bc_formula_counter(unpacker->pool, (unsigned)number)
                                           : bc_formula_constant(unpacker->pool, number);
    bc_term few[TERMS_ON_STACK];
    bc_term *terms =
        count <= TERMS_ON_STACK ? few : bc_pool_take(unpacker->pool, count * sizeof *few);
    if (!terms)
        return &bc_zero;
    for (uint32_t i = 0; i < count; i++) {
        terms[i].node = unpack(unpacker, place - get_count(&in));
        terms[i].scale = (head & KIND) == BC_SUM ? get_number(&in) : 1;
    }
    return bc_make_node(unpacker->pool, head & KIND, number, head & NEGATED, terms, count);
}

static const bc_formula *unpack(bc_unpacker *unpacker, uint32_t place)
{
    uint64_t key = bc_mix(place, 0);
    const bc_memo_entry *entry = bc_memo_find(&unpacker->nodes, key);
    if (entry || unpacker->pool->exhausted)
        return entry ? entry->pointer : &bc_zero;
    unsigned head = unpacker->bytes[place];
    const bc_formula *node = (head & KIND) == BC_UNKNOWN_VALUE ? unpack_unknown(unpacker, place)
                                                               : unpack_node(unpacker, place);
    node = bc_mark_simplified(unpacker->pool, node, head & SIMPLIFIED);
    if (!bc_memo_add(&unpacker->nodes, (bc_memo_entry){.key = key, .pointer = node}))
        unpacker->pool->exhausted = true;
    return node;
}

void bc_unpack_list(bc_unpacker *unpacker, uint32_t place, unsigned wanted,
                    const bc_formula **formulas)
{
    for (const uint8_t *in = unpacker->bytes + place; wanted; wanted >>= 1, formulas++) {
        uint32_t distance = get_count(&in);
        if (wanted & 1)
            *formulas = distance ? unpack(unpacker, place - distance) : NULL;
    }
}

void bc_unpacker_end(bc_unpacker *unpacker)
{
    bc_memo_free(&unpacker->nodes);
}
