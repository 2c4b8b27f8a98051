// Attaches a handler to each AsmPrinter, and passes on the blocks, edges and bytes that it emits.
#include "glue/glue.h"
#include "glue/tap.h"
#include "notice.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/DebugHandlerBase.h>
#include <llvm/CodeGen/MachineBranchProbabilityInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <mutex>

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 20
#define OVERRIDE_FROM_20 override
#else
#define OVERRIDE_FROM_20
#endif

namespace blockcost
{
namespace
{

text textOf(StringRef string)
{
    return {string.data(), string.size()};
}

// Takes apart `symbol + constant`.
void readReference(const MCExpr *expression, machine_instruction &instruction)
{
    if (const auto *reference = dyn_cast<MCSymbolRefExpr>(expression)) {
        instruction.symbol = textOf(reference->getSymbol().getName());
    } else if (const auto *binary = dyn_cast<MCBinaryExpr>(expression)) {
        const auto *constant = dyn_cast<MCConstantExpr>(binary->getRHS());
        if (constant && binary->getOpcode() == MCBinaryExpr::Add)
            instruction.addend += constant->getValue();
        readReference(binary->getLHS(), instruction);
    }
}

using Terminators = iterator_range<MachineBasicBlock::const_iterator>;

bc_edge_kind edgeKind(const MachineBasicBlock &from, Terminators terminators,
                      const MachineBasicBlock *to)
{
    if (to->isEHPad())
        return BC_EDGE_UNWIND;
    for (const MachineInstr &last : terminators) {
        if (last.isConditionalBranch() && last.getOperand(0).isMBB() &&
            last.getOperand(0).getMBB() == to)
            return BC_EDGE_BRANCH;
        if (last.isBarrier())
            return BC_EDGE_JUMP;
    }
    return from.isLayoutSuccessor(to) ? BC_EDGE_NEXT : BC_EDGE_JUMP;
}

class Watcher final : public AsmPrinterHandler, public Listener
{
  public:
    AsmPrinter *printer = nullptr;

    ~Watcher() override { watch_end(state); }

    void beginModule(Module *module) override
    {
        watch_end(state);
        state = watch_begin(wrap(module));
        if (!state)
            return;
        int32_t functions = 0;
        for (const Function &function : *module) {
            if (function.isDeclarationForLinker())
                continue;
            indices[&function] = functions;
            if (!watch_wants_ir_blocks(state, functions++))
                continue;
            int32_t blocks = 0;
            for (const BasicBlock &block : function)
                indices[&block] = blocks++;
        }
    }

    void endModule() override
    {
        indices.clear();
        if (state)
            watch_end_module(state);
    }

    void beginFunction(const MachineFunction *machine) override
    {
        if (!state)
            return;
        positions.resize(machine->getNumBlockIDs());
        uint32_t count = 0;
        for (const MachineBasicBlock &block : *machine)
            positions[block.getNumber()] = count++;
        next = machine->begin();
        started = nullptr;

        if (subtarget != &machine->getSubtarget()) {
            subtarget = &machine->getSubtarget();
            avx512 = subtarget->checkFeatures("+avx512f");
        }
        const Function &function = machine->getFunction();
        const DISubprogram *debug = function.getSubprogram();
        StringRef unit = debug && debug->getUnit() ? debug->getUnit()->getFilename()
                                                   : function.getParent()->getSourceFileName();
        // Without optimisation, the back end drops branch weights, so a profile cannot be followed.
        bool weighted =
            !function.hasOptNone() && printer->TM.getOptLevel() != CodeGenOptLevel::None;
        auto entries = weighted ? function.getEntryCount() : std::nullopt;
        machine_function description = {wrap(&function),
                                        indexOf(&function),
                                        count,
                                        textOf(unit),
                                        textOf(printer->TM.getTargetCPU()),
                                        avx512,
                                        entries.has_value(),
                                        entries ? entries->getCount() : 0};
        watch_begin_function(state, &description);
    }

    void endFunction(const MachineFunction *machine) override
    {
        if (!state)
            return;
        while (next != machine->end())
            startBlock();
        watch_end_function(state);
    }

    void beginInstruction(const MachineInstr *instruction) OVERRIDE_FROM_20
    {
        if (!state)
            return;
        while (started != instruction->getParent())
            startBlock();
        current = instruction;
        section = printer->OutStreamer->getCurrentSectionOnly();
        if (instruction->isInlineAsm())
            earlierTexts = parsedTexts();
    }

    void endInstruction() OVERRIDE_FROM_20
    {
        if (current && current->isInlineAsm()) {
            const MemoryBuffer *text = parsedText();
            watch_inline_assembly(state, current->getOperand(0).getSymbolName(),
                                  text ? text->getBufferStart() : nullptr,
                                  current->getOpcode() == TargetOpcode::INLINEASM_BR);
        }
        current = nullptr;
    }

    void encoded(const MCInst &lowered, ArrayRef<char> bytes) override
    {
        // Inline assembly may put code in other sections.
        if (!current || section != printer->OutStreamer->getCurrentSectionOnly())
            return;
        machine_instruction instruction = {};
        instruction.bytes = reinterpret_cast<const uint8_t *>(bytes.data());
        instruction.size = bytes.size();
        instruction.conditional = current->getDesc().isConditionalBranch();
        if (current->isInlineAsm())
            describeAssembly(lowered, instruction);
        instruction.location = wrap(current->getDebugLoc().get());
        const auto *operand = find_if(lowered, [](const MCOperand &o) { return o.isExpr(); });
        if (operand != lowered.end())
            nameSymbol(operand->getExpr(), instruction);
        watch_instruction(state, &instruction);
    }

  private:
    struct KeepIndex : ValueMapConfig<const Value *> {
        enum { FollowRAUW = false };
    };

    watch *state = nullptr;
    ValueMap<const Value *, int32_t, KeepIndex> indices;
    std::vector<uint32_t> positions; // in the layout, by block number
    MachineFunction::const_iterator next;
    const MachineBasicBlock *started = nullptr;
    const MachineInstr *current = nullptr;
    const MCSection *section = nullptr;
    const TargetSubtargetInfo *subtarget = nullptr;
    bool avx512 = false;
    unsigned earlierTexts = 0;

    // LLVM keeps each text that it parses: first an `asm`'s own, then those of its macros.
    unsigned parsedTexts() const
    {
        const SourceMgr *texts = printer->OutContext.getInlineSourceManager();
        return texts ? texts->getNumBuffers() : 0;
    }

    const MemoryBuffer *parsedText() const
    {
        if (parsedTexts() == earlierTexts)
            return nullptr;
        const SourceMgr *texts = printer->OutContext.getInlineSourceManager();
        return texts->getMemoryBuffer(earlierTexts + 1);
    }

    void describeAssembly(const MCInst &lowered, machine_instruction &instruction) const
    {
        const MCInstrDesc &description = subtarget->getInstrInfo()->get(lowered.getOpcode());
        instruction.assembly = true;
        instruction.branches = description.isBranch();
        instruction.continues = !description.isBarrier();
        const MemoryBuffer *text = parsedText();
        const char *statement = lowered.getLoc().getPointer();
        if (text && statement >= text->getBufferStart() && statement < text->getBufferEnd())
            instruction.statement = statement;
    }

    int32_t indexOf(const Value *value) const
    {
        auto found = indices.find(value);
        return found == indices.end() ? ADDED_BY_BACK_END : found->second;
    }

    // Callees go by their IR names, as functions do, without the object format's decoration.
    void nameSymbol(const MCExpr *expression, machine_instruction &instruction) const
    {
        const MachineOperand *first = current->getNumOperands() ? &current->getOperand(0) : nullptr;
        if (first && first->isMBB())
            return;
        readReference(expression, instruction);
        if (first && current->isCall() && first->isGlobal() && first->getGlobal()->hasName())
            instruction.symbol =
                textOf(GlobalValue::dropLLVMManglingEscape(first->getGlobal()->getName()));
    }

    void startBlock()
    {
        const MachineBasicBlock &block = *next++;
        started = &block;
        watch_block(state, block.getNumber(), indexOf(block.getBasicBlock()));

        uint32_t from = positions[block.getNumber()];
        Terminators terminators = block.terminators();
        BranchProbability rest = BranchProbability::getOne();
        for (auto to = block.succ_begin(); to != block.succ_end(); ++to) {
            BranchProbability share = MachineBranchProbabilityInfo().getEdgeProbability(&block, to);
            rest -= share;
            watch_edge(state,
                       {from, positions[(*to)->getNumber()], edgeKind(block, terminators, *to),
                        block.hasSuccessorProbabilities() ? share.getNumerator() : 0});
        }
        // A conditional tail call has no successor, and keeps the share that the others lack.
        for (const MachineInstr &last : terminators)
            if (last.isReturn() && last.isConditionalBranch())
                watch_edge(state, {from, BC_NONE, BC_EDGE_BRANCH, rest.getNumerator()});
    }
};

#if LLVM_VERSION_MAJOR < 20
// Only debug handlers are shown instructions. With no `Asm`, the base class does nothing.
struct InstructionRelay final : DebugHandlerBase {
    Watcher &watcher;

    explicit InstructionRelay(Watcher &watcher)
        : DebugHandlerBase(watcher.printer), watcher(watcher)
    {
        Asm = nullptr;
    }
    void beginInstruction(const MachineInstr *which) override { watcher.beginInstruction(which); }
    void endInstruction() override { watcher.endInstruction(); }
    void beginModule(Module *) override {}
    void endModule() override {}
    void beginFunctionImpl(const MachineFunction *) override {}
    void endFunctionImpl(const MachineFunction *) override {}
};
#endif

// Each hooked target as it was before. Never freed: other threads may outlive main.
std::mutex originalsLock;
std::map<const Target *, Target> *originals;

const Target &originalOf(const Target &target)
{
    std::lock_guard<std::mutex> lock(originalsLock);
    return originals->find(&target)->second;
}

AsmPrinter *createWatchedPrinter(TargetMachine &machine, std::unique_ptr<MCStreamer> &&streamer)
{
    auto watcher = std::make_unique<Watcher>();
    listen(streamer, *watcher);
    AsmPrinter *printer =
        originalOf(machine.getTarget()).createAsmPrinter(machine, std::move(streamer));
    watcher->printer = printer;
#if LLVM_VERSION_MAJOR < 20
    printer->addDebugHandler(std::make_unique<InstructionRelay>(*watcher));
#endif
    printer->addAsmPrinterHandler(std::move(watcher));
    return printer;
}

AsmPrinter *createForeignPrinter(TargetMachine &machine, std::unique_ptr<MCStreamer> &&streamer)
{
    notice_foreign_target(machine.getTargetTriple().str().c_str());
    return originalOf(machine.getTarget()).createAsmPrinter(machine, std::move(streamer));
}

} // namespace
} // namespace blockcost

void glue_watch_targets()
{
    using namespace blockcost;
    std::lock_guard<std::mutex> lock(originalsLock);
    if (!originals)
        originals = new std::map<const Target *, Target>;
    for (const Target &registered : TargetRegistry::targets()) {
        auto [entry, isNew] = originals->emplace(&registered, registered);
        if (!isNew)
            continue;
        auto &target = const_cast<Target &>(registered);
        bool x86 = StringRef(target.getName()) == "x86-64";
        TargetRegistry::RegisterAsmPrinter(target,
                                           x86 ? createWatchedPrinter : createForeignPrinter);
        if (x86)
            installTaps(target, entry->second);
    }
}
