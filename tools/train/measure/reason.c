/* The names of the reasons for which a block has no label. */
#include "train/measure/reason.h"

const char *reason_name(reason why)
{
    static const char *const names[REASON_COUNT] = {
        [REASON_NONE] = "",
        [REASON_BAD_HEX] = "bad-hex",
        [REASON_INVALID] = "invalid-instruction",
        [REASON_TOO_LONG] = "too-long",
        [REASON_BRANCH] = "branch",
        [REASON_SYSTEM_CALL] = "system-call",
        [REASON_SYSTEM] = "system-instruction",
        [REASON_STRING] = "string-instruction",
        [REASON_X87_OR_MMX] = "x87-or-mmx",
        [REASON_NO_FREE_REGISTER] = "no-free-register",
        [REASON_UNCOUNTED_LOOP] = "uncounted-loop",
        [REASON_UNSUPPORTED] = "unsupported-instruction",
        [REASON_MEMORY_FAULT] = "memory-fault",
        [REASON_PROTECTION_FAULT] = "protection-fault",
        [REASON_DIVIDE_FAULT] = "divide-fault",
        [REASON_TOO_MANY_PAGES] = "too-many-pages",
        [REASON_TIMEOUT] = "timeout",
        [REASON_CRASH] = "crash",
        [REASON_LAYOUT_DEPENDENT] = "layout-dependent",
        [REASON_UNSTABLE] = "unstable",
        [REASON_NOISY] = "noisy-machine",
    };
    return names[why];
}
