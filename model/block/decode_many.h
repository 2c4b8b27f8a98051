/* Decodes many blocks side by side. Each look-up in the decode cache must wait for the last one's
 * length, and a loop over one block mispredicts its end. So the blocks are put end to end, and a
 * few lanes each walk a stretch of them at the same time. */
#ifndef BLOCKCOST_DECODE_MANY_H
#define BLOCKCOST_DECODE_MANY_H

#include "kernel.h"
#include "x86/cache.h"

enum { BC_GROUP_BYTES = 2048, BC_DECODE_LANES = 4 };

typedef struct bc_decode_group {
    uint8_t bytes[BC_GROUP_BYTES + BC_PADDING];
    uint16_t starts[BC_GROUP + 1]; /* of each block, and the end of the last */
    /* For a byte at which an instruction ends: one more than that instruction's index. */
    uint16_t ends[BC_GROUP_BYTES + BC_PADDING];
    uint32_t leaves[BC_PIECE][BC_DECODE_LANES]; /* for each step */
} bc_decode_group;

/* Copies the blocks end to end, with padding after them. One that does not fit is left empty. Those
 * that already follow each other in memory take one copy. */
static inline void bc_gather_group(bc_decode_group *group, const bc_block_bytes *blocks,
                                   size_t count)
{
    size_t used = 0, waiting = 0;
    const uint8_t *next = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t size = blocks[i].size <= BC_GROUP_BYTES - used ? blocks[i].size : 0;
        if (size && blocks[i].code != next) {
            if (waiting)
                memcpy(group->bytes + used - waiting, next - waiting, waiting);
            waiting = 0;
        }
        group->starts[i] = (uint16_t)used;
        next = size ? blocks[i].code + size : next;
        used += size;
        waiting += size;
    }
    if (waiting)
        memcpy(group->bytes + used - waiting, next - waiting, waiting);
    memset(group->bytes + used, 0, BC_PADDING);
    memset(group->ends, 0, (used + 1) * sizeof *group->ends);
    group->starts[count] = (uint16_t)used;
}

/* As bc_find_leaf, with no branch on whether there is a second link. That takes longer, but a
 * misprediction would hold up every lane. */
static inline uint32_t bc_find_lane_leaf(const bc_cache *cache, const uint8_t *code)
{
    const uint8_t *rest = code + cache->roots[code[0]].bytes;
    uint32_t first = bc_first_link(cache, code);
    uint32_t goes_on = -(first / BC_TO_NODE);
    uint32_t second = bc_next_link(cache, first & goes_on, *rest);
    return bc_follow_links(cache, first ^ ((first ^ second) & goes_on), rest + 1);
}

/* Each lane walks from its start to the next lane's. It stays at the first instruction that the
 * cache lacks. */
static inline void bc_find_leaves(const bc_cache *cache, bc_decode_group *group,
                                  const size_t starts[BC_DECODE_LANES + 1])
{
    size_t at[BC_DECODE_LANES];
    memcpy(at, starts, sizeof at);
    for (size_t step = 0, sum = 0, before = 1; sum != before && step < BC_PIECE; step++) {
        before = sum;
        sum = 0;
#pragma GCC unroll 4
        for (size_t lane = 0; lane < BC_DECODE_LANES; lane++) {
            uint32_t leaf = bc_find_lane_leaf(cache, group->bytes + at[lane]);
            group->leaves[step][lane] = leaf;
            __builtin_prefetch(&cache->entries[leaf >> BC_ENTRY_SHIFT].layout);
            size_t next = at[lane] + bc_leaf_length(leaf);
            sum += at[lane] = next < starts[lane + 1] ? next : starts[lane + 1];
        }
    }
}

/* Puts a lane's instructions after the `used` ones in `out`, as far as the cache has them. Returns
 * how many there are then. */
static inline size_t bc_complete_lane(const bc_cache *cache, bc_decode_group *group, size_t lane,
                                      const size_t starts[BC_DECODE_LANES + 1], size_t used,
                                      bc_instruction *out)
{
    size_t at = starts[lane], end = starts[lane + 1];
    for (const uint32_t *next = &group->leaves[0][lane]; used < BC_PIECE; next += BC_DECODE_LANES) {
        uint32_t leaf = *next;
        size_t index = bc_choose_variant(cache, leaf);
        if (at + bc_leaf_length(leaf) > end || !index)
            break;
        const bc_entry *entry = &cache->entries[index];
        bc_complete(cache, entry, bc_choose_roles(cache, entry, leaf), group->bytes + at,
                    &out[used]);
        group->ends[at += bc_leaf_length(leaf)] = (uint16_t)++used;
    }
    return used;
}

/* bc_kernel's `decode_group`. */
static inline void bc_decode_side_by_side(bc_cache *cache, const bc_block_bytes *blocks,
                                          size_t count, bc_instruction out[BC_PIECE],
                                          bc_decoded_block *decoded)
{
    bc_decode_group group;
    bc_gather_group(&group, blocks, count);
    /* Each lane's first block. They get about as many bytes each. */
    size_t firsts[BC_DECODE_LANES + 1] = {[BC_DECODE_LANES] = count};
    size_t starts[BC_DECODE_LANES + 1] = {[BC_DECODE_LANES] = group.starts[count]};
    for (size_t lane = 1; lane < BC_DECODE_LANES; lane++) {
        for (size_t i = 0; i < count; i++)
            firsts[lane] += (size_t)group.starts[i] * BC_DECODE_LANES < group.starts[count] * lane;
        starts[lane] = group.starts[firsts[lane]];
    }
    bc_find_leaves(cache, &group, starts);
    size_t used = 0;
    for (size_t lane = 0; lane < BC_DECODE_LANES; lane++) {
        size_t first = used, block = firsts[lane];
        used = bc_complete_lane(cache, &group, lane, starts, used, out);
        /* After a block that ends inside an instruction, the lane is out of step. */
        for (; block < firsts[lane + 1]; block++) {
            size_t end = group.starts[block + 1];
            size_t next = end == group.starts[block] ? first : group.ends[end];
            if (next < first + (end != group.starts[block]))
                break;
            decoded[block] = (bc_decoded_block){out + first, next - first};
            first = next;
        }
        for (; block < firsts[lane + 1]; block++)
            decoded[block] = (bc_decoded_block){out, 0};
    }
}

#endif
