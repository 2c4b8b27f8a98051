/* A function's hot loops as text, each under its parent. */
#include "blockcost/report/builds/text_loops.h"

#include "common/memory.h"
#include "formula_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LOOPS = 6,
    LONGEST_TRIPS = 24, /* a loop's formula */
    DEEPEST = 8,
};

/* Of a function's cycles. */
static const double least_loop_share = 0.03;
/* A loop that takes less than this part of its trips' cycles overlaps with the code around it. */
static const double overlapped = 0.9;

typedef struct loop_writer {
    FILE *out;
    int indent;
    const costed_function *function;
    const bc_function_options *options;
} loop_writer;

void write_bottleneck(FILE *out, int indent, const char *bound, const char *cause)
{
    if (*bound)
        fprintf(out, "%*sbottleneck: %s%s%s%s\n", indent, "", bound, *cause ? " (" : "", cause,
                *cause ? ")" : "");
}

static void write_trips(const loop_writer *writer, const bc_loop_cost *loop)
{
    bc_formula_text trips;
    bc_formula_to_text(BC_TEXT_WHOLE, writer->function->cost.pool, writer->options,
                       loop->trip_count, &trips);
    if (trips.unknown_count && strlen(trips.text) <= LONGEST_TRIPS)
        fprintf(writer->out, "%s = ", trips.text);
    if (bc_is_worth_showing(loop->trips, loop->basis == BC_TRIPS_ASSUMED))
        fprintf(writer->out, "%.9g ",
                loop->trips < 100 ? round(loop->trips * 10) / 10 : round(loop->trips));
    else
        fputs("many ", writer->out);
    fprintf(writer->out, "trips (%s)", bc_trips_name(loop->basis));
    if (loop->width != 1)
        fprintf(writer->out, ", %.3g wide", loop->width);
}

/* Whether most of the loop's cycles are outside its inner loops. */
static bool does_own_work(const bc_function_cost *cost, const bc_loop_cost *loop)
{
    double inner = 0;
    for (const bc_loop_cost *other = loop + 1; other < cost->loops + cost->loop_count; other++)
        if (other->parent == (uint32_t)(loop - cost->loops))
            inner += other->cycles;
    return inner <= loop->cycles / 2;
}

static void write_loop(const loop_writer *writer, const bc_loop_cost *loop)
{
    FILE *out = writer->out;
    const bc_function_cost *cost = &writer->function->cost;
    int indent = writer->indent + 2 * (int)((loop->depth < DEEPEST ? loop->depth : DEEPEST) - 1);
    source_place source = loop_place(&writer->function->record, loop);
    if (!strcmp(source.file, function_place(&writer->function->record).file))
        source.file = basename(source.file);
    char *place = place_text(source);
    fprintf(out, "%*sloop at ", indent, "");
    if (*place)
        fputs(place, out);
    else
        fprintf(out, "block %u", loop->header);
    free(place);
    fprintf(out, ", %.0f%%: ", 100 * loop->cycles / cost->cycles);
    /* Otherwise its cycles would only restate the assumed length of its inner loops. */
    bool works = does_own_work(cost, loop);
    if (works || !cost->assumed)
        fprintf(out, "%.2f cycles per source iteration, ", loop->cycles_per_source_iteration);
    write_trips(writer, loop);
    if (loop->cycles < overlapped * loop->entries * loop->trips * loop->cycles_per_iteration)
        fputs(", partly overlapped", out);
    if (bc_loop_assumption(loop))
        fprintf(out, ", assuming %s", bc_loop_assumption(loop));
    fputc('\n', out);
    if (works && loop->cost.instructions)
        write_bottleneck(out, indent + 2, bc_bound_name(loop->cost.bottleneck),
                         loop->cost.cause ? loop->cost.cause : "");
}

static int largest_first(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first < second) - (first > second);
}

/* A loop is shown if it takes more cycles than this. Its parents then do too. */
static double least_shown_cycles(const bc_function_cost *cost)
{
    double least = cost->cycles * least_loop_share;
    if (cost->loop_count <= MOST_LOOPS)
        return least;
    double *cycles = allocate(cost->loop_count, sizeof *cycles);
    for (uint32_t i = 0; i < cost->loop_count; i++)
        cycles[i] = cost->loops[i].cycles;
    qsort(cycles, cost->loop_count, sizeof *cycles, largest_first);
    least = fmax(least, nextafter(cycles[MOST_LOOPS - 1], 0));
    free(cycles);
    return least;
}

int write_loops(FILE *out, int indent, const costed_function *function,
                const bc_function_options *options)
{
    const loop_writer *writer = &(loop_writer){out, indent, function, options};
    const bc_function_cost *cost = &writer->function->cost;
    double least = least_shown_cycles(cost);
    int written = 0;
    /* Depth first, so that each loop stands under its parent. */
    uint32_t parent = BC_NONE;
    for (uint32_t next = 0; written < MOST_LOOPS;) {
        while (next < cost->loop_count &&
               (cost->loops[next].parent != parent || cost->loops[next].cycles <= least))
            next++;
        if (next < cost->loop_count) {
            write_loop(writer, &cost->loops[next]);
            written++;
            parent = next++;
        } else if (parent != BC_NONE) {
            next = parent + 1;
            parent = cost->loops[parent].parent;
        } else {
            break;
        }
    }
    return written;
}
