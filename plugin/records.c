/* Records without costs. */
#include "records.h"

#include "child.h"
#include "ir.h"

struct taker {
    void (*take)(void *data, bc_record *record);
    void *data;
    size_t taken;
};

static void pass_on(void *data, struct collected *function)
{
    struct taker *taker = data;
    taker->take(taker->data, &function->record);
    taker->taken++;
}

bool blockcost_records(LLVMModuleRef module, void (*take)(void *data, bc_record *record),
                       void *data)
{
    struct taker taker = {take, data, 0};
    collect_in_child(module, &(struct collector){settings_of_flags(), pass_on, &taker});
    return taker.taken == count_defined_functions(module);
}
