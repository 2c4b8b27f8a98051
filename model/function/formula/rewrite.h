/* Builds a formula from another, node by node, folding as it goes. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_REWRITE_H
#define BLOCKCOST_FUNCTION_FORMULA_REWRITE_H

#include "memo.h"
#include "node.h"

typedef struct bc_rewriter bc_rewriter;
/* What a node becomes; or NULL, to have it rebuilt from its rewritten operands. */
typedef const bc_formula *bc_rule(bc_rewriter *rewriter, const bc_formula *node);

struct bc_rewriter {
    bc_pool *pool;
    bc_rule *rule;
    void *context;
    uint32_t loops;  /* if not 0, nodes that change in none of these loops stay as they are */
    uint64_t traits; /* and so do those with none of these */
    bool remembers;
    bool reenters; /* the rule may come to a node again while on it, and the outer answer holds */
    bc_memo_table done;
};

/* For all nodes but numbers. */
void bc_rewriter_start(bc_rewriter *rewriter, bc_pool *pool, bc_rule *rule, void *context);
const bc_formula *bc_rewrite_node(bc_rewriter *rewriter, const bc_formula *formula);
void bc_rewriter_end(bc_rewriter *rewriter);

static inline const bc_formula *bc_rewrite(bc_rewriter *rewriter, const bc_formula *formula)
{
    if (!rewriter->loops)
        return bc_is_number(formula) ? formula : bc_rewrite_node(rewriter, formula);
    if (!(rewriter->loops & formula->loops) || !(rewriter->traits & formula->traits))
        return formula;
    if (formula->count)
        return bc_rewrite_node(rewriter, formula);
    /* A rule for loops gives a leaf the same answer each time, and quickly. */
    const bc_formula *result = rewriter->rule(rewriter, formula);
    return result ? bc_mark_simplified(rewriter->pool, result, formula->simplified) : formula;
}

/* Starts a rewriter, rewrites and ends it. */
const bc_formula *bc_rewrite_once(bc_pool *pool, const bc_formula *formula, bc_rule *rule,
                                  void *context);
/* The same for only those nodes that change in one of the loops, and have one of the traits. */
const bc_formula *bc_rewrite_varying(bc_pool *pool, const bc_formula *formula, bc_rule *rule,
                                     void *context, uint32_t loops, uint64_t traits);

/* As bc_formula_copy, but only the nodes that are in `from` are copied. */
const bc_formula *bc_formula_move(bc_pool *pool, const bc_pool *from, const bc_formula *formula);

/* The formula at one iteration of the loop at `depth`. */
const bc_formula *bc_formula_at(bc_pool *pool, const bc_formula *formula, unsigned depth,
                                const bc_formula *iteration);

/* Calls `visit` once for each node, and goes on to its operands if that returns true. */
void bc_formula_visit(const bc_formula *formula, bool (*visit)(void *, const bc_formula *),
                      void *context);

#endif
