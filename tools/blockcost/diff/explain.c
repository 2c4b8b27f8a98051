/* Finds the region that accounts for most of a change, and its counterpart on the other side. */
#include "blockcost/diff/explain.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Calls `visit` for each form that either region has. */
static void each_form(const region *base, const region *head,
                      void (*visit)(void *context, form_change), void *context)
{
    for (size_t i = 0, j = 0; i < base->form_count || j < head->form_count;) {
        int order = (i == base->form_count) - (j == head->form_count);
        if (!order)
            order = strcmp(base->forms[i].form, head->forms[j].form);
        form_change change = {order <= 0 ? base->forms[i].form : head->forms[j].form, {0, 0}};
        if (order <= 0)
            change.counts[BASE] = base->forms[i++].count;
        if (order >= 0)
            change.counts[HEAD] = head->forms[j++].count;
        visit(context, change);
    }
}

static void add_overlap(void *context, form_change change)
{
    double *sums = context;
    sums[0] += fmin(change.counts[BASE], change.counts[HEAD]);
    sums[1] += fmax(change.counts[BASE], change.counts[HEAD]);
}

/* The share of instructions that two regions have in common. */
static double overlap(const region *first, const region *second)
{
    double sums[2] = {0, 0};
    each_form(first, second, add_overlap, sums);
    return sums[1] ? sums[0] / sums[1] : 0;
}

static double likeness(const region *first, const region *second, double total)
{
    bool same_line =
        first->line_in_function >= 0 && first->line_in_function == second->line_in_function;
    double shared = overlap(first, second);
    bool unchanged = shared == 1 && fabs(first->cycles - second->cycles) <= 0.02 * first->cycles;
    /* A vector loop's scalar remainder looks more like the old loop than the vector loop does. */
    double work[2] = {first->entries * first->trips * first->width,
                      second->entries * second->trips * second->width};
    bool same_work = fmax(work[0], work[1]) <= 4 * fmin(work[0], work[1]);
    return 8 * unchanged + 4 * (first->is_loop == second->is_loop) + 2 * same_work + same_line +
           shared + fmin(first->cycles, second->cycles) / total;
}

enum { MOST_REGIONS = 24 };

/* Pairs the likest regions first. `partners` has an entry for each of `dearer`'s. */
static void pair_regions(const region_list *dearer, const region_list *cheaper, double total,
                         region *partners[MOST_REGIONS])
{
    double scores[MOST_REGIONS][MOST_REGIONS] = {0};
    bool taken[MOST_REGIONS] = {0};
    for (size_t i = 0; i < dearer->count && i < MOST_REGIONS; i++)
        for (size_t j = 0; j < cheaper->count && j < MOST_REGIONS; j++)
            scores[i][j] = likeness(&dearer->regions[i], &cheaper->regions[j], total);
    for (;;) {
        double best = 0;
        size_t row = 0;
        size_t column = 0;
        for (size_t i = 0; i < MOST_REGIONS; i++)
            for (size_t j = 0; j < MOST_REGIONS && !partners[i]; j++)
                if (!taken[j] && scores[i][j] > best) {
                    best = scores[i][j];
                    row = i;
                    column = j;
                }
        if (!(best > 0))
            return;
        partners[row] = &cheaper->regions[column];
        taken[column] = true;
    }
}

/* Moves the region that grew most on the dearer side, and its partner, into the explanation. */
static void choose_regions(explanation *why, region_list lists[2], int dearer, double total)
{
    region *partners[MOST_REGIONS] = {0};
    pair_regions(&lists[dearer], &lists[!dearer], total, partners);
    region *chosen[2] = {0};
    double most = -INFINITY;
    for (size_t i = 0; i < lists[dearer].count && i < MOST_REGIONS; i++) {
        region *part = &lists[dearer].regions[i];
        double growth = part->cycles - (partners[i] ? partners[i]->cycles : 0);
        if (growth > most) {
            most = growth;
            chosen[dearer] = part;
            chosen[!dearer] = partners[i];
        }
    }
    for (int side = BASE; side <= HEAD; side++)
        if (chosen[side]) {
            why->regions[side] = *chosen[side];
            *chosen[side] = (region){0};
        }
}

static void keep_if_changed(void *context, form_change change)
{
    explanation *why = context;
    if (change.counts[BASE] != change.counts[HEAD])
        why->forms[why->form_count++] = change;
}

static int compare_changes(const void *left, const void *right)
{
    const form_change *first = left;
    const form_change *second = right;
    long long order = llabs((long long)second->counts[HEAD] - second->counts[BASE]) -
                      llabs((long long)first->counts[HEAD] - first->counts[BASE]);
    if (order)
        return order < 0 ? -1 : 1;
    return strcmp(first->form, second->form);
}

static char **name_callees(const side_total *total)
{
    char **names = (char **)allocate(total->part_count, sizeof *names);
    size_t count = 0;
    for (size_t i = 1; i < total->part_count; i++) {
        size_t first = 1;
        while (total->parts[first].function != total->parts[i].function)
            first++;
        if (first == i)
            names[count++] = readable_name(total->parts[i].function->symbol);
    }
    return names;
}

explanation *explain_change(const diff_context *context, const balance *weighed)
{
    explanation *why = allocate(1, sizeof *why);
    region_list lists[2];
    for (int side = BASE; side <= HEAD; side++) {
        lists[side] = find_regions(context, &weighed->sides[side]);
        why->callees[side] = name_callees(&weighed->sides[side]);
    }
    int dearer = weighed->sides[HEAD].cycles >= weighed->sides[BASE].cycles;
    choose_regions(why, lists, dearer, weighed->sides[dearer].cycles);
    for (int side = BASE; side <= HEAD; side++) {
        for (size_t i = 0; i < lists[side].count; i++)
            region_free(&lists[side].regions[i]);
        free(lists[side].regions);
    }
    why->forms = allocate(why->regions[BASE].form_count + why->regions[HEAD].form_count,
                          sizeof(form_change));
    each_form(&why->regions[BASE], &why->regions[HEAD], keep_if_changed, why);
    qsort(why->forms, why->form_count, sizeof(form_change), compare_changes);
    return why;
}

void explanation_free(explanation *why)
{
    if (!why)
        return;
    for (int side = BASE; side <= HEAD; side++) {
        region_free(&why->regions[side]);
        for (char **name = why->callees[side]; *name; name++)
            free(*name);
        free((void *)why->callees[side]);
    }
    free(why->forms);
    free(why);
}
