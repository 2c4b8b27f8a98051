/* Where a compiler knows how the tests at the top of a loop will go, it jumps past them. That makes
 * one loop look like a nest whose loops share a counter. Such a jump is sent back to the top here,
 * and the frequency pass then takes its runs off the blocks that it skips. */
#include "threading.h"

enum { MOST_SKIPPED_BLOCKS = 6, LONGEST_SKIPPED_BLOCK = 6, LONGEST_LATCH = 24, LARGEST_LOOP = 128 };

const bc_instruction *bc_test_in(const bc_cfg *cfg, const bc_cfg_block *block)
{
    for (uint32_t i = block->branch; block->branch != BC_NONE && i-- > block->first;)
        if (bc_has(&cfg->instructions[i], BC_SETS_FLAGS))
            return &cfg->instructions[i];
    return NULL;
}

/* Whether running the block once more, just after a copy of it, changes nothing. */
static bool is_repeatable(const bc_cfg *cfg, const bc_cfg_block *block)
{
    uint64_t read = 0;
    uint64_t written = 0;
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        const bc_instruction *at = &cfg->instructions[i];
        read |= bc_has(at, BC_IDIOM) ? 0 : at->read_set & ~written;
        written |= at->written;
        if (bc_has(at, BC_STORE) || bc_has(at, BC_CALL) || (at->written & read) ||
            (bc_has(at, BC_LOAD) && at->base != BC_RSP && at->base != BC_RBP))
            return false;
    }
    return block->count <= LONGEST_SKIPPED_BLOCK;
}

bool bc_skips_only_tests(const bc_cfg *cfg, uint32_t header, uint32_t target)
{
    uint32_t loop = cfg->blocks[header].loop;
    for (unsigned steps = 0; steps < MOST_SKIPPED_BLOCKS && target != header; steps++) {
        target = cfg->blocks[target].dominator;
        if (target == BC_NONE || cfg->blocks[target].loop != loop ||
            !is_repeatable(cfg, &cfg->blocks[target]))
            return false;
    }
    return target == header;
}

/* The registers that an edge's test reads, or 0. */
static uint64_t tested_by(const bc_cfg *cfg, const bc_cfg_edge *edge)
{
    const bc_instruction *test = bc_test_in(cfg, &cfg->blocks[edge->from]);
    return test ? test->read_set & ((1U << BC_REGISTERS) - 1) : 0;
}

/* Whether the loop has a copy of a test that ends its parent, or has that test itself. */
static bool ends_with_parent(const bc_cfg *cfg, uint32_t index)
{
    uint32_t parent = cfg->loops[index].parent;
    uint64_t tested[2] = {0, 0}; /* outside the loop, and inside */
    for (uint32_t position = cfg->loops[parent].begin; position < cfg->loops[parent].end;
         position++)
        BC_EACH_EDGE(edge, bc_block_at(cfg, position))
            if (!bc_loop_holds(cfg, parent, edge->to))
                tested[bc_loop_holds(cfg, index, edge->from)] |= tested_by(cfg, edge);
    return tested[1] && (tested[0] == 0 || (tested[0] & tested[1]));
}

static bool is_copy(const bc_instruction *left, const bc_instruction *right)
{
    return left->form == right->form && left->read_set == right->read_set &&
           left->written == right->written && left->displacement == right->displacement &&
           left->immediate == right->immediate;
}

/* Whether `outer` has, among its own blocks, a copy of a counter's step that the block takes. */
static bool shares_step(const bc_cfg *cfg, const bc_cfg_loop *outer, const bc_cfg_block *block)
{
    uint32_t end = block->first + block->count;
    for (uint32_t i = block->count > LONGEST_LATCH ? end - LONGEST_LATCH : block->first; i < end;
         i++) {
        const bc_instruction *step = &cfg->instructions[i];
        bool adds = step->operation == BC_OP_ADD || step->operation == BC_OP_SUBTRACT;
        if (!(adds && step->right == BC_OPERAND_IMMEDIATE) && step->operation != BC_OP_INCREMENT &&
            step->operation != BC_OP_DECREMENT)
            continue;
        for (uint32_t position = outer->begin; position < outer->end; position++) {
            const bc_cfg_block *other = bc_block_at(cfg, position);
            for (uint32_t j = 0; &cfg->loops[other->loop] == outer && j < other->count; j++)
                if (is_copy(step, &cfg->instructions[other->first + j]))
                    return true;
        }
    }
    return false;
}

/* Whether the instruction, on the way to a loop, sets something that the loop goes on to change. */
static bool starts_afresh(const bc_cfg *cfg, const bc_cfg_loop *loop, const bc_instruction *first)
{
    uint32_t live = first->written;
    uint64_t read = 0;
    bool changed = false;
    for (uint32_t position = loop->begin; position < loop->end && live; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            const bc_instruction *at = &cfg->instructions[i];
            if (is_copy(at, first))
                return false;
            read |= bc_has(at, BC_IDIOM) ? 0 : at->read_set;
            live &= position == loop->begin ? ~(at->written & ~read) : UINT32_MAX;
            changed |= at->written & live;
        }
    }
    return changed;
}

static bool is_threaded(const bc_cfg *cfg, uint32_t index)
{
    const bc_cfg_loop *loop = &cfg->loops[index];
    const bc_cfg_loop *parent = &cfg->loops[loop->parent];
    if (parent->end - parent->begin > LARGEST_LOOP ||
        !bc_skips_only_tests(cfg, parent->header, loop->header) || !ends_with_parent(cfg, index))
        return false;
    /* With a second entry, it is not clear where an iteration starts. */
    BC_EACH_EDGE_IN(edge, &cfg->blocks[loop->header])
        if (edge->target != edge->to)
            return false;
    for (uint32_t at = loop->header; at != parent->header;) {
        const bc_cfg_block *block = &cfg->blocks[at = cfg->blocks[at].dominator];
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            if (starts_afresh(cfg, loop, &cfg->instructions[i]))
                return false;
    }
    return true;
}

/* A block that ends in a copy of the header goes on to the same two blocks. */
static bool merge_copies_of_header(bc_cfg *cfg, const bc_cfg_loop *loop)
{
    const bc_cfg_block *header = &cfg->blocks[loop->header];
    const bc_cfg_edge *ways = header->edges;
    if (loop->innermost || loop->end - loop->begin > LARGEST_LOOP ||
        header->edges_end - ways != 2 || ways[0].exits != BC_NONE || ways[1].exits != BC_NONE ||
        !is_repeatable(cfg, header))
        return false;
    bool merged = false;
    for (uint32_t position = loop->begin + 1; position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        bc_cfg_edge *own = block->edges;
        bool swapped = block->edges_end - own == 2 && own[0].target != ways[0].target;
        if (block->edges_end - own != 2 || own[swapped].target != ways[0].target ||
            own[!swapped].target != ways[1].target || block->loop == header->loop ||
            tested_by(cfg, own) != tested_by(cfg, ways))
            continue;
        /* The step may be before an exit test, in the block before. */
        if (!shares_step(cfg, loop, block) &&
            !shares_step(cfg, loop, &cfg->blocks[block->dominator]))
            continue;
        own[0].to = own[1].to = loop->header;
        merged = true;
    }
    return merged;
}

static void redirect(bc_cfg *cfg, const bc_cfg_loop *loop, uint32_t to)
{
    for (uint32_t position = loop->begin; position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (bc_cfg_edge *edge = block->edges; edge < block->edges_end; edge++)
            edge->to = edge->to == loop->header ? to : edge->to;
    }
}

/* A loop that is entered both at its test and just after it is best headed by the test. */
static bool head_with_test(bc_cfg *cfg, const bc_cfg_loop *loop)
{
    uint32_t test = BC_NONE;
    BC_EACH_EDGE_IN(edge, &cfg->blocks[loop->header]) {
        if (edge->back || edge->target == edge->to ||
            !is_repeatable(cfg, &cfg->blocks[edge->target]))
            continue;
        BC_EACH_EDGE(next, &cfg->blocks[edge->target])
            test = next->target == loop->header ? edge->target : test;
    }
    for (bc_cfg_edge *edge = cfg->blocks[loop->header].first_in; edge && test != BC_NONE;
         edge = edge->next_in)
        edge->to = edge->back ? edge->to : test;
    return test != BC_NONE;
}

static void find_loops_again(bc_context *context, bc_cfg *cfg)
{
    for (uint32_t i = 0; i < cfg->block_count; i++)
        cfg->blocks[i].first_in = NULL;
    cfg->loop_count = 0;
    bc_find_loops(context, cfg);
}

/* An edge into the middle of a loop was sent to its header, which may be a header no longer. */
static void forget_entries(bc_cfg *cfg, const bc_cfg_loop *loop)
{
    for (uint32_t position = loop->begin; position < loop->end; position++) {
        const bc_cfg_block *block = bc_block_at(cfg, position);
        for (bc_cfg_edge *edge = block->edges; edge < block->edges_end; edge++)
            edge->to = edge->to == loop->header || edge->back ? edge->to : edge->target;
    }
}

void bc_merge_threaded_loops(bc_context *context, bc_cfg *cfg)
{
    bool merged = false;
    for (uint32_t i = cfg->loop_count; i-- > 0;) {
        if (!merge_copies_of_header(cfg, &cfg->loops[i]))
            continue;
        forget_entries(cfg, &cfg->loops[i]);
        merged = true;
    }
    if (merged)
        find_loops_again(context, cfg);
    merged = false;
    /* Inner loops come last, and a jump that is sent to one header may be sent on to the next. */
    for (uint32_t i = cfg->loop_count; i-- > 0;) {
        const bc_cfg_loop *loop = &cfg->loops[i];
        if (loop->parent != BC_NONE && is_threaded(cfg, i)) {
            redirect(cfg, loop, cfg->loops[loop->parent].header);
            merged = true;
        } else if (loop->innermost) {
            merged |= head_with_test(cfg, loop);
        }
    }
    if (merged)
        find_loops_again(context, cfg);
}
