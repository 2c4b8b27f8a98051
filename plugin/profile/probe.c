/* Builds the code that counts one function's calls and sites; runtime/runtime.h has the layout.
 *
 *     cells = slot ? slot : attach();                      on entry
 *     if ((++cells[cell] & cells[CELL_MASK]) == 0)         at each site
 *         blockcost_profile_event(cells, site, ways, cell);
 */
#include "probe.h"

#include "runtime/runtime.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_ARGUMENTS = 4, COLD_ODDS = 1000 };

typedef struct prober {
    probes *shared;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef i32, i64;
    LLVMValueRef cells;
} prober;

LLVMValueRef call_runtime(const probes *shared, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef parameters[MAX_ARGUMENTS];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(shared->module, name);
    if (!callee)
        callee = LLVMAddFunction(shared->module, name, type);
    return LLVMBuildCall2(shared->builder, type, callee, arguments, count, "");
}

static LLVMValueRef number(const prober *probe, uint32_t value)
{
    return LLVMConstInt(probe->i32, value, false);
}

static void build_at_end(const prober *probe, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(probe->builder, block);
    LLVMSetCurrentDebugLocation2(probe->builder, NULL);
}

/* Moves all that precedes `first` to a new block, which takes over the old one's predecessors and
 * is returned without a terminator. The old block keeps its own, so its successors' phis hold. */
static LLVMBasicBlockRef split_before(const prober *probe, LLVMValueRef first)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(first);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(probe->context, tail, "");
    /* Replacing a block also rewrites its successors' phis, so hide those for a moment. */
    build_at_end(probe, tail);
    LLVMValueRef screen = LLVMBuildUnreachable(probe->builder);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    LLVMInstructionEraseFromParent(screen);

    build_at_end(probe, head);
    for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != first;) {
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(probe->builder, moved);
    }
    return head;
}

/* Ends the current block with a branch to `next`, through a new block if `rare` is true. Leaves
 * the builder in that block, before its terminator. */
static LLVMBasicBlockRef build_detour(const prober *probe, LLVMValueRef rare,
                                      LLVMBasicBlockRef next)
{
    LLVMBasicBlockRef detour = LLVMInsertBasicBlockInContext(probe->context, next, "");
    LLVMValueRef branch = LLVMBuildCondBr(probe->builder, rare, detour, next);
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(probe->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(number(probe, 1)), LLVMValueAsMetadata(number(probe, COLD_ODDS))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(probe->context, weights, 3);
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(probe->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(probe->context, node));
    build_at_end(probe, detour);
    LLVMPositionBuilderBefore(probe->builder, LLVMBuildBr(probe->builder, next));
    return detour;
}

/* Atomic only because another thread may be writing the profile; it costs nothing. */
static LLVMValueRef relaxed(LLVMValueRef access)
{
    LLVMSetAlignment(access, sizeof(uint64_t));
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    return access;
}

static LLVMValueRef address_of(const prober *probe, LLVMValueRef cell)
{
    LLVMValueRef index = LLVMBuildZExt(probe->builder, cell, probe->i64, "");
    return LLVMBuildInBoundsGEP2(probe->builder, probe->i64, probe->cells, &index, 1, "");
}

static LLVMValueRef build_load(const prober *probe, LLVMValueRef address)
{
    return relaxed(LLVMBuildLoad2(probe->builder, probe->i64, address, ""));
}

/* Returns the new count. */
static LLVMValueRef build_increment(const prober *probe, LLVMValueRef cell)
{
    LLVMValueRef address = address_of(probe, cell);
    LLVMValueRef count = LLVMBuildAdd(probe->builder, build_load(probe, address),
                                      LLVMConstInt(probe->i64, 1, false), "");
    relaxed(LLVMBuildStore(probe->builder, count, address));
    return count;
}

/* Finishes the block that split_before has cut off before `first`. */
static void build_count(const prober *probe, LLVMValueRef first, uint32_t site, uint32_t ways,
                        LLVMValueRef cell)
{
    LLVMValueRef count = build_increment(probe, cell);
    LLVMValueRef mask = build_load(probe, address_of(probe, number(probe, CELL_MASK)));
    LLVMValueRef due =
        LLVMBuildIsNull(probe->builder, LLVMBuildAnd(probe->builder, count, mask, ""), "");
    build_detour(probe, due, LLVMGetInstructionParent(first));
    LLVMValueRef arguments[] = {probe->cells, number(probe, site), number(probe, ways), cell};
    call_runtime(probe->shared, "blockcost_profile_event", LLVMVoidTypeInContext(probe->context),
                 arguments, 4);
}

static LLVMValueRef build_condition(const prober *probe, const ir_site *site)
{
    if (site->kind == SITE_BRANCH)
        return LLVMGetCondition(site->instruction);
    LLVMValueRef first = LLVMGetOperand(site->instruction, 0);
    if (site->kind == SITE_SELECT)
        return first;
    LLVMValueRef second = calls_prefix(site->instruction, "llvm.abs.")
                              ? LLVMConstNull(LLVMTypeOf(first))
                              : LLVMGetOperand(site->instruction, 1);
    return LLVMBuildICmp(probe->builder, extreme_predicate(site->instruction), first, second, "");
}

static void probe_condition(const prober *probe, const ir_site *site, uint32_t first_cell)
{
    split_before(probe, site->instruction);
    /* A select may be given poison, and an address may not. */
    LLVMValueRef condition = LLVMBuildFreeze(probe->builder, build_condition(probe, site), "");
    LLVMValueRef way = LLVMBuildZExt(probe->builder, condition, probe->i32, "");
    LLVMValueRef cell = LLVMBuildNUWAdd(probe->builder, way, number(probe, first_cell), "");
    build_count(probe, site->instruction, first_cell,
                site->kind == SITE_BRANCH ? site->ways : WAYS_OF_SELECT, cell);
}

/* A computed goto's edges cannot be split, so the target counts, and a phi tells it whether
 * control came from the switch. */
static void probe_arrival(const prober *probe, const ir_site *site, LLVMBasicBlockRef target,
                          uint32_t first_cell, uint32_t way)
{
    LLVMValueRef first = LLVMGetFirstInstruction(target);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMBasicBlockRef head = split_before(probe, first);
    LLVMValueRef cell = LLVMBuildPhi(probe->builder, probe->i32, "");
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(head)); use;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user))
            continue;
        LLVMValueRef value =
            number(probe, user == site->instruction ? first_cell + way : CELL_SPARE);
        LLVMBasicBlockRef from = LLVMGetInstructionParent(user);
        LLVMAddIncoming(cell, &value, &from, 1);
    }
    build_count(probe, first, first_cell, site->ways, cell);
}

static void probe_switch(const prober *probe, const ir_site *site, uint32_t first_cell)
{
    for (uint32_t way = 0; way < site->ways; way++)
        probe_arrival(probe, site, LLVMGetSuccessor(site->instruction, site->successors[way]),
                      first_cell, way);
}

/* The allocas that open the function must stay in its entry block. */
static void probe_entry(prober *probe, LLVMValueRef function, uint32_t cell)
{
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMValueRef first = LLVMGetFirstInstruction(body);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMBasicBlockRef entry = split_before(probe, first);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(probe->context, 0);
    LLVMValueRef known = LLVMBuildLoad2(probe->builder, pointer, probe->shared->slot, "");
    LLVMBasicBlockRef detour =
        build_detour(probe, LLVMBuildIsNull(probe->builder, known, ""), body);
    LLVMValueRef attach = probe->shared->attach;
    LLVMValueRef attached =
        LLVMBuildCall2(probe->builder, LLVMGlobalGetValueType(attach), attach, NULL, 0, "");

    LLVMPositionBuilderBeforeInstrAndDbgRecords(probe->builder, first);
    probe->cells = LLVMBuildPhi(probe->builder, pointer, "");
    LLVMAddIncoming(probe->cells, (LLVMValueRef[]){known, attached},
                    (LLVMBasicBlockRef[]){entry, detour}, 2);
    build_increment(probe, number(probe, cell));
}

void probe_function(probes *shared, LLVMValueRef function, const site_list *sites)
{
    LLVMContextRef context = LLVMGetModuleContext(shared->module);
    prober probe = {.shared = shared,
                    .context = context,
                    .builder = shared->builder,
                    .i32 = LLVMInt32TypeInContext(context),
                    .i64 = LLVMInt64TypeInContext(context)};
    probe_entry(&probe, function, shared->cell_count++);
    for (const ir_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        if (site->kind == SITE_SWITCH)
            probe_switch(&probe, site, shared->cell_count);
        else
            probe_condition(&probe, site, shared->cell_count);
        shared->cell_count += site->ways + CELLS_AFTER_WAYS;
    }
}
