/* Why a block has no label. */
#ifndef TRAIN_MEASURE_REASON_H
#define TRAIN_MEASURE_REASON_H

typedef enum reason {
    REASON_NONE,
    /* Found by reading the block. */
    REASON_BAD_HEX,
    REASON_INVALID,
    REASON_TOO_LONG,
    REASON_BRANCH,
    REASON_SYSTEM_CALL,
    REASON_SYSTEM,
    REASON_STRING,
    REASON_X87_OR_MMX,
    REASON_NO_FREE_REGISTER,
    REASON_UNCOUNTED_LOOP,
    /* Found by running it. */
    REASON_UNSUPPORTED,
    REASON_MEMORY_FAULT,
    REASON_PROTECTION_FAULT,
    REASON_DIVIDE_FAULT,
    REASON_TOO_MANY_PAGES,
    REASON_TIMEOUT,
    REASON_CRASH,
    REASON_LAYOUT_DEPENDENT,
    REASON_UNSTABLE,
    /* The machine's fault, not the block's. */
    REASON_NOISY,
    REASON_COUNT,
} reason;

/* As rows spell it; "" for REASON_NONE. */
const char *reason_name(reason why);

#endif
