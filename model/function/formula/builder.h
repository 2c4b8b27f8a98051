/* Builds a node in place, an operand at a time, with all that it inherits from its operands. */
#ifndef BLOCKCOST_FUNCTION_FORMULA_BUILDER_H
#define BLOCKCOST_FUNCTION_FORMULA_BUILDER_H

#include "node.h"

#include <emmintrin.h>
#include <math.h>
#include <string.h>

#define BC_BUILDER __attribute__((always_inline)) static inline

typedef struct bc_builder {
    bc_formula *node; /* NULL if there is no memory */
    bc_term *next;
    uint64_t key, traits, size;
    uint8_t height, degree;
    __m128d range; /* of a sum: the low end and the high */
} bc_builder;

static inline uint64_t bc_mix_number(uint64_t hash, double number)
{
    uint64_t bits;
    number += 0.0; /* makes -0 into 0 */
    memcpy(&bits, &number, sizeof bits);
    return bc_mix(hash, bits);
}

/* Nothing else may be taken from the pool until the node is finished or dropped. */
BC_BUILDER bc_builder bc_start_node(bc_pool *pool, bc_node_kind kind, double number,
                                    size_t most_operands)
{
    bc_formula *node = bc_pool_take(pool, sizeof *node + most_operands * sizeof *node->terms);
    if (!node)
        return (bc_builder){0};
    node->number = number;
    return (bc_builder){node, node->terms, bc_mix_number(kind + 1, number), .size = 1,
                        .range = {number, number}};
}

BC_BUILDER void bc_add_operand(bc_builder *builder, double scale, const bc_formula *operand)
{
    builder->next->scale = scale;
    builder->next++->node = operand;
    builder->key = (builder->key << 1 | builder->key >> 63) + bc_mix_number(operand->key, scale);
    builder->traits |= operand->traits;
    builder->size += operand->size;
    builder->height = operand->height > builder->height ? operand->height : builder->height;
    builder->degree = operand->degree > builder->degree ? operand->degree : builder->degree;
}

BC_BUILDER void bc_add_term(bc_builder *builder, double scale, const bc_formula *operand)
{
    __m128d ends = (__m128d){operand->low, operand->high} * scale;
    __m128d swapped = _mm_shuffle_pd(ends, ends, 1);
    builder->range += _mm_move_sd(_mm_max_pd(ends, swapped), _mm_min_pd(ends, swapped));
    bc_add_operand(builder, scale, operand);
}

BC_BUILDER bc_formula *bc_finish_node(const bc_builder *builder, bc_node_kind kind)
{
    const uint64_t no_term = BC_TRAITS_OF(.no_plain_term = true);
    const uint64_t no_factor = BC_TRAITS_OF(.no_plain_factor = true);
    const uint64_t own = BC_TRAITS_OF(.negated = true, .plain = true, .kind = UINT8_MAX);
    bool plain =
        kind <= BC_UNKNOWN_VALUE && !(builder->traits & (kind == BC_SUM ? no_term : no_factor));
    uint64_t if_plain = BC_TRAITS_OF(.plain = true) | (kind == BC_SUM ? no_term : 0) |
                        (kind <= BC_PRODUCT ? no_factor : 0);
    bc_formula *node = builder->node;
    node->key = builder->key;
    node->low = kind == BC_SUM ? builder->range[0] : -INFINITY;
    node->high = kind == BC_SUM ? builder->range[1] : INFINITY;
    node->count = (uint32_t)(builder->next - node->terms);
    node->size = builder->size < UINT16_MAX ? (uint16_t)builder->size : UINT16_MAX;
    node->height = (uint8_t)(builder->height + (builder->height < UINT8_MAX));
    node->degree = builder->degree;
    node->traits = (builder->traits & ~(own | no_term | no_factor)) |
                   BC_TRAITS_OF(.kind = 1) * kind | (plain ? if_plain : no_term | no_factor);
    return node;
}

#endif
