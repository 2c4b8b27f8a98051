/* Finds the region that accounts for most of a change, and its counterpart on the other side. */
#include "blockcost/diff/explain.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Moves the region that changed most the way the whole did, and its partner, into `why`. */
static void choose_regions(explanation *why, const pairing *paired, counting counts)
{
    double sign = paired->totals[counts] >= paired->base_total ? 1 : -1;
    region *chosen[2] = {0};
    double most = -INFINITY;
    for (int side = BASE; side <= HEAD; side++)
        for (size_t i = 0; i < paired->lists[side].count; i++) {
            region *pair[2];
            pair[side] = &paired->lists[side].regions[i];
            pair[!side] = pair[side]->partner;
            double growth = (pair[HEAD] ? counted_cycles(pair[HEAD], counts) : 0) -
                            (pair[BASE] ? pair[BASE]->cycles : 0);
            if (sign * growth > most) {
                most = sign * growth;
                chosen[BASE] = pair[BASE];
                chosen[HEAD] = pair[HEAD];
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

explanation *explain_change(const diff_context *context, const balance *weighed, counting counts)
{
    explanation *why = allocate(1, sizeof *why);
    for (int side = BASE; side <= HEAD; side++)
        why->callees[side] = name_callees(&weighed->sides[side]);
    pairing paired = pair_regions(context, weighed);
    choose_regions(why, &paired, counts);
    pairing_free(&paired);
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
