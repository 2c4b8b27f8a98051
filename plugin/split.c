/* Splits a record's blocks, and renumbers its edges, sites and origins to match. */
#include "split.h"

#include "allocate.h"

static int by_place(const void *left, const void *right)
{
    const struct cut *a = left, *b = right;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Leaves one cut at each place, in order, and returns how many. */
static size_t merge_cuts(struct cut *cuts, size_t count)
{
    qsort(cuts, count, sizeof *cuts, by_place);
    struct cut *last = cuts;
    for (size_t i = 1; i < count; i++) {
        if (by_place(last, &cuts[i]) != 0)
            *++last = cuts[i];
        else if (cuts[i].target != BC_NONE || !cuts[i].continues)
            *last = cuts[i];
    }
    return (size_t)(last + 1 - cuts);
}

/* Works backwards, so that no block is overwritten before it has moved. `firsts` gets each old
 * block's first piece. */
static void move_blocks(struct collected *function, const struct cut *cuts, size_t count,
                        uint32_t *firsts)
{
    bc_block *blocks = function->record.blocks;
    for (uint32_t old = function->record.block_count - (uint32_t)count; old-- > 0;) {
        bc_block rest = blocks[old];
        for (; count && cuts[count - 1].block == old; count--) {
            uint32_t size = cuts[count - 1].offset - rest.offset;
            blocks[old + count] = (bc_block){rest.offset + size, rest.size - size, 0};
            function->origins[old + count] = function->origins[old];
            rest.size = size;
        }
        firsts[old] = old + (uint32_t)count;
        blocks[firsts[old]] = rest;
        function->origins[firsts[old]] = function->origins[old];
    }
}

static uint32_t piece_before(const struct cut *cuts, const struct cut *cut)
{
    return cut->block + (uint32_t)(cut - cuts);
}

static void add_edges(bc_record *record, const struct cut *cuts, size_t count)
{
    for (const struct cut *cut = cuts; cut < cuts + count; cut++) {
        uint32_t from = piece_before(cuts, cut);
        if (cut->continues)
            bc_record_add_edge(record, (bc_edge){from, from + 1, BC_EDGE_NEXT, 0});
        if (cut->target == BC_NONE)
            continue;
        struct cut label = {.block = cut->block, .offset = cut->target};
        uint32_t to = piece_before(cuts, bsearch(&label, cuts, count, sizeof label, by_place)) + 1;
        bc_record_add_edge(record,
                           (bc_edge){from, to, cut->continues ? BC_EDGE_BRANCH : BC_EDGE_JUMP, 0});
    }
}

void split_blocks(struct collected *function, struct cut *cuts, size_t count)
{
    bc_record *record = &function->record;
    uint32_t old_count = record->block_count;
    count = merge_cuts(cuts, count);
    for (size_t i = 0; i < count; i++)
        bc_record_add_block(record);
    if (record->status != BC_OK)
        return;
    function->origins =
        allocated(reallocarray(function->origins, record->block_count, sizeof(struct origin)));
    uint32_t *firsts = allocate(old_count + 1, sizeof *firsts);
    firsts[old_count] = record->block_count;
    move_blocks(function, cuts, count, firsts);

    for (bc_edge *edge = record->edges; edge < record->edges + record->edge_count; edge++) {
        edge->from = firsts[edge->from + 1] - 1;
        edge->to = edge->to == BC_NONE ? BC_NONE : firsts[edge->to];
    }
    for (bc_site *site = record->sites; site < record->sites + record->site_count; site++)
        site->block = firsts[site->block + 1] - 1;
    add_edges(record, cuts, count);
    free(firsts);
}
