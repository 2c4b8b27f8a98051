/* The sentences that the text, Markdown and GitHub formats share. */
#include "blockcost/diff/wording.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FORMS = 8, MOST_CALLEES = 4 };

const char *const verdict_names[VERDICT_COUNT] = {
    "slower",        "over budget", "not comparable", "slower when short", "faster",
    "within limits", "added",       "removed",        "ignored",           "unchanged",
};

typedef struct sentence {
    FILE *out;
    char *text;
    size_t size;
} sentence;

static FILE *begin(sentence *words)
{
    return words->out = allocated(open_memstream(&words->text, &words->size));
}

static char *finish(sentence *words)
{
    return allocated(fclose(words->out) ? NULL : words->text);
}

static void put_cycles(FILE *out, double cycles)
{
    fprintf(out, cycles < 1e9 ? "%.2f" : "%.3e", cycles);
}

static void put_change(FILE *out, const double cycles[2])
{
    put_cycles(out, cycles[BASE]);
    fputs(" -> ", out);
    put_cycles(out, cycles[HEAD]);
    fputs(" cycles", out);
    if (cycles[BASE] > 0)
        fprintf(out, " (%+.1f%%)", 100 * (cycles[HEAD] / cycles[BASE] - 1));
}

char *word_amount(const change *item)
{
    sentence words;
    FILE *out = begin(&words);
    if (!item->functions[BASE] || !item->functions[HEAD]) {
        put_cycles(out, item->cycles[item->functions[HEAD] ? HEAD : BASE]);
        fputs(" cycles", out);
    } else if (item->verdict == SLOWER_WHEN_SHORT) {
        put_change(out, item->short_cycles);
        fprintf(out, " at %d trips", SHORT_TRIPS);
    } else {
        put_change(out, item->cycles);
    }
    if (item->budget)
        fprintf(out, ", budget %g%s", item->budget->value, item->budget->percent ? "%" : "");
    return finish(&words);
}

static void put_place(FILE *out, const explanation *why)
{
    const region *part = &why->regions[why->regions[HEAD].line ? HEAD : BASE];
    if (part->line)
        fprintf(out, " at %s:%u", part->file, part->line);
}

static void put_loop_pair(FILE *out, const explanation *why)
{
    const region *base = &why->regions[BASE];
    const region *head = &why->regions[HEAD];
    fputs("loop", out);
    put_place(out, why);
    fprintf(out, ": %.2f -> %.2f cycles per source iteration\n", base->cycles_per_source_iteration,
            head->cycles_per_source_iteration);
    double before = base->trips * base->width;
    double after = head->trips * head->width;
    if (fabs(after - before) > 0.1 * before)
        fprintf(out, "source iterations: %.0f (%s) -> %.0f (%s)\n", before,
                bc_trips_name(base->basis), after, bc_trips_name(head->basis));
    double entries[2] = {base->entries, head->entries};
    if (fabs(entries[HEAD] - entries[BASE]) > 0.1 * entries[BASE])
        fprintf(out, "entries per call: %.3g -> %.3g\n", entries[BASE], entries[HEAD]);
}

static void put_region(FILE *out, const explanation *why)
{
    const region *base = &why->regions[BASE];
    const region *head = &why->regions[HEAD];
    if (base->is_loop && head->is_loop) {
        put_loop_pair(out, why);
    } else if (base->is_loop || head->is_loop) {
        const region *loop = head->is_loop ? head : base;
        fputs(head->is_loop ? "new loop" : "loop gone", out);
        if (loop->line)
            fprintf(out, " at %s:%u", loop->file, loop->line);
        fprintf(out, ": %.0f trips (%s), %.2f cycles per source iteration\n", loop->trips,
                bc_trips_name(loop->basis), loop->cycles_per_source_iteration);
    } else {
        fprintf(out, "outside loops: %.2f -> %.2f cycles\n", base->cycles, head->cycles);
    }
}

static void put_bottleneck(FILE *out, const region *part)
{
    fprintf(out, *part->cause ? "%s (%s)" : "%s", part->bottleneck, part->cause);
}

static void put_bottlenecks(FILE *out, const region *base, const region *head)
{
    bool before = base->file && *base->bottleneck;
    bool after = head->file && *head->bottleneck;
    if (!before && !after)
        return;
    fputs("bottleneck: ", out);
    put_bottleneck(out, before ? base : head);
    if (before && after && !strcmp(base->bottleneck, head->bottleneck) &&
        !strcmp(base->cause, head->cause)) {
        fputs(", as before", out);
    } else if (before && after) {
        fputs(" -> ", out);
        put_bottleneck(out, head);
    }
    fputc('\n', out);
}

static void put_decisions(FILE *out, const region *base, const region *head)
{
    int count = 0;
    for (int kind = 0; kind < DECISION_COUNT; kind++) {
        uint32_t values[2] = {base->decisions[kind], head->decisions[kind]};
        if (values[BASE] == values[HEAD])
            continue;
        fprintf(out, "%s%s", count++ ? "; " : "decisions: ", decision_names[kind]);
        for (int side = BASE; side <= HEAD; side++) {
            fputs(side == BASE ? " " : " -> ", out);
            if (kind == VECTOR_BITS && !values[side])
                fputs("scalar", out);
            else
                fprintf(out, kind == VECTOR_BITS ? "%u bits" : "%u", values[side]);
        }
    }
    if (base->is_loop && head->is_loop && base->width != head->width)
        fprintf(out, "%ssource iterations per trip %g -> %g",
                count++ ? "; " : "decisions: ", base->width, head->width);
    if (count)
        fputc('\n', out);
    if (base->mispredict_cycles != head->mispredict_cycles)
        fprintf(out, "mispredictions: %.2f -> %.2f cycles\n", base->mispredict_cycles,
                head->mispredict_cycles);
}

/* The instructions that only `side` has. */
static void put_forms(FILE *out, const explanation *why, int side)
{
    size_t count = 0;
    for (size_t i = 0; i < why->form_count; i++) {
        const form_change *form = &why->forms[i];
        if (form->counts[side] < form->counts[!side] || count++ >= MOST_FORMS)
            continue;
        if (count == 1)
            fputs(side == HEAD ? "instructions added: " : "instructions removed: ", out);
        fprintf(out, "%s%u %s", count > 1 ? "; " : "", form->counts[side] - form->counts[!side],
                form->form);
    }
    if (count > MOST_FORMS)
        fprintf(out, "; %zu more forms", count - MOST_FORMS);
    if (count)
        fputc('\n', out);
}

static void put_callees(FILE *out, char *const *names, int side)
{
    if (!*names)
        return;
    fprintf(out, "the %s cost includes calls that only it makes:", side == BASE ? "old" : "new");
    size_t count = 0;
    for (; names[count]; count++)
        if (count < MOST_CALLEES)
            fprintf(out, "%s %s", count ? "," : "", names[count]);
    if (count > MOST_CALLEES)
        fprintf(out, " and %zu more", count - MOST_CALLEES);
    fputc('\n', out);
}

char *word_reasons(const change *item)
{
    sentence words;
    FILE *out = begin(&words);
    if (item->recounted) {
        fputs("the loops' counts are estimates, and they differ; at the old counts: ", out);
        put_change(out, (double[]){item->cycles[BASE], item->recounted});
        fputc('\n', out);
    } else if ((item->verdict == SLOWER_WHEN_SHORT ? item->short_counts : item->counts) !=
               OWN_COUNTS) {
        fputs("costed at the old loop counts, since the estimates differ\n", out);
    }
    if (item->verdict == NOT_COMPARABLE && item->uncounted) {
        char *name = readable_name(item->uncounted);
        fprintf(out, "the %s code makes more calls %s%s, whose cost is unknown\n",
                item->uncounted_side == BASE ? "old" : "new", *name ? "to " : "through a pointer",
                name);
        free(name);
    }
    const explanation *why = item->why;
    if (why) {
        put_region(out, why);
        put_bottlenecks(out, &why->regions[BASE], &why->regions[HEAD]);
        put_decisions(out, &why->regions[BASE], &why->regions[HEAD]);
        put_forms(out, why, HEAD);
        put_forms(out, why, BASE);
        put_callees(out, why->callees[BASE], BASE);
        put_callees(out, why->callees[HEAD], HEAD);
    }
    if (why && item->verdict == FASTER &&
        item->short_cycles[HEAD] > item->short_cycles[BASE] * 1.05) {
        fprintf(out, "at %d trips: ", SHORT_TRIPS);
        put_change(out, item->short_cycles);
        fputc('\n', out);
    }
    return finish(&words);
}

char *word_summary(const diff_result *result)
{
    sentence words;
    FILE *out = begin(&words);
    size_t failures = failure_count(result);
    if (failures)
        fprintf(out, "%zu regression%s", failures, failures == 1 ? "" : "s");
    else
        fputs("No regression", out);
    fprintf(out, " on %s (threshold %g%%, %u trips)", result->table, result->rules->threshold,
            result->trips);
    for (int kind = 0, count = 0; kind < VERDICT_COUNT; kind++)
        if (result->totals[kind])
            fprintf(out, "%s %zu %s", count++ ? "," : ":", result->totals[kind],
                    verdict_names[kind]);
    fputc('.', out);
    return finish(&words);
}

char *word_notes(const diff_result *result)
{
    sentence words;
    FILE *out = begin(&words);
    if (result->unweighed)
        fprintf(out, "Compared without branch weights or profiles, which only one side has: %zu.\n",
                result->unweighed);
    if (result->unknown)
        fprintf(out, "Changed, and with instructions that the table lacks: %zu.\n",
                result->unknown);
    if (result->unnamed)
        fprintf(out, "New or changed without a symbol, so compared only through callers: %zu.\n",
                result->unnamed);
    return finish(&words);
}
