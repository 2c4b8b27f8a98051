/* blockcost-llvm: the jobs that blockcost needs LLVM for. It is a program of its own because
 * loading LLVM would slow every start, and because LLVM aborts on some bad input.
 *
 *     blockcost-llvm assemble <ASSEMBLY >OBJECT
 *     blockcost-llvm compile PLUGIN <IR-OR-BITCODE >RECORDS
 */
#include "records.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    _exit(1);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    (void)context;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        fail(LLVMGetDiagInfoDescription(diagnostic));
}

/* The C API reaches the assembler only through a module's inline assembly. */
static bool assemble(LLVMContextRef context, LLVMMemoryBufferRef text)
{
    static const char triple[] = "x86_64-unknown-linux-gnu";
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, triple);
    LLVMSetModuleInlineAsm2(module, LLVMGetBufferStart(text), LLVMGetBufferSize(text));
    char *message;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        fail(message);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        target, triple, "", "", LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMMemoryBufferRef object;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        fail(message);
    return fwrite(LLVMGetBufferStart(object), LLVMGetBufferSize(object), 1, stdout);
}

static void print_record(void *data, bc_record *record)
{
    (void)data;
    const char *text;
    size_t size;
    bc_status status = bc_record_write(record, &text, &size);
    if (status != BC_OK)
        fail(bc_status_text(status));
    puts(text);
}

typedef bool records_function(LLVMModuleRef, void (*)(void *, bc_record *), void *);
_Static_assert(_Generic(&blockcost_records, records_function *: true), "the plugin's entry point");

static bool compile(LLVMContextRef context, LLVMMemoryBufferRef text, const char *plugin_path)
{
    void *plugin = dlopen(plugin_path, RTLD_LAZY);
    records_function *records = plugin ? dlsym(plugin, "blockcost_records") : NULL;
    if (!records)
        fail(dlerror());
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(context, text, &module, &message) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail(message);
    return records(module, print_record, NULL);
}

int main(int argc, char **argv)
{
    bool assembling = argc == 2 && !strcmp(argv[1], "assemble");
    if (!assembling && (argc != 3 || strcmp(argv[1], "compile") != 0))
        fail("blockcost-llvm is run by blockcost");
    LLVMInstallFatalErrorHandler(fail);
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, NULL);
    LLVMMemoryBufferRef input;
    char *message;
    if (LLVMCreateMemoryBufferWithSTDIN(&input, &message))
        fail(message);
    bool done = assembling ? assemble(context, input) : compile(context, input, argv[2]);
    return fflush(stdout) || ferror(stdout) || !done;
}
