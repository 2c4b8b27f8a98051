/* The sizes and latencies that only the pipeline model reads: X(name, default, trained), as in
 * parameters.h. Times are in cycles. The defaults are for tables that do not set them. */
#ifndef BLOCKCOST_PIPELINE_PARAMETERS_H
#define BLOCKCOST_PIPELINE_PARAMETERS_H

/* clang-format off */
#define BC_PIPELINE_PARAMETERS(X) \
    X(retire_width, 8, false)        /* micro-ops a cycle */ \
    X(micro_op_queue, 64, false)     /* between the front end and dispatch */ \
    X(dispatches_to_ports, 0, false) /* an operation gets its ALU or address unit at dispatch */ \
    X(dispatch_constants, 0, false)  /* 32-bit displacements and immediates a cycle; 0, no limit */ \
    X(dispatch_lines, 0, false)      /* lines and branch targets that a cycle takes from; 0, any */ \
    X(dependent_share, 0, false)     /* more of the ALUs, for an operation on a fresh result */ \
    X(scheduler, 96, false)          /* entries; for integer micro-ops if the next is set */ \
    X(vector_scheduler, 0, false)    /* less its queue; 0 if one scheduler serves all */ \
    X(load_queue, 72, false) \
    X(pending_loads, 0, false)       /* that have no data yet; 0 if any in the queue may be so */ \
    X(release_latency, 8, false)     /* until a finished entry can be dispatched to again */ \
    X(store_queue, 56, false) \
    X(forward_cycles, 0, false)      /* of the store ports, for a load that a store feeds */ \
    X(update_saving, 0, false)       /* less than in the bounds, between two read-modify-writes */ \
    X(ordering_latency, 0, false)    /* more than a misprediction, after a load got wrong data */ \
    X(partial_store_replay, 0, false) /* for a commit that comes within partial_store of another */ \
    X(store_sets, 0, false)          /* a cautious load waits only for the store that it has met */ \
    X(renamed_loads, 24, false)      /* pairs with stores off the stack, that renaming can learn */ \
    X(renaming_repeats, 0, false)    /* of a pair, to make up for one failure; 0: as on Zen 3 */ \
    X(renaming_reach, 16, false)     /* stores back, for a renamed load */ \
    X(slow_elements, 0, false)       /* at the start of rep stos or movs, that take a cycle each */ \
    X(integer_registers, 0, false)   /* for results in flight; 0 if the window fills first */ \
    X(vector_registers, 0, false) \
    X(micro_op_cache, 2048, false)   /* micro-ops */ \
    X(fetch_slots, 0, false)         /* in a fetch: 2 a micro-op, 1 a constant; 0, no limit */ \
    X(decode_bytes, 16, false)       /* a cycle, on a miss in that cache */ \
    X(decode_switch, 2, false)       /* to go from that cache to the decoders */ \
    X(l1_code_kib, 32, false) \
    X(l1_kib, 32, false) \
    X(l1_ways, 8, false) \
    X(l2_kib, 512, false) \
    X(l2_ways, 8, false) \
    X(l3_kib, 16384, false)          /* as much as one core can fill */ \
    X(l2_latency, 13, false)         /* from a load's address to its result */ \
    X(l3_latency, 48, false) \
    X(memory_latency, 300, false) \
    X(l2_line_cycles, 2, false)      /* between lines streamed from L2 */ \
    X(l3_line_cycles, 4, false) \
    X(memory_line_cycles, 12, false) \
    X(fill_cycles, 0, false)         /* of address units chosen at dispatch, for a line into L1 */ \
    X(write_back_cycles, 0, false)   /* of store commit, for such a line if it is written */ \
    X(miss_buffers, 16, false)       /* L1 misses in flight */ \
    X(prefetch_lines, 16, false)     /* how far a stream is fetched ahead */ \
    X(code_tlb, 64, false)           /* entries, for 4 KiB pages */ \
    X(l1_tlb, 64, false) \
    X(l2_tlb, 1536, false) \
    X(l2_code_tlb, 0, false)         /* 0 if code shares l2_tlb */ \
    X(l2_tlb_latency, 7, false)      /* more, for a load that misses the first TLB */ \
    X(page_walk_latency, 30, false)  /* more, if it misses both and the page's entry is in L2 */ \
    X(kernel_entry, 500, false)      /* there and back, for a system call or a page fault */ \
    X(l1_targets, 1024, false)       /* taken branches whose targets are known at once */ \
    X(line_targets, 0, false)        /* of those entries, that may start in one line; 0, any */ \
    X(entry_branches, 0, false)      /* that one entry, and so one cycle, predicts; 0, any */ \
    X(second_branch, 0, false)       /* more, to take a branch that is not its entry's first */ \
    X(quick_patterns, 0, false)      /* exceptions to a branch's bias that are known at once */ \
    X(l2_targets, 6144, false) \
    X(l2_target_latency, 3, false)   /* more, for a target from the second level */ \
    X(indirect_latency, 0, false)    /* more again, for an indirect branch with several targets */ \
    X(forgets_branches, 0, false)    /* a branch that has long gone one way is taken to have no other */ \
    X(folds_history, 0, false)       /* long histories keep a bit for each branch, as on Zen 5 */ \
    X(unknown_target_latency, 10, false) /* for a direct branch that only the decoders find */ \
    X(indirect_targets, 2048, false) /* for branches that have several */ \
    X(return_stack, 32, false) \
    X(predictor_kib, 30, false)      /* of the tagged predictor that misses as the core does */
/* clang-format on */

#endif
