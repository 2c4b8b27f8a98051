// Runs a back end as llc does, for hosts that have none of their own.
#include "glue/glue.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace
{

void (*fail)(const char *message);

// Drops the back end's own remarks and warnings.
struct ErrorsOnly final : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &diagnostic) override
    {
        if (diagnostic.getSeverity() == DS_Error) {
            std::string message;
            raw_string_ostream stream(message);
            DiagnosticPrinterRawOStream printer(stream);
            diagnostic.print(printer);
            fail(message.c_str());
        }
        return true;
    }
    bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
    bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
    bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
    bool isAnyRemarkEnabled() const override { return false; }
};

} // namespace

void glue_run_back_end(LLVMModuleRef source, unsigned level, void (*failed)(const char *message))
{
    Module &module = *unwrap(source);
    fail = failed;
    remove_fatal_error_handler();
    install_fatal_error_handler([](void *, const char *message, bool) { fail(message); });
    module.getContext().setDiagnosticHandler(std::make_unique<ErrorsOnly>());
    module.getContext().setLLVMRemarkStreamer(nullptr);

    Triple triple(module.getTargetTriple());
    if (triple.str().empty())
        triple = Triple(sys::getDefaultTargetTriple());
#if LLVM_VERSION_MAJOR >= 21
    const Triple &name = triple;
#else
    const std::string &name = triple.str();
#endif
    std::string message;
    const Target *target = TargetRegistry::lookupTarget(name, message);
    if (!target)
        return fail(message.c_str());
    std::optional<Reloc::Model> relocation;
    if (module.getPICLevel() != PICLevel::NotPIC)
        relocation = Reloc::PIC_;
    std::unique_ptr<TargetMachine> machine(
        target->createTargetMachine(name, "", "", TargetOptions(), relocation,
                                    module.getCodeModel(), static_cast<CodeGenOptLevel>(level)));
    module.setTargetTriple(name);
    module.setDataLayout(machine->createDataLayout());

    raw_null_ostream nowhere;
    legacy::PassManager passes;
    passes.add(new TargetLibraryInfoWrapperPass(triple));
    if (machine->addPassesToEmitFile(passes, nowhere, nullptr, CodeGenFileType::Null))
        return fail("this LLVM cannot generate x86-64 code");
    passes.run(module);
}
