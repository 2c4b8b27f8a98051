/* Estimates branch probabilities. Layout and a compiler's mild preferences play no part, so that
 * two builds of one function, read from any input, get the same. */
#include "probability.h"
#include "policy.h"
#include "threading.h"

#include <math.h>
#include <stdlib.h>

enum { SHORTEST_UNROLLED_LOOP = 6, WORK_OF_CALL = 16, WORK_OF_LOOP = 64 };

/* What lies ahead of a block, before its loop's next iteration. */
typedef struct outlook {
    bool doomed;             /* every path ends in a trap or a call that does not return */
    bool acts;               /* some path stores a variable, or calls */
    bool complains_or_grows; /* the block itself does */
    uint8_t nesting;         /* of the deepest loop that some path enters */
    uint8_t exits;           /* the tests that may end the loop, on the path with most */
    uint16_t calls;          /* on the path with fewest */
    uint32_t work;           /* in instructions, on the longest path */
    /* The loops that some path enters, by their numbers modulo 64. */
    uint64_t loops, vector_loops;
} outlook;

typedef struct estimator {
    const bc_context *context;
    const bc_cfg *cfg;
    bc_estimates *result;
    outlook *outlooks;
} estimator;

static bc_edge_estimate *estimate_of(const estimator *pass, const bc_cfg_edge *edge)
{
    return &pass->result->edges[edge - pass->cfg->edges];
}

static bool names_cold_code(const bc_cfg *cfg, uint32_t instruction)
{
    return cfg->references[instruction] && strstr(bc_symbol_at(cfg, instruction), ".cold");
}

static bool ends_badly(const bc_cfg *cfg, const bc_cfg_block *block)
{
    if (block->count == 0)
        return true;
    uint32_t last = block->first + block->count - 1;
    /* Tracers such as XRay leave room for a patch after a return. */
    while (last > block->first && cfg->instructions[last].operation == BC_OP_NOP)
        last--;
    bc_flow flow = cfg->instructions[last].flow;
    if (flow == BC_FLOW_JUMP)
        return names_cold_code(cfg, last);
    return flow != BC_FLOW_RETURN && flow != BC_FLOW_INDIRECT_JUMP && flow != BC_FLOW_BRANCH;
}

static bool is_doomed(const estimator *pass, const bc_cfg_edge *edge)
{
    if (edge->kind == BC_EDGE_UNWIND)
        return true;
    if (edge->to != BC_NONE)
        return pass->outlooks[edge->to].doomed;
    const bc_cfg_block *block = &pass->cfg->blocks[edge->from];
    if (edge->kind == BC_EDGE_BRANCH && block->branch != BC_NONE)
        return names_cold_code(pass->cfg, block->branch);
    return ends_badly(pass->cfg, block);
}

/* A compiler takes a square root itself, and calls the library only to have errno set. */
static bool sets_errno(const bc_cfg *cfg, const bc_cfg_edge *edge)
{
    const bc_cfg_block *from = &cfg->blocks[edge->from];
    if (edge->to == BC_NONE || from->branch == BC_NONE || cfg->blocks[edge->to].first_in->next_in)
        return false;
    const bc_instruction *test = bc_test_in(cfg, from);
    const bc_cfg_block *to = &cfg->blocks[edge->to];
    for (uint32_t i = to->first; test && bc_has(test, BC_VECTOR) && i < to->first + to->count; i++)
        if (cfg->instructions[i].flow != BC_FLOW_NEXT &&
            strncmp(bc_symbol_at(cfg, i), "sqrt", 4) == 0)
            return true;
    return false;
}

/* Overflow and unordered comparisons are rare. */
static bool is_exceptional(const bc_cfg *cfg, const bc_cfg_edge *edge)
{
    unsigned condition;
    return bc_edge_test(cfg, edge, &condition) &&
           (condition == BC_IF_OVERFLOW || condition == BC_IF_PARITY);
}

double bc_total_weight(const bc_cfg_block *block)
{
    double total = 0;
    BC_EACH_EDGE(edge, block)
        total += edge->weight;
    return total;
}

double bc_measured_share(const bc_context *context, const bc_cfg *cfg, const bc_cfg_edge *edge,
                         double total_weight)
{
    const bc_cfg_block *block = &cfg->blocks[edge->from];
    if (context->record->profiled && total_weight > 0)
        return edge->weight / total_weight;
    if (!block->site || !block->site->executed || block->branch == BC_NONE)
        return -1;
    double taken = fmin(1, (double)block->site->taken / (double)block->site->executed);
    return edge->kind == BC_EDGE_UNWIND ? 0 : edge->kind == BC_EDGE_BRANCH ? taken : 1 - taken;
}

/* Returns whether the block is doomed. */
static bool mark_cold_edges(const estimator *pass, const bc_cfg_block *block, double weights)
{
    bool all_doomed = true;
    BC_EACH_EDGE(edge, block)
        all_doomed &= is_doomed(pass, edge);
    BC_EACH_EDGE(edge, block) {
        /* A long loop's exit has a small share too. */
        bool rare = edge->weight < weights * BC_COLD_SHARE && edge->exits == BC_NONE;
        estimate_of(pass, edge)->cold =
            rare || edge->kind == BC_EDGE_UNWIND || is_exceptional(pass->cfg, edge) ||
            sets_errno(pass->cfg, edge) || (!all_doomed && is_doomed(pass, edge));
    }
    return block->edges == block->edges_end ? ends_badly(pass->cfg, block) : all_doomed;
}

static bool is_warm_within(const estimator *pass, const bc_cfg_edge *edge)
{
    return edge->exits == BC_NONE && !estimate_of(pass, edge)->cold;
}

static outlook outlook_along(const estimator *pass, const bc_cfg_edge *edge)
{
    /* A conditional tail call. */
    if (edge->to == BC_NONE && edge->kind == BC_EDGE_BRANCH)
        return (outlook){.acts = true, .calls = 1, .work = WORK_OF_CALL};
    bool leads_on = edge->to != BC_NONE && !edge->back && !estimate_of(pass, edge)->cold;
    return leads_on ? pass->outlooks[edge->to] : (outlook){0};
}

/* Whether the test is of the low bits of a register, as one of a pointer's alignment is, or of
 * the bytes that wait in a buffer. */
static bool tests_alignment(const bc_instruction *test)
{
    enum { WORD = 4, BLOCK = 128 };
    int64_t span = (int64_t)test->immediate + 1;
    return (test->operation == BC_OP_TEST || test->operation == BC_OP_AND) &&
           test->left < BC_REGISTERS && test->right == BC_OPERAND_IMMEDIATE && span >= WORD &&
           span <= BLOCK && (span & (span - 1)) == 0;
}

/* Whether the test is of a mask register, whose lanes are seldom all clear. */
static bool tests_mask(const bc_instruction *test)
{
    return test->read_set & (BC_SLOT_BIT(BC_SLOT_CARRY) - BC_SLOT_BIT(BC_SLOT_MASK));
}

static double odds_of_equality(const bc_instruction *test, bool skips_loop)
{
    bool compares = test->operation == BC_OP_COMPARE;
    if (tests_alignment(test))
        return 1.0 / test->immediate;
    if (compares && test->right != BC_OPERAND_IMMEDIATE)
        return BC_EQUAL_ODDS;
    if (tests_mask(test))
        return BC_CONSTANT_ODDS;
    /* A narrow value that is tested for zero is often a flag, unless it guards a loop. */
    bool with_constant = compares || (test->operation == BC_OP_TEST && test->left == test->right);
    return with_constant && (test->size == 8 || skips_loop || (compares && test->immediate))
               ? BC_CONSTANT_ODDS
               : 1;
}

/* Whether the condition holds for negative numbers, and for no positive one. */
static bool finds_negative(const bc_instruction *test, unsigned condition)
{
    bool with_constant = test->operation == BC_OP_COMPARE && test->right == BC_OPERAND_IMMEDIATE;
    if (!with_constant && (test->operation != BC_OP_TEST || test->left != test->right))
        return false;
    int64_t bound =
        (with_constant ? test->immediate : 0) + (int64_t)(condition == BC_IF_LESS_OR_EQUAL);
    return (condition == BC_IF_SIGN || condition == BC_IF_LESS ||
            condition == BC_IF_LESS_OR_EQUAL) &&
           (bound == 0 || bound == 1);
}

/* The lowest bit more often tells odd from even. */
static bool finds_flag_set(const bc_instruction *test, unsigned condition)
{
    return (test->operation == BC_OP_TEST || test->operation == BC_OP_AND) &&
           test->right == BC_OPERAND_IMMEDIATE && !(test->immediate & 1) &&
           condition == (BC_IF_EQUAL | 1);
}

/* Such a test takes two branches, one of them on parity. They may end one block or two. */
static bool finds_floats_equal(const bc_cfg *cfg, const bc_cfg_edge *edge)
{
    const bc_cfg_block *block = &cfg->blocks[edge->from];
    unsigned condition = BC_IF_OVERFLOW;
    bool is_pair = !bc_edge_test(cfg, edge, &condition);
    if (condition != (is_pair ? BC_IF_PARITY | 1 : BC_IF_EQUAL))
        return false;
    const bc_instruction *test = bc_test_in(cfg, block);
    if (!test && block->first_in && !block->first_in->next_in)
        test = bc_test_in(cfg, &cfg->blocks[block->first_in->from]);
    return test && bc_has(test, BC_FLOAT_DOMAIN);
}

/* Whether the edge is taken for a size_t that is below a small constant. */
static bool is_for_short_input(const bc_cfg *cfg, const bc_cfg_edge *edge,
                               const bc_instruction *test)
{
    enum { SHORTEST = 7 };
    unsigned condition;
    return test->operation == BC_OP_COMPARE && test->size == 8 &&
           test->right == BC_OPERAND_IMMEDIATE && test->immediate >= SHORTEST &&
           test->immediate < BC_DEFAULT_TRIPS && bc_edge_test(cfg, edge, &condition) &&
           (condition == BC_IF_BELOW || condition == BC_IF_BELOW_OR_EQUAL) &&
           (edge->to == BC_NONE ||
            cfg->blocks[edge->to].edges_end - cfg->blocks[edge->to].edges <= 2);
}

/* Whether the edge is taken for a code point, or a number, that takes more bytes to encode. */
static bool is_for_long_encoding(const bc_cfg *cfg, const bc_cfg_edge *edge,
                                 const bc_instruction *test)
{
    enum { ONE_BYTE = 0x80, TWO_BYTES = 0x800 };
    unsigned condition;
    if (test->operation != BC_OP_COMPARE || test->right != BC_OPERAND_IMMEDIATE || test->size > 4 ||
        !bc_edge_test(cfg, edge, &condition))
        return false;
    int64_t least = (int64_t)test->immediate + (condition == (BC_IF_BELOW_OR_EQUAL | 1));
    return (condition == (BC_IF_BELOW | 1) || condition == (BC_IF_BELOW_OR_EQUAL | 1)) &&
           (least == ONE_BYTE || least == TWO_BYTES);
}

/* If the test is of a variable in memory against zero, the instruction that loads it. */
static const bc_instruction *load_tested_for_zero(const bc_cfg *cfg, const bc_cfg_block *block,
                                                  const bc_instruction *test)
{
    if (test->operation == BC_OP_COMPARE)
        return bc_has(test, BC_LOAD) && test->right == BC_OPERAND_IMMEDIATE && !test->immediate
                   ? test
                   : NULL;
    if (test->operation != BC_OP_TEST || test->left != test->right)
        return NULL;
    for (const bc_instruction *at = test; at-- > cfg->instructions + block->first;)
        if (at->written >> test->left & 1)
            return bc_has(at, BC_LOAD) ? at : NULL;
    return NULL;
}

/* `if (!ready) set_up();` does more than the other way, which still has the function's work. For a
 * pointer in a structure, as in `if (!pool->free) refill(pool);`, it takes both a call and a loop.
 */
static bool sets_up(const bc_instruction *load, outlook way, outlook rival)
{
    enum { SHORTEST_WORK = 6 };
    bool calls = way.calls > rival.calls;
    bool loops = way.loops & ~rival.loops;
    return rival.work >= SHORTEST_WORK && !(rival.loops & ~way.loops) &&
           (bc_has(load, BC_RELATIVE) ? calls || loops : calls && loops && load->access_size == 8);
}

/* A short way that does something may be a fast path, if the long one has to make a call. */
static bool is_special_case(outlook way, outlook rival)
{
    return way.work < rival.work * BC_SPECIAL_CASE_SHARE && (!way.acts || rival.calls <= way.calls);
}

/* Whether the edge alone leads to a block that complains, or that grows an array. */
static bool complains_or_grows(const estimator *pass, const bc_cfg_edge *edge)
{
    return edge->to != BC_NONE && !edge->back && !pass->cfg->blocks[edge->to].first_in->next_in &&
           pass->outlooks[edge->to].complains_or_grows;
}

/* The odds of one way of two, against 1. The first rule that applies to either way decides. */
static double odds_against(const estimator *pass, const bc_cfg_edge *edge, const bc_cfg_edge *other)
{
    const bc_cfg_block *block = &pass->cfg->blocks[edge->from];
    outlook own = outlook_along(pass, edge);
    outlook rival = outlook_along(pass, other);
    estimate_of(pass, edge)->to_vector_loop =
        (own.vector_loops & ~rival.vector_loops) && rival.loops;
    unsigned condition = BC_IF_OVERFLOW;
    const bc_instruction *test =
        bc_edge_test(pass->cfg, edge, &condition) ? bc_test_in(pass->cfg, block) : NULL;
    bool equates = test && (condition & ~1U) == BC_IF_EQUAL;
    bool in_loop = block->loop != BC_NONE;
    if (!in_loop && equates && tests_alignment(test) &&
        (condition == BC_IF_EQUAL ? own : rival).acts)
        return condition == BC_IF_EQUAL ? 1 : own.loops ? BC_SKIP_LOOP_ODDS : BC_CONSTANT_ODDS;
    const bc_instruction *load =
        !in_loop && test ? load_tested_for_zero(pass->cfg, block, test) : NULL;
    if (load && equates &&
        (condition == BC_IF_EQUAL ? sets_up(load, own, rival) : sets_up(load, rival, own)))
        return condition == BC_IF_EQUAL ? BC_SKIP_LOOP_ODDS : 1;
    /* Most bytes are ASCII, and the others may take loops to decode. */
    if (load && load->access_size == 1 && (condition & ~1U) == BC_IF_SIGN)
        return condition == BC_IF_SIGN ? BC_CONSTANT_ODDS : 1;
    /* A search may screen its data with a quick test, and look closely only at what passes. */
    if (in_loop && !own.acts && !rival.acts && abs(own.exits - rival.exits) > 1)
        return fmin(1, fmax(pow(BC_EXTRA_EXIT_ODDS, own.exits - rival.exits), BC_SKIP_LOOP_ODDS));
    /* At a guard, one way leads to all the loops that the other does, and more. */
    uint64_t all = own.loops | rival.loops;
    if (!in_loop && own.loops != rival.loops && (own.loops == all || rival.loops == all))
        return own.loops == all ? 1 : BC_SKIP_LOOP_ODDS;
    if (fmin(edge->weight, other->weight) < (edge->weight + other->weight) * BC_BELIEVED_SHARE)
        return edge->weight < other->weight ? BC_COLD_ODDS + edge->weight / other->weight : 1;
    bool complains = complains_or_grows(pass, edge);
    if (complains != complains_or_grows(pass, other))
        return complains ? BC_CONSTANT_ODDS : 1;
    if (test &&
        is_for_long_encoding(pass->cfg, edge, test) != is_for_long_encoding(pass->cfg, other, test))
        return is_for_long_encoding(pass->cfg, edge, test) ? BC_CONSTANT_ODDS : 1;
    if (!in_loop && test && rival.acts && is_for_short_input(pass->cfg, edge, test))
        return BC_CONSTANT_ODDS;
    if (!in_loop && test && own.acts && is_for_short_input(pass->cfg, other, test))
        return 1;
    if (!in_loop && (is_special_case(own, rival) || is_special_case(rival, own)))
        return fmin(1, fmax(pow((own.work + 1.0) / (rival.work + 1.0), 3), BC_SKIP_LOOP_ODDS));
    double odds = equates && condition == BC_IF_EQUAL
                      ? odds_of_equality(test, own.nesting < rival.nesting)
                      : 1;
    odds = test && finds_negative(test, condition) ? BC_NEGATIVE_ODDS : odds;
    odds = test && finds_flag_set(test, condition) ? BC_FLAG_ODDS : odds;
    odds = finds_floats_equal(pass->cfg, edge) ? BC_CONSTANT_ODDS : odds;
    return in_loop && own.calls > rival.calls ? odds * BC_CALL_ODDS : odds;
}

static void set_probabilities(const estimator *pass, const bc_cfg_block *block, double weights)
{
    const bc_cfg_edge *warm[2] = {NULL, NULL};
    size_t warm_count = 0;
    BC_EACH_EDGE(edge, block)
        if (is_warm_within(pass, edge))
            warm[warm_count++ % 2] = edge;
    double total = 0;
    BC_EACH_EDGE(edge, block) {
        bc_edge_estimate *estimate = estimate_of(pass, edge);
        double share = bc_measured_share(pass->context, pass->cfg, edge, weights);
        estimate->measured = share >= 0;
        if (estimate->measured)
            estimate->probability = fmax(share, BC_COLD_ODDS * BC_COLD_ODDS);
        else if (estimate->cold)
            estimate->probability = BC_COLD_ODDS;
        else if (warm_count == 2 && edge->exits == BC_NONE)
            estimate->probability = odds_against(pass, edge, warm[edge == warm[0]]);
        else
            estimate->probability = 1;
        bool counts = !estimate->cold || estimate->measured || warm_count == 0;
        if (edge->exits == BC_NONE && counts && edge->kind != BC_EDGE_UNWIND)
            total += estimate->probability;
    }
    BC_EACH_EDGE(edge, block)
        if (edge->exits == BC_NONE && total > 0 && edge->kind != BC_EDGE_UNWIND)
            estimate_of(pass, edge)->probability /= total;
}

static void add_outlook(outlook *to, outlook more)
{
    to->loops |= more.loops;
    to->vector_loops |= more.vector_loops;
    to->acts |= more.acts;
    to->nesting = more.nesting > to->nesting ? more.nesting : to->nesting;
    to->exits = more.exits > to->exits ? more.exits : to->exits;
    to->calls = more.calls < to->calls ? more.calls : to->calls;
    to->work = more.work > to->work ? more.work : to->work;
}

static bool is_complaint_or_growth(const char *name)
{
    return (*name == 's' && strcmp(name, "stderr") == 0) ||
           (*name == 'p' && strcmp(name, "perror") == 0) ||
           (*name == 'r' && strcmp(name, "realloc") == 0);
}

static void add_own_work(const bc_cfg *cfg, const bc_cfg_block *block, outlook *own)
{
    own->calls = own->calls == UINT16_MAX ? 0 : own->calls;
    unsigned calls = 0;
    bool stores = false;
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        const bc_instruction *at = &cfg->instructions[i];
        const bc_reference *named = cfg->references[i];
        calls += bc_has(at, BC_CALL) | ((at->flow == BC_FLOW_JUMP) & (named != NULL));
        own->complains_or_grows |= named && is_complaint_or_growth(named->symbol);
        stores |=
            bc_has(at, BC_STORE) && at->right != BC_OPERAND_IMMEDIATE && !bc_has(at, BC_STACK);
    }
    own->calls += calls;
    own->work += block->count + calls * WORK_OF_CALL;
    own->acts |= calls || stores;
}

/* Scalar arithmetic too may reload a whole register that it has spilled. */
static bool is_vector_work(const bc_instruction *at)
{
    bool reloads = at->base == BC_SLOT_RSP && !bc_has(at, BC_INDEXED) && !bc_has(at, BC_STORE);
    return at->element || (at->access_size > 8 && !reloads);
}

static bool has_vectors(const bc_cfg *cfg, uint32_t begin, uint32_t end)
{
    for (uint32_t position = begin; position < end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            if (is_vector_work(&cfg->instructions[i]))
                return true;
    }
    return false;
}

static void estimate_block(const estimator *pass, uint32_t index)
{
    const bc_cfg *cfg = pass->cfg;
    const bc_cfg_block *block = &cfg->blocks[index];
    double weights = bc_total_weight(block);
    outlook own = {.doomed = mark_cold_edges(pass, block, weights), .calls = UINT16_MAX};
    set_probabilities(pass, block, weights);
    bool may_exit = false;
    BC_EACH_EDGE(edge, block) {
        if (is_warm_within(pass, edge))
            add_outlook(&own, outlook_along(pass, edge));
        may_exit |= edge->exits != BC_NONE && !estimate_of(pass, edge)->cold;
    }
    own.exits += may_exit && own.exits < UINT8_MAX;
    /* A vector loop with a constant count may have been unrolled away. */
    if (cfg->loop_count && block->count >= SHORTEST_UNROLLED_LOOP &&
        has_vectors(cfg, block->position, block->position + 1))
        own.vector_loops |= UINT64_C(1) << (63 - index % 64);
    if (bc_is_header(cfg, index)) {
        const bc_cfg_loop *loop = &cfg->loops[block->loop];
        uint64_t bit = UINT64_C(1) << block->loop % 64;
        own = (outlook){.acts = true,
                        .nesting = own.nesting + 1,
                        .loops = bit,
                        .vector_loops =
                            loop->innermost && has_vectors(cfg, loop->begin, loop->end) ? bit : 0};
        BC_EACH_EXIT(edge, loop) {
            add_outlook(&own, outlook_along(pass, edge));
            estimate_of(pass, edge)->loops_ahead = outlook_along(pass, edge).loops;
        }
        own.work += WORK_OF_LOOP;
    }
    add_own_work(cfg, block, &own);
    pass->outlooks[index] = own;
}

static void pass_mass(const estimator *pass, const bc_cfg_edge *edge, double mass, size_t warm)
{
    if (edge->to != BC_NONE && !edge->back)
        pass->result->blocks[edge->to].mass +=
            mass * (estimate_of(pass, edge)->cold && warm ? BC_COLD_ODDS
                                                          : 1.0 / (double)(warm ? warm : 1));
}

static void spread_mass(const estimator *pass, uint32_t index)
{
    static const double SAME_MASS = 1e-4;
    const bc_cfg *cfg = pass->cfg;
    const bc_cfg_block *block = &cfg->blocks[index];
    bc_block_estimate *own = &pass->result->blocks[index];
    if (index) {
        uint32_t dominator = block->dominator;
        bool heads_it =
            bc_is_header(cfg, dominator) && bc_loop_holds(cfg, cfg->blocks[dominator].loop, index);
        double mass = heads_it ? 1 : pass->result->blocks[dominator].mass;
        own->follows_dominator = mass > 0 && fabs(own->mass - mass) < mass * SAME_MASS;
    }
    size_t warm = 0;
    BC_EACH_EDGE(edge, block)
        warm += is_warm_within(pass, edge);
    BC_EACH_EDGE(edge, block)
        if (edge->exits == BC_NONE)
            pass_mass(pass, edge, bc_mass_before(cfg, pass->result, edge), warm);
    if (!bc_is_header(cfg, index))
        return;
    warm = 0;
    BC_EACH_EXIT(edge, &cfg->loops[block->loop])
        warm += !estimate_of(pass, edge)->cold;
    BC_EACH_EXIT(edge, &cfg->loops[block->loop])
        pass_mass(pass, edge, own->mass, warm);
}

void bc_estimate_probabilities(bc_context *context, const bc_cfg *cfg, bc_estimates *estimates)
{
    estimator pass = {.context = context, .cfg = cfg, .result = estimates};
    BC_NEW(context, estimates->edges, cfg->edge_count);
    BC_NEW(context, estimates->blocks, cfg->block_count);
    BC_NEW(context, pass.outlooks, cfg->block_count);
    for (uint32_t i = cfg->order_count; i-- > 0;)
        estimate_block(&pass, cfg->order[i]);
    estimates->blocks[0].mass = 1;
    for (uint32_t i = 0; i < cfg->order_count; i++)
        spread_mass(&pass, cfg->order[i]);
}
