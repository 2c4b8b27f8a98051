/* Loads source lines from DWARF through libdw. */
#include "common/memory.h"
#include "input/elf/image.h"
#include "input/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

static void apply_relocation(void *context, const elf_relocation *relocation, unsigned type)
{
    Elf_Data *data = context;
    size_t size = type == R_X86_64_64 ? 8 : 4;
    if ((type == R_X86_64_64 || type == R_X86_64_32) && data->d_size >= size &&
        relocation->address <= data->d_size - size)
        memcpy((char *)data->d_buf + relocation->address, &relocation->target, size);
}

/* libdw leaves this to its caller. */
static void relocate_debug_sections(elf_image *image)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Scn *target = elf_getscn(image->elf, header.sh_info);
        if (!gelf_getshdr(target, &header) || header.sh_type != SHT_PROGBITS ||
            header.sh_flags & SHF_ALLOC ||
            (header.sh_flags & SHF_COMPRESSED && elf_compress(target, 0, 0) < 0))
            continue;
        Elf_Data *data = elf_getdata(target, NULL);
        if (data && data->d_buf)
            image_each_relocation(image, section, 0, apply_relocation, data);
    }
}

/* `folder` is where the compiler ran, or NULL. */
static const char *keep_path(elf_image *image, const char *folder, const char *name)
{
    bool below = *name != '/' && folder && *folder == '/';
    return image_keep(image, below ? text_format("%s/%s", folder, name) : strdup(name));
}

/* `paths` remembers the answer for each file of the table. */
static const char *path_of(elf_image *image, Dwarf_Line *line, const char **paths, size_t count)
{
    Dwarf_Files *files;
    size_t index;
    if (dwarf_line_file(line, &files, &index) || index >= count)
        return NULL;
    if (paths[index])
        return paths[index];
    const char *name = dwarf_filesrc(files, index, NULL, NULL);
    const char *const *folders;
    size_t folder_count;
    if (!name || dwarf_getsrcdirs(files, &folders, &folder_count))
        return NULL;
    paths[index] = keep_path(image, folder_count ? folders[0] : NULL, name);
    return paths[index];
}

static void add_table(elf_image *image, Dwarf_Lines *lines, size_t count, size_t file_count)
{
    const char **paths = (const char **)allocate(file_count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        int number;
        bool ends;
        if (dwarf_lineaddr(line, &address) || dwarf_lineno(line, &number) ||
            dwarf_lineendsequence(line, &ends) || (!number && !ends))
            continue;
        /* One sequence may end where another starts. */
        image->lines[image->line_count] = (elf_line){
            .address = address,
            .file = ends ? NULL : path_of(image, line, paths, file_count),
            .line = (uint32_t)number,
            .order = ends ? 0 : (uint32_t)image->line_count + 1,
        };
        image->line_count++;
    }
    free((void *)paths);
}

static int compare_lines(const void *left, const void *right)
{
    uint32_t first = ((const elf_line *)left)->order;
    uint32_t second = ((const elf_line *)right)->order;
    int order = compare_addresses(left, right);
    return order ? order : (first > second) - (first < second);
}

typedef struct declaration_search {
    elf_image *image;
    const char *folder;
    const char *name, *path; /* of the last function's file */
} declaration_search;

/* dwarf_decl_file refuses file 0, which clang uses from DWARF 5. */
static const char *declared_file(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &index) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

static int note_declaration(Dwarf_Die *function, void *context)
{
    declaration_search *search = context;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    elf_extent *extent = dwarf_ranges(function, 0, &base, &start, &end) > 0
                             ? image_extent(search->image, start)
                             : NULL;
    const char *name = extent && extent->address == start ? declared_file(function) : NULL;
    int line;
    if (!name || dwarf_decl_line(function, &line))
        return DWARF_CB_OK;
    if (name != search->name)
        search->path = keep_path(search->image, search->folder, name);
    search->name = name;
    extent->file = search->path;
    extent->line = (uint32_t)line;
    return DWARF_CB_OK;
}

static void load_declarations(elf_image *image, Dwarf *dwarf)
{
    Dwarf_Die root;
    Dwarf_Attribute folder;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL);) {
        declaration_search search = {
            .image = image, .folder = dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &folder))};
        dwarf_getfuncs(&root, note_declaration, &search, 0);
    }
}

void image_load_lines(elf_image *image)
{
    if (image->object)
        relocate_debug_sections(image);
    Dwarf *dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    Dwarf_Off offset = 0;
    Dwarf_CU *unit = NULL;
    Dwarf_Files *files;
    Dwarf_Lines *lines;
    size_t file_count;
    size_t count;
    size_t capacity = 0;
    while (dwarf &&
           !dwarf_next_lines(dwarf, offset, &offset, &unit, &files, &file_count, &lines, &count)) {
        image->lines =
            reserve(image->lines, &capacity, image->line_count + count, sizeof(elf_line));
        add_table(image, lines, count, file_count);
    }
    load_declarations(image, dwarf);
    dwarf_end(dwarf);
    if (image->lines)
        qsort(image->lines, image->line_count, sizeof(elf_line), compare_lines);
}
