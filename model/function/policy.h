/* Everything that is assumed about a function's inputs. The passes find what the code determines,
 * and come here for the rest. */
#ifndef BLOCKCOST_FUNCTION_POLICY_H
#define BLOCKCOST_FUNCTION_POLICY_H

#include "blockcost/formula.h"

/* An edge to a trap, a throw or code marked unlikely, against the other way. */
#define BC_COLD_ODDS (1.0 / (1 << 20))
/* Going round a loop that the other way enters. */
#define BC_SKIP_LOOP_ODDS (1.0 / 256)
/* Finding data equal to a constant, such as a null pointer, and equal to other data. */
#define BC_CONSTANT_ODDS (1.0 / 12)
#define BC_EQUAL_ODDS (1.0 / 3)
/* Finding a signed number below zero, or not above it; and finding a flag bit set. */
#define BC_NEGATIVE_ODDS (1.0 / 3)
#define BC_FLAG_ODDS (1.0 / 2)
/* In a loop, making a call that the other way does without. */
#define BC_CALL_ODDS (1.0 / 3)
/* In a search, taking a way for each exit that it has beyond the other's. */
#define BC_EXTRA_EXIT_ODDS (1.0 / 2)
/* A way that returns after less than this share of the other's work is a special case. Its odds are
 * the cube of the share. */
#define BC_SPECIAL_CASE_SHARE 0.75
/* A compiler's weight below the first share is believed; below the second, as for
 * __builtin_expect, it also makes the edge cold. */
#define BC_BELIEVED_SHARE 0.1
#define BC_COLD_SHARE 0.001
/* How often a loop that counts is left early, by a test on its data. */
#define BC_EARLY_EXIT_SHARE (1.0 / 16)
/* A higher constant limit on a loop that also stops on its data is only a safeguard. */
#define BC_HIGHEST_REAL_LIMIT 16777216.0
/* A higher one on any loop is a check for overflow. */
#define BC_HIGHEST_LIMIT 4294967296.0
/* What is taken of an unknown that only divides a count, or is only the exponent of one. */
#define BC_LARGEST_STRIDE 1
#define BC_LARGEST_EXPONENT 10
/* A loop along a string has no share of its length if it is entered less often than this, for each
 * entry to the loop before it. */
#define BC_OPTIONAL_LOOP_SHARE 0.6
/* How far data is shifted up to fill a word. */
#define BC_NORMALISING_SHIFTS 10
/* The most that is taken of a count that is loaded from one byte. */
#define BC_LARGEST_BYTE_COUNT 64
/* The most that is taken of a count inside a loop that takes its input apart: a token's length. */
#define BC_TOKEN_LENGTH 4.0
/* What guesses in a callee may add to a call, for each element of the assumed size. */
#define BC_MOST_GUESSED_CYCLES 250.0
/* The bytes of a string literal, which records do not hold. */
#define BC_LITERAL_LENGTH 16
/* The mispredictions of a branch that the source marks unpredictable. */
#define BC_UNPREDICTABLE_RATE 0.5

/* The value of an unknown that nothing gives, when sizes are taken to be `size`. */
double bc_assumed_value(const bc_unknown *unknown, double size);

#endif
