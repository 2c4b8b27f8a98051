/* Formulas as people read them, for the plugin and the tools alike. */
#ifndef BLOCKCOST_FORMULA_TEXT_H
#define BLOCKCOST_FORMULA_TEXT_H

#include "blockcost/function.h"

enum { BC_FORMULA_TEXT_SIZE = 1024, BC_SHOWN_UNKNOWNS = 32, BC_NEST_WEIGHT = 16 };

typedef struct bc_shown_unknown {
    char name[BC_UNKNOWN_NAME_SIZE];
    double value;
    bool given; /* by its name */
} bc_shown_unknown;

/* No text has a control character. */
typedef struct bc_formula_text {
    char text[BC_FORMULA_TEXT_SIZE]; /* "6 + 3.93*n" */
    bc_shown_unknown unknowns[BC_SHOWN_UNKNOWNS];
    /* Simplifying multiplies assumed sizes into the coefficients; see bc_is_worth_showing. */
    double largest_coefficient;
    size_t unknown_count; /* 0 for a constant */
    bool simplified;      /* see bc_formula_is_simplified */
    bool abridged;        /* it ends in "+ ...", and the unknowns are those of the terms left */
} bc_formula_text;

typedef enum bc_text_style {
    BC_TEXT_WHOLE,
    BC_TEXT_BRIEF, /* for one line of a report: a long formula keeps only the terms that weigh most
                    */
    BC_TEXT_BARE,  /* whole, with no list of its unknowns */
} bc_text_style;

/* Writes the polynomial that the formula follows under the options, building in `pool`. A NULL
 * formula gives an empty text. */
void bc_formula_to_text(bc_text_style style, bc_pool *pool, const bc_function_options *options,
                        const bc_formula *formula, bc_formula_text *shown);

/* "n = 1024, m = 8" */
void bc_list_values(const bc_formula_text *shown, char text[BC_FORMULA_TEXT_SIZE]);

/* What to rank costs by, so that products of assumed sizes do not crowd out everything else: the
 * formula's value, with each such product counted as at most BC_NEST_WEIGHT times its largest size.
 * Returns false, leaving `weight` alone, if that is close to its value. `degree` is that of the
 * largest term. */
bool bc_formula_weight(bc_pool *pool, const bc_function_options *options, const bc_formula *formula,
                       double *weight, unsigned *degree);

/* Whether a bc_named_value of this name would give the unknown its value. */
bool bc_unknown_answers_to(const bc_unknown *unknown, const char *name);

/* What was assumed in picking this version of a loop, such as "no overlap"; or NULL. */
const char *bc_loop_assumption(const bc_loop_cost *loop);

/* Assumed sizes multiply up to figures that say nothing of the code. Text for people then gives the
 * formula alone. */
bool bc_is_worth_showing(double figure, bool assumed);

#endif
