/* The return stack, the target buffers, and the capacity of the direction predictor. */
#include "branch/unit.h"
#include "common/memory.h"
#include "train/calibrate/code.h"
#include "train/calibrate/knee.h"
#include "train/calibrate/sizes.h"
#include "train/measure/mispredict.h"
#include "train/random.h"

#include <math.h>
#include <stdlib.h>

enum { BRANCHES_TIMED = 40000 };

/* Calls nested `depth` deep, each from a function of its own. */
static double cycles_per_call(void *clock, unsigned depth)
{
    enum { FUNCTION_BYTES = 16, TRIPS = 50 };
    probe_code code = code_begin();
    uint8_t *function = code.start + FUNCTION_BYTES;
    code_add_jump(&code, "e9", function + (size_t)depth * FUNCTION_BYTES);
    for (unsigned i = 0; i < depth; i++, function += FUNCTION_BYTES) {
        code.end = function;
        if (i)
            code_add_jump(&code, "e8", function - FUNCTION_BYTES);
        code_add_hex(&code, "c3");
    }
    code.end = function;
    uint8_t *top = code_begin_loop(&code, TRIPS);
    code_add_jump(&code, "e8", function - FUNCTION_BYTES);
    code_end_loop(&code, top);
    return code_cycles(&code, clock, NULL) / (TRIPS * depth);
}

static double cycles_per_jump(void *clock, unsigned jumps)
{
    unsigned trips = BRANCHES_TIMED / jumps + 1;
    probe_code code = code_begin();
    uint8_t *top = code_begin_loop(&code, trips);
    for (unsigned i = 1; i < jumps; i++)
        code_add_hex(&code, "eb0e0f1f80000000000f1f8000000000"); /* jmp over two nops */
    code_end_loop(&code, top);
    return code_cycles(&code, clock, NULL) / (trips * jumps);
}

static void measure_targets(const core_clock *clock, bc_parameters *core)
{
    enum { FEW_CALLS = 8, FEW_JUMPS = 64, MOST_JUMPS = 32768 };
    void *context = (void *)clock;
    core->return_stack =
        (float)find_knee(cycles_per_call, context, FEW_CALLS, 2 * BC_DEEPEST_RETURN_STACK,
                         1.15 * cycles_per_call(context, FEW_CALLS));
    double first = cycles_per_jump(context, FEW_JUMPS);
    unsigned near = find_knee(cycles_per_jump, context, FEW_JUMPS, MOST_JUMPS, first + 0.75);
    double second = cycles_per_jump(context, 2 * near);
    core->l1_targets = (float)near;
    core->l2_target_latency = (float)fmax(0, second - first);
    core->l2_targets =
        (float)find_knee(cycles_per_jump, context, 2 * near, 2 * MOST_JUMPS, 1.5 * second);
}

/* The predictor's capacity: a loop of SITES branches follows a random pattern over and over. The
 * longer the pattern, the less of it a predictor can keep. */
enum { SITES = 32, SITE_BYTES = 16, LAPS = 16, SHORTEST = 2048, LONGEST = 1 << 18 };

typedef struct pattern_probe {
    const core_clock *clock;
    const bc_parameters *core;
    uint8_t outcomes[LONGEST];
} pattern_probe;

static double cycles_per_branch(void *context, unsigned length)
{
    pattern_probe *probe = context;
    unsigned trips = length / SITES;
    probe_code code = code_begin();
    code_add_hex(&code, "4889fe"); /* mov rsi,rdi */
    uint8_t *top = code_begin_loop(&code, trips);
    for (unsigned i = 0; i < SITES; i++) /* cmpb [rsi],0; lea rsi,[rsi+1]; jz over a nop */
        code_add_hex(&code, "803e00488d760174070f1f8000000000");
    code_end_loop(&code, top);
    return code_cycles(&code, probe->clock, probe->outcomes) / (trips * SITES);
}

/* The share of the last lap that the model's predictor misses. */
static double modelled_misses(void *context, unsigned length)
{
    const pattern_probe *probe = context;
    bc_branch_unit *unit = allocate(1, sizeof *unit);
    allocated(bc_branch_unit_init(unit, probe->core) ? unit : NULL);
    unsigned misses = 0;
    for (unsigned lap = 0; lap < LAPS; lap++) {
        misses = 0;
        for (unsigned i = 0; i < length / SITES * SITES; i++) {
            uint64_t end = (uint64_t)(1 + i % SITES) * SITE_BYTES;
            uint64_t next = probe->outcomes[i] ? end : end + SITE_BYTES / 2;
            misses += bc_branch_unit_step(unit, BC_FLOW_BRANCH, end, next) == BC_MISPREDICTED;
        }
    }
    bc_branch_unit_free(unit);
    free(unit);
    return (double)misses / length;
}

/* Finds the pattern of which the core misses a tenth, and the same for a small model. The model's
 * capacity grows in step with its size. */
static void fit_predictor(const core_clock *clock, bc_parameters *core)
{
    const double share_missed = 0.1;
    bc_parameters small = *core;
    small.predictor_kib = 8;
    pattern_probe *probe = allocate(1, sizeof *probe);
    probe->clock = clock;
    probe->core = &small;
    uint64_t random = 1;
    for (size_t i = 0; i < LONGEST; i++)
        probe->outcomes[i] = random_next(&random) & 1;
    /* The shortest pattern is learnt whole, and the longest is missed half the time. */
    double learnt = cycles_per_branch(probe, SHORTEST);
    double miss_cycles = 2 * (cycles_per_branch(probe, LONGEST) - learnt);
    unsigned real =
        find_knee(cycles_per_branch, probe, SHORTEST, LONGEST, learnt + share_missed * miss_cycles);
    unsigned modelled = find_knee(modelled_misses, probe, SITES, 16 * SHORTEST, share_missed);
    core->predictor_kib = roundf(small.predictor_kib * (float)real / (float)modelled);
    free(probe);
}

void measure_branch_unit(const core_clock *clock, bc_parameters *core)
{
    double penalty = measure_mispredict_penalty(clock);
    if (penalty > 0)
        core->mispredict_penalty = (float)penalty;
    measure_targets(clock, core);
    fit_predictor(clock, core);
}
