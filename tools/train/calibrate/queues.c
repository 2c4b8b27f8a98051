/* The window, queues, schedulers and register files, by Henry Wong's method. Two loads that miss
 * the caches overlap only while the instructions between them fit in the core. Each kind of filler
 * runs out of a different structure first. */
#include "train/calibrate/code.h"
#include "train/calibrate/knee.h"
#include "train/calibrate/sizes.h"

#include <math.h>

enum { TRIPS = 48, FEWEST = 8, MOST = 1200 };

/* rax has the result of the load before. Those that wait for it stay in a scheduler. */
#define WAITING_INTEGER "4c8d4001" /* lea r8,[rax+1] */, "4c39c8" /* cmp rax,r9 */
#define WAITING_VECTOR                                                                             \
    "660f70c800" /* pshufd xmm1,xmm0,0 */, "660f70d000" /* pshufd xmm2,xmm0,0                      \
                                                         */

static const char *const no_result[] = {"0f28ca" /* movaps xmm1,xmm2 */, "89f9" /* mov ecx,edi */,
                                        NULL};
static const char *const loads[] = {"8b0f" /* mov ecx,[rdi] */,
                                    "0f104f10" /* movups xmm1,[rdi+16] */, NULL};
static const char *const pending_loads[] = {"8b4e08" /* mov ecx,[rsi+8], on the missing line */,
                                            NULL};
static const char *const stores[] = {"897f20" /* mov [rdi+32],edi */, NULL};
static const char *const integers[] = {"8d0c3f" /* lea ecx,[rdi+rdi] */, NULL};
static const char *const vectors[] = {"660f70ca00" /* pshufd xmm1,xmm2,0 */, NULL};
static const char *const waiting_integers[] = {WAITING_INTEGER, NULL};
static const char *const waiting_vectors[] = {WAITING_VECTOR, NULL};
static const char *const waiting_both[] = {WAITING_INTEGER, WAITING_VECTOR, NULL};

typedef struct gap_probe {
    const core_clock *clock;
    const char *const *filler;
    _Alignas(64) void *state[8]; /* the two chains' places, then room for the fillers */
} gap_probe;

static double cycles_per_pair(void *context, unsigned fillers)
{
    gap_probe *probe = context;
    probe_code code = code_begin();
    code_add_hex(&code, "488b07488b5708"); /* mov rax,[rdi]; mov rdx,[rdi+8] */
    uint8_t *top = code_begin_loop(&code, TRIPS);
    code_add_hex(&code, "4889c6488b00660f6ec0"); /* mov rsi,rax; mov rax,[rax]; movd xmm0,eax */
    code_add_mix(&code, probe->filler, fillers);
    /* Zen queues vector operations in order before their scheduler. An address that comes through
     * the vector units is held up by any in that queue, which therefore does not count. */
    if (probe->filler == waiting_vectors)
        code_add_hex(&code, "66480f6eda66480f7eda"); /* movq xmm3,rdx; movq rdx,xmm3 */
    code_add_hex(&code, "488b120faee8");             /* mov rdx,[rdx]; lfence */
    code_end_loop(&code, top);
    code_add_hex(&code, "48890748895708"); /* mov [rdi],rax; mov [rdi+8],rdx */
    return code_cycles(&code, probe->clock, (void *)probe->state) / TRIPS;
}

static double least_cycles(gap_probe *probe, const char *const *filler)
{
    enum { TRIES = 5 };
    probe->filler = filler;
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++)
        least = fmin(least, cycles_per_pair(probe, 1));
    return least;
}

static float capacity(gap_probe *probe, const char *const *filler, double limit)
{
    enum { OTHER_INSTRUCTIONS = 3 };
    probe->filler = filler;
    return (float)(find_knee(cycles_per_pair, probe, FEWEST, MOST, limit) + OTHER_INSTRUCTIONS);
}

void measure_queues(const core_clock *clock, bc_parameters *core, far_memory *far)
{
    gap_probe probe = {clock, .state = {far->places[0], far->places[1]}};
    /* Nearly half way from two loads that overlap to two that do not. */
    double limit = least_cycles(&probe, no_result) + 0.45 * core->memory_latency;
    core->window = capacity(&probe, no_result, limit);
    core->load_queue = capacity(&probe, loads, limit);
    core->pending_loads = capacity(&probe, pending_loads, limit);
    core->store_queue = capacity(&probe, stores, limit);
    core->integer_registers = capacity(&probe, integers, limit);
    core->vector_registers = capacity(&probe, vectors, limit);
    core->scheduler = capacity(&probe, waiting_integers, limit);
    /* Two schedulers hold more of a mixture than of either kind alone. */
    float vector = capacity(&probe, waiting_vectors, limit);
    bool apart = capacity(&probe, waiting_both, limit) > 1.3f * fminf(core->scheduler, vector);
    core->vector_scheduler = apart ? vector : 0;
}
