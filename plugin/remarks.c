/* Words the remarks: one for a function, one for each of its loops and blocks, and its record. */
#include "remarks.h"

#include "allocate.h"
#include "formula_text.h"
#include "ir.h"
#include "message.h"

#include <llvm-c/Core.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The share of its runs that a branch must miss to get a remark. */
static const double hard_branch_rate = 0.05;

enum { MAX_NAMED_FORMS = 4 };

static const char *table_label(const struct costed *costed)
{
    return bc_table_describe(costed->table)->label;
}

/* The function's own place stands in for none. */
static struct place place_in(const struct costed *costed, struct place place)
{
    return place.line ? place : function_place(costed->function->function);
}

static void send(const struct costed *costed, struct message *message, double frequency,
                 unsigned outputs)
{
    double runs = frequency * (double)costed->function->record.calls;
    message->remark.hotness = (uint64_t)fmin(round(runs), (double)INT64_MAX);
    message_send(message, costed->function->function, outputs);
}

/* A figure that only assumptions made is kept from people, and saved for programs. */
MESSAGE_INLINE void save_unshown(struct message *message, const char *words, const char *key,
                                 double figure, bool assumed)
{
    if (bc_is_worth_showing(figure, assumed))
        return;
    message_hide_rest(message);
    message_decimal(message, words, key, figure);
}

/* "6 + 3.93*n cycles a call on znver3; 4024.23 with n = 1024", or for a constant only the number.
 */
static void add_cycles(struct message *message, const bc_formula_text *formula, double cycles,
                       bool assumed, const char *table)
{
    bool worth_showing = bc_is_worth_showing(cycles, assumed);
    if (formula->unknown_count &&
        (worth_showing || bc_is_worth_showing(formula->largest_coefficient, assumed)))
        message_text(message, ": ", "Formula", formula->text);
    else if (worth_showing)
        message_decimal(message, ": ", "Cycles", cycles);
    else
        message_words(message, ": an unknown number of");
    message_text(message, " cycles a call on ", "Table", table);
    if (formula->simplified)
        message_words(message, " (simplified)");
    if (formula->unknown_count && worth_showing) {
        message_decimal(message, "; ", "Cycles", cycles);
        bc_list_values(formula, message->values);
        message_text(message, " with ", "Values", message->values);
    }
}

/* llvm-remarkutil adds up integers only. */
MESSAGE_INLINE void add_millicycles(struct message *message, const char *key, double cycles,
                                    unsigned outputs)
{
    if (!(outputs & REMARKS_SAVED))
        return;
    message_hide_rest(message);
    message_integer(message, "; millicycles a call: ", key,
                    (uint64_t)fmin(round(cycles * 1000), (double)INT64_MAX));
}

static void add_bottleneck(struct message *message, const bc_cost *limit)
{
    const char *bound = bc_bound_name(limit->bottleneck);
    message_text(message, "; bottleneck: ", "Bottleneck", bound);
    if (limit->cause && *limit->cause && strcmp(limit->cause, bound) != 0)
        message_text(message, ", ", "Cause", limit->cause);
}

/* Lists the first few forms that the table lacks. */
static void name_unknown_forms(const struct costed *costed,
                               char names[MAX_NAMED_FORMS * (BC_FORM_NAME_SIZE + 2)])
{
    const bc_record *record = &costed->function->record;
    char forms[MAX_NAMED_FORMS][BC_FORM_NAME_SIZE];
    size_t count =
        bc_unknown_forms(costed->table, record->code, record->code_size, forms, MAX_NAMED_FORMS);
    names[0] = '\0';
    for (size_t i = 0; i < count; i++)
        names = stpcpy(stpcpy(names, i ? "; " : ""), forms[i]);
}

static void add_branch_basis(struct message *message, const struct costed *costed)
{
    if (costed->cost.mispredict_cycles > 0 &&
        bc_is_worth_showing(costed->cost.mispredict_cycles, costed->cost.assumed))
        message_decimal(message, "; cycles lost to mispredictions: ", "MispredictCycles",
                        costed->cost.mispredict_cycles);
    static const char *const words[] = {
        [BC_PROFILE_NONE] = "; branches assumed predicted",
        [BC_PROFILE_APPLIED] = "",
        [BC_PROFILE_STALE] = "; stale profile ignored; branches assumed predicted",
        [BC_PROFILE_ABSENT] = "; not in the profile; branches assumed predicted",
    };
    bc_profile_state state = costed->function->record.profile_state;
    if (state == BC_PROFILE_NONE && costed->cost.mispredict_cycles > 0)
        message_words(message, "; branches not marked unpredictable assumed predicted");
    else
        message_words(message, words[state]);
}

static void remark_on_total(const struct costed *costed, unsigned outputs)
{
    const struct collected *function = costed->function;
    const bc_function_cost *cost = &costed->cost;
    struct message message;
    message_begin(&message, "FunctionCost", function_place(function->function));
    message_text(&message, "", "Symbol", function->record.name);
    bc_formula_text formula;
    bc_formula_to_text(BC_TEXT_BRIEF, cost->pool, &costed->options, cost->formula, &formula);
    add_cycles(&message, &formula, cost->cycles, cost->assumed, table_label(costed));
    const bc_cost *limit = bc_function_limit(cost);
    message_text(&message, "; bottleneck: ", "Bottleneck",
                 bc_bound_name(limit ? limit->bottleneck : BC_BOUND_FRONT_END));
    if (cost->assumed)
        message_integer(&message, "; loop bounds assumed to be ", "AssumedTrips",
                        costed->options.trips);
    if (function->record.profiled)
        message_integer(&message, "; calls in the profile: ", "Calls", function->record.calls);
    if (cost->callee_count)
        message_words(&message, "; callees not counted");
    add_branch_basis(&message, costed);

    char forms[MAX_NAMED_FORMS * (BC_FORM_NAME_SIZE + 2)];
    if (cost->unknown) {
        name_unknown_forms(costed, forms);
        message_integer(&message, "; instructions that the table lacks: ", "Unknown",
                        cost->unknown);
        message_text(&message, ", such as ", "Forms", forms);
    }
    if (function->assembly & ASSEMBLY_UNSEEN)
        message_words(&message,
                      "; inline assembly not counted where it uses .byte or the like, or bypasses "
                      "the integrated assembler");
    if (function->assembly & ASSEMBLY_BRANCHES)
        message_words(&message, "; a branch in inline assembly could not be followed");
    save_unshown(&message, "; cycles as assumed: ", "Cycles", cost->cycles, cost->assumed);
    /* A report needs the bound for the callees' loops too. */
    if (!cost->assumed && cost->callee_count && costed->options.trips != BC_DEFAULT_TRIPS) {
        message_hide_rest(&message);
        message_integer(&message, "; callees' loop bounds assumed to be ", "AssumedTrips",
                        costed->options.trips);
    }
    add_millicycles(&message, "Millicycles", cost->cycles, outputs);
    send(costed, &message, 1, outputs);
}

/* It has no location, which keeps it out of opt-viewer's pages. */
static void save_record(const struct costed *costed)
{
    const char *text;
    size_t size;
    bc_status status = bc_record_write(&costed->function->record, &text, &size);
    if (status != BC_OK) {
        remark_not_costed(costed->function->function, bc_status_text(status));
        return;
    }
    struct message message;
    message_begin(&message, "FunctionRecord", (struct place){0});
    message_hide_rest(&message);
    message_text(&message, "", "Record", text);
    send(costed, &message, 1, REMARKS_SAVED);
}

/* The branch that closes a loop carries the line of its `for` or `while`. */
static struct place loop_place(const struct costed *costed, const bc_loop_cost *loop)
{
    const struct origin *origins = costed->function->origins;
    for (uint32_t i = loop->path_length; i-- > 0;)
        if (origins[loop->path[i]].branch.line)
            return origins[loop->path[i]].branch;
    return place_in(costed, origins[loop->header].start);
}

static void add_trips(struct message *message, const bc_loop_cost *loop,
                      const bc_formula_text *trips, bool assumed)
{
    if (trips->unknown_count)
        message_text(message, "; ", "TripsFormula", trips->text);
    if (!trips->unknown_count || bc_is_worth_showing(loop->trips, assumed))
        message_decimal(message, trips->unknown_count ? " = " : "; ", "Trips", loop->trips);
    message_text(message, " trips, ", "Basis", bc_trips_name(loop->basis));
    if (bc_is_worth_showing(loop->cycles, assumed)) {
        message_decimal(message, "; ", "CallCycles", loop->cycles);
        message_words(message, " cycles a call");
    }
}

static void remark_on_loop(const struct costed *costed, const bc_loop_cost *loop, unsigned outputs)
{
    bool assumed = costed->cost.assumed;
    double cycles = loop->cycles_per_source_iteration;
    struct message message;
    message_begin(&message, "LoopCost", loop_place(costed, loop));
    message_integer(&message, "loop at bb.", "Block",
                    costed->function->origins[loop->header].number);
    if (bc_is_worth_showing(cycles, assumed)) {
        message_decimal(&message, ": ", "Cycles", cycles);
        message_words(&message, " cycles a source iteration");
    }
    message_text(&message, " on ", "Table", table_label(costed));
    if (loop->width != 1)
        message_decimal(&message, "; source iterations a trip: ", "Width", loop->width);
    bc_formula_text trips;
    bc_formula_to_text(BC_TEXT_BRIEF, costed->cost.pool, &costed->options, loop->trip_count,
                       &trips);
    if (loop->entries > 0)
        add_trips(&message, loop, &trips, assumed);
    else
        message_words(&message, "; not entered");
    if (bc_loop_assumption(loop))
        message_text(&message, "; assuming ", "Assumes", bc_loop_assumption(loop));
    add_bottleneck(&message, &loop->cost);
    save_unshown(&message, "; cycles a source iteration: ", "Cycles", cycles, assumed);
    if (trips.unknown_count)
        save_unshown(&message, "; trips: ", "Trips", loop->trips, assumed);
    save_unshown(&message, "; cycles a call: ", "CallCycles", loop->cycles, assumed);
    send(costed, &message, costed->cost.blocks[loop->header].frequency, outputs);
}

static void remark_on_block(const struct costed *costed, uint32_t index, unsigned outputs)
{
    const bc_block_cost *block = &costed->cost.blocks[index];
    const struct origin *origin = &costed->function->origins[index];
    double cycles = block->frequency > 0 ? block->cycles / block->frequency : block->cost.cycles;
    struct message message;
    message_begin(&message, "BlockCost", place_in(costed, origin->start));
    message_integer(&message, "bb.", "Block", origin->number);
    message_decimal(&message, ": ", "Cycles", cycles);
    message_text(&message, " cycles on ", "Table", table_label(costed));
    if (bc_is_worth_showing(block->frequency, costed->cost.assumed))
        message_decimal(&message, "; runs a call: ", "Frequency", block->frequency);
    add_bottleneck(&message, costed->limits[index]);
    save_unshown(&message, "; runs a call: ", "Frequency", block->frequency, costed->cost.assumed);
    add_millicycles(&message, "BlockMillicycles", block->cycles, outputs);
    send(costed, &message, block->frequency, outputs);
}

static void remark_on_blocks(const struct costed *costed, unsigned outputs)
{
    uint32_t count = costed->cost.block_count;
    struct ranked *blocks = allocate(count, sizeof *blocks);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = (struct ranked){costed->cost.blocks[i].cycles, i};
    rank_blocks(costed->settings, blocks, count);
    for (uint32_t i = 0; i < count && i < costed->settings->hottest; i++)
        remark_on_block(costed, blocks[i].block, outputs);
    free(blocks);
}

static void remark_on_branch(const struct costed *costed, uint32_t index, unsigned outputs)
{
    const bc_block_cost *block = &costed->cost.blocks[index];
    if (block->frequency == 0 || block->mispredicts < hard_branch_rate * block->frequency)
        return;
    const struct origin *origin = &costed->function->origins[index];
    struct message message;
    message_begin(&message, "HardBranch",
                  place_in(costed, origin->branch.line ? origin->branch : origin->start));
    message_integer(&message, "branch mispredicts ", "Percent",
                    (uint64_t)lround(100 * block->mispredicts / block->frequency));
    message_words(&message, "% of the time");
    double cycles = block->mispredicts * bc_table_describe(costed->table)->mispredict_penalty;
    if (bc_is_worth_showing(cycles, costed->cost.assumed)) {
        message_decimal(&message, ": ", "Cycles", cycles);
        message_words(&message, " cycles a call");
    }
    message_text(&message, " on ", "Table", table_label(costed));
    save_unshown(&message, "; cycles a call: ", "Cycles", cycles, costed->cost.assumed);
    send(costed, &message, block->frequency, outputs);
}

static void remark_on_stale_profile(const struct costed *costed, unsigned outputs)
{
    struct message message;
    message_begin(&message, "StaleProfile", function_place(costed->function->function));
    message_text(&message, "", "Symbol", costed->function->record.name);
    message_words(&message, " has changed since the branch profile was made");
    send(costed, &message, 1, outputs);
}

void remark_on_function(const struct costed *costed, unsigned outputs)
{
    if (!outputs)
        return;
    remark_on_total(costed, outputs);
    if (costed->function->record.profile_state == BC_PROFILE_STALE)
        remark_on_stale_profile(costed, outputs);
    if (outputs & REMARKS_SAVED)
        save_record(costed);
    for (uint32_t i = 0; i < costed->cost.loop_count; i++)
        remark_on_loop(costed, &costed->cost.loops[i], outputs);
    for (uint32_t i = 0; i < costed->cost.block_count; i++)
        remark_on_branch(costed, i, outputs);
    remark_on_blocks(costed, outputs);
}

void remark_on_callees(const struct total *total, unsigned outputs)
{
    const bc_inclusive_cost *cost = total->inclusive;
    if (!outputs || !total->counts_callees)
        return;
    struct message message;
    message_begin(&message, "InclusiveCost", function_place(total->function));
    message_text(&message, "", "Symbol", function_name(total->function));
    message_words(&message, " with its callees");
    bc_formula_text formula;
    bc_formula_to_text(BC_TEXT_BRIEF, total->pool, total->options, cost->formula, &formula);
    add_cycles(&message, &formula, cost->cycles, cost->assumed, total->table);
    if (cost->partial)
        message_words(&message, "; some callees are not counted in full");
    if (cost->borrowed_from)
        message_text(&message, "; library routines' costs borrowed from ", "BorrowedFrom",
                     cost->borrowed_from);
    save_unshown(&message, "; cycles as assumed: ", "Cycles", cost->cycles, cost->assumed);
    message.remark.hotness = total->calls;
    message_send(&message, total->function, outputs);
}

void remark_on_undecodable(const struct costed *costed)
{
    LLVMValueRef function = costed->function->function;
    remark_not_costed(function, "it has bytes that cannot be decoded as instructions");
    if (glue_remark_outputs(LLVMGetTypeContext(LLVMTypeOf(function))) & REMARKS_SAVED)
        save_record(costed);
}

void remark_not_costed(LLVMValueRef function, const char *reason)
{
    notice_warning("%s was not costed: %s", function_name(function), reason);
    if (!(glue_remark_outputs(LLVMGetTypeContext(LLVMTypeOf(function))) & REMARKS_SAVED))
        return;
    struct message message;
    message_begin(&message, "NotCosted", function_place(function));
    message_text(&message, "not costed: ", "Reason", reason);
    message_send(&message, function, REMARKS_SAVED);
}
