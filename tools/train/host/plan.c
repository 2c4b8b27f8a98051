/* Shares a budget of blocks among probes, random sequences, real blocks and real loops. */
#include "train/host/plan.h"

#include "common/memory.h"
#include "train/extract/extract.h"
#include "train/generate/generate.h"
#include "train/host/system_blocks.h"
#include "train/measure/prepare.h"
#include "train/random.h"

#include <stdlib.h>

enum {
    MOST_PROBES_PERCENT = 50,
    RANDOM_PERCENT = 10,
    MOST_LOOPS_PERCENT = 10,
    ONE_LOOP_IN = 3,
    MOST_INSTRUCTIONS = 256
};

static void make_generated(host_plan *plan, size_t budget, block_list *lists, uint64_t *random)
{
    catalogue forms = catalogue_of_host();
    plan->forms = forms.count;
    generate_probes(&forms, &lists[SOURCE_PROBES]);
    blocks_sample(&lists[SOURCE_PROBES], budget * MOST_PROBES_PERCENT / 100, random);
    sequence_options sequences = {budget * RANDOM_PERCENT / 100, LONGEST_SEQUENCE, false, 1};
    generate_sequences(&forms, &sequences, &lists[SOURCE_RANDOM]);
    catalogue_free(&forms);
}

/* Closes some of those that are not loops already. */
static void share_real_blocks(const block_list *real, block_source source, block_list *lists)
{
    for (size_t i = 0; i < real->count; i++) {
        const block *next = &real->blocks[i];
        program prepared;
        reason why = program_prepare(&prepared, next->code, next->size, i % ONE_LOOP_IN == 0);
        if (prepared.is_loop && prepared.moves_stack) /* it would time the second-level cache */
            why = program_prepare(&prepared, next->code, next->size, false);
        if (!why && prepared.instructions <= MOST_INSTRUCTIONS)
            blocks_add(&lists[prepared.size > next->size ? SOURCE_CLOSED : source], prepared.code,
                       prepared.size);
    }
}

static void interleave(host_plan *plan, const block_list *lists, uint64_t *random)
{
    size_t left = 0;
    for (size_t source = 0; source < SOURCE_COUNT; source++)
        left += lists[source].count;
    plan->sources = allocate(left, sizeof *plan->sources);
    for (; left > 0; left--) {
        size_t draw = random_below(random, left), source = 0;
        for (; draw >= lists[source].count - plan->counts[source]; source++)
            draw -= lists[source].count - plan->counts[source];
        const block *next = &lists[source].blocks[plan->counts[source]++];
        plan->sources[plan->blocks.count] = (block_source)source;
        blocks_add(&plan->blocks, next->code, next->size);
    }
}

bool plan_make(host_plan *plan, size_t budget, char *const *programs, size_t program_count)
{
    *plan = (host_plan){.files = program_count};
    extraction real = {0};
    block_list lists[SOURCE_COUNT] = {0};
    if (program_count && !extract_blocks(programs, program_count, &real)) {
        extraction_free(&real);
        return false;
    }
    uint64_t random = 1;
    make_generated(plan, budget, lists, &random);
    size_t wanted = budget - lists[SOURCE_PROBES].count - lists[SOURCE_RANDOM].count;
    if (!program_count)
        plan->files = system_blocks(wanted, &real);
    blocks_sample(&real.loops, wanted * MOST_LOOPS_PERCENT / 100, &random);
    blocks_sample(&real.blocks, wanted - real.loops.count, &random);
    share_real_blocks(&real.loops, SOURCE_LOOPS, lists);
    share_real_blocks(&real.blocks, SOURCE_PROGRAMS, lists);
    interleave(plan, lists, &random);
    extraction_free(&real);
    for (size_t source = 0; source < SOURCE_COUNT; source++)
        blocks_free(&lists[source]);
    return true;
}

void plan_free(host_plan *plan)
{
    blocks_free(&plan->blocks);
    free(plan->sources);
}
