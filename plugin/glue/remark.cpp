// Hands remarks to the host: to its diagnostic handler, its remark file, or both.
#include "glue/glue.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/Remarks/RemarkStreamer.h>

using namespace llvm;

static constexpr const char *passName = "blockcost";

static DiagnosticLocation locationOf(const Function &function, const place &where)
{
    DILocalScope *scope = function.getSubprogram();
    if (!scope || !where.file || !where.line)
        return {};
    LLVMContext &context = function.getContext();
    auto *file = unwrap<DIFile>(where.file);
    if (file != scope->getFile())
        scope = DILexicalBlockFile::get(context, scope, file, 0);
    return DebugLoc(DILocation::get(context, where.line, where.column, scope));
}

unsigned glue_remark_outputs(LLVMContextRef wrapped)
{
    LLVMContext &context = *unwrap(wrapped);
    unsigned outputs = 0;
    if (context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(passName))
        outputs |= REMARKS_PRINTED;
    if (context.getLLVMRemarkStreamer() && context.getMainRemarkStreamer()->matchesFilter(passName))
        outputs |= REMARKS_SAVED;
    return outputs;
}

void glue_emit_remark(LLVMValueRef wrapped, const remark *source, unsigned outputs)
{
    const Function &function = *unwrap<Function>(wrapped);
    LLVMContext &context = function.getContext();
    OptimizationRemarkAnalysis result(passName, source->name, locationOf(function, source->place),
                                      &function.getEntryBlock());
    if (source->hotness && context.getDiagnosticsHotnessRequested())
        result.setHotness(source->hotness);
    // The record, which has no message, is kept however cold its function is.
    if (source->shown && result.getHotness().value_or(0) < context.getDiagnosticsHotnessThreshold())
        return;
    for (size_t i = 0; i < source->count; i++) {
        const remark_argument &argument = source->arguments[i];
        if (i == source->shown)
            result << DiagnosticInfoOptimizationBase::setExtraArgs();
        result << DiagnosticInfoOptimizationBase::Argument(
            argument.key, StringRef(argument.value.start, argument.value.size));
    }
    if (outputs & REMARKS_PRINTED)
        context.diagnose(result);
    else
        context.getLLVMRemarkStreamer()->emit(result);
}
