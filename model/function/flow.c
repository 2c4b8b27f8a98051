/* Solves a profiled function's flow exactly, even where loops have several entries. Only back arcs
 * go backwards, so one sweep suffices, if what returns to a loop's header is then sent round the
 * loop as often as its probabilities say. */
#include "analysis.h"

#include <math.h>

typedef struct solver {
    bc_analysis *analysis;
    double *runs; /* by position: first what has flowed in, and after the sweep the total */
    /* For each loop, the runs of its nodes in one iteration from its header, and how many such
     * iterations follow a return to the header. */
    double **one_round;
    double *rounds;
} solver;

static uint32_t position_of(const bc_analysis *analysis, const bc_arc *arc)
{
    return arc->entry == BC_NONE ? BC_NONE : analysis->nodes[arc->entry].position;
}

/* Passes runs of the node at `position` on to the positions in [begin, end). */
static void pass_on(const solver *solver, uint32_t position, double runs, uint32_t begin,
                    uint32_t end)
{
    const bc_node *node = &solver->analysis->nodes[solver->analysis->order[position]];
    for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++) {
        uint32_t target = position_of(solver->analysis, arc);
        if (target >= begin && target < end)
            solver->runs[target] += runs * arc->probability;
    }
}

/* What the loop's nodes send to its header or, with `leaving`, out of it. */
static double sent(const solver *solver, const bc_loop *loop, bool leaving)
{
    const bc_analysis *analysis = solver->analysis;
    double sum = 0;
    for (uint32_t i = loop->begin; i < loop->end; i++) {
        const bc_node *node = &analysis->nodes[analysis->order[i]];
        for (const bc_arc *arc = node->arcs; arc < node->arcs_end; arc++)
            if (leaving ? !bc_loop_holds(analysis, loop, arc->entry)
                        : position_of(analysis, arc) == loop->begin)
                sum += solver->runs[i] * arc->probability;
    }
    return sum;
}

static void go_round(const solver *solver, uint32_t index, uint32_t end)
{
    const bc_loop *loop = &solver->analysis->loops[index];
    double iterations = sent(solver, loop, false) * solver->rounds[index];
    for (uint32_t i = loop->begin; i < loop->end; i++) {
        double more =
            fmin(BC_HIGHEST_FREQUENCY, iterations * solver->one_round[index][i - loop->begin]);
        solver->runs[i] += more;
        pass_on(solver, i, more, loop->end, end);
    }
}

/* Sends one run through positions [begin, end), and round each loop inside `region`. */
static void sweep(const solver *solver, uint32_t region, uint32_t begin, uint32_t end)
{
    const bc_analysis *analysis = solver->analysis;
    for (uint32_t i = begin; i < end; i++)
        solver->runs[i] = i == begin;
    for (uint32_t i = begin; i < end; i++) {
        pass_on(solver, i, solver->runs[i], i + 1, end);
        for (uint32_t loop = analysis->nodes[analysis->order[i]].loop;
             loop != region && analysis->loops[loop].end == i + 1;
             loop = analysis->loops[loop].parent)
            go_round(solver, loop, end);
    }
}

static void solve_one_round(solver *solver, uint32_t index)
{
    bc_loop *loop = &solver->analysis->loops[index];
    sweep(solver, index, loop->begin, loop->end);
    solver->one_round[index] = bc_take(solver->analysis, loop->end - loop->begin, sizeof(double));
    for (uint32_t i = loop->begin; i < loop->end; i++)
        solver->one_round[index][i - loop->begin] = solver->runs[i];
    /* A loop that the run never saw end keeps the trips that its code suggests. */
    double leaving = sent(solver, loop, true);
    bool ends = leaving > 1 / BC_HIGHEST_FREQUENCY;
    solver->rounds[index] = ends ? 1 / leaving : fmax(0, loop->trips - 1);
    if (ends)
        loop->basis = BC_TRIPS_PROFILED;
}

static double entries_of(const solver *solver, const bc_loop *loop)
{
    const bc_analysis *analysis = solver->analysis;
    double entries = loop->begin == 0;
    const bc_node *header = &analysis->nodes[analysis->order[loop->begin]];
    for (uint32_t i = header->first_in; i != BC_NONE; i = analysis->arcs[i].next_in) {
        const bc_arc *arc = &analysis->arcs[i];
        if (!bc_loop_holds(analysis, loop, arc->from))
            entries += solver->runs[analysis->nodes[arc->from].position] * arc->probability;
    }
    return entries;
}

/* Restates the runs per call as masses and trips. A loop that never ran keeps its own. */
static void restate(const solver *solver)
{
    bc_analysis *analysis = solver->analysis;
    double *iterations = bc_take(analysis, analysis->loop_count, sizeof *iterations);
    for (uint32_t i = 0; i < analysis->loop_count; i++) {
        bc_loop *loop = &analysis->loops[i];
        double around = loop->parent == BC_NONE ? 1 : iterations[loop->parent];
        double entries = entries_of(solver, loop);
        /* An entry in the middle of an outer loop may lead straight into this one. */
        for (uint32_t at = loop->begin; entries == 0 && at < loop->end; at++)
            entries = fmin(around, solver->runs[at]);
        iterations[i] = around > 0 ? fmax(entries, solver->runs[loop->begin]) : 0;
        if (around > 0)
            loop->entry_mass = entries / around;
        if (iterations[i] > 0 && entries > 0)
            loop->trips = fmin(BC_HIGHEST_FREQUENCY, iterations[i] / entries);
    }
    for (uint32_t i = 0; i < analysis->order_count; i++) {
        bc_node *node = &analysis->nodes[analysis->order[i]];
        double per_call = node->loop == BC_NONE ? 1 : iterations[node->loop];
        if (per_call > 0)
            node->mass = fmin(BC_HIGHEST_FREQUENCY, solver->runs[i] / per_call);
    }
}

void bc_solve_profiled_flow(bc_analysis *analysis)
{
    solver solver = {
        .analysis = analysis,
        .runs = bc_take(analysis, analysis->order_count, sizeof(double)),
        .one_round = (double **)bc_take(analysis, analysis->loop_count, sizeof(double *)),
        .rounds = bc_take(analysis, analysis->loop_count, sizeof(double)),
    };
    for (uint32_t i = analysis->loop_count; i-- > 0;)
        solve_one_round(&solver, i);
    sweep(&solver, BC_NONE, 0, analysis->order_count);
    restate(&solver);
}
