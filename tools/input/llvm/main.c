/* blockcost-llvm: the jobs that blockcost needs LLVM for. It is a program of its own because
 * loading LLVM would slow every start, and because LLVM aborts on some bad input.
 *
 *     blockcost-llvm assemble <ASSEMBLY >OBJECT
 *     blockcost-llvm compile PLUGIN <IR-OR-BITCODE >RECORDS
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char default_triple[] = "x86_64-unknown-linux-gnu";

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

static LLVMModuleRef wrap_assembly(LLVMContextRef context, LLVMMemoryBufferRef text)
{
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetModuleInlineAsm2(module, LLVMGetBufferStart(text), LLVMGetBufferSize(text));
    return module;
}

static LLVMModuleRef parse_ir(LLVMContextRef context, LLVMMemoryBufferRef text, const char *plugin)
{
    if (!dlopen(plugin, RTLD_NOW))
        fail(dlerror());
    LLVMParseCommandLineOptions(2, (const char *[]){"blockcost-llvm", "-blockcost-records"}, NULL);
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(context, text, &module, &message) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail(message);
    return module;
}

/* With the settings that the plugin uses in opt. */
static LLVMMemoryBufferRef generate_code(LLVMModuleRef module)
{
    if (!*LLVMGetTarget(module))
        LLVMSetTarget(module, default_triple);
    const char *triple = LLVMGetTarget(module);
    char *message;
    LLVMTargetRef target;
    if (strncmp(triple, "x86_64", 6) != 0 || LLVMGetTargetFromTriple(triple, &target, &message)) {
        fprintf(stderr, "the target is %s, ", triple);
        fail("not x86-64");
    }
    bool pic = LLVMGetModuleFlag(module, "PIC Level", strlen("PIC Level"));
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault,
                                pic ? LLVMRelocPIC : LLVMRelocStatic, LLVMCodeModelDefault);
    LLVMMemoryBufferRef object;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        fail(message);
    return object;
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
    LLVMMemoryBufferRef object = generate_code(assembling ? wrap_assembly(context, input)
                                                          : parse_ir(context, input, argv[2]));
    if (assembling)
        fwrite(LLVMGetBufferStart(object), 1, LLVMGetBufferSize(object), stdout);
    return fflush(stdout) || ferror(stdout);
}
