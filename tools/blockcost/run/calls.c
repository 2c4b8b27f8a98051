/* Keeps a shadow of each thread's stack, and the tree of call paths. */
#include "blockcost/run/calls.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* Past this many, a call on a new path is counted on the path where it was last made. */
enum { MOST_NODES = 3 << 20 };

static uint64_t last_address(const traced_sequence *sequence)
{
    const trace_sequence *description = &sequence->description;
    return sequence->file_address + description->size -
           sequence_lengths(description)[description->count - 1];
}

/* Lists are searched from the front, where the last match is put. */
static uint32_t find_edge(call_tree *tree, traced_sequence *site, uint32_t callee)
{
    uint32_t *first = site ? &site->edges : &tree->root_edges;
    uint32_t *link = first;
    while (*link && tree->edges[*link].callee != callee)
        link = &tree->edges[*link].next;
    uint32_t edge = *link;
    if (edge) {
        *link = tree->edges[edge].next;
    } else {
        edge = (uint32_t)++tree->edge_count;
        tree->edges = reserve(tree->edges, &tree->edge_capacity, edge + 1, sizeof(call_edge));
        tree->edges[edge] = (call_edge){.caller = site ? site->function : NULL,
                                        .site = site ? last_address(site) : 0,
                                        .callee = callee};
    }
    tree->edges[edge].next = *first;
    return *first = edge;
}

static uint32_t find_node(call_tree *tree, uint32_t parent, uint32_t edge)
{
    uint32_t *latest = &tree->edges[edge].latest_node;
    if (*latest && tree->nodes[*latest].parent == parent)
        return *latest;
    if (!tree->nodes) {
        /* The pages that stay unused cost nothing. */
        tree->node_capacity = MOST_NODES;
        tree->nodes = allocate(tree->node_capacity, sizeof(call_node));
    }
    uint32_t *link = &tree->nodes[parent].first_child;
    while (*link && tree->nodes[*link].edge != edge)
        link = &tree->nodes[*link].next_sibling;
    uint32_t node = *link;
    if (node) {
        *link = tree->nodes[node].next_sibling;
    } else if (tree->node_count >= MOST_NODES && *latest) {
        return *latest;
    } else {
        node = (uint32_t)++tree->node_count;
        tree->nodes = reserve(tree->nodes, &tree->node_capacity, node + 1, sizeof(call_node));
        tree->nodes[node] = (call_node){.parent = parent, .edge = edge};
    }
    tree->nodes[node].next_sibling = tree->nodes[parent].first_child;
    return *latest = tree->nodes[parent].first_child = node;
}

static uint32_t *active_frames(call_stack *stack, const traced_function *function)
{
    size_t known = stack->active_capacity;
    if (function->number >= known) {
        stack->active =
            reserve(stack->active, &stack->active_capacity, function->number + 1, sizeof(uint32_t));
        memset(stack->active + known, 0, (stack->active_capacity - known) * sizeof(uint32_t));
    }
    return &stack->active[function->number];
}

static void push(call_tree *tree, call_stack *stack, const traced_function *function,
                 traced_sequence *site, uint64_t slot)
{
    call_frame caller = stack->depth ? stack->frames[stack->depth - 1] : (call_frame){0};
    call_frame frame = {.function = function, .site = site, .slot = slot};
    bool again = (*active_frames(stack, function))++;
    if (caller.node || tree->count_all || function->chosen) {
        uint32_t edge = find_edge(tree, caller.node ? site : NULL, function->number);
        tree->edges[edge].count++;
        frame.node = find_node(tree, again ? caller.base : caller.node, edge);
        frame.base = again && caller.node ? caller.base : frame.node;
    }
    if (stack->depth == stack->capacity)
        stack->frames = reserve(stack->frames, &stack->capacity, stack->depth + 1, sizeof frame);
    stack->frames[stack->depth++] = frame;
}

static call_frame pop(call_stack *stack)
{
    call_frame frame = stack->frames[--stack->depth];
    stack->active[frame.function->number]--;
    return frame;
}

/* Drops the frames whose return addresses the stack no longer holds. */
static void pop_through(call_stack *stack, uint64_t slot)
{
    while (stack->depth && stack->frames[stack->depth - 1].slot <= slot)
        pop(stack);
}

/* Whether control that arrives without a call goes on with a frame that the function already has:
 * in its middle, or at its start in a circle of tail calls. */
static bool resumes(call_stack *stack, const traced_sequence *to)
{
    if (!*active_frames(stack, to->function))
        return false;
    if (to->file_address != to->function->address)
        return true;
    uint64_t slot = stack->frames[stack->depth - 1].slot;
    for (size_t i = stack->depth; i && stack->frames[i - 1].slot == slot; i--)
        if (stack->frames[i - 1].function == to->function)
            return true;
    return false;
}

static void arrive(call_tree *tree, call_stack *stack, traced_sequence *from,
                   const traced_sequence *to)
{
    if (resumes(stack, to)) {
        while (stack->frames[stack->depth - 1].function != to->function)
            pop(stack);
    } else {
        push(tree, stack, to->function, from,
             stack->depth ? stack->frames[stack->depth - 1].slot : UINT64_MAX);
    }
}

static void settle(call_tree *tree, call_stack *stack)
{
    if (stack->node)
        tree->nodes[stack->node].weight += stack->weight;
    stack->weight = 0;
}

void calls_transfer(call_tree *tree, call_stack *stack, traced_sequence *from, uint64_t slot,
                    const traced_sequence *to)
{
    settle(tree, stack);
    bc_flow flow = from ? from->outline.flow : BC_FLOW_JUMP;
    if (flow == BC_FLOW_CALL || flow == BC_FLOW_INDIRECT_CALL) {
        pop_through(stack, slot);
        push(tree, stack, to->function, from, slot);
    } else if (flow == BC_FLOW_RETURN) {
        pop_through(stack, slot);
        if (!stack->depth || stack->frames[stack->depth - 1].function != to->function)
            arrive(tree, stack, from, to);
    } else if (from && from->function->stubs && stack->frames[stack->depth - 1].site) {
        /* The stub's caller is the real one. */
        call_frame stub = pop(stack);
        push(tree, stack, to->function, stub.site, stub.slot);
    } else {
        arrive(tree, stack, from, to);
    }
    stack->node = stack->frames[stack->depth - 1].node;
}

static void *copy_of(const void *array, size_t count, size_t size)
{
    return count ? memcpy(allocate(count, size), array, count * size) : NULL;
}

call_stack calls_copy(const call_stack *stack)
{
    call_stack copy = *stack;
    copy.weight = 0;
    copy.capacity = copy.depth;
    copy.frames = copy_of(stack->frames, stack->depth, sizeof(call_frame));
    copy.active = copy_of(stack->active, stack->active_capacity, sizeof(uint32_t));
    return copy;
}

void calls_end(call_tree *tree, call_stack *stack)
{
    settle(tree, stack);
    free(stack->frames);
    free(stack->active);
    *stack = (call_stack){0};
}

void calls_free(call_tree *tree)
{
    free(tree->edges);
    free(tree->nodes);
}
