/* Compares two builds of a function on equal terms, whatever was inlined. */
#include "blockcost/diff/balance.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VISITS = 3 };

/* Calls per call, below which a difference is that of a path that never runs. */
static const double least_frequency = 1e-3;

/* Both sides' calls to one callee that are not yet counted. */
typedef struct account {
    uint64_t identity;
    const char *symbol;
    diff_function *callees[2];
    double frequencies[2], sites[2];
    int visits;
} account;

typedef struct ledger {
    account *accounts; /* by identity */
    size_t count;
    diff_function *const *pair;
} ledger;

static void post(ledger *book, int side, const function_summary *summary, double frequency,
                 double sites)
{
    if (!summary->call_count)
        return;
    account *merged = allocate(book->count + summary->call_count, sizeof *merged);
    size_t count = 0;
    size_t old = 0;
    for (size_t i = 0; i < summary->call_count; i++) {
        const call_total *call = &summary->calls[i];
        while (old < book->count && book->accounts[old].identity <= call->identity)
            merged[count++] = book->accounts[old++];
        if (!count || merged[count - 1].identity != call->identity)
            merged[count++] = (account){.identity = call->identity, .symbol = call->symbol};
        account *entry = &merged[count - 1];
        entry->callees[side] = call->callee;
        entry->frequencies[side] += frequency * call->frequency;
        entry->sites[side] += sites * call->sites;
    }
    while (old < book->count)
        merged[count++] = book->accounts[old++];
    free(book->accounts);
    book->accounts = merged;
    book->count = count;
}

static int busier_side(const account *entry)
{
    return entry->frequencies[HEAD] > entry->frequencies[BASE];
}

static bool is_whole(double frequency)
{
    return frequency > 0.5 && fabs(frequency - round(frequency)) < 0.02 * frequency;
}

/* The busier side's extra calls, or 0 if both sides make the same calls. Frequencies are estimates
 * that move with the layout, and compilers copy and merge call sites. So where both sides call, it
 * takes more sites, and either room for an inlined copy or frequencies that are no guess. */
static double excess_of(const ledger *book, const account *entry)
{
    int side = busier_side(entry);
    double more = entry->frequencies[side];
    double fewer = entry->frequencies[!side];
    if (entry->sites[side] <= entry->sites[!side] || more <= fewer * 1.01)
        return 0;
    const diff_function *callee = entry->callees[side];
    bool inlined = callee && book->pair[!side]->size > book->pair[side]->size + callee->size / 4;
    return !entry->sites[!side] || inlined || (is_whole(more) && is_whole(fewer)) ? more - fewer
                                                                                  : 0;
}

/* The account to settle next. A callee that exists on one side alone was surely inlined, and
 * counting it first lets its own calls cancel the other side's. */
static account *next_account(const ledger *book)
{
    account *best = NULL;
    int best_rank = 0;
    for (size_t i = 0; i < book->count; i++) {
        account *entry = &book->accounts[i];
        int side = busier_side(entry);
        const diff_function *callee = entry->callees[side];
        if (!callee || callee == book->pair[side] || entry->visits == MOST_VISITS ||
            !excess_of(book, entry))
            continue;
        int rank = 1 + 4 * !callee->partner + 2 * !entry->visits + (side == BASE);
        if (rank > best_rank ||
            (rank == best_rank && excess_of(book, entry) > excess_of(book, best))) {
            best = entry;
            best_rank = rank;
        }
    }
    return best;
}

static bool other_side_calls_a_loop(const diff_context *context, const ledger *book, int side,
                                    conditions under)
{
    for (size_t i = 0; i < book->count; i++) {
        const account *entry = &book->accounts[i];
        if (busier_side(entry) != side && entry->callees[!side] &&
            excess_of(book, entry) > least_frequency &&
            summary_of(context, entry->callees[!side], under)->assumed)
            return true;
    }
    return false;
}

static void count_part(const diff_context *context, ledger *book, balance *result,
                       counted_part part, double sites)
{
    const function_summary *summary = summary_of(context, part.function, part.under);
    side_total *total = &result->sides[part.function->side];
    total->parts[total->part_count++] = part;
    total->cycles += part.frequency * summary->cycles;
    total->loop_counts += sqrt(part.frequency) * summary->loop_counts;
    result->assumed |= summary->assumed;
    post(book, part.function->side, summary, part.frequency, sites);
}

static void settle(const diff_context *context, ledger *book, account *entry, balance *result)
{
    int side = busier_side(entry);
    const counted_part *caller = &result->sides[side].parts[0];
    counted_part part = {entry->callees[side], excess_of(book, entry), caller->under};
    double sites = entry->sites[side] - entry->sites[!side];
    entry->frequencies[side] = entry->frequencies[!side];
    entry->sites[side] = entry->sites[!side];
    entry->visits++;
    /* Inlining may have shown the compiler a bound that is unknown in the callee alone. */
    if (summary_of(context, part.function, part.under)->assumed &&
        result->sides[!side].part_count == 1 &&
        !other_side_calls_a_loop(context, book, side, part.under)) {
        uint32_t bound =
            bound_passed(context, caller->function, result->sides[!side].parts[0].function,
                         part.function->symbol, part.under);
        part.under.trips = bound ? bound : part.under.trips;
    }
    count_part(context, book, result, part, sites > 1 ? sites : 1);
}

void weigh(const diff_context *context, diff_function *const pair[2], conditions under,
           balance *result)
{
    ledger book = {.pair = pair};
    result->assumed = false;
    for (int side = BASE; side <= HEAD; side++) {
        side_total *total = &result->sides[side];
        total->cycles = total->loop_counts = 0;
        total->part_count = 0;
        total->uncounted = NULL;
        count_part(context, &book, result, (counted_part){pair[side], 1, under}, 1);
    }
    account *entry;
    while ((entry = next_account(&book)) &&
           result->sides[busier_side(entry)].part_count < MOST_PARTS)
        settle(context, &book, entry, result);
    double most[2] = {least_frequency, least_frequency};
    for (size_t i = 0; i < book.count; i++) {
        entry = &book.accounts[i];
        int side = busier_side(entry);
        if (excess_of(&book, entry) > most[side]) {
            most[side] = excess_of(&book, entry);
            result->sides[side].uncounted = entry->symbol;
        }
    }
    free(book.accounts);
}
