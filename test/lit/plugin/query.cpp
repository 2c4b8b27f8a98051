// Another plugin's pass asks for costs.
//
// RUN: clang++ -std=c++17 -fno-rtti -fno-exceptions -shared -fPIC %s -o %t.so \
// RUN:   -isystem %llvm_include -I%root/plugin/include
// RUN: opt -load-pass-plugin=%plugin -load-pass-plugin=%t.so -passes=ask -blockcost-trips=50 \
// RUN:   -disable-output %S/Inputs/product.ll | FileCheck %s
//
// CHECK:      product: {{1?[0-9][0-9]}} cycles on znver3
// CHECK-NEXT: entry runs 1 times
// CHECK-NEXT: loop runs 50 times: recurrence
#include <BlockCostAnalysis.h>

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <cstdio>

using namespace llvm;

namespace
{

struct Ask : PassInfoMixin<Ask> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses)
    {
        const blockcost::Costs &costs = analyses.getResult<blockcost::CostAnalysis>(module);
        for (const Function &function : module) {
            const blockcost::FunctionCost *total = costs.of(function);
            printf("%s: %.0f cycles on %s\n", function.getName().str().c_str(), total->cycles,
                   total->table);
            for (const BasicBlock &block : function)
                printf("%s runs %.0f times: %s\n", block.getName().str().c_str(),
                       costs.of(block)->frequency, costs.of(block)->bottleneck);
        }
        return PreservedAnalyses::all();
    }
};

bool addPass(StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>)
{
    if (name == "ask")
        passes.addPass(Ask());
    return name == "ask";
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "ask", "1",
            [](PassBuilder &builder) { builder.registerPipelineParsingCallback(addPass); }};
}
