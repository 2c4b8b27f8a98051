/* Prepares instructions for the core. */
#include "sequence.h"

#include "core.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MICRO_OPS = 64, POINTER_SIZE = 8, UNLIMITED_GROUP = 8 };

/* Shares too small to matter are the fit's noise, and would only wait for full ports. */
static uint8_t share_of(float cycles)
{
    const float least = 0.04f;
    return cycles < least
               ? 0
               : (uint8_t)bc_cycle_of(bc_ticks(fminf(cycles, 1) * BC_WHOLE_CYCLE) + BC_CYCLE / 2);
}

static void add_ports(const bc_pipeline *pipeline, const bc_instruction *instruction,
                      bc_prepared *step)
{
    float cycles[BC_MAX_RESOURCES];
    memcpy(cycles, instruction->form->weights, sizeof cycles);
    if (bc_has(instruction, BC_INDEXED_STORE))
        cycles[BC_COLUMN_ADDRESS] += pipeline->core->indexed_store;
    cycles[BC_COLUMN_VECTOR_LOAD] += cycles[BC_COLUMN_STORE] * pipeline->core->commit_conflict;
    for (size_t resource = 0; resource < BC_MAX_RESOURCES; resource++) {
        uint8_t share = share_of(cycles[resource]);
        bool executes = resource < BC_EXECUTION_RESOURCES;
        if (share)
            step->does |= executes ? BC_STEP_EXECUTES : BC_STEP_ADDRESSES;
        if (pipeline->lifted.unlimited_resources >> resource & 1)
            continue;
        if (cycles[resource] > 1)
            step->does |= BC_STEP_LONG;
        *(executes ? &step->execution.of[resource]
                   : &step->memory.of[resource - BC_EXECUTION_RESOURCES]) = share;
    }
    step->serial_time = bc_ticks(instruction->form->weights[BC_COLUMN_SERIAL]);
    if (step->serial_time)
        step->does |= BC_STEP_SERIAL;
}

static void set_micro_ops(const bc_pipeline *pipeline, float micro_ops, unsigned constants,
                          bc_prepared *step)
{
    const bc_parameters *core = pipeline->core;
    step->micro_ops = (uint8_t)bc_size_within(micro_ops + 0.5f, 0, MOST_MICRO_OPS);
    if (pipeline->lifted.no_front_end) {
        step->dispatch_shares = bc_dispatch_share(BC_LIMIT_STEPS, BC_WHOLE_CYCLE / UNLIMITED_GROUP);
        return;
    }
    if (core->dispatch_constants >= 1)
        step->dispatch_shares = bc_dispatch_share(
            BC_LIMIT_CONSTANTS, constants * (unsigned)(BC_WHOLE_CYCLE / core->dispatch_constants));
    step->dispatch_time = bc_ticks(micro_ops / core->dispatch_width);
    /* A core with two pipes caches instructions, however many micro-ops each has. */
    uint32_t fetched =
        core->fetch_pipes > 1 ? 1 : bc_size_within(bc_pipe_width(core), 1, MOST_MICRO_OPS);
    fetched = step->micro_ops < fetched ? step->micro_ops : fetched;
    step->fetch_size = bc_fetch_size(fetched, 2 * fetched + constants);
    step->retire_time = bc_ticks(micro_ops / fmaxf(core->retire_width, core->dispatch_width));
}

/* The renamer follows rsp through small constant steps only. */
static bool loses_stack(const bc_instruction *instruction)
{
    enum { LARGEST_STEP = 255 };
    if (instruction->writes[0] != BC_SLOT_RSP && instruction->writes[1] != BC_SLOT_RSP)
        return false;
    if (instruction->operation == BC_OP_ADDRESS)
        return instruction->base != BC_SLOT_RSP || instruction->index != BC_SLOT_NONE ||
               llabs(instruction->displacement) > LARGEST_STEP;
    bool adds = instruction->operation == BC_OP_ADD || instruction->operation == BC_OP_SUBTRACT;
    return !adds || instruction->right != BC_OPERAND_IMMEDIATE ||
           llabs(instruction->immediate) > LARGEST_STEP;
}

/* Zen's renamer follows rsp, and so knows the addresses on the stack without an update. */
static bool needs_rsp(const bc_parameters *core, const bc_instruction *instruction)
{
    return core->renames_memory != 0 && core->intel_rules == 0 ? bc_has(instruction, BC_NAMES_RSP)
                                                               : bc_needs_rsp(instruction);
}

static void add_registers(const bc_pipeline *pipeline, const bc_instruction *instruction,
                          bc_prepared *step)
{
    memcpy(step->reads, instruction->reads, sizeof step->reads);
    memcpy(step->writes, instruction->writes, sizeof step->writes);
    step->base = instruction->base;
    step->index = instruction->index;
    /* A call's description stands for its callee too, which a stream runs in its own right. */
    if (bc_has(instruction, BC_CALL)) {
        memset(step->writes, BC_SLOT_SINK, sizeof step->writes);
        if (instruction->flow == BC_FLOW_INDIRECT_CALL && instruction->right < BC_REGISTERS)
            step->reads[1] = instruction->right;
    }
    /* The registers of an lea are among its operands already. */
    if (instruction->operation == BC_OP_ADDRESS && instruction->reads[0] == instruction->base)
        step->base = step->index = BC_SLOT_NONE;
    bool chases = pipeline->core->chase_saving > 0 &&
                  bc_chases_pointer(instruction, (bc_producer){.loaded = true});
    if (pipeline->lifted.no_chains) {
        memset(step->reads, BC_SLOT_NONE, sizeof step->reads);
        step->base = step->index = BC_SLOT_NONE;
    }
    step->chase_base = chases ? step->base : BC_SLOT_NONE;
    step->source = bc_source_slot(instruction);
    step->made = bc_made_by(instruction);
    if (pipeline->core->stack_sync > 0) {
        bool moves = bc_has(instruction, BC_STACK) || bc_has(instruction, BC_CALL) ||
                     instruction->flow == BC_FLOW_RETURN;
        step->does |= (moves ? BC_STEP_MOVES_RSP : 0) |
                      (needs_rsp(pipeline->core, instruction) ? BC_STEP_NEEDS_RSP : 0);
    }
}

/* Call, ret, leave and the string instructions reach memory with no operand that says so. */
static void add_accesses(const bc_instruction *instruction, unsigned accesses, bc_prepared *step)
{
    const float *weights = instruction->form->weights;
    bool stores = bc_has(instruction, BC_STORE) || bc_has(instruction, BC_CALL) ||
                  strstr(instruction->form->name, "stos") ||
                  (accesses == 2 && !strstr(instruction->form->name, "cmps"));
    bool loads = accesses > 1 || !stores ||
                 (bc_has(instruction, BC_LOAD) && bc_has(instruction, BC_STORE) &&
                  weights[BC_COLUMN_LOAD] > 0);
    step->accesses = (uint8_t)accesses;
    step->size = instruction->access_size ? instruction->access_size : POINTER_SIZE;
    if (accesses)
        step->does |= BC_STEP_ADDRESSES | (loads ? BC_STEP_LOADS : 0) |
                      (stores ? BC_STEP_STORES | BC_STEP_EXECUTES : 0);
}

static void add_latencies(const bc_parameters *core, const bc_instruction *instruction,
                          bc_prepared *step)
{
    const float *weights = instruction->form->weights;
    bool loads = bc_has(instruction, BC_LOAD) || step->does & BC_STEP_LOADS;
    bool has_source = false;
    for (size_t i = 1; i < BC_READS; i++)
        has_source |= instruction->reads[i] != BC_SLOT_NONE;
    float source = has_source ? weights[BC_WEIGHT_LATENCY] : 0;
    float merge = instruction->reads[0] != BC_SLOT_NONE ? weights[BC_WEIGHT_MERGE] : 0;
    bool addresses = instruction->base != BC_SLOT_NONE || instruction->index != BC_SLOT_NONE;
    float loaded = loads || addresses ? weights[BC_WEIGHT_LOADED] : 0;
    float latency = fmaxf(fmaxf(source, merge), loaded);
    bool only_stores = bc_has(instruction, BC_STORE) && !loads;
    if (step->does & BC_STEP_EXECUTES && !has_source && instruction->reads[0] == BC_SLOT_NONE &&
        !loads && !only_stores)
        latency = fmaxf(latency, 1);
    step->latency = bc_latency(latency);
    step->source_slack = step->latency - bc_latency(source);
    step->merge_slack = step->latency - bc_latency(merge);
    step->loaded_slack = step->latency - bc_latency(loaded);
    step->second_delay = bc_latency(weights[BC_WEIGHT_SECOND]);
    step->flags_delay = -bc_latency(fminf(weights[BC_WEIGHT_EARLY_FLAGS], latency));
    if (loads)
        step->load_latency = bc_latency(bc_load_latency(core, bc_has(instruction, BC_VECTOR),
                                                        bc_has_complex_address(instruction)));
}

static float micro_ops_of(const bc_instruction *instruction)
{
    return instruction->form->weights[BC_COLUMN_MICRO_OPS] +
           (float)bc_has(instruction, BC_UNLAMINATED);
}

static unsigned constants_of(const bc_instruction *instruction)
{
    return bc_fetch_slots_of(instruction, 0);
}

static void prepare(const bc_pipeline *pipeline, const bc_instruction *instruction,
                    unsigned accesses, bc_prepared *step)
{
    *step = (bc_prepared){.flags = instruction->flags, .kind = BC_KIND_OTHER};
    add_ports(pipeline, instruction, step);
    set_micro_ops(pipeline, micro_ops_of(instruction), constants_of(instruction), step);
    add_registers(pipeline, instruction, step);
    add_accesses(instruction, accesses, step);
    add_latencies(pipeline->core, instruction, step);
    if (instruction->flags & (BC_FLAG(BC_VECTOR) | BC_FLAG(BC_CLEARS_UPPER))) {
        step->does |= BC_STEP_VECTOR;
        step->scheduler = pipeline->core->vector_scheduler > 0;
    }
    if (pipeline->core->renames_memory != 0 && loses_stack(instruction))
        step->does |= BC_STEP_LOSES_STACK;
    if (bc_swaps_registers(instruction))
        step->does |= BC_STEP_SWAPS;
    if (bc_stack_motion_in(instruction->write_set) != BC_NOT_X87 && !pipeline->lifted.no_chains)
        step->does |= BC_STEP_X87;
}

/* Other cores fetch an instruction with the line that holds its first byte. */
static bool fetches_by_last_byte(const bc_pipeline *pipeline)
{
    return pipeline->core->intel_rules == 0 && !pipeline->front.two_pipes;
}

/* The pair runs as one micro-op, on the branch's ports. The branch then takes no time of its own.
 */
static void fuse(const bc_pipeline *pipeline, const bc_instruction *pair, bc_prepared *steps)
{
    float micro_ops = fmaxf(micro_ops_of(&pair[0]) - 1, 0) + micro_ops_of(&pair[1]);
    set_micro_ops(pipeline, micro_ops, constants_of(&pair[0]) + constants_of(&pair[1]), &steps[0]);
    steps[0].execution = steps[1].execution;
    if (fetches_by_last_byte(pipeline))
        steps[0].line_byte += pair[1].length;
    steps[0].does |= BC_STEP_FUSED | BC_STEP_EXECUTES;
    steps[1].kind = BC_KIND_JOINED;
    steps[1].fetch_size = 0;
}

/* Zen 5's six ALUs run only about four operations a cycle that wait for each other. The core's
 * first resource stands for them all. */
static void crowd_alus(const bc_parameters *core, bc_prepared *steps, size_t index)
{
    enum { RECENT = 8 }; /* instructions */
    bc_prepared *step = &steps[index];
    bool waits = false;
    for (size_t back = 1; back <= index && back <= RECENT; back++) {
        const bc_prepared *producer = step - back;
        for (size_t i = 0; producer->execution.of[0] && i < sizeof producer->writes; i++)
            waits |= memchr(step->reads, producer->writes[i], sizeof step->reads) != NULL;
    }
    float share = (float)step->execution.of[0] * (1 + (float)waits * core->dependent_share);
    step->execution.of[0] = (uint8_t)bc_size_within(share + 0.5f, 0, BC_WHOLE_CYCLE);
}

/* A step of movs or stos moves a whole vector. The others go an element at a time. */
static void prepare_string(const bc_pipeline *pipeline, unsigned accesses, bc_sequence *sequence)
{
    const bc_instruction *instruction = sequence->instructions;
    const char *name = instruction->form->name;
    char suffix = name[strlen(name) - 1];
    sequence->element = suffix == 'q' ? 8 : suffix == 'd' ? 4 : suffix == 'w' ? 2 : 1;
    sequence->fast_string = strstr(name, "movs") || strstr(name, "stos");
    sequence->slow_elements = strstr(name, "movsb") ? 0 : pipeline->core->slow_elements;
    bc_prepared *step = &sequence->steps[1];
    *step = sequence->steps[0];
    prepare(pipeline, instruction, 0, &sequence->steps[0]);
    sequence->steps[0].does = (sequence->steps[0].does & ~BC_STEP_SERIAL) | BC_STEP_STARTS_STRING;
    step->does &= BC_STEP_ADDRESSES | BC_STEP_LOADS | BC_STEP_STORES | BC_STEP_EXECUTES;
    step->execution.all = _mm_setzero_si128();
    step->memory.all = 0;
    step->size = sequence->fast_string ? BC_FAST_STRING_STEP : sequence->element;
    step->accesses = (uint8_t)accesses;
    memset(step->writes, BC_SLOT_SINK, sizeof step->writes);
    float cycles = sequence->fast_string ? 1 : 3;
    set_micro_ops(pipeline, cycles * pipeline->core->dispatch_width, 0, step);
    step->micro_ops = 1;
    step->fetch_size = 0;
}

/* Keeps the chunks that a jump touches out of the micro-op cache, where the erratum says so. */
static void apply_jcc_erratum(bc_sequence *sequence, size_t jump)
{
    bc_prepared *steps = sequence->steps;
    size_t first = jump - (jump && steps[jump - 1].does & BC_STEP_FUSED);
    uint64_t start = sequence->address + steps[first].offset;
    if (!bc_jump_is_uncached(start, sequence->size - steps[first].offset))
        return;
    for (size_t i = jump + 1; i-- > 0;) {
        if ((sequence->address + steps[i].offset) / BC_CACHED_CHUNK < start / BC_CACHED_CHUNK)
            break;
        steps[i].does |= BC_STEP_UNCACHED;
    }
}

/* Turns shares of the ALUs into one or two operations, which get their units at dispatch. Only the
 * first can be choosy. Microcode, which has more, keeps its shares as well. */
static void choose_alus(const bc_units *units, bc_prepared *step)
{
    unsigned operations = 0;
    bool microcoded = false;
    for (uint8_t class = 0; class < units->class_count; class++) {
        unsigned alus = (unsigned)__builtin_popcount(units->class_alus[class]);
        unsigned share = step->execution.of[units->class_resources[class]];
        unsigned count = (share * alus + BC_WHOLE_CYCLE / 2) / BC_WHOLE_CYCLE;
        step->alu_class = count ? class : step->alu_class;
        operations = count > operations ? count : operations;
        microcoded |= count > (class ? 1 : 2);
    }
    step->takes_alu = operations;
    step->does |= operations == 2 && !microcoded ? BC_STEP_TWO_ALUS : 0;
    for (uint8_t class = 0; class < units->class_count; class++) {
        unsigned alus = units->class_alus[class];
        uint8_t *share = &step->execution.of[units->class_resources[class]];
        bool among = operations && !(units->class_alus[step->alu_class] & ~alus);
        unsigned one = among * BC_WHOLE_CYCLE / (unsigned)__builtin_popcount(alus);
        *share = microcoded ? *share : 0;
        step->dispatch_shares |=
            bc_dispatch_share(BC_LIMIT_ALUS + class, *share > one ? *share : one);
    }
    step->books_execution = bc_any_share(step->execution.all);
}

/* Each address unit can load, so the loads' own share says no more. */
static void choose_address_unit(bc_prepared *step)
{
    uint8_t *share = bc_memory_share(&step->memory, BC_COLUMN_ADDRESS);
    if (!*share)
        return;
    step->takes_address_unit = true;
    step->more_address = *share > BC_ADDRESS_SHARE ? *share - BC_ADDRESS_SHARE : 0;
    step->dispatch_shares |= bc_dispatch_share(BC_LIMIT_ADDRESS_UNITS, BC_ADDRESS_SHARE);
    *share = 0;
    share = bc_memory_share(&step->memory, BC_COLUMN_LOAD);
    *share = *share > BC_ADDRESS_SHARE ? *share : 0;
}

static uint8_t kind_of(const bc_prepared *step)
{
    unsigned does = step->does & ~(BC_STEP_FUSED | BC_STEP_UNCACHED);
    bool addresses = does & BC_STEP_ADDRESSES;
    if (addresses)
        does &= ~(BC_STEP_MOVES_RSP | BC_STEP_NEEDS_RSP);
    bool one_latency = (!step->merge_slack || step->reads[0] == BC_SLOT_NONE) &&
                       (!step->source_slack ||
                        (step->reads[1] == BC_SLOT_NONE && step->reads[2] == BC_SLOT_NONE)) &&
                       (!step->loaded_slack || !(does & BC_STEP_LOADS)) && !step->flags_delay;
    bool plain = one_latency && step->reads[3] == BC_SLOT_NONE && step->reads[4] == BC_SLOT_NONE &&
                 step->writes[1] == BC_SLOT_SINK && step->accesses == addresses &&
                 (addresses || (step->base == BC_SLOT_NONE && step->index == BC_SLOT_NONE));
    unsigned scalar = does & ~BC_STEP_VECTOR;
    bool known = does == BC_KIND_RENAMED || scalar == BC_KIND_ALU || scalar == BC_KIND_LOAD ||
                 scalar == BC_KIND_LOAD_ALU || (scalar == BC_KIND_STORE && !step->load_latency);
    return plain && known ? (uint8_t)does : BC_KIND_OTHER;
}

static uint64_t holds_of(const bc_prepared *step)
{
    uint8_t result = step->writes[0];
    bool renamed = !(step->does & (BC_STEP_EXECUTES | BC_STEP_ADDRESSES));
    return bc_entries_in(BC_WINDOW_ENTRIES, step->micro_ops) +
           bc_entries_in(BC_LOAD_ENTRIES, (step->does & BC_STEP_LOADS) != 0) +
           bc_entries_in(result < BC_SLOT_VECTOR ? BC_INTEGER_REGISTERS : BC_VECTOR_REGISTERS,
                         !renamed && result < BC_SLOT_MASK);
}

static void complete(const bc_pipeline *pipeline, const bc_form *form, bc_prepared *step)
{
    step->books_execution = step->does & BC_STEP_EXECUTES;
    if (pipeline->units.class_count) {
        choose_alus(&pipeline->units, step);
        choose_address_unit(step);
        /* Microcode is dispatched no faster than the ALUs take it. */
        size_t alus = pipeline->units.class_resources[0];
        if (step->execution.of[alus] && !pipeline->lifted.no_front_end)
            step->dispatch_time =
                (int32_t)bc_later(step->dispatch_time, bc_ticks(form->weights[alus]));
    }
    if (step->kind != BC_KIND_JOINED)
        step->kind = kind_of(step);
    bool addresses = step->does & BC_STEP_ADDRESSES && !step->takes_address_unit;
    step->entries = (step->books_execution ? bc_entry_in(step->scheduler) : 0) +
                    (addresses ? bc_entry_in(BC_MAIN_SCHEDULER) : 0) +
                    (step->does & BC_STEP_LOADS ? bc_entry_in(BC_PENDING_LOADS) : 0);
    step->holds = holds_of(step);
}

static bc_sequence *allocate(size_t count, size_t references)
{
    size_t steps = count + 1;
    bc_sequence *sequence =
        malloc(sizeof *sequence + steps * sizeof(bc_prepared) + count * sizeof(bc_instruction) +
               references * sizeof(bc_reference));
    if (sequence) {
        bc_instruction *instructions = (bc_instruction *)(sequence->steps + steps);
        *sequence = (bc_sequence){.count = (uint32_t)count,
                                  .reference_count = (uint32_t)references,
                                  .instructions = instructions,
                                  .references = (bc_reference *)(instructions + count)};
    }
    return sequence;
}

bc_status bc_sequence_new(const bc_pipeline *pipeline, uint64_t address,
                          const bc_instruction *instructions, const uint8_t *accesses, size_t count,
                          bc_sequence **result)
{
    *result = NULL;
    if (!count || count > BC_LONGEST_SEQUENCE)
        return count ? BC_ERROR_LIMIT : BC_ERROR_EMPTY;
    size_t references = 0;
    for (size_t i = 0; i < count; i++)
        references += accesses[i];
    bc_sequence *sequence = allocate(count, references);
    if (!sequence)
        return BC_ERROR_MEMORY;
    sequence->address = address;
    sequence->flow = instructions[count - 1].flow;
    memcpy(sequence->instructions, instructions, count * sizeof *instructions);
    bc_reference *reference = sequence->references;
    for (size_t i = 0; i < count; i++) {
        bc_prepared *step = &sequence->steps[i];
        prepare(pipeline, &instructions[i], accesses[i], step);
        step->offset = sequence->size;
        step->line_byte = fetches_by_last_byte(pipeline) ? instructions[i].length - 1 : 0;
        step->place = bc_place_of_group(address + step->offset);
        sequence->size += instructions[i].length;
        for (unsigned access = 0; access < accesses[i]; access++)
            *reference++ = (bc_reference){step->offset, step->size};
        if (i && bc_fuses(instructions[i - 1].flags, instructions[i].flags))
            fuse(pipeline, &instructions[i - 1], step - 1);
        if (i && pipeline->core->fuses_moves != 0 &&
            bc_fuses_move(&instructions[i - 1], &instructions[i]))
            set_micro_ops(pipeline, 0, 0, step - 1);
        if (pipeline->core->jcc_erratum != 0 && instructions[i].flow != BC_FLOW_NEXT)
            apply_jcc_erratum(sequence, i);
    }
    if (count == 1 && accesses[0] && strncmp(instructions->form->name, "rep", strlen("rep")) == 0)
        prepare_string(pipeline, accesses[0], sequence);
    for (size_t i = 0; pipeline->core->dependent_share > 0 && i < count; i++)
        crowd_alus(pipeline->core, sequence->steps, i);
    for (size_t i = 0; i < count + (sequence->element != 0); i++)
        complete(pipeline, instructions[i < count ? i : 0].form, &sequence->steps[i]);
    *result = sequence;
    return BC_OK;
}

void bc_sequence_free(bc_sequence *sequence)
{
    free(sequence);
}
