/* Numbers IR values from 0, in the order in which they are first met. */
#ifndef PROFILE_NUMBERING_H
#define PROFILE_NUMBERING_H

#include <llvm-c/Types.h>
#include <stdint.h>

/* Start with all zeros. */
typedef struct numbering {
    struct numbered *entries;
} numbering;

/* The value's number; one not seen before gets the next. */
uint32_t number_of(numbering *numbers, LLVMValueRef value);
void numbering_free(numbering *numbers);

#endif
