/* Fills the decode cache from Zydis. */
#include "cache.h"

#include "decoded.h"

static ZyanStatus decode(const uint8_t *code, size_t size, bc_decoded *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZydisDecoderDecodeFull(&decoder, code, size, &decoded->head, decoded->operands);
}

static const ZydisDecodedOperand *memory_operand(const bc_decoded *decoded)
{
    for (size_t i = 0; i < decoded->head.operand_count_visible; i++)
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &decoded->operands[i];
    return NULL;
}

/* The SIB byte is part of the key where it changes the form, or the length alone. */
static bool keyed_by_sib(const bc_decoded *decoded)
{
    const ZydisDecodedOperand *memory = memory_operand(decoded);
    return decoded->head.mnemonic == ZYDIS_MNEMONIC_NOP || !memory ||
           memory->mem.type != ZYDIS_MEMOP_TYPE_MEM;
}

/* How many leading bytes decide the entry, or 0 if a trailing byte does too. */
static size_t key_length(const bc_decoded *decoded)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    for (size_t i = 0; i < head->operand_count_visible; i++)
        if (decoded->operands[i].encoding == ZYDIS_OPERAND_ENCODING_IS4)
            return 0;
    if (head->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        return 0;
    if (head->attributes & ZYDIS_ATTRIB_HAS_SIB)
        return head->raw.sib.offset + keyed_by_sib(decoded);
    if (head->raw.disp.size)
        return head->raw.disp.offset;
    return head->raw.imm[0].size ? head->raw.imm[0].offset : head->length;
}

/* EVEX multiplies a one-byte displacement by a factor that depends on the opcode. Zydis reports
 * only the product, so ask it about a displacement of 1. */
static uint8_t displacement_scale(const bc_decoded *decoded, const uint8_t *code)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    if (head->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || head->raw.disp.size != 8)
        return 1;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memcpy(bytes, code, head->length);
    bytes[head->raw.disp.offset] = 1;
    bc_decoded unit;
    decode(bytes, head->length, &unit);
    const ZydisDecodedOperand *memory = memory_operand(&unit);
    return memory ? (uint8_t)memory->mem.disp.value : 1;
}

static uint8_t shift_for(unsigned bits)
{
    return (uint8_t)(bits < 32 ? 32 - bits : 0);
}

/* The bits that extend the SIB byte's registers. All but REX store them inverted. */
static void read_extensions(const ZydisDecodedInstruction *head, bc_layout *layout)
{
    bool base = head->raw.rex.B;
    bool index = head->raw.rex.X;
    if (head->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
        base = !head->raw.vex.B;
        index = !head->raw.vex.X;
    } else if (head->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
        base = !head->raw.evex.B;
        index = !head->raw.evex.X;
    } else if (head->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP) {
        base = !head->raw.xop.B;
        index = !head->raw.xop.X;
    }
    layout->rex_base = base ? 8 : 0;
    layout->rex_index = index ? 8 : 0;
}

/* Makes the entry stand for every SIB byte. */
static void leave_sib_open(const ZydisDecodedInstruction *head, bc_instruction *instruction,
                           bc_layout *layout)
{
    read_extensions(head, layout);
    layout->sib_offset = head->raw.sib.offset;
    layout->displacement_offset = head->raw.sib.offset + 1;
    layout->may_lack_base = head->raw.modrm.mod == 0;
    instruction->index = BC_SLOT_NONE;
    if (layout->may_lack_base && head->raw.disp.size) {
        instruction->length -= 4;
        layout->displacement_shift = 32;
        layout->immediate_offset -= head->raw.imm[0].size ? 4 : 0;
    }
}

static bc_layout find_layout(const bc_decoded *decoded, bc_instruction *instruction)
{
    const ZydisDecodedInstruction *head = &decoded->head;
    bc_layout layout = {.displacement_offset = head->raw.disp.offset,
                        .displacement_shift = shift_for(head->raw.disp.size),
                        .immediate_offset = head->raw.imm[0].offset,
                        .immediate_shift = shift_for(head->raw.imm[0].size),
                        .implied_displacement = (int8_t)instruction->displacement,
                        .implied_immediate = (int8_t)instruction->immediate};
    if (head->raw.imm[0].is_relative) {
        layout.displacement_offset = layout.immediate_offset;
        layout.displacement_shift = layout.immediate_shift;
        layout.immediate_shift = 32;
    }
    if (head->attributes & ZYDIS_ATTRIB_HAS_SIB && !keyed_by_sib(decoded))
        leave_sib_open(head, instruction, &layout);
    return layout;
}

static void remember(bc_cache *cache, const uint8_t *key, size_t length, const bc_decoded *decoded,
                     bc_entry *entry)
{
    if (cache->entry_count == BC_ENTRIES)
        return;
    size_t index = (size_t)key[0] << 8 | (length > 1 ? key[1] : 0);
    for (size_t i = 2; i < length; i++) {
        uint32_t link = bc_link(cache, index);
        if (!link) {
            size_t first = BC_ROOT_LINKS + cache->nodes * 256;
            if (first == BC_LINKS)
                return;
            cache->nodes++;
            link = (uint32_t)first << 1;
            atomic_store_explicit(&cache->links[index], link, memory_order_release);
        }
        if (link & 1)
            return;
        index = (link >> 1) + key[i];
    }
    if (bc_link(cache, index))
        return;
    uint32_t leaf =
        (uint32_t)cache->entry_count << 6 | (uint32_t)entry->instruction.length << 1 | 1;
    entry->instruction.cached = (uint32_t)cache->entry_count + 1;
    cache->effects[cache->entry_count] = bc_effect_of(&decoded->head, decoded->operands);
    cache->entries[cache->entry_count++] = *entry;
    for (size_t i = 0; i < (length > 1 ? 1 : 256); i++)
        atomic_store_explicit(&cache->links[index + i], leaf, memory_order_release);
}

bc_status bc_decode_entry(const bc_table *table, const uint8_t *code, size_t size, bc_entry *entry)
{
    bc_decoded decoded;
    ZyanStatus result = decode(code, size, &decoded);
    if (!ZYAN_SUCCESS(result))
        return result == ZYDIS_STATUS_NO_MORE_DATA ? BC_ERROR_TRUNCATED : BC_ERROR_INVALID;
    /* Only Knights Corner has this encoding. */
    if (decoded.head.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
        return BC_ERROR_INVALID;

    char name[BC_FORM_NAME_SIZE];
    bc_name_form(&decoded, name);
    bool supported =
        decoded.head.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || table->parameters.avx512 != 0;
    pthread_mutex_lock(&table->forms->lock);
    bc_instruction instruction = {.form = bc_find_form(table, name, supported)};
    if (instruction.form) {
        bc_extract_features(table, &decoded, &instruction);
        bc_layout layout = find_layout(&decoded, &instruction);
        layout.displacement_scale = displacement_scale(&decoded, code);
        layout.if_indexed = bc_indexed_traits(table, &decoded, &instruction);
        entry->instruction = instruction;
        entry->layout = layout;
        size_t length = key_length(&decoded);
        if (length)
            remember(table->cache, code, length, &decoded, entry);
    }
    pthread_mutex_unlock(&table->forms->lock);
    return instruction.form ? BC_OK : BC_ERROR_LIMIT;
}

bc_effect bc_cached_effect(const bc_table *table, const bc_instruction *instruction,
                           const uint8_t *code)
{
    if (!instruction->cached) {
        bc_decoded decoded;
        decode(code, instruction->length, &decoded);
        return bc_effect_of(&decoded.head, decoded.operands);
    }
    bc_effect effect = table->cache->effects[instruction->cached - 1];
    if (table->cache->entries[instruction->cached - 1].layout.sib_offset) {
        effect.base = instruction->base < BC_REGISTERS ? instruction->base : BC_OPERAND_NONE;
        effect.index = instruction->index < BC_REGISTERS ? instruction->index : BC_OPERAND_NONE;
        effect.scale = instruction->index < BC_REGISTERS ? instruction->scale : 0;
    }
    return effect;
}
