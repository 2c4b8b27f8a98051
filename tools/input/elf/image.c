/* Loads an ELF file's sections, symbols and relocations through libelf. */
#include "input/elf/image.h"

#include "common/memory.h"
#include "input/text.h"

#include <search.h>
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

const elf_section *image_section(const elf_image *image, uint64_t address)
{
    size_t count =
        count_through(image->sections, image->section_count, sizeof(elf_section), address);
    const elf_section *section = count ? &image->sections[count - 1] : NULL;
    return section && address - section->address < section->size ? section : NULL;
}

const elf_symbol *image_symbol(const elf_image *image, uint64_t address)
{
    size_t count = count_through(image->symbols, image->symbol_count, sizeof(elf_symbol), address);
    const elf_symbol *symbol = count ? &image->symbols[count - 1] : NULL;
    return symbol && (address == symbol->address || address - symbol->address < symbol->size)
               ? symbol
               : NULL;
}

elf_extent *image_extent(const elf_image *image, uint64_t address)
{
    size_t count = count_through(image->extents, image->extent_count, sizeof(elf_extent), address);
    elf_extent *extent = count ? &image->extents[count - 1] : NULL;
    return extent && address - extent->address < extent->size ? extent : NULL;
}

const elf_relocation *image_relocation(const elf_image *image, uint64_t address)
{
    const elf_relocation *all = image->relocations;
    size_t count = count_through(all, image->relocation_count, sizeof *all, address);
    return count && all[count - 1].address == address ? &all[count - 1] : NULL;
}

const uint8_t *image_bytes(const elf_image *image, uint64_t address, uint64_t size)
{
    const elf_section *section = image_section(image, address);
    if (!section || !section->bytes || size > section->size - (address - section->address))
        return NULL;
    return section->bytes + (address - section->address);
}

const char *image_keep(elf_image *image, char *text)
{
    image->strings = (char **)reserve((void *)image->strings, &image->string_capacity,
                                      image->string_count + 1, sizeof(char *));
    return image->strings[image->string_count++] = allocated(text);
}

typedef struct symbol_table {
    Elf_Data *entries, *large_indices;
    size_t names;
} symbol_table;

static symbol_table open_symbols(const elf_image *image, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return (symbol_table){0};
    symbol_table table = {.entries = elf_getdata(section, NULL), .names = header.sh_link};
    if (image->symbol_indices && header.sh_type == SHT_SYMTAB)
        table.large_indices = elf_getdata(image->symbol_indices, NULL);
    return table;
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
    else if (image->object)
        symbol->st_value += (uint64_t)section << 32;
    const char *name = elf_strptr(image->elf, table->names, symbol->st_name);
    return name ? name : "";
}

/* Source files in different folders often share a name, so `seen` holds those met. */
static const char *name_unit(elf_image *image, struct hsearch_data *seen, const char *file)
{
    ENTRY *entry;
    if (!hsearch_r((ENTRY){(char *)file, NULL}, ENTER, &entry, seen))
        return file;
    if (!entry->data) {
        entry->data = (void *)file;
        return file;
    }
    return image_keep(image, text_format("%s#%zu", file, image->string_count + 2));
}

static bc_linkage linkage_of(const GElf_Sym *symbol)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return BC_LINKAGE_LOCAL;
    return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL ? BC_LINKAGE_GLOBAL : BC_LINKAGE_WEAK;
}

static void load_symbols(elf_image *image, Elf_Scn *section)
{
    symbol_table table = open_symbols(image, section);
    const char *unit = NULL;
    const char *name;
    GElf_Sym entry;
    struct hsearch_data seen = {0};
    if (!table.entries || !hcreate_r(table.entries->d_size / sizeof entry, &seen))
        return;
    for (size_t i = 1; (name = get_symbol(image, &table, i, &entry)); i++) {
        unsigned type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FILE)
            unit = *name ? name_unit(image, &seen, name) : NULL;
        if (entry.st_shndx == SHN_UNDEF || !*name || type == STT_SECTION ||
            (type == STT_TLS && !image->object))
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
            .label = type == STT_NOTYPE && !prefix,
        };
    }
    hdestroy_r(&seen);
}

static int rank_of(const elf_symbol *symbol)
{
    return symbol->function * 8 + (symbol->size != 0) * 4 +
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
    symbol_table table = open_symbols(image, elf_getscn(image->elf, header.sh_link));
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        unsigned type = GELF_R_TYPE(entry.r_info);
        elf_relocation relocation = {
            .address = base + entry.r_offset,
            .target = (uint64_t)entry.r_addend,
            .relative = type == R_X86_64_PC32 || type == R_X86_64_PLT32 || addresses_slot(type),
            .got = addresses_slot(type),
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

static void load_relocations(elf_image *image)
{
    GElf_Shdr header;
    GElf_Shdr target;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        if (!image->object && header.sh_flags & SHF_ALLOC)
            image_each_relocation(image, section, 0, keep_relocation, image);
        else if (image->object && gelf_getshdr(elf_getscn(image->elf, header.sh_info), &target) &&
                 target.sh_flags & SHF_ALLOC)
            image_each_relocation(image, section, (uint64_t)header.sh_info << 32, keep_relocation,
                                  image);
    }
    if (image->relocations)
        qsort(image->relocations, image->relocation_count, sizeof(elf_relocation),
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

/* Also finds the fullest symbol table. */
static bool load_sections(elf_image *image, const input_source *source, Elf_Scn **symbols)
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
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !*symbols))
            *symbols = section;
        if (header.sh_type == SHT_SYMTAB_SHNDX)
            image->symbol_indices = section;
    }
    qsort(image->sections, image->section_count, sizeof(elf_section), compare_addresses);
    return true;
}

bool image_load(elf_image *image, const input_source *source)
{
    *image = (elf_image){.elf = elf_memory(source->data, source->size)};
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header))
        return source_fail(source, 0, "the ELF file is damaged: its header cannot be read");
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return source_fail(source, 0, "the code is not x86-64 (ELF machine %u)", header.e_machine);
    image->object = header.e_type == ET_REL;
    Elf_Scn *symbols = NULL;
    if (!load_sections(image, source, &symbols))
        return false;
    load_symbols(image, symbols);
    if (image->symbols)
        qsort(image->symbols, image->symbol_count, sizeof(elf_symbol), compare_symbols);
    load_relocations(image);
    return true;
}

void image_free(elf_image *image)
{
    for (size_t i = 0; i < image->string_count; i++)
        free(image->strings[i]);
    free((void *)image->strings);
    free(image->sections);
    free(image->symbols);
    free(image->relocations);
    free(image->lines);
    free(image->extents);
    elf_end(image->elf);
}
