/* Reads two builds, has the library compare them, and fills in the result. */
#ifndef DIFF_BUILDS_H
#define DIFF_BUILDS_H

#include "blockcost/diff/result.h"
#include "input/baseline.h"
#include "program/build.h"

/* Start with build_pair_of. */
typedef struct build_pair {
    bc_builds builds;
    char *const *paths;
    baseline *saved; /* if set, reading HEAD also fills it */
} build_pair;

build_pair build_pair_of(char *const paths[2]);
/* Refuses to read `output`. The two sides may be read at once. */
bool builds_read(build_pair *pair, int side, const char *output, const bc_table *likely);
/* Pairs the functions, and returns the table that they are to be costed with. */
const bc_table *builds_match(build_pair *pair, cost_settings *settings);

/* Gives every function its verdict. */
void builds_judge(const build_pair *pair, diff_result *result);
/* Names the changes that are shown, and explains those that are marked for it. */
void builds_describe(const build_pair *pair, diff_result *result);

/* A gate must not pass what it has not compared. These report why, and return false. */
bool builds_have_common_code(const build_pair *pair, const diff_result *result);
bool head_is_whole(const build_pair *pair, const gate *rules);

#endif
