/* Loads an ELF file's sections, symbols and relocations through libelf. */
#include "input/elf/image.h"

#include "common/decoder.h"
#include "common/distinct.h"
#include "common/memory.h"
#include "function/formula/sort.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

static uint64_t address_of(const void *item)
{
    return *(const uint64_t *)item;
}

int compare_addresses(const void *left, const void *right)
{
    return (address_of(left) > address_of(right)) - (address_of(left) < address_of(right));
}

static address_index index_of(const void *items, size_t count, size_t size)
{
    if (!count || count >= UINT32_MAX)
        return (address_index){0};
    address_index index = {.base = address_of(items)};
    uint64_t span = address_of((const char *)items + (count - 1) * size) - index.base;
    while (span >> index.shift > 2 * count)
        index.shift++;
    index.last_bucket = span >> index.shift;
    index.starts = allocate(index.last_bucket + 2, sizeof *index.starts);
    for (size_t i = 0; i < count; i++)
        index.starts[((address_of((const char *)items + i * size) - index.base) >> index.shift) +
                     1]++;
    for (size_t i = 0; i <= index.last_bucket; i++)
        index.starts[i + 1] += index.starts[i];
    return index;
}

void image_index(elf_image *image)
{
    image->symbol_index = index_of(image->symbols, image->symbol_count, sizeof(elf_symbol));
    image->extent_index = index_of(image->extents, image->extent_count, sizeof(elf_extent));
    image->relocation_index =
        index_of(image->relocations, image->relocation_count, sizeof(elf_relocation));
}

/* As count_through. */
static inline size_t search(const address_index *index, const void *items, size_t count,
                            size_t size, uint64_t address)
{
    if (!index->starts)
        return count_through(items, count, size, address);
    uint64_t bucket = (address - index->base) >> index->shift;
    if (address < index->base || bucket > index->last_bucket)
        return address < index->base ? 0 : count;
    size_t first = index->starts[bucket];
    return first + count_through((const char *)items + first * size,
                                 index->starts[bucket + 1] - first, size, address);
}

const elf_section *image_section(const elf_image *image, uint64_t address)
{
    size_t count =
        count_through(image->sections, image->section_count, sizeof(elf_section), address);
    const elf_section *section = count ? &image->sections[count - 1] : NULL;
    return section && address - section->address < section->size ? section : NULL;
}

const elf_symbol *image_symbol(const elf_image *image, uint64_t address)
{
    size_t count = search(&image->symbol_index, image->symbols, image->symbol_count,
                          sizeof(elf_symbol), address);
    const elf_symbol *symbol = count ? &image->symbols[count - 1] : NULL;
    return symbol && (address == symbol->address || address - symbol->address < symbol->size)
               ? symbol
               : NULL;
}

elf_extent *image_extent(const elf_image *image, uint64_t address)
{
    size_t count = search(&image->extent_index, image->extents, image->extent_count,
                          sizeof(elf_extent), address);
    elf_extent *extent = count ? &image->extents[count - 1] : NULL;
    return extent && address - extent->address < extent->size ? extent : NULL;
}

const elf_relocation *image_relocation(const elf_image *image, uint64_t address)
{
    const elf_relocation *all = image->relocations;
    size_t count =
        search(&image->relocation_index, all, image->relocation_count, sizeof *all, address);
    return count && all[count - 1].address == address ? &all[count - 1] : NULL;
}

const uint8_t *image_bytes(const elf_image *image, uint64_t address, uint64_t size)
{
    const elf_section *section = image_section(image, address);
    if (!section || !section->bytes || size > section->size - (address - section->address))
        return NULL;
    return section->bytes + (address - section->address);
}

void *image_keep(elf_image *image, void *memory)
{
    image->owned = (void **)reserve((void *)image->owned, &image->owned_capacity,
                                    image->owned_count + 1, sizeof(void *));
    return image->owned[image->owned_count++] = allocated(memory);
}

const char *image_keep_path(elf_image *image, const char *folder, const char *name)
{
    bool below = *name != '/' && folder && *folder == '/';
    return image_keep(image, below ? text_format("%s/%s", folder, name) : strdup(name));
}

void image_add_marker(elf_image *image, elf_marker marker)
{
    image->markers =
        reserve(image->markers, &image->marker_capacity, image->marker_count + 1, sizeof marker);
    image->markers[image->marker_count++] = marker;
}

typedef struct symbol_table {
    Elf *elf;
    Elf_Data *entries, *large_indices;
    size_t names;
} symbol_table;

static symbol_table open_symbols(const elf_image *image, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return (symbol_table){0};
    symbol_table table = {
        .elf = elf, .entries = elf_getdata(section, NULL), .names = header.sh_link};
    if (elf == image->elf && image->symbol_indices && header.sh_type == SHT_SYMTAB)
        table.large_indices = elf_getdata(image->symbol_indices, NULL);
    return table;
}

/* Symbols in other sections are offsets, as DWARF wants them. */
static bool is_loaded(const elf_image *image, size_t section)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(image->elf, section), &header) && header.sh_flags & SHF_ALLOC;
}

/* Makes `st_value` an address, and `st_shndx` SHN_UNDEF if there is none. Returns the name, or NULL
 * past the table's end. */
static const char *get_symbol(const elf_image *image, const symbol_table *table, size_t index,
                              GElf_Sym *symbol)
{
    Elf32_Word section = 0;
    if (!gelf_getsymshndx(table->entries, table->large_indices, (int)index, symbol, &section))
        return NULL;
    if (symbol->st_shndx != SHN_XINDEX)
        section = symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : SHN_UNDEF;
    if (section == SHN_UNDEF)
        symbol->st_shndx = SHN_UNDEF;
    else if (image->object && is_loaded(image, section))
        symbol->st_value += (uint64_t)section << 32;
    const char *name = elf_strptr(table->elf, table->names, symbol->st_name);
    return name ? name : "";
}

/* Source files in different folders often share a name, so `seen` holds those met. */
static const char *name_unit(elf_image *image, distinct_set *seen, const char *file)
{
    if (distinct_add(seen, file, strlen(file)))
        return file;
    return image_keep(image, text_format("%s#%zu", file, image->owned_count + 2));
}

static bool take_marker(elf_image *image, const char *name, uint64_t address)
{
    bool begins = !strncmp(name, REGION_BEGIN, strlen(REGION_BEGIN));
    if (!begins && strncmp(name, REGION_END, strlen(REGION_END)) != 0)
        return false;
    char *rest;
    size_t line = strtoul(name + strlen(begins ? REGION_BEGIN : REGION_END), &rest, 10);
    image_add_marker(image, (elf_marker){address, line, rest + (*rest == ' '), begins});
    return true;
}

static bc_linkage linkage_of(const GElf_Sym *symbol)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return BC_LINKAGE_LOCAL;
    return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL ? BC_LINKAGE_GLOBAL : BC_LINKAGE_WEAK;
}

static void load_symbols(elf_image *image, Elf *elf, Elf_Scn *section)
{
    symbol_table table = open_symbols(image, elf, section);
    const char *unit = NULL;
    const char *name;
    GElf_Sym entry;
    distinct_set seen = {0};
    for (size_t i = 1; (name = get_symbol(image, &table, i, &entry)); i++) {
        unsigned type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FILE)
            unit = *name ? name_unit(image, &seen, name) : NULL;
        if (entry.st_shndx == SHN_UNDEF || !*name || type == STT_SECTION ||
            (type == STT_TLS && !image->object) ||
            (type == STT_NOTYPE && take_marker(image, name, entry.st_value)))
            continue;
        bc_linkage linkage = linkage_of(&entry);
        /* Patchable entries and kcfi's type hashes lie before their functions. */
        bool prefix = !strncmp(name, ".L", 2) || !strncmp(name, "__cfi_", 6);
        image->symbols = reserve(image->symbols, &image->symbol_capacity, image->symbol_count + 1,
                                 sizeof(elf_symbol));
        image->symbols[image->symbol_count++] = (elf_symbol){
            .address = entry.st_value,
            .size = entry.st_size,
            .name = name,
            .unit = linkage == BC_LINKAGE_LOCAL || image->object ? unit : NULL,
            .linkage = linkage,
            .function = (type == STT_FUNC || type == STT_GNU_IFUNC) && !prefix,
            .ifunc = type == STT_GNU_IFUNC,
            .label = type == STT_NOTYPE && !prefix,
        };
    }
    distinct_free(&seen);
}

static int rank_of(const elf_symbol *symbol)
{
    return symbol->ifunc * 16 + symbol->function * 8 + (symbol->size != 0) * 4 +
           (symbol->linkage != BC_LINKAGE_LOCAL) * 2 + !strchr(symbol->name, '.');
}

static int compare_symbols(const void *left, const void *right)
{
    int order = compare_addresses(left, right);
    if (!order)
        order = rank_of(left) - rank_of(right);
    return order ? order
                 : strcmp(((const elf_symbol *)left)->name, ((const elf_symbol *)right)->name);
}

static bool addresses_slot(unsigned type)
{
    return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
           type == R_X86_64_REX_GOTPCRELX || type == R_X86_64_GOTTPOFF || type == R_X86_64_TLSGD ||
           type == R_X86_64_TLSLD;
}

void image_each_relocation(elf_image *image, Elf_Scn *section, uint64_t base,
                           void (*use)(void *context, const elf_relocation *, unsigned type),
                           void *context)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    symbol_table table = open_symbols(image, image->elf, elf_getscn(image->elf, header.sh_link));
    relocation_reader reader = open_relocations(section, &header);
    for (GElf_Rela entry; next_relocation(&reader, &entry);) {
        unsigned type = GELF_R_TYPE(entry.r_info);
        elf_relocation relocation = {
            .address = base + entry.r_offset,
            .target = (uint64_t)entry.r_addend,
            .relative = type == R_X86_64_PC32 || type == R_X86_64_PC64 || type == R_X86_64_PLT32 ||
                        addresses_slot(type),
            .got = addresses_slot(type),
            .wide = type == R_X86_64_64 || type == R_X86_64_PC64 || type == R_X86_64_RELATIVE,
        };
        GElf_Sym symbol;
        size_t index = GELF_R_SYM(entry.r_info);
        const char *name = index ? get_symbol(image, &table, index, &symbol) : NULL;
        if (name && symbol.st_shndx == SHN_UNDEF)
            relocation.name = name;
        else if (name)
            relocation.target += symbol.st_value;
        use(context, &relocation, type);
    }
}

static void keep_relocation(void *context, const elf_relocation *relocation, unsigned type)
{
    elf_image *image = context;
    if (type == R_X86_64_NONE)
        return;
    image->relocations = reserve(image->relocations, &image->relocation_capacity,
                                 image->relocation_count + 1, sizeof *relocation);
    image->relocations[image->relocation_count++] = *relocation;
}

void image_load_relocations(elf_image *image)
{
    GElf_Shdr header;
    GElf_Shdr target;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, &header) || !is_relocation_section(&header))
            continue;
        if (!image->object && header.sh_flags & SHF_ALLOC)
            image_each_relocation(image, section, 0, keep_relocation, image);
        else if (image->object && gelf_getshdr(elf_getscn(image->elf, header.sh_info), &target) &&
                 target.sh_flags & SHF_ALLOC)
            image_each_relocation(image, section, (uint64_t)header.sh_info << 32, keep_relocation,
                                  image);
    }
    if (image->relocations)
        bc_sort(image->relocations, image->relocation_count, sizeof(elf_relocation),
                compare_addresses);
}

static void add_section(elf_image *image, const input_source *source, size_t index,
                        const GElf_Shdr *header, const char *name)
{
    bool stored = header->sh_type != SHT_NOBITS;
    uint64_t address = image->object ? (uint64_t)index << 32 : header->sh_addr;
    if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size ||
        address + header->sh_size < address || (!stored && header->sh_flags & SHF_TLS))
        return;
    image->sections[image->section_count++] = (elf_section){
        .address = address,
        .size = header->sh_size,
        .bytes = stored ? (const uint8_t *)source->data + header->sh_offset : NULL,
        .name = name,
        .code = stored && header->sh_flags & SHF_EXECINSTR,
        .stubs = !strncmp(name, ".plt", 4) || !strcmp(name, ".iplt"),
    };
}

static bool load_sections(elf_image *image, const input_source *source, bool *has_lines)
{
    size_t count = 0;
    size_t names = 0;
    if (elf_getshdrnum(image->elf, &count) || elf_getshdrstrndx(image->elf, &names) || !count)
        return source_fail(source, 0, "the ELF file is cut short or has no section headers");
    image->sections = allocate(count, sizeof(elf_section));
    for (size_t i = 1; i < count; i++) {
        Elf_Scn *section = elf_getscn(image->elf, i);
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_NOBITS &&
             (header.sh_offset > source->size || header.sh_size > source->size - header.sh_offset)))
            return source_fail(source, 0, "the ELF file is damaged: section %zu is outside it", i);
        const char *name = elf_strptr(image->elf, names, header.sh_name);
        add_section(image, source, i, &header, name ? name : "");
        *has_lines |= name && !strcmp(name, ".debug_line");
        if (header.sh_type == SHT_SYMTAB_SHNDX)
            image->symbol_indices = section;
    }
    qsort(image->sections, image->section_count, sizeof(elf_section), compare_addresses);
    return true;
}

static Elf_Scn *find_section(Elf *elf, GElf_Word type)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, &header) && header.sh_type == type))
        continue;
    return section;
}

bool image_load(elf_image *image, const input_source *source)
{
    const bc_table *table = source->options ? source->options->table : NULL;
    *image = (elf_image){.elf = elf_memory(source->data, source->size),
                         .end = (const uint8_t *)source->data + source->size,
                         .decoder = table ? table->cache : shared_decoder(),
                         .outlines = allocate(BC_ENTRIES, sizeof *image->outlines)};
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header))
        return source_fail(source, 0, "the ELF file is damaged: its header cannot be read");
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return source_fail(source, 0, "the code is not x86-64 (ELF machine %u)", header.e_machine);
    image->object = header.e_type == ET_REL;
    bool has_lines = false;
    if (!load_sections(image, source, &has_lines))
        return false;
    if (!image->object && !has_lines)
        image->separate = debug_file_open(image->elf, source->name);
    Elf *owner = find_section(image->separate.elf, SHT_SYMTAB) ? image->separate.elf : image->elf;
    Elf_Scn *symbols = find_section(owner, SHT_SYMTAB);
    image->stripped = !symbols;
    load_symbols(image, owner, symbols ? symbols : find_section(owner, SHT_DYNSYM));
    if (image->symbols)
        qsort(image->symbols, image->symbol_count, sizeof(elf_symbol), compare_symbols);
    return true;
}

void image_free(elf_image *image)
{
    dwarf_end(image->dwarf);
    for (size_t i = 0; i < image->owned_count; i++)
        free(image->owned[i]);
    free((void *)image->owned);
    free(image->symbol_index.starts);
    free(image->relocation_index.starts);
    free(image->extent_index.starts);
    free((void *)image->outlines);
    free(image->markers);
    free(image->sections);
    free(image->symbols);
    free(image->relocations);
    free(image->lines.rows);
    free(image->extents);
    debug_file_close(&image->separate);
    elf_end(image->elf);
}
