/* The state of a simulated core. */
#ifndef BLOCKCOST_PIPELINE_CORE_H
#define BLOCKCOST_PIPELINE_CORE_H

#include "front_end.h"
#include "sequence.h"
#include "stores.h"
#include "x86/x87.h"

enum { BC_FAST_STRING_STEP = 32 };

/* What the next cycles without a retirement are blamed on. While dispatch runs freely, the time
 * that it takes is owed to the front end, and an instruction's own latency is blamed only for what
 * goes beyond that. */
typedef struct bc_blame {
    bc_time paid;    /* dispatch beyond this is owed; a stall of the back end moves it far ahead */
    bc_time starved; /* the part of that in which fetch fell behind */
    bc_time crowded; /* and the part in which a group of ports could take no more */
    bc_time stalled; /* on stores or a serial instruction, which hold up no retirement of theirs */
    bc_cause stalled_by;
} bc_blame;

struct bc_pipeline {
    const bc_parameters *core;
    bc_pipeline_options lifted;
    bc_mode mode;                                /* of a block; a stream is taken for a loop */
    bool always_decodes;                         /* nothing is in the micro-op cache */
    int32_t bypass_time[BC_DOMAINS][BC_DOMAINS]; /* to one from another */
    int32_t chase_time, window_time, release_time, rsp_update_time;
    uint64_t line_share; /* of a cycle's dispatch */
    bc_memory_shares forward_shares;
    uint32_t fill_share;
    int32_t write_back_time;

    bc_time dispatch, retire;
    bc_time group_end;   /* of the cycle of the last dispatch */
    uint64_t group_room; /* what is left of its shares */
    bc_time serial_free;
    bc_blame blame;
    bc_time ready[BC_REGISTER_SLOTS]; /* with a debt, as BC_DEBT says */
    bc_producer producers[BC_REGISTER_SLOTS];
    bc_upper_halves upper_halves;
    bc_x87_stack x87;
    bc_prepared x87_step;
    bool rsp_moved;
    uint64_t string_steps; /* of the rep instruction that is running */
    bc_cause store_cause;  /* of the last delay to a store's commit */
    bc_front_end front;

    /* For timings: instructions so far, and the last to write each register, from 1. */
    uint64_t traced, writers[BC_REGISTER_SLOTS];
    bc_time last_fetch;
    bc_charge charged; /* to the instruction, before this run of it */

    bc_window window;
    bc_stores stores;
    bc_ports ports;
    bc_units units;
    bc_caches caches;
    bc_misses misses;
    bc_branch_unit branches;
};

/* One instruction on its way. What only a timing needs is compiled away without one. */
typedef struct bc_flight {
    const bc_prepared *step;
    const bc_instruction *instruction;
    unsigned does, accesses;   /* the step's */
    bool plain;                /* it is of one of the plain kinds */
    uint64_t code;             /* its address */
    const uint64_t *addresses; /* of its data */
    bc_time fetch, dispatch, address_known, ready, issue, result, finish;
    bc_time store_line; /* when the cache can take its store */
    bc_wait dispatch_wait, issue_wait;
    bc_cause cause;
    const bc_store *supplier;
} bc_flight;

/* A stretch of steps, and where it is taken to lie. */
typedef struct bc_stretch {
    const bc_prepared *steps;
    const bc_instruction *instructions;
    size_t count;
    uint64_t origin; /* the address from which the steps' offsets count */
    const uint64_t *addresses;
    bc_flow flow; /* of the last instruction */
    bool taken;
    bc_block_lookup found; /* by the branch unit */
    bc_foresight foresight;
} bc_stretch;

/* A line that arrives in L1 at `time` keeps loads and stores out for a moment. One that a store
 * asked for must also be written back some day. */
void bc_fill_line(bc_pipeline *pipeline, bc_time time, bool written);

/* `timings` may be NULL. Returns the cycles charged. */
uint64_t bc_time_stretch(bc_pipeline *pipeline, const bc_stretch *stretch, bc_charge *charges,
                         uint64_t *events, bc_timing *timings);

#endif
