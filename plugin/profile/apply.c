/* Carries the counts of IR sites over to machine branches, one region at a time (see graph.h).
 *
 * Each edge is followed until it leaves the region by one of the IR branch's ways, or meets another
 * of the region's branches. A machine branch whose edges lead to different ways helps to decide the
 * IR branch, and shares its counts. Any other comes from a select, or is the back end's own. */
#include "allocate.h"
#include "graph.h"

#include <math.h>

/* Ways from `lowest` to `highest`; none if `lowest` is BC_NONE. */
typedef struct ways {
    uint32_t lowest, highest;
} ways;

static const ways no_ways = {BC_NONE, 0};

/* Where an edge leads. */
typedef struct lead {
    uint32_t inner; /* another branch of the region, or BC_NONE */
    ways reach;
    bool direct; /* with no block on the way */
    double count;
} lead;

typedef struct fork_state {
    ways reach;
    bool decides;
    uint32_t parents; /* deciding branches that lead here; they share its count */
    double count;
} fork_state;

/* An IR block that one of a region's ways reaches through plain jumps. */
typedef struct mark {
    const outline_site *choice;
    uint32_t way, distance;
} mark;

typedef struct matcher {
    graph flow;
    lead *leads;       /* as flow.edges */
    fork_state *forks; /* as flow.nodes */
    mark *marks;       /* as the outline's blocks */
    uint32_t *uses;    /* as the outline's sites */
} matcher;

/* A region's blocks that have two or more edges, in order of rank. */
typedef struct region {
    const outline_site *choice;
    const uint32_t *blocks;
    uint32_t count;
} region;

static lead *leads_of(const matcher *match, uint32_t block)
{
    return match->leads + (match->flow.nodes[block].edges - match->flow.edges);
}

static void mark_ways(matcher *match, const outline_site *choice)
{
    for (uint32_t way = 0; way < choice->ways; way++)
        EACH_IN_RUN(block, match->flow.outline, choice->targets[way]) {
            mark *old = &match->marks[block];
            if (old->choice != choice || steps < old->distance)
                *old = (mark){choice, way, steps};
        }
}

static bool is_later_in_region(const graph *flow, const node *branch, const node *from,
                               const node *to)
{
    return to->rank > from->rank && to->region == branch->region &&
           run_holds(flow->outline, branch->home, to->home);
}

static lead follow(const matcher *match, const node *branch, const outline_site *choice,
                   uint32_t to)
{
    lead result = {.inner = BC_NONE, .reach = no_ways, .direct = true};
    const node *from = branch;
    for (int steps = 0; to != BC_NONE && steps < LONGEST_RUN; steps++) {
        const node *next = &match->flow.nodes[to];
        bool inside = is_later_in_region(&match->flow, branch, from, next);
        if (inside && next->edge_count > 1) {
            result.inner = to;
            result.reach = match->forks[to].reach;
            break;
        }
        if (!inside && next->label != BC_NONE) {
            const mark *found = &match->marks[next->label];
            if (choice && found->choice == choice)
                result.reach = (ways){found->way, found->way};
            break;
        }
        result.direct = false;
        from = next;
        to = next->edge_count == 1 ? next->edges[0]->to : BC_NONE;
    }
    return result;
}

static bool is_one_way(ways reach)
{
    return reach.lowest == reach.highest;
}

static bool are_same(ways a, ways b)
{
    return a.lowest == b.lowest && a.highest == b.highest;
}

/* One edge of a two-way branch tells where the other goes, when the back end has replaced that
 * one's target. */
static void complete_pair(lead *pair)
{
    for (int i = 0; i < 2; i++) {
        const lead *known = &pair[i];
        lead *other = &pair[1 - i];
        bool lost = other->reach.lowest == BC_NONE ||
                    (are_same(other->reach, known->reach) && known->direct);
        if (lost && known->inner == BC_NONE && is_one_way(known->reach)) {
            uint32_t way = 1 - known->reach.lowest;
            *other = (lead){.inner = BC_NONE, .reach = {way, way}};
        }
    }
}

static bool is_at(const machine_origin *origin, const outline_site *site)
{
    return site->line && origin->line == site->line && origin->column == site->column;
}

static void classify(matcher *match, const outline_site *choice, uint32_t block)
{
    const node *branch = &match->flow.nodes[block];
    fork_state *fork = &match->forks[block];
    lead *leads = leads_of(match, block);
    for (uint32_t i = 0; i < branch->edge_count; i++)
        leads[i] = follow(match, branch, choice, branch->edges[i]->to);
    if (choice && choice->ways == 2 && branch->edge_count == 2)
        complete_pair(leads);

    bool differ = false;
    bool rejoin = true;
    bool lost = false;
    fork->reach = no_ways;
    for (const lead *each = leads; each < leads + branch->edge_count; each++) {
        differ |= !are_same(each->reach, leads->reach);
        rejoin &= each->inner == leads->inner;
        lost |= each->reach.lowest == BC_NONE;
        if (each->reach.lowest < fork->reach.lowest)
            fork->reach.lowest = each->reach.lowest;
        if (each->reach.highest > fork->reach.highest)
            fork->reach.highest = each->reach.highest;
    }
    /* Both halves of a switch's tree may reach the same targets. */
    if (choice && choice->ways > 2)
        fork->decides = differ || !rejoin;
    else if (choice)
        fork->decides =
            differ ? !lost : !lost && !rejoin && is_at(&match->flow.origins[block], choice);
}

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
static void record_counts(const matcher *match, uint32_t block, double misses)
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
    for (uint32_t i = 0; i < part->count; i++)
        if (match->forks[part->blocks[i]].decides)
            record_counts(match, part->blocks[i], rate * surprises(match, part->blocks[i]));
}

static void count_select(matcher *match, uint32_t block, const outline_site *select)
{
    const node *branch = &match->flow.nodes[block];
    bool when_taken = taken_when_true(&match->flow, block, select);
    for (int i = 0; i < 2; i++) {
        bool truth = (branch->edges[i]->kind == BC_EDGE_BRANCH) == when_taken;
        leads_of(match, block)[i].count = (double)select->counts->counts[truth];
    }
    record_counts(match, block, (double)select->counts->mispredicted);
}

static void apply_region(matcher *match, const region *part)
{
    if (part->choice)
        mark_ways(match, part->choice);
    for (uint32_t i = part->count; i-- > 0;)
        classify(match, part->choice, part->blocks[i]);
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
    apply_regions(&match);
    graph_free(&match.flow);
    free(match.leads);
    free(match.forks);
    free(match.marks);
    free(match.uses);
}
