// Hands remarks to the host: to its diagnostic handler, its remark file, or both.
#include "glue/glue.h"
#include "plain_yaml.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/Remarks/RemarkStreamer.h>

using namespace llvm;

namespace
{

constexpr const char *passName = "blockcost";

StringRef stringOf(text value)
{
    return {value.start, value.size};
}

// The host's filter was asked once, and matching its pattern again would cost more than printing.
struct WantedRemark final : OptimizationRemarkAnalysis {
    using OptimizationRemarkAnalysis::OptimizationRemarkAnalysis;
    bool isEnabled() const override { return true; }
};

WantedRemark withoutArguments(const Function &function, const remark &source)
{
    DiagnosticLocation location;
    DILocalScope *scope = function.getSubprogram();
    if (scope && source.place.file && source.place.line) {
        LLVMContext &context = function.getContext();
        auto *file = unwrap<DIFile>(source.place.file);
        if (file != scope->getFile())
            scope = DILexicalBlockFile::get(context, scope, file, 0);
        location =
            DebugLoc(DILocation::get(context, source.place.line, source.place.column, scope));
    }
    WantedRemark result(passName, source.name, location, &function.getEntryBlock());
    if (source.hotness)
        result.setHotness(source.hotness);
    return result;
}

void print(const Function &function, const remark &source)
{
    SmallString<256> message;
    for (size_t i = 0; i < std::min(source.shown, source.count); i++)
        message += stringOf(source.arguments[i].value);
    WantedRemark result = withoutArguments(function, source);
    result << message.str();
    // LLVMContext::diagnose would save the remark too.
    if (const_cast<DiagnosticHandler *>(function.getContext().getDiagHandlerPtr())
            ->handleDiagnostics(result))
        return;
    DiagnosticPrinterRawOStream printer(errs() << "remark: ");
    result.print(printer);
    errs() << "\n";
}

void save(const Function &function, const remark &source)
{
    LLVMContext &context = function.getContext();
    remarks::RemarkSerializer &file = context.getMainRemarkStreamer()->getSerializer();
    SmallString<1024> head;
    bool plain = file.SerializerFormat == remarks::Format::YAML && source.yaml.size;
    size_t size = plain ? head.capacity() : 0;
    while (size > head.size()) {
        head.resize_for_overwrite(size);
        size = plain_yaml_head(wrap(&function), &source, head.data(), size);
    }
    if (size) {
        file.OS << StringRef(head.data(), size) << stringOf(source.yaml);
        return;
    }
    WantedRemark result = withoutArguments(function, source);
    for (const remark_argument &argument : ArrayRef(source.arguments, source.count))
        result << DiagnosticInfoOptimizationBase::Argument(stringOf(argument.key),
                                                           stringOf(argument.value));
    context.getLLVMRemarkStreamer()->emit(result);
}

} // namespace

unsigned glue_remark_outputs(LLVMContextRef owner)
{
    LLVMContext &context = *unwrap(owner);
    unsigned outputs = 0;
    if (context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(passName))
        outputs |= REMARKS_PRINTED;
    if (context.getLLVMRemarkStreamer() && context.getMainRemarkStreamer()->matchesFilter(passName))
        outputs |= REMARKS_SAVED;
    return outputs;
}

void glue_emit_remark(LLVMValueRef subject, remark source, unsigned outputs)
{
    const Function &function = *unwrap<Function>(subject);
    LLVMContext &context = function.getContext();
    if (!context.getDiagnosticsHotnessRequested())
        source.hotness = 0;
    // The record, which has no message, is kept however cold its function is.
    if (source.shown && source.hotness < context.getDiagnosticsHotnessThreshold())
        return;
    if (outputs & REMARKS_PRINTED)
        print(function, source);
    if (outputs & REMARKS_SAVED)
        save(function, source);
}
