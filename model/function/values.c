/* Makes SSA values, and folds constant offsets so that equal addresses look equal. */
#include "ssa_builder.h"

static void *doubled(bc_context *context, const void *items, uint32_t *capacity, size_t size)
{
    enum { LEAST = 8 };
    uint32_t count = *capacity;
    *capacity = count * 2 + LEAST;
    void *more = bc_take(context, *capacity, size);
    return count ? memcpy(more, items, count * size) : more;
}

void bc_grow_values(bc_ssa_builder *builder)
{
    bc_ssa *ssa = builder->ssa;
    ssa->values = doubled(builder->context, ssa->values, &ssa->value_capacity, sizeof *ssa->values);
}

/* Completes the last value from its operands. `detail` is a hash of what else it rests on. */
static inline uint32_t describe(const bc_ssa_builder *builder, bc_value *value, uint64_t detail,
                                bool from_arguments)
{
    const bc_value *values = builder->ssa->values;
    uint64_t operands = 0;
    if (value->left != BC_NONE) {
        operands = values[value->left].hash;
        from_arguments &= values[value->left].from_arguments;
    }
    if (value->right != BC_NONE) {
        operands += values[value->right].hash;
        from_arguments &= values[value->right].from_arguments;
    }
    value->from_arguments = from_arguments;
    value->hash = bc_mix(value->kind + detail, operands);
    return bc_last_value(builder);
}

static uint64_t hash_constant(int64_t constant)
{
    return (uint64_t)constant * BC_MOST_VARIABLES;
}

uint32_t bc_add_constant(bc_ssa_builder *builder, int64_t constant, unsigned size)
{
    bc_value *value = bc_new_value(builder, BC_VALUE_CONSTANT, 0, 0);
    value->size = (uint8_t)size;
    value->constant = constant;
    value->from_arguments = true;
    value->hash = hash_constant(constant);
    return bc_last_value(builder);
}

uint32_t bc_add_operation(bc_ssa_builder *builder, bc_value_kind kind, unsigned size,
                          unsigned operation, uint32_t left, uint32_t right)
{
    bc_value *value = bc_new_value(builder, kind, left, right);
    value->size = (uint8_t)size;
    value->operation = (uint8_t)operation;
    return describe(builder, value, operation, kind != BC_VALUE_LOAD);
}

uint32_t bc_add_choice(bc_ssa_builder *builder, bc_value_kind kind, unsigned condition,
                       uint32_t left, uint32_t right)
{
    bc_value *value = bc_new_value(builder, kind, left, right);
    value->condition = (uint8_t)condition;
    value->third = builder->state[BC_FLAGS];
    const bc_value *flags = &builder->ssa->values[value->third];
    return describe(builder, value, flags->hash, flags->from_arguments);
}

uint32_t bc_add_named(bc_ssa_builder *builder, bc_value_kind kind, uint32_t left)
{
    bc_value *value = bc_new_value(builder, kind, left, 0);
    value->third = builder->instruction;
    value->hash += builder->cfg->instructions[builder->instruction].symbol;
    return bc_last_value(builder);
}

void bc_mark_argument(const bc_ssa_builder *builder, uint32_t number, unsigned argument)
{
    const bc_function_options *options = &builder->context->options;
    bc_value *value = &builder->ssa->values[number];
    value->from_arguments = true;
    if (options->known_arguments >> argument & 1) {
        value->kind = BC_VALUE_CONSTANT;
        value->constant = options->arguments[argument];
    }
}

/* Moves an operand's constant part into `sum`. */
static uint32_t without_offset(const bc_ssa_builder *builder, uint32_t operand, int scale,
                               uint64_t *sum)
{
    if (operand == BC_NONE)
        return operand;
    const bc_value *value = &builder->ssa->values[operand];
    bool is_offset = value->kind == BC_VALUE_LINEAR && value->right == BC_NONE;
    if (value->kind != BC_VALUE_CONSTANT && !is_offset)
        return operand;
    *sum += (uint64_t)value->constant * (uint64_t)(int64_t)scale;
    return is_offset ? value->left : BC_NONE;
}

uint32_t bc_add_linear(bc_ssa_builder *builder, uint32_t left, int scale, uint32_t right,
                       int64_t constant)
{
    uint64_t sum = (uint64_t)constant;
    left = without_offset(builder, left, 1, &sum);
    right = without_offset(builder, right, scale, &sum);
    if (left == right && (left == BC_NONE || scale == -1))
        return bc_add_constant(builder, (int64_t)sum, sizeof sum);
    if (left == BC_NONE && scale == 1) {
        left = right;
        right = BC_NONE;
    }
    if (right == BC_NONE && sum == 0)
        return left;
    bc_value *value = bc_new_value(builder, BC_VALUE_LINEAR, left, right);
    value->scale = (int8_t)(right == BC_NONE ? 0 : scale);
    value->constant = (int64_t)sum;
    return describe(builder, value, hash_constant(value->constant) + value->operation, true);
}

bc_use *bc_add_use(bc_ssa_builder *builder, bc_uses *uses)
{
    if (uses->count == uses->capacity)
        uses->items = doubled(builder->context, uses->items, &uses->capacity, sizeof *uses->items);
    bc_use *use = &uses->items[uses->count++];
    use->instruction = builder->instruction;
    use->block = builder->block;
    return use;
}
