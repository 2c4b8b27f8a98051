/* Streams through the pipeline model with Zen 5's table, against timings of such loops. */
#include "block_fixture.h"
#include "blockcost/pipeline.h"

enum { MOST = 32, MOST_STRETCHES = 5, CODE = 0x400000, DATA = 0x10000000, LINE = 64 };
enum { SETTLING = 2048, ROUNDS = 2048 };

#define NOPS "90909090"
#define TEN(hex) hex hex hex hex hex hex hex hex hex hex
#define NOP4 "0f1f4000"
#define NOP5 "0f1f440000"
#define JUMP "eb00"
#define SAVE_AND_ADD "50584883c001" /* push rax; pop rax; add rax,1 */
#define LOOP_END "49ffcf7500"       /* dec r15; jnz */
#define NEXT_INDEX                                                                                 \
    "4489f981e1ff0f00000fb6140f" /* mov ecx,r15d; and ecx,4095; movzx edx,[rdi+rcx] */

/* Fills in a round's data addresses. */
typedef void address_rule(unsigned round, uint64_t *addresses);

typedef struct timed_loop {
    const char *name;
    float cycles;
    address_rule *rule;
    const char *stretches[MOST_STRETCHES]; /* each in its own line, and ending in a taken branch */
} timed_loop;

static void two_counters(unsigned round, uint64_t *addresses)
{
    (void)round;
    addresses[0] = DATA;
    addresses[1] = DATA + 8;
}

static void counter_of_a_long_run(unsigned round, uint64_t *addresses)
{
    addresses[0] = DATA;
    addresses[1] = DATA + LINE + round / 64 % 64 * 4;
}

static void one_of_two_counters(unsigned round, uint64_t *addresses)
{
    uint64_t hash = (round + 1) * 0x9e3779b97f4a7c15;
    addresses[0] = DATA;
    addresses[1] = DATA + LINE + ((hash ^ hash >> 29) * 0x9e3779b97f4a7c15 >> 63) * 4;
}

static void store_that_seldom_feeds(unsigned round, uint64_t *addresses)
{
    addresses[0] = DATA;
    addresses[1] = DATA + LINE;
    addresses[2] = DATA + LINE + (round % 64 ? 4 * LINE : 0);
}

static void stack_slot(unsigned round, uint64_t *addresses)
{
    (void)round;
    addresses[0] = DATA;
}

static void eight_pushes_and_pops(unsigned round, uint64_t *addresses)
{
    (void)round;
    for (size_t i = 0; i < 16; i++)
        addresses[i] = DATA;
}

static const timed_loop loops[] = {
    {"updates in place are one micro-op",
     1.5f,
     two_counters,
     {"ff06" NOPS "ff4608" NOPS "90" LOOP_END}},
    {"a counter that now and then changes",
     1.94f,
     counter_of_a_long_run,
     {NEXT_INDEX "ff0496" LOOP_END}},
    {"a histogram", 3.6f, one_of_two_counters, {NEXT_INDEX "ff0496" LOOP_END}},
    {"a load that runs ahead of its store",
     3.73f,
     store_that_seldom_feeds,
     {NEXT_INDEX "8b06890c96" NOPS NOPS NOPS LOOP_END}},
    {"three fetches in each of two lines", 6, stack_slot, {TEN(NOP4 NOP4 NOP4) LOOP_END}},
    {"a third fetch that starts at a line's end",
     4,
     stack_slot,
     {TEN(NOP5 NOP5) NOP5 NOP5 LOOP_END}},
    {"pushes and pops after a new rsp",
     22,
     eight_pushes_and_pops,
     {"4989e04883ec30498d20" /* mov r8,rsp; sub rsp,48; lea rsp,[r8] */
      SAVE_AND_ADD SAVE_AND_ADD SAVE_AND_ADD SAVE_AND_ADD SAVE_AND_ADD SAVE_AND_ADD SAVE_AND_ADD
          SAVE_AND_ADD LOOP_END}},
    {"four lines", 2, stack_slot, {JUMP, JUMP, JUMP, LOOP_END}},
    {"five lines", 3, stack_slot, {JUMP, JUMP, JUMP, JUMP, LOOP_END}},
    {"a call through the PLT", 5, stack_slot, {"e800000000", "ffe0", "c3", LOOP_END}},
};

static bc_pass pass_of(const bc_table *table, const bc_pipeline *pipeline, uint64_t address,
                       const char *hex)
{
    block bytes = block_of(hex);
    bc_instruction code[MOST];
    uint8_t accesses[MOST];
    size_t count;
    assert_int_equal(bc_decode(table, bytes.code, bytes.size, code, MOST, &count), BC_OK);
    for (size_t i = 0; i < count; i++)
        accesses[i] = code[i].access_size != 0;
    bc_sequence *sequence;
    assert_int_equal(bc_sequence_new(pipeline, address, code, accesses, count, &sequence), BC_OK);
    return (bc_pass){.sequence = sequence, .count = count};
}

static double cycles_of(const bc_table *table, const timed_loop *loop)
{
    enum { CALL_SIZE = 5 };
    bc_pipeline *pipeline;
    assert_int_equal(bc_pipeline_open(table, NULL, &pipeline), BC_OK);
    bc_pass passes[MOST_STRETCHES];
    size_t count = 0;
    for (; count < MOST_STRETCHES && loop->stretches[count]; count++) {
        bool returned = count && strcmp(loop->stretches[count - 1], "c3") == 0;
        uint64_t address = CODE + (returned ? CALL_SIZE : count * LINE);
        passes[count] = pass_of(table, pipeline, address, loop->stretches[count]);
        passes[count].next = CODE;
        if (count)
            passes[count - 1].next = address;
    }
    uint64_t cycles = 0, addresses[MOST], events[BC_EVENT_COUNT] = {0};
    bc_charge charges[MOST] = {0};
    for (unsigned round = 0; round < SETTLING + ROUNDS; round++) {
        cycles = round == SETTLING ? 0 : cycles;
        loop->rule(round, addresses);
        for (size_t i = 0; i < count; i++) {
            passes[i].addresses = addresses;
            cycles += bc_pipeline_run(pipeline, &passes[i], charges, events);
        }
    }
    while (count--)
        bc_sequence_free((bc_sequence *)passes[count].sequence);
    bc_pipeline_close(pipeline);
    return (double)cycles / ROUNDS;
}

static void matches_timings(void **state)
{
    (void)state;
    bc_table *table;
    assert_int_equal(bc_table_open("znver5", &table, NULL), BC_OK);
    int wrong = 0;
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        double cycles = cycles_of(table, &loops[i]);
        if (cycles < 0.9 * loops[i].cycles || cycles > 1.1 * loops[i].cycles) {
            print_error("%s: %.2f cycles\n", loops[i].name, cycles);
            wrong++;
        }
    }
    bc_table_close(table);
    assert_int_equal(wrong, 0);
}

enum { JUMPS = 3, ORDER = 2 * JUMPS };

/* Goes round the jumps in that order, and returns the cycles of each. */
static double cycles_of_jumps(bc_pipeline *pipeline, bc_pass jumps[JUMPS], const int order[ORDER],
                              unsigned count)
{
    uint64_t cycles = 0, events[BC_EVENT_COUNT] = {0};
    bc_charge charge = {0};
    for (unsigned i = 0; i < count; i++) {
        bc_pass *jump = &jumps[order[i % ORDER]];
        jump->next = CODE + order[(i + 1) % ORDER] * LINE;
        cycles += bc_pipeline_run(pipeline, jump, &charge, events);
    }
    return (double)cycles / count;
}

static void a_jump_is_slow_until_its_other_targets_are_forgotten(void **state)
{
    (void)state;
    static const int mixed[ORDER] = {0, 1, 2, 0, 2, 1}, steady[ORDER] = {0, 1, 2, 0, 1, 2};
    bc_table *table;
    bc_pipeline *pipeline;
    assert_int_equal(bc_table_open("znver5", &table, NULL), BC_OK);
    assert_int_equal(bc_pipeline_open(table, NULL, &pipeline), BC_OK);
    bc_pass jumps[JUMPS];
    for (int i = 0; i < JUMPS; i++)
        jumps[i] = pass_of(table, pipeline, CODE + i * LINE, "ffe0");
    cycles_of_jumps(pipeline, jumps, mixed, 600);
    assert_float_equal(cycles_of_jumps(pipeline, jumps, mixed, 6000), 3, 0.1);
    assert_float_equal(cycles_of_jumps(pipeline, jumps, steady, 6000), 3, 0.1);
    cycles_of_jumps(pipeline, jumps, steady, 4800000);
    assert_float_equal(cycles_of_jumps(pipeline, jumps, steady, 6000), 1, 0.1);
    for (int i = 0; i < JUMPS; i++)
        bc_sequence_free((bc_sequence *)jumps[i].sequence);
    bc_pipeline_close(pipeline);
    bc_table_close(table);
}

/* The share of an inner loop's exits that are mispredicted. The two loops' branches have their last
 * bytes at those offsets. */
static double missed_exits(const char *cpu, unsigned inner_last, unsigned outer_last,
                           unsigned trips)
{
    enum { LEARNING = 64, ENTRIES = 64 };
    bc_table *table;
    bc_pipeline *pipeline;
    assert_int_equal(bc_table_open(cpu, &table, NULL), BC_OK);
    assert_int_equal(bc_pipeline_open(table, NULL, &pipeline), BC_OK);
    uint64_t top = CODE + inner_last - 1, events[BC_EVENT_COUNT] = {0};
    bc_pass inner = pass_of(table, pipeline, top, "75fe");
    bc_pass outer = pass_of(table, pipeline, CODE + outer_last - 1, JUMP);
    bc_charge charge = {0};
    outer.next = top;
    for (unsigned entry = 0; entry < LEARNING + ENTRIES; entry++) {
        if (entry == LEARNING)
            events[BC_EVENT_MISPREDICT] = 0;
        for (unsigned trip = 1; trip <= trips; trip++) {
            inner.next = trip < trips ? top : top + 2;
            bc_pipeline_run(pipeline, &inner, &charge, events);
        }
        bc_pipeline_run(pipeline, &outer, &charge, events);
    }
    bc_sequence_free((bc_sequence *)inner.sequence);
    bc_sequence_free((bc_sequence *)outer.sequence);
    bc_pipeline_close(pipeline);
    bc_table_close(table);
    return (double)events[BC_EVENT_MISPREDICT] / ENTRIES;
}

static void the_folded_history_confuses_some_branches(void **state)
{
    (void)state;
    static const struct {
        unsigned differing_bits, trips;
        double missed;
    } timed[] = {{0x30, 40, 1}, {0x3d, 20, 1}, {0xc0, 40, 1}, {0x200, 40, 1}, {0x30, 18, 0},
                 {0x34, 40, 0}, {0x32, 40, 0}, {0x40, 40, 0}, {0x100, 40, 0}, {0x20, 80, 0}};
    for (size_t i = 0; i < sizeof timed / sizeof *timed; i++)
        assert_float_equal(
            missed_exits("znver5", 0x10, 0x410 ^ timed[i].differing_bits, timed[i].trips),
            timed[i].missed, 0.1);
    assert_float_equal(missed_exits("znver3", 0x10, 0x420, 40), 0, 0.1);
}

static void the_history_is_136_branches_long(void **state)
{
    (void)state;
    assert_float_equal(missed_exits("znver5", 0x10, 0x12, 130), 0, 0.1);
    assert_float_equal(missed_exits("znver5", 0x10, 0x12, 140), 1, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_timings),
        cmocka_unit_test(a_jump_is_slow_until_its_other_targets_are_forgotten),
        cmocka_unit_test(the_folded_history_confuses_some_branches),
        cmocka_unit_test(the_history_is_136_branches_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
