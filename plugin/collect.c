/* Builds each function's record from what the glue sees the back end emit. */
#include "collect.h"

#include "allocate.h"
#include "assembly.h"
#include "cost.h"
#include "glue/glue.h"
#include "ir.h"
#include "profile/profile.h"
#include "remarks.h"
#include "sources.h"

#include <llvm-c/Core.h>
#include <string.h>

struct watch {
    struct collector collector;
    struct collected current;
    struct assembly assembly;
    struct costed costed; /* for remarks; kept to reuse its memory */
    struct totals totals;
    unsigned outputs;
    function_sites **sites; /* by function index */
    size_t function_count;
    struct sources sources;
    LLVMMetadataRef location; /* of the latest instruction that had one */
    struct place place;       /* of that location */
};

static const struct collector *diverted;

void collect_divert(const struct collector *collector)
{
    diverted = collector;
}

static void remark_on(void *data, struct collected *function)
{
    struct watch *watch = data;
    if (!cost_function(&watch->costed, function, watch->collector.settings))
        return;
    remark_on_function(&watch->costed, watch->outputs);
    totals_add(&watch->totals, &watch->costed);
}

static void remark_on_total(void *data, const struct total *total)
{
    const struct watch *watch = data;
    remark_on_callees(total, watch->outputs);
}

void watch_end_module(struct watch *watch)
{
    totals_finish(&watch->totals, remark_on_total, watch);
}

static void find_sites(struct watch *watch, LLVMModuleRef module)
{
    LLVMValueRef function = NULL;
    watch->function_count = count_defined_functions(module);
    watch->sites = (function_sites **)allocate(watch->function_count, sizeof *watch->sites);
    for (size_t i = 0; (function = next_defined_function(module, function)); i++)
        watch->sites[i] = profile_sites(function, watch->collector.settings->profile);
}

struct watch *watch_begin(LLVMModuleRef module)
{
    notice_costs_sought();
    const struct settings *settings = settings_of_flags();
    /* The costs of a profiling build would mostly be those of its probes. */
    if (settings->instrument && !diverted) {
        if (notice_host_is("llc"))
            notice_warning("llc cannot instrument; run opt -passes=blockcost-instrument first");
        return NULL;
    }
    unsigned outputs = glue_remark_outputs(LLVMGetModuleContext(module));
    if (!diverted && !outputs) {
        notice_remarks_off();
        return NULL;
    }
    struct watch *watch = allocate(1, sizeof *watch);
    watch->collector = diverted ? *diverted : (struct collector){settings, remark_on, watch};
    watch->outputs = outputs;
    find_sites(watch, module);
    return watch;
}

bool watch_wants_ir_blocks(const struct watch *watch, int32_t function)
{
    return watch->collector.take != remark_on || watch->sites[function];
}

void watch_end(struct watch *watch)
{
    if (!watch)
        return;
    for (size_t i = 0; i < watch->function_count; i++)
        profile_sites_free(watch->sites[i]);
    free((void *)watch->sites);
    bc_record_free(&watch->current.record);
    free(watch->current.origins);
    assembly_free(&watch->assembly);
    costed_free(&watch->costed);
    totals_free(&watch->totals);
    sources_free(&watch->sources);
    free(watch);
}

/* The attribute's value, or `otherwise` if it is absent or empty. */
static struct text attribute_or(LLVMValueRef function, const char *key, struct text otherwise)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                               key, (unsigned)strlen(key));
    unsigned size = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &size) : NULL;
    return size ? (struct text){value, size} : otherwise;
}

static bc_linkage linkage_of(LLVMValueRef function)
{
    switch (LLVMGetLinkage(function)) {
    case LLVMExternalLinkage:
        return BC_LINKAGE_GLOBAL;
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage:
        return BC_LINKAGE_LOCAL;
    default:
        return BC_LINKAGE_WEAK;
    }
}

void watch_begin_function(struct watch *watch, const struct machine_function *machine)
{
    LLVMValueRef function = machine->function;
    struct collected *current = &watch->current;
    current->function = function;
    current->index = machine->index;
    current->assembly = 0;
    free(current->origins);
    current->origins = allocate(machine->block_count, sizeof *current->origins);
    watch->location = NULL;
    watch->place = (struct place){0};

    bc_record *record = &current->record;
    bc_record_clear(record);
    char *unit = copy_text(machine->unit);
    struct text target = attribute_or(function, "target-cpu", machine->default_cpu);
    char *cpu = copy_text(attribute_or(function, "tune-cpu", target));
    const char *chosen = watch->collector.settings->cpu;
    bc_record_name(record, function_name(function), unit, chosen ? chosen : cpu);
    free(unit);
    free(cpu);
    struct place declared = function_place(function);
    record->line = declared.line;
    if (declared.file && declared.line)
        add_source_line(&watch->sources, record, declared);
    record->linkage = linkage_of(function);
    record->avx512 = machine->avx512;
    record->calls = machine->entry_count;
    record->profiled = machine->entry_count > 0;
    if (machine->counted && !machine->entry_count)
        record->profile_state = BC_PROFILE_ABSENT;
}

void watch_block(struct watch *watch, uint32_t number, int32_t ir_block)
{
    bc_record *record = &watch->current.record;
    watch->current.origins[record->block_count] =
        (struct origin){.number = number, .ir_block = ir_block};
    bc_record_add_block(record);
}

void watch_edge(struct watch *watch, bc_edge edge)
{
    bc_record_add_edge(&watch->current.record, edge);
}

static void move_to(struct watch *watch, LLVMMetadataRef location)
{
    bc_record *record = &watch->current.record;
    struct place last = watch->place;
    struct place place = user_place(&watch->sources, location);
    watch->location = location;
    watch->place = place;
    if (place.line && (place.file != last.file || place.line != last.line))
        add_source_line(&watch->sources, record, place);
}

static void note_place(struct watch *watch, const struct machine_instruction *instruction)
{
    if (instruction->location != watch->location)
        move_to(watch, instruction->location);
    struct origin *origin = &watch->current.origins[watch->current.record.block_count - 1];
    if (!origin->start.line)
        origin->start = watch->place;
    if (instruction->conditional && watch->place.line) {
        origin->branch = watch->place;
        origin->written = written_place(instruction->location);
    }
}

void watch_instruction(struct watch *watch, const struct machine_instruction *instruction)
{
    bc_record *record = &watch->current.record;
    if (record->status != BC_OK || instruction->size == 0)
        return;
    if (instruction->location)
        note_place(watch, instruction);
    if (instruction->assembly)
        assembly_add(&watch->assembly, record, instruction);
    if (instruction->symbol.size) {
        char *symbol = copy_text(instruction->symbol);
        bc_record_add_reference(record,
                                (bc_reference){record->code_size, symbol, instruction->addend});
        free(symbol);
    }
    bc_record_add_code(record, instruction->bytes, instruction->size);
}

void watch_inline_assembly(struct watch *watch, const char *source, const char *parsed,
                           bool is_goto)
{
    if (!assembly_end(&watch->assembly, parsed) && !is_goto)
        watch->current.assembly |= ASSEMBLY_BRANCHES;
    /* Other directives describe code, in other sections; these spell it out or move it. */
    static const char *const directives[] = {".byte", ".fill",       ".nops",
                                             ".skip", ".subsection", ".if"};
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        if (parsed ? strstr(source, directives[i]) != NULL : *source != '\0')
            watch->current.assembly |= ASSEMBLY_UNSEEN;
}

static void apply_sites(const function_sites *sites, struct collected *function)
{
    uint32_t count = function->record.block_count;
    machine_origin *origins = allocate(count, sizeof *origins);
    for (uint32_t i = 0; i < count; i++) {
        const struct origin *origin = &function->origins[i];
        origins[i] =
            (machine_origin){origin->ir_block, origin->written.line, origin->written.column};
    }
    profile_apply(sites, &function->record, origins);
    free(origins);
}

/* Only the bounds of loops are worth the fields' names. */
static bool may_loop(const bc_record *record)
{
    for (const bc_edge *edge = record->edges; edge < record->edges + record->edge_count; edge++)
        if (edge->to <= edge->from)
            return true;
    return false;
}

void watch_end_function(struct watch *watch)
{
    struct collected *function = &watch->current;
    if (function->index != ADDED_BY_BACK_END && watch->sites[function->index] &&
        function->record.status == BC_OK)
        apply_sites(watch->sites[function->index], function);
    assembly_apply(&watch->assembly, function);
    glue_name_parameters(function->function, may_loop(&function->record), &function->record);
    watch->collector.take(watch->collector.data, function);
}
