/* Fills the decode cache from Zydis. */
#include "cache.h"

#include "layout.h"
#include "register_fields.h"

#include <sys/mman.h>

enum { MAPPED = sizeof(bc_cache) + BC_HUGE_PAGE };

/* The part of a choice that one field's register makes, alone and with ModRM.rm's. */
static uint64_t choice_in(unsigned field, unsigned number, unsigned rm)
{
    unsigned specials = (number == BC_RSP) * bc_is_rsp(field) | (number == rm) * bc_is_rm(field);
    return bc_make_choice(number << field * BC_FIELD_BITS, specials).bits;
}

static void list_choices(bc_choice choices[BC_REGISTER_CHOICES])
{
    _Static_assert(BC_FIELD_REG == 0 && BC_FIELD_RM == 1, "the order in an index");
    for (unsigned rm = 0; rm < BC_REGISTERS; rm++) {
        uint64_t pairs[BC_REGISTERS];
        for (unsigned reg = 0; reg < BC_REGISTERS; reg++)
            pairs[reg] = choice_in(BC_FIELD_RM, rm, rm) | choice_in(BC_FIELD_REG, reg, rm);
        for (unsigned third = 0; third < BC_REGISTERS; third++)
            for (unsigned reg = 0; reg < BC_REGISTERS; reg++)
                choices[(third * BC_REGISTERS + rm) * BC_REGISTERS + reg].bits =
                    pairs[reg] | choice_in(BC_FIELD_THIRD, third, rm);
    }
}

/* REX prefixes that differ only in their register bits share their nodes. */
static void plant_roots(bc_cache *cache)
{
    enum { REX = 0x40, REX_R = 4, REX_B = 1, HIGH_BIT = 8 << BC_REGISTERS_SHIFT };
    static const uint8_t others[] = {0x0f, 0x66, 0xc4, 0xc5, 0xf2, 0xf3};
    for (unsigned byte = 0; byte < BC_NODE; byte++) {
        bc_root *root = &cache->roots[byte];
        bool rex = (byte & 0xf0) == REX;
        if (rex && byte & (REX_R | REX_B)) {
            *root = cache->roots[byte & ~(REX_R | REX_B)];
            root->registers = (byte & REX_R ? HIGH_BIT << BC_FIELD_REG * BC_FIELD_BITS : 0) |
                              (byte & REX_B ? HIGH_BIT << BC_FIELD_RM * BC_FIELD_BITS : 0);
            continue;
        }
        bool prefix = rex || memchr(others, (int)byte, sizeof others);
        *root = (bc_root){.first_link = (uint32_t)cache->link_count,
                          .shift = prefix ? 0 : CHAR_BIT,
                          .bytes = prefix ? 3 : 2};
        cache->link_count += prefix ? BC_NODE * BC_NODE : BC_NODE;
    }
}

bc_cache *bc_cache_new(bc_describe_core *describe, void *context)
{
    /* Mapped, so that only what is touched costs anything. That is usually three huge pages, which
     * spare the walks through the trie their TLB misses. */
    char *mapping = mmap(NULL, MAPPED, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    bc_cache *cache = (bc_cache *)(mapping + -(uintptr_t)mapping % BC_HUGE_PAGE);
    madvise(cache, sizeof *cache, MADV_HUGEPAGE);
    cache->mapping = mapping;
    cache->describe = describe;
    cache->context = context;
    plant_roots(cache);
    cache->entry_count = cache->role_count = 1;
    for (unsigned byte = 0; byte < BC_NODE; byte++)
        for (int high_index = 0; high_index < 2; high_index++)
            cache->sib_parts[byte][high_index] = bc_split_sib(byte, high_index);
    list_choices(cache->choices);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void bc_cache_free(bc_cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_destroy(&cache->lock);
    munmap(cache->mapping, MAPPED);
}

static bool make_entry(const bc_cache *cache, const bc_decoded *decoded, const uint8_t *code,
                       bc_entry *entry)
{
    char name[BC_FORM_NAME_SIZE];
    bc_name_form(decoded, name);
    bool evex = decoded->head.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    bc_core core = {0};
    if (cache->describe && !cache->describe(cache->context, name, evex, &core))
        return false;
    memset(entry, 0, sizeof *entry);
    bc_extract_features(&core, decoded, &entry->instruction);
    entry->layout = bc_find_layout(&core, decoded, code, &entry->instruction);
    return true;
}

/* Returns the role's first row. There must be room for a new one. */
static uint16_t find_role(bc_cache *cache, bc_role role)
{
    _Static_assert(sizeof role == sizeof *cache->role_keys, "a role is its own key");
    size_t index = 1;
    while (index < cache->role_count && memcmp(&cache->role_keys[index], &role, sizeof role) != 0)
        index++;
    if (index == cache->role_count) {
        memcpy(&cache->role_keys[cache->role_count++], &role, sizeof role);
        /* There are only eight mask registers, and the slots after them are not theirs. */
        for (unsigned number = 0; number < (role.first_slot < BC_SLOT_MASK ? 16U : 8U); number++)
            cache->roles[index * BC_REGISTERS + number] = bc_play_role(role, number);
    }
    return (uint16_t)(index * BC_REGISTERS * BC_UNITS_PER_ROW);
}

/* Adds the entry for all registers, or for those that are `special` in one way. Returns the link to
 * it, or 0. `fields` points into `decoded`, whose registers are overwritten. */
static uint32_t add_entry(bc_cache *cache, bc_decoded *decoded, bc_register_fields fields,
                          const uint8_t *code, unsigned special)
{
    bc_use_placeholders(decoded, &fields, special);
    bc_entry *entry = &cache->entries[cache->entry_count];
    if (!make_entry(cache, decoded, code, entry))
        return 0;
    entry->heeded = bc_make_choice(fields.unused, fields.specials);
    entry->variants[0] = (uint16_t)cache->entry_count;
    for (unsigned field = 0; field < BC_REGISTER_FIELDS; field++)
        if (fields.registers[field])
            entry->roles.rows[field] =
                find_role(cache, bc_take_role(&entry->instruction, *fields.registers[field]));
    return (uint32_t)cache->entry_count++ << BC_ENTRY_SHIFT | entry->instruction.length;
}

static uint32_t add_node(bc_cache *cache)
{
    cache->link_count += BC_NODE;
    return (uint32_t)(cache->link_count / BC_NODE - 1) << BC_ENTRY_SHIFT | BC_TO_NODE;
}

typedef struct trie_key {
    const bc_decoded *decoded;
    const bc_register_fields *fields;
    const uint8_t *bytes;
} trie_key;

static void fill_nodes(_Atomic uint32_t *links, size_t nodes, uint32_t link)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < nodes * BC_NODE; i++)
        atomic_store_explicit(&links[i], link, memory_order_release);
}

/* Sets the link for each choice of registers in the key's bytes from `offset` to `end`. `index`
 * is what the bytes before them add to `first`. */
static void set_links(bc_cache *cache, trie_key key, size_t offset, size_t end, size_t first,
                      size_t index, uint32_t link)
{
    if (offset >= key.fields->key_length) {
        /* Past the key, a byte may have any value. */
        size_t nodes = offset + 1 < end ? BC_NODE : 1;
        fill_nodes(&cache->links[first + index * nodes], nodes, link);
        return;
    }
    bc_reserved_values reserved = bc_find_reserved_values(key.decoded, key.fields, offset);
    _Atomic uint32_t *node = &cache->links[first + index];
    unsigned open = key.fields->open_bits[offset], fixed = key.bytes[offset] & ~open;
    /* Each bit of the byte flips its own bit of the registers, so the lowest three are tabulated.
     */
    unsigned of_none = bc_registers_in_byte(key.fields, offset, 0);
    struct {
        uint32_t bits, flips;
    } lows[1 << 3];
    size_t low_count = 0;
    unsigned bits = 0;
    do {
        unsigned low = (fixed & 7) | bits;
        lows[low_count].bits = low;
        lows[low_count].flips = (bc_registers_in_byte(key.fields, offset, low) ^ of_none)
                                << BC_REGISTERS_SHIFT;
        low_count += !(reserved.low >> low & 1);
    } while ((bits = (bits - (open & 7)) & open & 7));
    open &= ~7U;
    do {
        unsigned high = (fixed & ~7U) | bits;
        uint32_t registers = bc_registers_in_byte(key.fields, offset, high) << BC_REGISTERS_SHIFT;
        for (size_t i = reserved.middle >> (high >> 3 & 7) & 1 ? 0 : low_count; i--;) {
            unsigned byte = high | lows[i].bits;
            uint32_t whole = link | (registers ^ lows[i].flips);
            if (offset + 1 < end)
                set_links(cache, key, offset + 1, end, first, (index + byte) * BC_NODE, whole);
            else
                atomic_store_explicit(&node[byte], whole, memory_order_release);
        }
    } while ((bits = (bits - open) & open));
}

/* A root has the register bits of a REX prefix, but not those of an opcode. */
static void set_root_links(bc_cache *cache, trie_key key, uint32_t link)
{
    unsigned open = key.fields->open_bits[0];
    unsigned bits = 0;
    do {
        unsigned byte = (key.bytes[0] & ~open) | bits;
        const bc_root *root = &cache->roots[byte];
        if (!root->registers)
            set_links(cache, key, 1, root->bytes, root->first_link, 0,
                      link | bc_registers_in_byte(key.fields, 0, byte) << BC_REGISTERS_SHIFT);
    } while ((bits = (bits - open) & open));
}

/* Every choice of registers leads through the same nodes, so the trie stays small. */
static void add_key(bc_cache *cache, trie_key key, uint32_t leaf)
{
    size_t length = key.fields->key_length;
    size_t offset = cache->roots[key.bytes[0]].bytes;
    if (length <= offset) {
        set_root_links(cache, key, leaf);
        return;
    }
    uint32_t link = bc_first_link(cache, key.bytes);
    if (!(link >> BC_ENTRY_SHIFT))
        set_root_links(cache, key, link = add_node(cache));
    for (; offset < length && link & BC_TO_NODE; offset++) {
        size_t node = bc_node_of(link);
        link = bc_link(cache, node + key.bytes[offset]);
        if (!link)
            set_links(cache, key, offset, offset + 1, node, 0,
                      link = offset + 1 == length ? leaf : add_node(cache));
    }
}

static bool has_room(const bc_cache *cache)
{
    return cache->entry_count + 2 <= BC_ENTRIES &&
           cache->role_count + 2 * BC_REGISTER_FIELDS <= BC_ROLES &&
           cache->link_count + ZYDIS_MAX_INSTRUCTION_LENGTH * BC_NODE <= BC_LINKS;
}

/* Adds what the cache lacks for this instruction, if it can. The lock is held. */
static void remember(bc_cache *cache, const bc_decoded *decoded, const uint8_t *code)
{
    bc_decoded copy = *decoded;
    bc_register_fields fields = bc_find_register_fields(&copy, code);
    unsigned registers = 0;
    for (size_t i = 0; i < fields.key_length; i++)
        registers |= bc_registers_in_byte(&fields, i, code[i]);
    bc_choice choice = cache->choices[registers];
    bc_choice heeded = bc_make_choice(fields.unused, fields.specials);
    if (!fields.key_length || !bc_has_variant(choice, heeded) || !has_room(cache))
        return;
    unsigned special = bc_variant_for(choice, heeded);
    uint32_t leaf = bc_find_leaf(cache, code);
    if (!bc_leaf_length(leaf) && (leaf = add_entry(cache, &copy, fields, code, 0)))
        add_key(cache, (trie_key){decoded, &fields, code}, leaf);
    _Atomic uint16_t *variant = &cache->entries[leaf >> BC_ENTRY_SHIFT].variants[special];
    if (leaf && !*variant) {
        copy = *decoded;
        *variant = add_entry(cache, &copy, fields, code, special) >> BC_ENTRY_SHIFT;
    }
}

static uint8_t size_of(bc_constant_field field)
{
    return field.left ? sizeof(uint64_t) - field.left / CHAR_BIT : 0;
}

static bc_fields fields_of(const bc_layout *layout)
{
    return (bc_fields){layout->displacement.offset, size_of(layout->displacement),
                       layout->immediate.offset, size_of(layout->immediate)};
}

bc_status bc_decode_slowly(bc_cache *cache, const uint8_t *code, size_t size, bc_instruction *out,
                           bc_fields *fields)
{
    uint32_t leaf = bc_find_leaf(cache, code);
    size_t index = bc_choose_variant(cache, leaf);
    bc_entry own;
    if (!index) {
        bc_decoded decoded;
        bc_status status = bc_decode_fully(code, size, &decoded);
        if (status != BC_OK)
            return status;
        pthread_mutex_lock(&cache->lock);
        remember(cache, &decoded, code);
        leaf = bc_find_leaf(cache, code);
        index = bc_choose_variant(cache, leaf);
        bool described = index || make_entry(cache, &decoded, code, &own);
        pthread_mutex_unlock(&cache->lock);
        if (!described)
            return BC_ERROR_LIMIT;
    }
    const bc_entry *entry = index ? &cache->entries[index] : &own;
    bc_complete(cache, entry, bc_choose_roles(cache, entry, leaf), code, out);
    if (fields)
        *fields = fields_of(&entry->layout);
    return BC_OK;
}

bc_status bc_decode_one(bc_cache *cache, const uint8_t *code, size_t size,
                        bc_instruction *instruction, bc_fields *fields)
{
    uint8_t padded[BC_PADDING];
    if (size < sizeof padded)
        code = memcpy(memset(padded, 0, sizeof padded), code, size);
    bc_status status = bc_decode_slowly(cache, code, size, instruction, fields);
    return status == BC_OK && instruction->length > size ? BC_ERROR_TRUNCATED : status;
}
