/* Prints a block's explanation. */
#include "blockcost/explain/render.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cycles too few to be worth a reader's time. */
static const float visible = 0.025F;

typedef struct listing {
    char **lines;
    int width, form_width;
} listing;

static int wider(int width, const char *text)
{
    int length = (int)strlen(text);
    return length > width ? length : width;
}

static listing list_instructions(const explanation *e, assembly_syntax syntax)
{
    listing list = {(char **)allocate(e->count, sizeof(char *)), wider(0, "instruction"),
                    wider(0, "form")};
    for (size_t i = 0, offset = 0; i < e->count; offset += e->instructions[i++].length) {
        char text[DISASSEMBLY_SIZE];
        disassemble(e->code + offset, e->instructions[i].length, offset, syntax, text);
        list.lines[i] = allocated(strdup(text));
        list.width = wider(list.width, text);
        list.form_width = wider(list.form_width, e->steps[i].form);
    }
    return list;
}

static void print_bounds(const bc_cost *cost)
{
    printf("%.2f cycles an iteration, bound by %s: %s\n", cost->cycles,
           bc_bound_name(cost->bottleneck), cost->cause);
    printf("Instructions %u, micro-ops %.1f, latency of one pass %.2f\n\nBounds\n",
           cost->instructions, cost->micro_ops, cost->latency);
    for (bc_bound bound = 0; bound < BC_BOUND_COUNT; bound++)
        printf("  %-11s %7.2f%s\n", bc_bound_name(bound), cost->bounds[bound],
               bound == cost->bottleneck ? "  <- bottleneck" : "");
    float correction = cost->cycles - cost->bounds[cost->bottleneck];
    if (fabsf(correction) >= visible)
        printf("  %-11s %+7.2f  (trained, for how the bounds interact)\n", "correction",
               correction);
}

static void print_resources(const bc_table *table, const float *cycles)
{
    const char *separator = "", *name;
    for (size_t r = 0; r < BC_MAX_RESOURCES && (name = bc_resource_name(table, r)); r++) {
        if (*name && cycles[r] >= visible) {
            printf("%s%s %.2f", separator, name, cycles[r]);
            separator = ", ";
        }
    }
    if (!*separator)
        putchar('-');
}

static void print_steps(const explanation *e, const listing *list)
{
    float totals[BC_MAX_RESOURCES] = {0};
    printf("\n%5s  %-*s  %-*s %5s %7s  resources, in cycles\n", "#", list->width, "instruction",
           list->form_width, "form", "uops", "latency");
    for (size_t i = 0; i < e->count; i++) {
        const bc_step *step = &e->steps[i];
        printf("%c%4zu  %-*s  %-*s %5.1f %7.2f  ", step->critical ? '*' : ' ', i + 1, list->width,
               list->lines[i], list->form_width, step->form, step->micro_ops, step->latency);
        print_resources(e->table, step->resources);
        if (*step->note)
            printf("  (%s)", step->note);
        putchar('\n');
        for (size_t r = 0; r < BC_MAX_RESOURCES; r++)
            totals[r] += step->resources[r];
    }
    fputs("\nResources in all: ", stdout);
    print_resources(e->table, totals);
    putchar('\n');
}

static void print_chain(const explanation *e, const listing *list)
{
    bool any = false;
    for (size_t i = 0; i < e->count; i++) {
        const bc_step *step = &e->steps[i];
        if (!step->critical)
            continue;
        if (!any)
            printf("\nCritical chain (*), %.2f cycles an iteration\n",
                   e->cost.bounds[BC_BOUND_RECURRENCE]);
        any = true;
        printf("%5zu  %-*s  %+6.2f%s\n", i + 1, list->width, list->lines[i], step->chain_cycles,
               step->from_memory ? "  through memory" : "");
    }
    if (!any)
        puts("\nCritical chain: none, as no iteration waits for an earlier one");
}

static void print_linear(const explanation *e, const listing *list)
{
    printf("%.2f cycles an iteration, the sum of one weight an instruction\n", e->cost.cycles);
    printf("\n%5s  %-*s  %-*s %7s\n", "#", list->width, "instruction", list->form_width, "form",
           "weight");
    for (size_t i = 0; i < e->count; i++)
        printf("%5zu  %-*s  %-*s %7.2f\n", i + 1, list->width, list->lines[i], list->form_width,
               e->steps[i].form, e->steps[i].linear);
}

static void print_caveats(const explanation *e)
{
    if (e->cost.unknown) {
        printf("\nUnknown to this table, and costed as similar instructions: %u\n",
               e->cost.unknown);
        for (size_t i = 0; i < e->count; i++)
            if (e->steps[i].unknown)
                printf("%5zu  %s\n", i + 1, e->steps[i].form);
    }
    if (e->cost.calls)
        puts("\nA call costs only its own cycles: the callee is not counted.");
}

void render_explanation(const explanation *e, assembly_syntax syntax)
{
    listing list = list_instructions(e, syntax);
    const char *table = bc_table_describe(e->table)->label;
    if (e->options.model == BC_MODEL_LINEAR) {
        printf("Table %s, linear model\n", table);
        print_linear(e, &list);
    } else {
        printf("Table %s, %s mode\n", table, bc_mode_name(e->cost.mode));
        print_bounds(&e->cost);
        print_steps(e, &list);
        print_chain(e, &list);
    }
    print_caveats(e);
    for (size_t i = 0; i < e->count; i++)
        free(list.lines[i]);
    free((void *)list.lines);
}
