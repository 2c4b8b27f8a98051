/* The cost of a mispredicted branch on this machine. */
#ifndef TRAIN_MEASURE_MISPREDICT_H
#define TRAIN_MEASURE_MISPREDICT_H

#include "train/measure/clock.h"

/* Cycles, for a branch that tests a value just loaded from the first-level cache. 0 if the
 * machine was too noisy to tell. */
double measure_mispredict_penalty(const core_clock *clock);

#endif
