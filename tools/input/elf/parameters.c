/* Finds where each parameter is on entry. Optimised code names the register for most. The calling
 * convention places the others, unless the compiler is seen to have departed from it. */
#include "input/elf/parameters.h"

#include "common/hash_table.h"
#include "x86/effect.h"

#include <dwarf.h>

enum { WORD = 8, LARGEST_IN_REGISTERS = 16, MOST_FIELDS = 256, DEEPEST_FIELD = 4 };
enum { MOST_PLACES = 32 }; /* registers, and then slots on the stack */

typedef struct known_type {
    void *entry; /* its address in the DWARF */
    const elf_field *fields;
    size_t count;
    UT_hash_handle hh;
} known_type;

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           !dwarf_peel_type(type, type);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? 0 : value;
}

static bool is_record(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

static bool is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

static bool is_integer(Dwarf_Die *type)
{
    Dwarf_Word encoding = number_of(type, DW_AT_encoding);
    return is_pointer(type) || dwarf_tag(type) == DW_TAG_enumeration_type ||
           (dwarf_tag(type) == DW_TAG_base_type && encoding != DW_ATE_float &&
            encoding != DW_ATE_complex_float);
}

typedef struct field_list {
    elf_image *image;
    elf_field fields[MOST_FIELDS];
    size_t count, visited;
} field_list;

/* Lists the integers and pointers in a record, with those of its bases and of nested records. */
static void list_fields(field_list *list, Dwarf_Die *record, Dwarf_Word start, const char *outer,
                        unsigned depth)
{
    Dwarf_Die member, type;
    for (int ended = depth > DEEPEST_FIELD || dwarf_child(record, &member);
         !ended && list->visited < MOST_FIELDS; ended = dwarf_siblingof(&member, &member)) {
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            !dwarf_hasattr(&member, DW_AT_data_member_location) || !type_of(&member, &type))
            continue;
        list->visited++;
        Dwarf_Word offset = start + number_of(&member, DW_AT_data_member_location);
        const char *name = dwarf_diename(&member);
        if (name && outer)
            name = image_keep(list->image, text_format("%s.%s", outer, name));
        if (is_record(&type))
            list_fields(list, &type, offset, name ? name : outer, depth + 1);
        else if (name && is_integer(&type) && offset <= INT32_MAX)
            list->fields[list->count++] = (elf_field){(int32_t)offset, name};
    }
}

/* NOLINTNEXTLINE(readability-function-size): uthash's macros. */
static const known_type *fields_of(parameter_reader *reader, Dwarf_Die *record)
{
    known_type *known;
    HASH_FIND_PTR(reader->types, &record->addr, known);
    if (known)
        return known;
    field_list list;
    list.image = reader->image;
    list.count = list.visited = 0;
    list_fields(&list, record, 0, NULL, 0);
    elf_field *fields = image_keep(reader->image, allocate(list.count, sizeof *fields));
    known = allocate(1, sizeof *known);
    *known = (known_type){.entry = record->addr,
                          .fields = memcpy(fields, list.fields, list.count * sizeof *fields),
                          .count = list.count};
    HASH_ADD_PTR(reader->types, entry, known);
    return known;
}

/* The place of a register among the arguments, or BC_ARGUMENT_REGISTERS. */
static unsigned argument_in(const Dwarf_Op *location)
{
    /* DWARF's numbers for rdi, rsi, rdx, rcx, r8 and r9. */
    static const uint8_t numbers[BC_ARGUMENT_REGISTERS] = {5, 4, 1, 2, 8, 9};
    unsigned argument = 0;
    while (argument < BC_ARGUMENT_REGISTERS && location->atom != DW_OP_reg0 + numbers[argument])
        argument++;
    return argument;
}

/* Names the part of a parameter that starts at `offset`, such as the length of a slice. */
static elf_parameter describe(parameter_reader *reader, const char *name, Dwarf_Die *type,
                              Dwarf_Word offset)
{
    Dwarf_Die pointee;
    if (is_pointer(type) && type_of(type, &pointee) && is_record(&pointee)) {
        const known_type *known = fields_of(reader, &pointee);
        return (elf_parameter){name, known->fields, known->count};
    }
    const known_type *parts = is_record(type) ? fields_of(reader, type) : NULL;
    for (size_t i = 0; parts && i < parts->count; i++)
        if ((Dwarf_Word)parts->fields[i].offset == offset)
            return (elf_parameter){
                .name =
                    image_keep(reader->image, text_format("%s.%s", name, parts->fields[i].name))};
    return (elf_parameter){.name = offset ? NULL : name};
}

static unsigned registers_for(Dwarf_Die *type)
{
    Dwarf_Word size = is_pointer(type) ? WORD : number_of(type, DW_AT_byte_size);
    bool in_registers = (is_integer(type) || is_record(type)) && size <= LARGEST_IN_REGISTERS;
    return in_registers ? (unsigned)(size + WORD - 1) / WORD : 0;
}

/* The calling convention's next free places. Those from BC_ARGUMENT_REGISTERS on are slots on the
 * stack. */
typedef struct free_places {
    unsigned in_registers, on_stack;
} free_places;

/* The first of the places that the convention gives a parameter; MOST_PLACES if it is a vector
 * register. */
static unsigned take_places(free_places *next, Dwarf_Die *type)
{
    unsigned count = registers_for(type);
    unsigned *from = count && next->in_registers + count <= BC_ARGUMENT_REGISTERS
                         ? &next->in_registers
                         : &next->on_stack;
    Dwarf_Word size = number_of(type, DW_AT_byte_size);
    if (!count && is_record(type))
        count = size < MOST_PLACES * WORD ? (unsigned)(size + WORD - 1) / WORD : MOST_PLACES;
    unsigned first = count ? *from : MOST_PLACES;
    *from += count;
    return first;
}

/* Returns false if the parameter is in a register, and not in `expected`. */
static bool place_by_location(parameter_reader *reader, Dwarf_Die *parameter, Dwarf_Die *type,
                              const elf_extent *extent, unsigned expected, elf_parameter *arguments)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *location;
    size_t length;
    if (dwarf_getlocation_addr(dwarf_attr(parameter, DW_AT_location, &attribute), extent->address,
                               &location, &length, 1) < 1)
        return true;
    Dwarf_Word offset = 0;
    bool agrees = true;
    for (size_t i = 0; i < length; i++) {
        unsigned argument = argument_in(&location[i]);
        if (location[i].atom == DW_OP_piece)
            offset += location[i].number;
        if (argument == BC_ARGUMENT_REGISTERS)
            continue;
        arguments[argument] = describe(reader, dwarf_diename(parameter), type, offset);
        agrees &= argument == expected + offset / WORD;
    }
    return agrees;
}

void read_parameters(parameter_reader *reader, Dwarf_Die *function, elf_extent *extent)
{
    elf_parameter located[MOST_PLACES] = {{0}};
    elf_parameter conventional[MOST_PLACES] = {{0}};
    Dwarf_Die child, type;
    /* A large result is returned through a hidden first argument. */
    free_places next = {type_of(function, &type) && is_record(&type) && !registers_for(&type),
                        BC_ARGUMENT_REGISTERS};
    bool follows_convention = true;
    for (int ended = dwarf_child(function, &child); !ended;
         ended = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter || !type_of(&child, &type))
            continue;
        unsigned first = take_places(&next, &type);
        const char *name = dwarf_diename(&child);
        if (!name)
            continue;
        follows_convention &= place_by_location(reader, &child, &type, extent, first, located) &&
                              !dwarf_hasattr(&child, DW_AT_const_value);
        for (unsigned i = 0; i < registers_for(&type) && first + i < MOST_PLACES; i++)
            if (!located[first + i].name)
                conventional[first + i] = describe(reader, name, &type, i * WORD);
    }
    extent->parameter_count = 0;
    for (unsigned i = 0; i < MOST_PLACES; i++) {
        located[i] = located[i].name || !follows_convention ? located[i] : conventional[i];
        extent->parameter_count = located[i].name ? i + 1 : extent->parameter_count;
    }
    elf_parameter *kept = allocate(extent->parameter_count, sizeof *kept);
    extent->parameters =
        image_keep(reader->image, memcpy(kept, located, extent->parameter_count * sizeof *kept));
}

void parameter_reader_free(parameter_reader *reader)
{
    HASH_FREE_ALL(reader->types);
}
