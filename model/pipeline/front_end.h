/* The front end: when each instruction reaches the queue before dispatch.
 *
 * The branch unit names one stretch of code a cycle, and runs ahead of fetch, which hides some of
 * its own delays and of the instruction cache's misses. Fetch takes micro-ops from their cache, or
 * else through the decoders. A cycle's fetch ends at a taken branch or the end of a line. */
#ifndef BLOCKCOST_PIPELINE_FRONT_END_H
#define BLOCKCOST_PIPELINE_FRONT_END_H

#include "branch/unit.h"
#include "misses.h"

/* Cycles from fetch to dispatch. The clocks here run that much ahead, and so say when an
 * instruction can be dispatched. */
enum { BC_FRONT_END_DEPTH = 4 };

typedef struct bc_front_end {
    bc_time fetch, predict;
    uint64_t entry_end, line_end; /* of the code being fetched; 0 after a taken branch */
    uint64_t limit;               /* the sooner of those */
    uint32_t room;                /* left in this cycle's fetch, as bc_fetch_size counts it */
    bool decoding;                /* it is not in the micro-op cache */
    bc_wait wait;                 /* what last held fetch up */

    bc_time predecode;
    uint64_t window;           /* of bytes being predecoded */
    int marked, decoders_used; /* in this cycle */

    uint32_t full_room;
    bool ends_at_lines;
    bool two_pipes;
    bc_time pipe_free, other_pipe_free;   /* this line's pipe, and the last line's */
    uint64_t line_start;                  /* where fetch entered this line */
    bool jumped;                          /* the last taken branch was a plain jump */
    bool called;                          /* some other kind has come since one led back */
    unsigned line_fetches;                /* that have started in this line */
    int32_t line_time;                    /* of the branch unit, to go on to the next line */
    int32_t second_time;                  /* more, to take the second branch of an entry */
    int32_t queue_time;                   /* how far fetch can run ahead of dispatch */
    int32_t taken_time[BC_FLOW_TRAP + 1]; /* of the branch unit */
    int32_t byte_time, decode_time;       /* of AMD's decoders, for a byte and an instruction */
    int32_t late_time[BC_FLOW_TRAP + 1];  /* more, if only its second level knows */
    int32_t unknown_time, redirect_time, refetch_time;
} bc_front_end;

/* One fetch from the micro-op cache is limited in micro-ops, and in slots for those and their
 * constants. Both are counted in one word, each under a guard bit that a borrow clears. */
enum { BC_FETCH_GUARDS = 0x08000800 };

static inline uint32_t bc_fetch_size(uint32_t micro_ops, uint32_t slots)
{
    return slots << 16 | micro_ops;
}

/* Starts from all zeros. */
void bc_front_end_init(bc_front_end *front, const bc_parameters *core);
/* Waits for a chunk that is not in the micro-op cache. */
void bc_start_decoding(bc_front_end *front, const bc_parameters *core, const bc_misses *misses,
                       bc_lookup found, uint64_t address);
/* Moves `fetch` to the cycle that decodes the instruction. `joined` marks a fused pair's branch. */
void bc_decode_legacy(bc_front_end *front, const bc_parameters *core,
                      const bc_instruction *instruction, uint64_t address, bool joined);

/* Two pipes take the lines in turn, at a fetch a cycle each. Only a line's first two fetches
 * overlap the other pipe's work. The rest come in twos, a cycle after it has finished. */
BC_HOT void bc_fetch_on_pipe(bc_front_end *front)
{
    unsigned before = front->line_fetches++;
    if (before < 2)
        front->pipe_free += BC_CYCLE;
    else if (before % 2 == 0)
        front->pipe_free =
            bc_later(front->pipe_free, front->other_pipe_free + BC_CYCLE) + 2 * BC_CYCLE;
    front->fetch = bc_later(front->fetch, front->pipe_free - BC_CYCLE);
}

BC_HOT void bc_change_pipes(bc_front_end *front, bc_time earliest)
{
    bc_time free = bc_later(front->other_pipe_free, earliest);
    front->other_pipe_free = front->pipe_free;
    front->pipe_free = free;
    front->line_fetches = 0;
}

/* Goes on to the line that holds `address`: the next one, or a branch's target. */
BC_HOT void bc_enter_line(bc_front_end *front, uint64_t address, bc_time dispatch)
{
    /* The branch unit's queue of stretches, in cycles of fetch. */
    const bc_time lead = 16 * BC_CYCLE;
    bool next_line = front->line_end;
    bool ends = next_line & front->ends_at_lines & !front->decoding;
    bc_time fetch =
        bc_later(front->fetch + ends * BC_CYCLE, bc_round_down(dispatch - front->queue_time));
    front->room = ends ? front->full_room : front->room;
    front->predict = bc_later(front->predict + next_line * front->line_time, fetch - lead);
    front->fetch = bc_later(fetch, front->predict);
    front->line_end = (address | (BC_LINE - 1)) + 1;
    if (!front->two_pipes)
        return;
    /* Lines pair up in the same way on each trip, so a loop takes a whole number of cycles. One
     * with a call does so already. */
    bool loops = front->jumped & (address <= front->line_start);
    front->predict = loops > front->called ? bc_round_up(front->predict) : front->predict;
    front->called &= !loops;
    front->line_start = address;
    bc_change_pipes(front, bc_later(front->predict, front->fetch - BC_CYCLE));
    if (!next_line)
        bc_fetch_on_pipe(front);
}

/* An entry of the micro-op cache starts at a branch target, or where the one before it ended.
 * Intel's end with their chunk of code. AMD's hold one cycle's fetch, however long its code is. */
BC_HOT uint64_t bc_entry_end(const bc_front_end *front, uint64_t start)
{
    return front->ends_at_lines ? (start | (BC_CACHED_CHUNK - 1)) + 1 : UINT64_MAX;
}

/* Returns whether this cycle's fetch was full, so that the instruction starts the next. */
BC_HOT bool bc_take_room(bc_front_end *front, uint32_t size)
{
    bool full = ((front->room - size) & BC_FETCH_GUARDS) != BC_FETCH_GUARDS;
    front->room = (full ? front->full_room : front->room) - size;
    return full;
}

BC_HOT void bc_take_branch(bc_front_end *front, bc_flow flow, bc_foresight foresight)
{
    /* With two pipes, a call, return or indirect jump shares its cycle with one plain jump. That
     * one must not have been late. */
    front->jumped = front->taken_time[flow] < BC_CYCLE;
    front->called |= !front->jumped;
    if (!front->two_pipes)
        front->fetch = bc_round_down(front->fetch) + BC_CYCLE;
    else if (front->decoding)
        front->fetch = bc_round_up(front->fetch);
    else if (!front->jumped)
        front->predict = bc_round_down(front->predict + BC_CYCLE / 4);
    front->room = front->full_room;
    front->predict += front->taken_time[flow];
    if (BC_RARELY(foresight == BC_FOUND_BY_DECODERS))
        front->predict = bc_later(front->predict, front->fetch + front->unknown_time);
    front->entry_end = front->line_end = front->limit = 0;
    front->wait = BC_WAIT_TAKEN_BRANCH;
}

/* Starts again after a mispredicted branch that finished at `resolved`. */
BC_HOT void bc_redirect(bc_front_end *front, bc_time resolved)
{
    front->fetch = front->predict = bc_round_down(resolved) + front->redirect_time;
    front->entry_end = front->line_end = front->limit = 0;
    front->room = front->full_room;
    front->decoding = false;
    front->wait = BC_WAIT_MISPREDICT;
}

/* Fetches again what follows a load that ran too early, as was found at `noticed`. */
BC_HOT void bc_refetch(bc_front_end *front, bc_time noticed)
{
    front->fetch = front->predict =
        bc_later(front->fetch, bc_round_down(noticed) + front->refetch_time);
}

#endif
