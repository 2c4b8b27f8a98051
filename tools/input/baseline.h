/* The baseline: records kept for later comparison, as text that a version control system can merge.
 *
 *     blockcost-baseline 1
 *     RECORD compiler|machine|snippet UNIT
 *     end
 */
#ifndef INPUT_BASELINE_H
#define INPUT_BASELINE_H

#include "input/input.h"

#include <stdio.h>

#define BASELINE_HEADER "blockcost-baseline"

void baseline_begin(FILE *out);
/* Leaves out source lines, since nearly any edit moves them. */
void baseline_add(FILE *out, const input_function *function);
void baseline_end(FILE *out);

/* Whether the file begins as a baseline does. */
bool is_baseline(const char *path);

#endif
