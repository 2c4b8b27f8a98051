/* Treats stack slots as variables, and so too the fields and globals that a loop may count in.
 * Stores through other pointers are taken to leave them alone. */
#include "ssa_builder.h"

enum {
    MOST_FIELDS = 32,
    FEWEST_MASK_BITS = 24, /* a wide constant with so many set is a mask */
    LARGEST_CELL = 8,      /* bytes */
    ESCAPING_BYTES = 64,   /* that a callee may write, from a stack address that it is given */
};

static inline bc_cell cell_at(const bc_ssa_builder *builder, uint32_t address, unsigned size)
{
    const bc_value *values = builder->ssa->values;
    bc_cell cell = {.root = address, .address = address, .size = (uint8_t)size};
    if (values[address].kind == BC_VALUE_LINEAR && values[address].right == BC_NONE) {
        cell.root = values[address].left;
        cell.offset = values[address].constant;
    }
    /* A realigned frame has a root of its own. */
    uint32_t top = builder->state[BC_RSP];
    cell.on_stack = cell.root == BC_RSP || cell.root == top ||
                    (values[top].kind == BC_VALUE_LINEAR && cell.root == values[top].left);
    return cell;
}

/* Returns whether the cell may be a variable, and gives all uses of a symbol one root. */
static bool settle_root(const bc_ssa_builder *builder, bc_cell *cell)
{
    const bc_value *root = &builder->ssa->values[cell->root];
    if (cell->on_stack || builder->cfg->loop_count == 0)
        return cell->on_stack;
    if (root->kind == BC_VALUE_SYMBOL) {
        cell->root = root->hash << 32;
        return true;
    }
    return root->kind == BC_VALUE_INITIAL || builder->cfg->blocks[root->block].loop == BC_NONE;
}

static bc_cell_set *bucket_of(const bc_ssa_builder *builder, uint64_t root, uint64_t offset)
{
    uint64_t shift = (root ^ root >> 32) * 23;
    return &builder->buckets[(shift + offset / LARGEST_CELL) % BC_CELL_BUCKETS];
}

/* Removes the first cell of a set that is not empty, and returns it. */
static uint32_t take_first(bc_cell_set *cells)
{
    uint64_t low = (uint64_t)*cells;
    int first = low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(*cells >> 64));
    *cells &= *cells - 1;
    return (uint32_t)first;
}

/* `value` is what the cell holds on entry. */
static uint32_t as_on_entry(const bc_ssa_builder *builder, const bc_cell *cell, uint32_t value)
{
    if (cell->root == BC_RSP && bc_stack_argument(cell->offset) < BC_ARGUMENTS)
        bc_mark_argument(builder, value, bc_stack_argument(cell->offset));
    return value;
}

/* The cell's variable, or BC_NONE. */
static uint32_t variable_of(bc_ssa_builder *builder, const bc_cell *cell, bool add)
{
    bc_ssa *ssa = builder->ssa;
    for (bc_cell_set near = builder->buckets ? *bucket_of(builder, cell->root, cell->offset) : 0;
         near;) {
        uint32_t i = take_first(&near);
        if (ssa->cells[i].offset == cell->offset && ssa->cells[i].root == cell->root)
            return BC_FIRST_CELL + i;
    }
    if (!add || cell->size > LARGEST_CELL ||
        BC_FIRST_CELL + ssa->cell_count == ssa->variable_count ||
        (!cell->on_stack && builder->field_count++ >= MOST_FIELDS))
        return BC_NONE;
    if (!builder->buckets)
        BC_NEW(builder->context, builder->buckets, BC_CELL_BUCKETS);
    *bucket_of(builder, cell->root, cell->offset) |= (bc_cell_set)1 << ssa->cell_count;
    uint32_t variable = BC_FIRST_CELL + ssa->cell_count;
    ssa->cells[ssa->cell_count++] = *cell;
    ssa->values[variable].size = cell->size;
    ssa->values[variable].hash = bc_mix(BC_VALUE_LOAD, ssa->values[cell->address].hash);
    return as_on_entry(builder, cell, variable);
}

uint32_t bc_load(bc_ssa_builder *builder, uint32_t address, unsigned size)
{
    bc_cell cell = cell_at(builder, address, size);
    uint32_t variable =
        settle_root(builder, &cell) ? variable_of(builder, &cell, builder->in_loop) : BC_NONE;
    if (variable != BC_NONE)
        return size <= builder->ssa->cells[variable - BC_FIRST_CELL].size
                   ? bc_original(builder->ssa, builder->state[variable])
                   : bc_add_opaque(builder);
    /* Reloading a slot that is not followed gives a new value every time. */
    if (cell.on_stack && (cell.root != BC_RSP || cell.offset < 0) && builder->in_loop)
        return bc_add_opaque(builder);
    return as_on_entry(builder, &cell,
                       bc_add_operation(builder, BC_VALUE_LOAD, size, 0, address, BC_NONE));
}

void bc_add_stack_arguments(bc_ssa_builder *builder, bc_use *call)
{
    bc_cell slot =
        cell_at(builder, bc_original(builder->ssa, builder->state[BC_RSP]), BC_STACK_SLOT);
    for (; call->argument_count < BC_ARGUMENTS; slot.offset += BC_STACK_SLOT) {
        uint32_t variable = variable_of(builder, &slot, false);
        if (variable == BC_NONE || builder->last_set[variable] != builder->position + 1)
            return;
        call->values[call->argument_count++] = bc_original(builder->ssa, builder->state[variable]);
    }
}

static void forget(bc_ssa_builder *builder, const bc_cell *place, unsigned size, uint32_t kept)
{
    if (!builder->buckets)
        return;
    bc_cell_set near = 0;
    for (unsigned step = 0; step < size + 2 * LARGEST_CELL; step += LARGEST_CELL)
        near |= *bucket_of(builder, place->root, (uint64_t)place->offset - LARGEST_CELL + step);
    while (near) {
        uint32_t i = take_first(&near);
        const bc_cell *cell = &builder->ssa->cells[i];
        uint64_t distance = (uint64_t)cell->offset - (uint64_t)place->offset;
        if (cell->root == place->root && (distance < size || -distance < cell->size) &&
            BC_FIRST_CELL + i != kept)
            bc_set_variable(builder, BC_FIRST_CELL + i, bc_add_opaque(builder));
    }
}

void bc_store(bc_ssa_builder *builder, uint32_t address, unsigned size, uint32_t value)
{
    bc_cell cell = cell_at(builder, address, size);
    if (!settle_root(builder, &cell))
        return;
    uint32_t variable = value == BC_NONE ? BC_NONE : variable_of(builder, &cell, true);
    forget(builder, &cell, size, variable);
    if (variable == BC_NONE)
        return;
    /* A wide constant sets several narrow fields at once, and this cell is the first. */
    const bc_value *stored = &builder->ssa->values[value];
    if (stored->kind == BC_VALUE_CONSTANT)
        builder->constants |= (bc_cell_set)1 << (variable - BC_FIRST_CELL);
    if (stored->kind == BC_VALUE_CONSTANT && stored->constant != (int32_t)stored->constant &&
        __builtin_popcountll((uint64_t)stored->constant) < FEWEST_MASK_BITS) {
        size = sizeof(int32_t);
        value = bc_add_constant(builder, (int32_t)stored->constant, size);
    }
    builder->ssa->cells[variable - BC_FIRST_CELL].size = (uint8_t)size;
    builder->ssa->cells[variable - BC_FIRST_CELL].stored = true;
    bc_set_variable(builder, variable, value);
}

static void note_escape(bc_ssa_builder *builder, int64_t offset)
{
    for (uint32_t i = 0; i < builder->escape_count && i < BC_MOST_ESCAPES; i++)
        if (builder->escapes[i] == offset)
            return;
    builder->escapes[builder->escape_count++ % BC_MOST_ESCAPES] = offset;
}

/* A call in a loop is taken to leave the loop's own counters and bounds alone, so there it changes
 * only the very slots whose addresses it is given. */
void bc_clobber_cells(bc_ssa_builder *builder, const uint32_t *arguments)
{
    const bc_ssa *ssa = builder->ssa;
    for (unsigned i = 0; i < BC_ARGUMENT_REGISTERS && ssa->cell_count; i++) {
        bc_cell place = cell_at(builder, arguments[i], 0);
        if (!place.on_stack)
            continue;
        forget(builder, &place, 1, BC_NONE);
        note_escape(builder, place.offset);
    }
    for (bc_cell_set left = builder->in_loop ? 0 : builder->constants; left;) {
        uint32_t i = take_first(&left);
        const bc_cell *cell = &ssa->cells[i];
        if (ssa->values[bc_original(ssa, builder->state[BC_FIRST_CELL + i])].kind !=
            BC_VALUE_CONSTANT)
            continue;
        bool reachable = !cell->on_stack;
        for (uint32_t j = 0; j < builder->escape_count && j < BC_MOST_ESCAPES; j++)
            reachable |= (uint64_t)cell->offset - (uint64_t)builder->escapes[j] < ESCAPING_BYTES;
        if (reachable)
            bc_set_variable(builder, BC_FIRST_CELL + i, bc_add_opaque(builder));
    }
}
