/* The longest chain that a block carries from one iteration to the next.
 *
 * Each value that crosses the back edge (a register, or a store that a later iteration loads) is
 * a node with a lane of its own. One pass over the block finds the longest path from every node
 * to every other, and Karp's algorithm then finds the cycle with the most latency per iteration.
 * Lane 0 starts every input at time 0, and so gives the latency of one pass. */
#include "bounds.h"

#include <string.h>

enum {
    NODES = 64, /* lane 0 among them */
    TILES = NODES / BC_LANES,
    SLOTS = BC_REGISTER_SLOTS + BC_FORWARDS_KEPT + NODES,
    IDLE_SLOT = BC_SLOT_NONE - 1, /* no instruction names it */
};

/* The slots that hold each node's value at the start and at the end of an iteration. Idle
 * nodes fill the last tile, so that loops over a tile have a fixed length. */
typedef struct chain_graph {
    size_t nodes;
    uint8_t starts[NODES + BC_LANES], ends[NODES + BC_LANES];
    bc_delays delays[BC_PIECE]; /* filled only for blocks that have any */
} chain_graph;

BC_INLINE void add_node(chain_graph *graph, size_t start, size_t end)
{
    graph->starts[graph->nodes] = (uint8_t)start;
    graph->ends[graph->nodes++] = (uint8_t)end;
}

BC_INLINE void add_registers(chain_graph *graph, uint64_t carried)
{
    graph->nodes = 1 + (size_t)__builtin_popcountll(carried);
    size_t node = 1;
    do
#pragma GCC unroll 8
        for (size_t lane = 1; lane < BC_LANES; lane++, node++, carried &= carried - 1)
            graph->starts[node] = graph->ends[node] =
                (uint8_t)__builtin_ctzll(carried | BC_SLOT_BIT(IDLE_SLOT));
    while (carried);
    graph->starts[0] = graph->ends[0] = IDLE_SLOT;
}

BC_INLINE void add_forwards(const bc_forwards *forwards, bool repeats, chain_graph *graph)
{
    size_t unused = BC_REGISTER_SLOTS;
    for (const bc_forward *link = forwards->list; link < forwards->list + forwards->count; link++) {
        if (graph->nodes + link->iterations > (repeats ? NODES : 1))
            continue;
        if (graph->delays[link->store].stores_to == BC_SLOT_SINK)
            graph->delays[link->store].stores_to = (uint8_t)unused++;
        float *store_address = &graph->delays[link->store].store_address;
        *store_address = bc_max(*store_address, link->address_latency);
        graph->delays[link->store].awaited |= link->fails;
        /* One node for each iteration that the data spends in memory. */
        size_t slot = graph->delays[link->store].stores_to;
        for (unsigned back = 0; back < link->iterations; back++, slot = unused++)
            add_node(graph, unused, slot);
        graph->delays[link->load].loads_from = (uint8_t)slot;
        graph->delays[link->load].forward = link->latency;
    }
}

/* The next iteration finds each x87 value wherever this one left the stack. */
static void follow_x87_stack(const bc_x87_stack *stack, chain_graph *graph)
{
    for (size_t node = 1; node < graph->nodes; node++)
        if (BC_SLOT_BIT(graph->starts[node]) & BC_X87_SLOTS)
            graph->ends[node] = stack->slots[graph->starts[node] - BC_SLOT_STACK];
}

BC_INLINE void start_inputs(const bc_survey *survey, bc_lanes input, bc_lanes *times)
{
    /* Filling all the integer registers costs less than asking which are read. */
    for (size_t slot = 0; slot < BC_SLOT_VECTOR; slot++)
        times[slot] = input;
    times[BC_SLOT_CARRY] = times[BC_SLOT_FLAGS] = times[BC_SLOT_NONE] = input;
    for (uint64_t rest = (survey->live_in & (BC_SLOT_BIT(BC_SLOT_CARRY) - 1)) >> BC_SLOT_VECTOR;
         rest; rest &= rest - 1)
        times[BC_SLOT_VECTOR + __builtin_ctzll(rest)] = input;
}

/* Lanes for nodes `first` to `first + 7`, at the start of an iteration. */
BC_INLINE void start_times(const bc_survey *survey, const chain_graph *graph, size_t tiles,
                           size_t first, bc_lanes *times)
{
    const bc_lanes numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    bc_lane_mask never = (bc_lane_mask)bc_all(BC_NEVER);
    bc_lane_mask input = never & (numbers != bc_all(-(float)(int)first));
    start_inputs(survey, (bc_lanes)input, times);
#pragma GCC unroll 8
    for (size_t node = 1; node < tiles * BC_LANES; node++)
        times[graph->starts[node]] = (bc_lanes)(input & (numbers != (float)(int)(node - first)));
}

/* From a simple address's registers to the result's input, by an instruction's flags for load,
 * store and vector. For a plain store there is no such path. */
BC_INLINE bc_lanes load_latencies_of(const bc_parameters *core)
{
    _Static_assert(BC_STORE == BC_LOAD + 1 && BC_VECTOR == BC_LOAD + 2, "three bits in a row");
    float scalar = bc_load_latency(core, false, false);
    float vector = bc_load_latency(core, true, false);
    return (bc_lanes){0, scalar, BC_NEVER, scalar, 0, vector, BC_NEVER, vector};
}

/* A store commits after the one before it, and after all that is older has retired. The time is
 * that at which its data would have to be ready to commit as late. A failed forward's latency
 * counts from there, and its stall from retirement. */
BC_INLINE bc_lanes commit_time(const bc_block_facts *block, bc_lanes data, bc_lanes older,
                               bc_lanes previous)
{
    const bc_parameters *core = block->core;
    bc_lanes retired = older - (core->failed_forward_latency - core->failed_forward_stall);
    return bc_lanes_max(bc_lanes_max(data, retired), previous + block->forwards.commit_interval);
}

BC_INLINE void follow_paths(const bc_block_facts *block, const bc_delays *delays, bool delayed,
                            bc_lanes *times, bc_chains *chains)
{
    const bc_lanes loads = load_latencies_of(block->core);
    bc_lanes latest = bc_all(BC_NEVER);
    bc_lanes waiting = bc_all(0);
    bc_lanes committed = bc_all(BC_NEVER);
    const bc_instruction *end = block->instructions + block->count;
    for (const bc_instruction *instruction = block->instructions; instruction < end;
         instruction++, delays += delayed) {
        const float *weights = instruction->form->weights;
        const uint8_t *reads = instruction->reads;
        bc_lanes kept = times[reads[0]];
        bc_lanes first = times[reads[1]];
        bc_lanes others = times[reads[2]];
        if (__builtin_expect(reads[3] != BC_SLOT_NONE, 0))
            others = bc_lanes_max(others, bc_lanes_max(times[reads[3]], times[reads[4]]));
        bc_lanes address = times[instruction->base];
        bc_lanes load_latency = bc_all(loads[instruction->flags >> BC_LOAD & 7]);
        if (__builtin_expect(instruction->index != BC_SLOT_NONE, 0)) {
            address = bc_lanes_max(address, times[instruction->index]);
            if (bc_has(instruction, BC_LOAD))
                load_latency = bc_all(bc_load_latency(block->core, bc_has(instruction, BC_VECTOR),
                                                      bc_has_complex_address(instruction)));
        }
        bc_lanes loaded = address + load_latency;
        if (delayed) {
            kept += delays->merge;
            first += delays->first;
            others += delays->others;
            loaded =
                bc_lanes_max(loaded + delays->address, times[delays->loads_from] + delays->forward);
        }
        bc_lanes result =
            bc_lanes_max(bc_lanes_max(bc_lanes_max(first, others) + weights[BC_WEIGHT_LATENCY],
                                      loaded + weights[BC_WEIGHT_LOADED]),
                         kept + weights[BC_WEIGHT_MERGE]);
        if (__builtin_expect(instruction->writes[1] != BC_SLOT_SINK, 0)) {
            bc_lanes second = result;
            if (bc_swaps_registers(instruction)) {
                result = first + weights[BC_WEIGHT_LATENCY];
                second = kept + weights[BC_WEIGHT_MERGE];
            }
            if (bc_zeroes_vectors(instruction))
                for (uint64_t rest = instruction->write_set; rest; rest &= rest - 1)
                    times[__builtin_ctzll(rest)] = result;
            times[instruction->writes[1]] = second + weights[BC_WEIGHT_SECOND];
        }
        waiting += result;
        latest = bc_lanes_max(latest, result);
        times[instruction->writes[0]] = result;
        bc_lanes flags = result - weights[BC_WEIGHT_EARLY_FLAGS];
        times[instruction->writes[BC_WRITE_CARRY]] = flags;
        times[instruction->writes[BC_WRITE_FLAGS]] = flags;
        if (delayed && block->forwards.any_fail && bc_has(instruction, BC_STORE)) {
            committed = commit_time(block, result, latest, committed);
            result = delays->awaited ? committed : result;
        }
        if (delayed)
            times[delays->stores_to] = bc_lanes_max(result, address + delays->store_address);
    }
    chains->latency = bc_max(latest[0], 0);
    chains->waiting = waiting[0];
}

/* Karp's maximum cycle mean. Row n of `paths` holds the longest path to node n from each node. */
static float heaviest_cycle(const bc_lanes *paths, size_t nodes, size_t tiles)
{
    bc_lanes walks[NODES * TILES]; /* the longest from each node, for each length */
    size_t steps = nodes - 1;
    for (size_t tile = 0; tile < tiles; tile++)
        walks[tile] = bc_all(0);
    for (size_t step = 0; step < steps; step++)
        for (size_t tile = 0; tile < tiles; tile++) {
            const float *shorter = (const float *)&walks[step * tiles];
            bc_lanes longest = bc_all(BC_NEVER);
            for (size_t node = 1; node < nodes; node++)
                longest = bc_lanes_max(longest, paths[node * tiles + tile] + shorter[node]);
            walks[(step + 1) * tiles + tile] = longest;
        }
    bc_lanes heaviest = bc_all(0);
    for (size_t tile = 0; tile < tiles; tile++) {
        bc_lanes mean = bc_all(-BC_NEVER);
        mean[0] = tile ? -BC_NEVER : 0;
        for (size_t step = 0; step < steps; step++)
            mean = bc_lanes_min(mean, (walks[steps * tiles + tile] - walks[step * tiles + tile]) /
                                          (float)(int)(steps - step));
        heaviest = bc_lanes_max(heaviest, mean);
    }
    return bc_largest_lane(heaviest);
}

/* The nodes that have a path to `node`, other than itself. */
BC_INLINE uint64_t feeders_of(const bc_lanes *paths, size_t tiles, size_t node)
{
    uint64_t from = 0;
    for (size_t tile = 0; tile < tiles; tile++)
        from |= (uint64_t)bc_lanes_above(paths[node * tiles + tile], BC_NEVER / 2)
                << tile * BC_LANES;
    return from & ~(1ULL << node | 1);
}

/* Whether some cycle joins several nodes. Each such node has paths from and to the others, so nodes
 * that lack either are dropped until none does. */
BC_INLINE bool has_long_cycle(const bc_lanes *paths, size_t tiles, uint64_t nodes)
{
    for (uint64_t before = 0; nodes & (nodes - 1);) {
        if (nodes == before)
            return true;
        uint64_t fed = 0;
        uint64_t feeding = 0;
        for (uint64_t rest = before = nodes; rest; rest &= rest - 1) {
            uint64_t from = feeders_of(paths, tiles, (size_t)__builtin_ctzll(rest)) & nodes;
            feeding |= from;
            fed |= rest & -rest & -(uint64_t)(from != 0);
        }
        nodes = fed & feeding;
    }
    return false;
}

/* Most chains lead from a node straight back to itself, and then no search is needed. */
BC_INLINE void find_cycles(const chain_graph *graph, const bc_lanes *paths, size_t tiles,
                           bc_chains *chains)
{
    const bc_lane_mask numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    bc_lanes longest = bc_all(0);
    bc_lanes longest_vector = bc_all(0);
    bc_lanes scalar = bc_all(0);
    bc_lanes vector = bc_all(0);
    uint64_t feeding = 0;
    for (size_t tile = 0; tile < tiles; tile++) {
        bc_lanes own = bc_all(0);
        bc_lanes to_others = bc_all(BC_NEVER);
#pragma GCC unroll 8
        for (size_t node = 1; node < tiles * BC_LANES; node++) {
            bc_lane_mask itself = numbers == (int)(node - tile * BC_LANES);
            bc_lanes row = paths[node * tiles + tile];
            own = bc_lanes_max(own, (bc_lanes)((bc_lane_mask)row & itself));
            to_others =
                bc_lanes_max(to_others, row + (bc_lanes)((bc_lane_mask)bc_all(BC_NEVER) & itself));
        }
        bc_lane_mask slots = bc_widen_bytes(&graph->ends[tile * BC_LANES]);
        bc_lane_mask is_vector = (slots >= BC_SLOT_VECTOR) & (slots < BC_SLOT_CARRY);
        longest = bc_lanes_max(longest, own);
        bc_lanes own_vector = (bc_lanes)((bc_lane_mask)own & is_vector);
        longest_vector = bc_lanes_max(longest_vector, own_vector);
        vector += own_vector;
        scalar += (bc_lanes)((bc_lane_mask)own & ~is_vector);
        feeding |= (uint64_t)bc_lanes_above(to_others, BC_NEVER / 2) << tile * BC_LANES;
    }
    chains->scalar = bc_lane_sum(scalar);
    chains->longest_vector = bc_largest_lane(longest_vector);
    chains->vector = bc_lane_sum(vector);
    uint64_t real_nodes = (2ULL << (graph->nodes - 1)) - 2;
    chains->recurrence = has_long_cycle(paths, tiles, feeding & real_nodes)
                             ? heaviest_cycle(paths, graph->nodes, tiles)
                             : bc_largest_lane(longest);
}

BC_INLINE void follow_tiles(const bc_block_facts *block, const chain_graph *graph, bool delayed,
                            size_t tiles, bc_chains *chains)
{
    bc_lanes times[SLOTS];
    bc_lanes paths[NODES * TILES];
    /* The tile that holds lane 0 comes last, and leaves its latency. */
    for (size_t tile = tiles; tile--;) {
        start_times(&block->survey, graph, tiles, tile * BC_LANES, times);
        follow_paths(block, graph->delays, delayed, times, chains);
#pragma GCC unroll 8
        for (size_t node = 1; node < tiles * BC_LANES; node++)
            paths[node * tiles + tile] = times[graph->ends[node]];
    }
    find_cycles(graph, paths, tiles, chains);
}

__attribute__((flatten)) void bc_find_chains(const bc_block_facts *block,
                                             const bc_forwards *forwards, bool repeats,
                                             bc_chains *chains)
{
    uint64_t carried = repeats ? block->survey.live_in & block->survey.written : 0;
    bool by_producers = bc_producers_matter(block);
    bool delayed = by_producers | (forwards->count != 0);
    chain_graph graph;
    if (!(carried | delayed)) {
        bc_lanes times[BC_REGISTER_SLOTS];
        *chains = (bc_chains){0};
        start_inputs(&block->survey, bc_all(0), times);
        follow_paths(block, graph.delays, false, times, chains);
        return;
    }
    add_registers(&graph, carried);
    if (block->instructions == block->renamed)
        follow_x87_stack(&block->final_stack, &graph);
    if (!delayed && graph.nodes <= BC_LANES) {
        follow_tiles(block, &graph, false, 1, chains);
        return;
    }
    for (size_t i = 0; i < block->count; i++)
        graph.delays[i] = (bc_delays){
            .store_address = BC_NEVER, .loads_from = BC_SLOT_NONE, .stores_to = BC_SLOT_SINK};
    if (by_producers)
        bc_producer_delays(block, graph.delays);
    add_forwards(forwards, repeats, &graph);
    memset(&graph.starts[graph.nodes], IDLE_SLOT, BC_LANES);
    memset(&graph.ends[graph.nodes], IDLE_SLOT, BC_LANES);
    if (graph.nodes <= BC_LANES)
        follow_tiles(block, &graph, true, 1, chains);
    else
        follow_tiles(block, &graph, true, (graph.nodes + BC_LANES - 1) / BC_LANES, chains);
}

float bc_recurrence_term(const bc_block_facts *block)
{
    return block->middle && block->options.mode != BC_MODE_ONCE
               ? block->chains.latency
               : bc_max(block->chains.recurrence, block->syncs.chain);
}

/* The cycles that an iteration would take if only the window limited the overlap of iterations. */
float bc_window_term(const bc_block_facts *block)
{
    return block->chains.latency * block->survey.columns[BC_COLUMN_MICRO_OPS] / block->core->window;
}

/* The same for the schedulers, which hold about a quarter of the window. */
float bc_waiting_term(const bc_block_facts *block)
{
    return block->chains.waiting * 4 / block->core->window;
}

float bc_scalar_chains_term(const bc_block_facts *block)
{
    return block->chains.scalar;
}

float bc_vector_chains_term(const bc_block_facts *block)
{
    return block->chains.vector;
}

float bc_vector_recurrence_term(const bc_block_facts *block)
{
    return block->chains.longest_vector;
}
