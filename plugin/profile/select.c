/* Recognises the branches that the back end has made from selects. */
#include "graph.h"

typedef enum likeness { ELSEWHERE, UNKNOWN_PLACE, SAME_LINE, SAME_PLACE } likeness;

static likeness compare_places(const machine_origin *branch, const outline_site *select)
{
    if (!branch->line || !select->line)
        return UNKNOWN_PLACE;
    if (branch->line != select->line)
        return ELSEWHERE;
    return branch->column == select->column ? SAME_PLACE : SAME_LINE;
}

const outline_site *select_behind(const graph *flow, uint32_t block, uint32_t *uses)
{
    const function_sites *outline = flow->outline;
    const outline_site *best = NULL;
    likeness best_likeness = ELSEWHERE;
    EACH_IN_RUN(each, outline, flow->nodes[block].home) {
        const outline_block *ir = &outline->blocks[each];
        for (uint32_t i = 0; i < ir->select_count; i++) {
            const outline_site *select = &ir->selects[i];
            likeness like = compare_places(&flow->origins[block], select);
            if (like > best_likeness ||
                (best && like == best_likeness &&
                 uses[select - outline->sites] < uses[best - outline->sites])) {
                best = select;
                best_likeness = like;
            }
        }
    }
    if (best)
        uses[best - outline->sites]++;
    return best;
}

/* Before layout every displacement is zero, so a block's closing jumps can be read backwards: the
 * last non-zero byte is an opcode. */
static unsigned last_condition_code(const uint8_t *code, uint32_t size)
{
    enum { SHORT_JUMP = 0xeb, NEAR_JUMP = 0xe9 };
    while (size-- > 0)
        if (code[size] && code[size] != SHORT_JUMP && code[size] != NEAR_JUMP)
            return code[size] & 15;
    return 0;
}

bool taken_when_true(const graph *flow, uint32_t block, const outline_site *select)
{
    const bc_block *bytes = &flow->record->blocks[block];
    unsigned code = last_condition_code(flow->record->code + bytes->offset, bytes->size);
    return (select->true_conditions >> code) & 1;
}
