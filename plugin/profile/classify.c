/* Tells what each machine branch of a region is for.
 *
 * Each edge is followed until it leaves the region by one of the IR branch's ways, or meets another
 * of the region's branches. A machine branch whose edges lead to different ways helps to decide the
 * IR branch. Any other comes from a select, or is the back end's own. */
#include "match.h"

static const ways no_ways = {BC_NONE, 0};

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

void classify_region(matcher *match, const region *part)
{
    if (part->choice)
        mark_ways(match, part->choice);
    for (uint32_t i = part->count; i-- > 0;)
        classify(match, part->choice, part->blocks[i]);
}
