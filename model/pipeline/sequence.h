/* Instructions as the core runs them: everything that does not depend on the stream is worked out
 * once. */
#ifndef BLOCKCOST_PIPELINE_SEQUENCE_H
#define BLOCKCOST_PIPELINE_SEQUENCE_H

#include "block/rules.h"
#include "blockcost/pipeline.h"
#include "units.h"
#include "window.h"

/* What a step does. */
enum {
    BC_STEP_EXECUTES = 1 << 0,  /* it waits in a scheduler, other than for its address */
    BC_STEP_ADDRESSES = 1 << 1, /* it needs a memory port */
    BC_STEP_LOADS = 1 << 2,     /* from an address that the pass gives */
    BC_STEP_STORES = 1 << 3,
    BC_STEP_VECTOR = 1 << 4,
    BC_STEP_FUSED = 1 << 5,    /* with the branch after it, whose micro-op it has taken over */
    BC_STEP_UNCACHED = 1 << 6, /* the micro-op cache never holds it */
    BC_STEP_LONG = 1 << 7,     /* it holds a resource for more than a cycle */
    BC_STEP_SERIAL = 1 << 8,
    BC_STEP_MOVES_RSP = 1 << 9, /* these two only where the stack engine's updates cost anything */
    BC_STEP_NEEDS_RSP = 1 << 10,
    BC_STEP_X87 = 1 << 11,
    BC_STEP_SWAPS = 1 << 12,
    BC_STEP_LOSES_STACK = 1 << 13,   /* the renamer cannot follow what it does to rsp */
    BC_STEP_STARTS_STRING = 1 << 14, /* its serial time holds dispatch up */
    BC_STEP_TWO_ALUS = 1 << 15,
};

/* Most steps are plain: they have one result besides the flags, one latency, three operands at
 * most and one access at most. They are of these kinds, which say all that they do. */
enum {
    BC_KIND_RENAMED = 0,
    BC_KIND_ALU = BC_STEP_EXECUTES,
    BC_KIND_LOAD = BC_STEP_ADDRESSES | BC_STEP_LOADS,
    BC_KIND_LOAD_ALU = BC_KIND_LOAD | BC_STEP_EXECUTES,
    BC_KIND_STORE = BC_STEP_ADDRESSES | BC_STEP_STORES | BC_STEP_EXECUTES,
    BC_KIND_VECTOR = BC_KIND_ALU | BC_STEP_VECTOR,
    BC_KIND_VECTOR_LOAD = BC_KIND_LOAD | BC_STEP_VECTOR,
    BC_KIND_VECTOR_LOAD_ALU = BC_KIND_LOAD_ALU | BC_STEP_VECTOR,
    BC_KIND_VECTOR_STORE = BC_KIND_STORE | BC_STEP_VECTOR,
    BC_KIND_JOINED = 0xfe, /* the branch of a fused pair, which goes with the step before it */
    BC_KIND_OTHER,
};

/* What a cycle's dispatch can run out of, besides its width. */
typedef enum bc_dispatch_limit {
    BC_LIMIT_ALUS, /* one for each class */
    BC_LIMIT_ADDRESS_UNITS = BC_ALU_CLASSES,
    BC_LIMIT_CONSTANTS,
    BC_LIMIT_LINES, /* beyond its first */
    BC_LIMIT_STEPS, /* without a width, only so that queues are checked now and then */
} bc_dispatch_limit;

static inline uint64_t bc_dispatch_share(bc_dispatch_limit limit, unsigned share)
{
    return (uint64_t)(share < BC_WHOLE_CYCLE ? share : BC_WHOLE_CYCLE) << 8 * limit;
}

/* Durations are in ticks. An operand's slack is how long after issue it is first needed. */
typedef struct bc_prepared {
    bc_shares execution;
    uint64_t dispatch_shares; /* of a cycle's dispatch, in a byte for each bc_dispatch_limit */
    uint64_t entries;         /* that it takes in the schedulers */
    uint64_t holds;           /* and until it retires, as bc_entries_in counts them */
    bc_memory_shares memory;
    uint32_t offset; /* from the start of the sequence */
    int32_t dispatch_time, retire_time;
    uint32_t fetch_size;
    int32_t latency, load_latency, serial_time;
    int32_t source_slack, merge_slack, loaded_slack;
    int32_t second_delay, flags_delay; /* from the result */
    uint32_t flags;                    /* the instruction's */
    uint16_t does;
    uint16_t place; /* of a group that it starts, as bc_place_of_group gives it */
    uint8_t micro_ops, scheduler;
    uint8_t reads[BC_READS], base, index, writes[4];
    uint8_t line_byte; /* from its start to the byte that says which line it is fetched with */
    uint8_t accesses, size;
    uint8_t chase_base; /* `base` if the load starts early when that was just loaded */
    uint8_t source;     /* as bc_source_slot gives it */
    bc_producer made;
    bool books_execution; /* it has shares to book, and an entry in `scheduler` */
    /* Where units are chosen at dispatch, these take the place of shares: */
    bool takes_alu, takes_address_unit;
    uint8_t alu_class;
    uint8_t more_address; /* a share beyond its own unit */
    uint8_t kind;
} bc_prepared;

/* An address that a pass gives, for the caches alone. */
typedef struct bc_reference {
    uint32_t offset; /* of its instruction */
    uint8_t size;
} bc_reference;

struct bc_sequence {
    uint64_t address;
    uint32_t count, size;
    uint32_t reference_count;
    uint8_t flow;    /* of the last instruction */
    uint8_t element; /* bytes that one step of a rep instruction takes; otherwise 0 */
    bool fast_string;
    float slow_elements; /* that a fast string still moves one at a time */
    bc_reference *references;
    bc_instruction *instructions;
    /* A rep instruction has two: its start, and a step. */
    bc_prepared steps[];
};

/* Where the first `count` instructions end, from the sequence's start. */
BC_HOT uint32_t bc_sequence_end(const bc_sequence *sequence, size_t count)
{
    return count == sequence->count ? sequence->size : sequence->steps[count].offset;
}

BC_HOT bc_flow bc_sequence_flow(const bc_sequence *sequence, size_t count)
{
    return count == sequence->count ? sequence->flow : sequence->instructions[count - 1].flow;
}

#endif
