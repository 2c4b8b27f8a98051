/* Which instructions may be timed. */
#ifndef TRAIN_MEASURE_SCREEN_H
#define TRAIN_MEASURE_SCREEN_H

#include "common/instruction.h"
#include "train/measure/reason.h"

/* REASON_NONE if the instruction may run. The only branches that may are direct ones to the next
 * instruction, so no hidden instruction can be reached inside another's bytes. */
reason screen_instruction(const instruction *decoded);

#endif
