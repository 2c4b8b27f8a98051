/* Numbers IR values from 0, in the order in which they are first met. */
#include "numbering.h"

#include "allocate.h"

#define uthash_fatal(message) notice_fatal(message)
#include <uthash.h>

struct numbered {
    LLVMValueRef value;
    uint32_t number;
    UT_hash_handle hh;
};

uint32_t number_of(numbering *numbers, LLVMValueRef value)
{
    struct numbered *entry;
    HASH_FIND_PTR(numbers->entries, &value, entry);
    if (!entry) {
        entry = allocate(1, sizeof *entry);
        entry->value = value;
        entry->number = HASH_COUNT(numbers->entries);
        HASH_ADD_PTR(numbers->entries, value, entry);
    }
    return entry->number;
}

void numbering_free(numbering *numbers)
{
    struct numbered *entry = numbers->entries;
    HASH_CLEAR(hh, numbers->entries);
    for (struct numbered *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}
