/* Turns a module into its profiling build: probes in each function, and a description of them for
 * the runtime. */
#include "profile.h"

#include "allocate.h"
#include "branch/profile.h"
#include "ir.h"
#include "numbering.h"
#include "probe.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <string.h>

static const char slot_name[] = "blockcost.cells";

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void note_function(LLVMValueRef value, numbering *numbers, LLVMValueRef **found,
                          uint32_t *count)
{
    if (!LLVMIsAFunction(value) || number_of(numbers, value) < *count)
        return;
    *found = (LLVMValueRef *)with_room((void *)*found, *count, sizeof(LLVMValueRef));
    (*found)[(*count)++] = value;
}

/* The loader runs ifuncs' resolvers before thread-local storage works. Numbers them and all that
 * they call, and returns how many those are. */
static uint32_t number_early_functions(LLVMModuleRef module, numbering *numbers)
{
    LLVMValueRef *found = NULL;
    uint32_t count = 0;
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc))
        note_function(LLVMGetGlobalIFuncResolver(ifunc), numbers, &found, &count);
    for (uint32_t i = 0; i < count; i++)
        EACH_BLOCK(block, found[i])
            EACH_INSTRUCTION(instruction, block)
                if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
                    note_function(LLVMGetCalledValue(instruction), numbers, &found, &count);
    free((void *)found);
    return count;
}

static bool can_instrument(LLVMValueRef function)
{
    static const char *const barring[] = {"naked", "noprofile", "presplitcoroutine"};
    for (size_t i = 0; i < sizeof barring / sizeof *barring; i++)
        if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                        attribute_kind(barring[i])))
            return false;
    size_t name_length;
    LLVMGetValueName2(function, &name_length);
    return name_length;
}

/* The function now writes memory, whatever the optimiser had proved. */
static void withdraw_promises(LLVMValueRef function)
{
    static const char *const promises[] = {"memory", "nosync", "speculatable"};
    for (size_t i = 0; i < sizeof promises / sizeof *promises; i++)
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                       attribute_kind(promises[i]));
}

/* These end the process, or its program, without running destructors. */
static bool skips_destructors(LLVMValueRef call)
{
    static const char *const names[] = {"_exit",  "_Exit",   "quick_exit", "daemon", "execl",
                                        "execle", "execlp",  "execv",      "execve", "execveat",
                                        "execvp", "execvpe", "fexecve"};
    if (!LLVMIsACallInst(call) && !LLVMIsAInvokeInst(call))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (LLVMIsAFunction(LLVMGetCalledValue(call)) &&
            !strcmp(function_name(LLVMGetCalledValue(call)), names[i]))
            return true;
    return false;
}

static void write_before_leaving(const probes *shared, LLVMValueRef function)
{
    LLVMTypeRef nothing = LLVMVoidTypeInContext(LLVMGetModuleContext(shared->module));
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (skips_destructors(instruction)) {
                LLVMPositionBuilderBefore(shared->builder, instruction);
                call_runtime(shared, "blockcost_profile_write", nothing, NULL, 0);
            }
}

static void describe(FILE *description, LLVMValueRef function, const site_list *list)
{
    uint32_t most_ways = 0;
    for (size_t i = 0; i < list->count; i++)
        most_ways = list->sites[i].ways > most_ways ? list->sites[i].ways : most_ways;
    uint64_t *zeros = allocate(most_ways, sizeof *zeros);
    bc_site_counts *sites = allocate(list->count, sizeof *sites);
    for (size_t i = 0; i < list->count; i++)
        sites[i] = (bc_site_counts){.ways = list->sites[i].ways, .counts = zeros};
    bc_function_profile profile = {.name = function_name(function),
                                   .file = owning_file(function),
                                   .hash = hash_function(function),
                                   .sites = sites,
                                   .site_count = list->count};
    char *text = allocate(bc_profile_function_space(&profile), 1);
    bc_profile_write_function(text, &profile);
    fputs(text, description);
    free(text);
    free(sites);
    free(zeros);
}

static probes start_probes(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
    probes shared = {
        .module = module,
        .builder = LLVMCreateBuilderInContext(context),
        .slot = LLVMAddGlobal(module, pointer, slot_name),
        .attach =
            LLVMAddFunction(module, "blockcost.attach", LLVMFunctionType(pointer, NULL, 0, false)),
        .cell_count = FIXED_CELLS,
    };
    LLVMSetInitializer(shared.slot, LLVMConstNull(pointer));
    LLVMSetLinkage(shared.slot, LLVMInternalLinkage);
    LLVMSetThreadLocal(shared.slot, true);
    return shared;
}

static void define_attach(const probes *shared, const char *description)
{
    LLVMContextRef context = LLVMGetModuleContext(shared->module);
    LLVMSetLinkage(shared->attach, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(shared->builder,
                             LLVMAppendBasicBlockInContext(context, shared->attach, ""));
    LLVMSetCurrentDebugLocation2(shared->builder, NULL);
    LLVMValueRef arguments[] = {
        shared->slot,
        LLVMBuildGlobalString(shared->builder, description, "blockcost.description"),
        LLVMConstInt(LLVMInt64TypeInContext(context), bc_hash_text(0, description), false),
        LLVMConstInt(LLVMInt32TypeInContext(context), shared->cell_count, false),
    };
    LLVMBuildRet(shared->builder, call_runtime(shared, "blockcost_profile_attach",
                                               LLVMTypeOf(shared->slot), arguments, 4));
}

bool profile_instrument(LLVMModuleRef module)
{
    if (LLVMGetNamedGlobal(module, slot_name))
        return false;
    const char *triple = LLVMGetTarget(module);
    if (*triple && (strncmp(triple, "x86_64", strlen("x86_64")) != 0 || !strstr(triple, "linux"))) {
        notice_warning("code for %s was not instrumented: the runtime needs x86-64 Linux", triple);
        return false;
    }
    char *text;
    size_t size;
    FILE *description = allocated(open_memstream(&text, &size));
    fputs(BC_PROFILE_HEADER, description);
    probes shared = start_probes(module);
    numbering early = {0};
    uint32_t early_count = number_early_functions(module, &early);
    for (LLVMValueRef function = NULL; (function = next_defined_function(module, function));) {
        if (!can_instrument(function) || number_of(&early, function) < early_count)
            continue;
        site_list sites = sites_of(function);
        describe(description, function, &sites);
        probe_function(&shared, function, &sites);
        write_before_leaving(&shared, function);
        withdraw_promises(function);
        site_list_free(&sites);
    }
    numbering_free(&early);
    fputs(BC_PROFILE_FOOTER, description);
    define_attach(&shared, allocated(fclose(description) == 0 ? text : NULL));
    LLVMDisposeBuilder(shared.builder);
    free(text);
    return true;
}
