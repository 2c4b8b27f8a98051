/* Carries the counts of IR sites over to machine branches, one region at a time (see graph.h). */
#include "allocate.h"
#include "match.h"

#include <math.h>

/* Each way's count, divided evenly among the edges that leave by it. Past the last way comes the
 * same for the edges that were lost, which share the ways that no edge was found for. */
static double *shares_of(const matcher *match, const region *part)
{
    uint32_t way_count = part->choice->ways;
    double *shares = allocate(way_count + 1, sizeof *shares);
    for (uint32_t i = 0; i < part->count; i++) {
        uint32_t block = part->blocks[i];
        const lead *leads = leads_of(match, block);
        for (uint32_t j = 0; match->forks[block].decides && j < match->flow.nodes[block].edge_count;
             j++)
            if (leads[j].reach.lowest == BC_NONE)
                shares[way_count]++;
            else if (leads[j].inner == BC_NONE)
                shares[leads[j].reach.lowest]++;
            else
                match->forks[leads[j].inner].parents++;
    }
    double unclaimed = 0;
    for (uint32_t way = 0; way < way_count; way++) {
        double count = (double)part->choice->counts->counts[way];
        unclaimed += shares[way] ? 0 : count;
        shares[way] = count / fmax(shares[way], 1);
    }
    shares[way_count] = unclaimed / fmax(shares[way_count], 1);
    return shares;
}

/* How often a branch does not go its usual way. */
static double surprises(const matcher *match, uint32_t block)
{
    double usual = 0;
    for (uint32_t i = 0; i < match->flow.nodes[block].edge_count; i++)
        usual = fmax(usual, leads_of(match, block)[i].count);
    return match->forks[block].count - usual;
}

static void count_leads(matcher *match, const outline_site *choice, const double *shares,
                        uint32_t block)
{
    fork_state *fork = &match->forks[block];
    lead *leads = leads_of(match, block);
    for (lead *each = leads; each < leads + match->flow.nodes[block].edge_count; each++) {
        if (each->reach.lowest == BC_NONE)
            each->count = shares[choice->ways];
        else if (each->inner == BC_NONE)
            each->count = shares[each->reach.lowest];
        else
            each->count =
                match->forks[each->inner].count / fmax(match->forks[each->inner].parents, 1);
        fork->count = fork->decides ? fork->count + each->count : fmax(fork->count, each->count);
    }
}

static uint64_t whole(double count)
{
    return (uint64_t)fmin(count + 0.5, 0x1p62);
}

/* Gives the block's edges the counts of its leads. */
static void record_counts(const matcher *match, uint32_t block)
{
    /* Weights are relative. This keeps those of a branch that was copied a few times exact. */
    enum { WEIGHT_SCALE = 60 };
    const node *branch = &match->flow.nodes[block];
    const lead *leads = leads_of(match, block);
    double executed = 0;
    double taken = 0;
    bool fractions = false;
    for (uint32_t i = 0; i < branch->edge_count; i++) {
        executed += leads[i].count;
        taken += branch->edges[i]->kind == BC_EDGE_BRANCH ? leads[i].count : 0;
        fractions |= leads[i].count != floor(leads[i].count);
    }
    double misses = match->forks[block].misses;
    if (executed == 0)
        return;
    for (uint32_t i = 0; i < branch->edge_count; i++)
        branch->edges[i]->weight = whole(leads[i].count * (fractions ? WEIGHT_SCALE : 1));
    bc_record_add_site(match->flow.record,
                       (bc_site){.block = block,
                                 .executed = whole(executed),
                                 .taken = whole(taken),
                                 .mispredicted = whole(fmin(misses, executed))});
}

/* The IR branch's mispredictions fall on its machine branches in step with their surprises. */
static void count_choice(matcher *match, const region *part)
{
    double *shares = shares_of(match, part);
    double all_surprises = 0;
    for (uint32_t i = part->count; i-- > 0;) {
        count_leads(match, part->choice, shares, part->blocks[i]);
        if (match->forks[part->blocks[i]].decides)
            all_surprises += surprises(match, part->blocks[i]);
    }
    free(shares);
    double rate =
        all_surprises > 0 ? (double)part->choice->counts->mispredicted / all_surprises : 0;
    for (uint32_t i = 0; i < part->count; i++) {
        fork_state *fork = &match->forks[part->blocks[i]];
        if (fork->decides) {
            fork->misses = rate * surprises(match, part->blocks[i]);
            fork->counted = true;
            match->uses[part->choice - match->flow.outline->sites]++;
        }
    }
}

static void count_select(matcher *match, uint32_t block, const outline_site *select)
{
    const node *branch = &match->flow.nodes[block];
    bool when_taken = taken_when_true(&match->flow, block, select);
    for (int i = 0; i < 2; i++) {
        bool truth = (branch->edges[i]->kind == BC_EDGE_BRANCH) == when_taken;
        leads_of(match, block)[i].count = (double)select->counts->counts[truth];
    }
    match->forks[block].misses = (double)select->counts->mispredicted;
    match->forks[block].counted = true;
}

/* When two blocks end alike, the back end keeps one ending, and the other block jumps to it. The
 * branch that is left has run for both. */
static void count_merged(matcher *match, const node *jumper)
{
    const graph *flow = &match->flow;
    const outline_site *choice = flow->outline->blocks[jumper->region].choice;
    if (!choice || !choice->counts || match->uses[choice - flow->outline->sites])
        return;
    const node *kept = jumper;
    for (int steps = 0; steps < LONGEST_RUN && kept->edge_count == 1; steps++)
        if (kept->edges[0]->to != BC_NONE)
            kept = &flow->nodes[kept->edges[0]->to];
    uint32_t block = (uint32_t)(kept - flow->nodes);
    int way = way_of_first_edge(flow, kept, jumper->home);
    if (way < 0 || !match->forks[block].decides)
        return;
    match->uses[choice - flow->outline->sites]++;
    leads_of(match, block)[0].count += (double)choice->counts->counts[way];
    leads_of(match, block)[1].count += (double)choice->counts->counts[!way];
    match->forks[block].misses += (double)choice->counts->mispredicted;
}

static void apply_region(matcher *match, const region *part)
{
    classify_region(match, part);
    if (part->choice && part->choice->counts)
        count_choice(match, part);
    for (uint32_t i = 0; i < part->count; i++) {
        uint32_t block = part->blocks[i];
        const outline_site *site = part->choice;
        if (!match->forks[block].decides) {
            bool two_way = match->flow.nodes[block].edge_count == 2;
            site = two_way ? select_behind(&match->flow, block, match->uses) : NULL;
            if (site && site->counts)
                count_select(match, block, site);
        }
        if (site && !site->counts && site->unpredictable)
            bc_record_add_site(match->flow.record,
                               (bc_site){.block = block, .unpredictable = true});
    }
}

static int by_region_and_rank(const void *left, const void *right, void *nodes)
{
    const node *a = (const node *)nodes + *(const uint32_t *)left;
    const node *b = (const node *)nodes + *(const uint32_t *)right;
    if (a->region != b->region)
        return a->region < b->region ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void apply_regions(matcher *match)
{
    const node *nodes = match->flow.nodes;
    uint32_t *blocks = allocate(match->flow.record->block_count, sizeof *blocks);
    uint32_t count = 0;
    for (uint32_t block = 0; block < match->flow.record->block_count; block++)
        if (nodes[block].edge_count > 1)
            blocks[count++] = block;
    qsort_r(blocks, count, sizeof *blocks, by_region_and_rank, match->flow.nodes);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t last_ir_block = nodes[blocks[first]].region;
        while (end < count && nodes[blocks[end]].region == last_ir_block)
            end++;
        apply_region(match, &(region){match->flow.outline->blocks[last_ir_block].choice,
                                      blocks + first, end - first});
    }
    free(blocks);
}

/* The compiler's small guess for each call would drain a long loop into its handlers. Only a call
 * that is expected to throw keeps its edge's weight. */
static void rule_out_throws(const graph *flow)
{
    const bc_record *record = flow->record;
    for (bc_edge *edge = record->edges; edge < record->edges + record->edge_count; edge++) {
        const node *from = &flow->nodes[edge->from];
        if (edge->kind == BC_EDGE_UNWIND && from->edge_count &&
            edge->weight < from->edges[0]->weight)
            edge->weight = 0;
    }
}

void profile_apply(const function_sites *sites, bc_record *record, const machine_origin *origins)
{
    record->profile_state = sites->state;
    if (sites->state == BC_PROFILE_APPLIED) {
        record->profiled = true;
        record->calls = sites->calls;
    }
    matcher match = {.flow = graph_of(sites, record, origins),
                     .leads = allocate(record->edge_count, sizeof *match.leads),
                     .forks = allocate(record->block_count, sizeof *match.forks),
                     .marks = allocate(sites->block_count, sizeof *match.marks),
                     .uses = allocate(sites->site_count, sizeof *match.uses)};
    if (sites->state == BC_PROFILE_APPLIED)
        rule_out_throws(&match.flow);
    apply_regions(&match);
    for (uint32_t block = 0; block < record->block_count; block++)
        if (match.flow.nodes[block].edge_count == 1)
            count_merged(&match, &match.flow.nodes[block]);
    for (uint32_t block = 0; block < record->block_count; block++)
        if (match.forks[block].counted)
            record_counts(&match, block);
    graph_free(&match.flow);
    free(match.leads);
    free(match.forks);
    free(match.marks);
    free(match.uses);
}
