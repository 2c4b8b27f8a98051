/* Integer values as linear forms over unknowns: a constant plus a few multiples of symbols. */
#ifndef BLOCKCOST_FUNCTION_VALUE_H
#define BLOCKCOST_FUNCTION_VALUE_H

#include "analysis.h"

enum { BC_MOST_TERMS = 4 };

/* How far a value can be trusted. Results inherit these from their operands. */
enum {
    BC_ASSUMED = 1, /* it follows from an assumed bound */
    BC_TYPICAL = 2, /* it is one of several that occur */
    BC_ROUGH = 4,   /* good for a trip count, but not to decide a branch */
    BC_STORED = 8,  /* it came through memory, which other code may have changed */
    BC_HALVED = 16, /* a value that changes in the loop was shifted or divided to make it */
};

typedef struct bc_value bc_value;

/* An argument, an address, a loaded value, or a variable at the top of a loop's iteration. */
typedef struct bc_symbol {
    uint32_t number;
    uint32_t loop; /* the innermost in which it changes, or BC_NONE */
    uint8_t size;  /* bytes, if it was loaded */
    bool pointer;  /* memory is addressed from it */
    bool field;    /* it was loaded from a fixed offset in a structure */
    bool stride;   /* a loop steps by it */
    bool carried;  /* by `loop`, from one iteration to the next */
    bool reached;  /* a loop that it bounds runs */
    float unit;    /* bytes to an element, if it is one end of a range and that is known */
    const bc_value *assumed;
    /* The rest is for carried symbols. */
    const bc_value *start;
    const bc_value *next;    /* after one iteration */
    const bc_value *step;    /* if it is the same in every iteration */
    const bc_value *typical; /* in the middle iteration */
    const bc_value *last;    /* in the last iteration, once the loop is behind us */
} bc_symbol;

struct bc_value {
    int64_t constant;
    bc_symbol *symbols[BC_MOST_TERMS]; /* in order of number */
    float factors[BC_MOST_TERMS];
    uint8_t count;
    uint8_t doubts;
};

static inline bc_value bc_constant(int64_t constant, unsigned doubts)
{
    return (bc_value){.constant = constant, .doubts = (uint8_t)doubts};
}

static inline bc_value bc_value_of(bc_symbol *symbol)
{
    return (bc_value){.symbols = {symbol}, .factors = {1}, .count = 1};
}

/* The low `size` bytes, as a signed and as an unsigned number. */
static inline int64_t bc_signed(int64_t number, unsigned size)
{
    unsigned unused = size && size < 8 ? 64 - 8 * size : 0;
    return (int64_t)((uint64_t)number << unused) >> unused;
}

static inline uint64_t bc_unsigned(int64_t number, unsigned size)
{
    return size && size < 8 ? (uint64_t)number & ((UINT64_C(1) << 8 * size) - 1) : (uint64_t)number;
}

/* Adds `factor` times `other`. Past BC_MOST_TERMS the oldest terms go, and the sum is rough. */
void bc_value_add(bc_value *sum, const bc_value *other, double factor);
bc_value bc_value_times(const bc_value *value, double factor);
bc_value bc_value_minus(const bc_value *left, const bc_value *right);
bool bc_same_terms(const bc_value *left, const bc_value *right);
float bc_factor_of(const bc_value *value, const bc_symbol *symbol);

/* Which of a symbol's values may stand in for it. */
enum { BC_USE_ASSUMED = 1, BC_USE_LAST = 2, BC_USE_TYPICAL = 4, BC_USE_START = 8 };
bc_value bc_substitute(const bc_value *value, unsigned uses);

/* One value to stand for a variable that may hold either; `first` if nothing favours `second`. */
bc_value bc_value_either(const bc_value *first, const bc_value *second);

/* The result of an operation on known operands of `size` bytes. */
int64_t bc_compute(bc_operation operation, int64_t left, int64_t right, unsigned size);
/* As bc_compute for forms, exactly or roughly. Returns false if no form comes near. */
bool bc_approximate(bc_operation operation, const bc_value *left, const bc_value *right,
                    unsigned size, bc_value *result);

#endif
