// One tap for each kind of output: object, assembly and none.
#include "glue/tap.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>

using namespace llvm;

namespace blockcost
{
namespace
{

const Target *original;

// LLVM makes a streamer's emitter or printer just before the AsmPrinter, on the same thread.
struct Tap;
thread_local Tap *newest;

struct Tap {
    Listener *listener = nullptr;

    Tap() { newest = this; }
    virtual ~Tap()
    {
        if (newest == this)
            newest = nullptr;
    }
    virtual void connect(Listener &to, MCContext &) { listener = &to; }
};

// For outputs that would not otherwise be encoded.
struct EncodingTap : Tap {
    std::unique_ptr<MCInstrInfo> instructions;
    std::unique_ptr<MCCodeEmitter> emitter;

    void connect(Listener &to, MCContext &context) override
    {
        listener = &to;
        instructions.reset(original->createMCInstrInfo());
        emitter.reset(original->createMCCodeEmitter(*instructions, context));
    }

    void encode(const MCInst &instruction, const MCSubtargetInfo &subtarget) const
    {
        if (!listener)
            return;
        SmallVector<char, 16> bytes;
        SmallVector<MCFixup, 2> fixups;
        emitter->encodeInstruction(instruction, bytes, fixups, subtarget);
        listener->encoded(instruction, bytes);
    }
};

struct Emitter final : MCCodeEmitter {
    // To pad with prefixes, the x86 assembler casts its emitter to X86MCCodeEmitter. These two
    // are that class's members, and must stay first.
    const MCInstrInfo &instructions;
    MCContext &context;
    std::unique_ptr<MCCodeEmitter> inner;
    Tap tap;

    Emitter(const MCInstrInfo &instructions, MCContext &context)
        : instructions(instructions), context(context),
          inner(original->createMCCodeEmitter(instructions, context))
    {
    }

    void reset() override { inner->reset(); }

    void encodeInstruction(const MCInst &instruction, SmallVectorImpl<char> &bytes,
                           SmallVectorImpl<MCFixup> &fixups,
                           const MCSubtargetInfo &subtarget) const override
    {
        size_t start = bytes.size();
        inner->encodeInstruction(instruction, bytes, fixups, subtarget);
        if (tap.listener)
            tap.listener->encoded(instruction, ArrayRef<char>(bytes).drop_front(start));
    }
};

struct Printer final : MCInstPrinter {
    std::unique_ptr<MCInstPrinter> inner;
    EncodingTap tap;

    Printer(MCInstPrinter *inner, const MCAsmInfo &syntax, const MCInstrInfo &instructions,
            const MCRegisterInfo &registers)
        : MCInstPrinter(syntax, instructions, registers), inner(inner)
    {
    }

    // The setters are not virtual, so their effects are copied before each use.
    MCInstPrinter &configured() const
    {
        if (CommentStream)
            inner->setCommentStream(*CommentStream);
        inner->setMCInstrAnalysis(MIA);
        inner->setUseMarkup(UseMarkup);
        inner->setUseColor(UseColor);
        inner->setPrintImmHex(PrintImmHex);
        inner->setPrintHexStyle(PrintHexStyle);
        inner->setPrintBranchImmAsAddress(PrintBranchImmAsAddress);
        inner->setSymbolizeOperands(SymbolizeOperands);
        return *inner;
    }

    void printInst(const MCInst *instruction, uint64_t address, StringRef annotation,
                   const MCSubtargetInfo &subtarget, raw_ostream &out) override
    {
        configured().printInst(instruction, address, annotation, subtarget, out);
        tap.encode(*instruction, subtarget);
    }

    bool applyTargetSpecificCLOption(StringRef option) override
    {
        return inner->applyTargetSpecificCLOption(option);
    }

#if LLVM_VERSION_MAJOR >= 20
    std::pair<const char *, uint64_t> getMnemonic(const MCInst &instruction) const override
#else
    std::pair<const char *, uint64_t> getMnemonic(const MCInst *instruction) override
#endif
    {
        return inner->getMnemonic(instruction);
    }

#if LLVM_VERSION_MAJOR >= 20
    void printRegName(raw_ostream &out, MCRegister name) override
#else
    void printRegName(raw_ostream &out, MCRegister name) const override
#endif
    {
        configured().printRegName(out, name);
    }
};

struct NullStreamer final : MCStreamer {
    EncodingTap tap;

    explicit NullStreamer(MCContext &context) : MCStreamer(context)
    {
        original->createNullTargetStreamer(*this);
    }

    void emitInstruction(const MCInst &instruction, const MCSubtargetInfo &subtarget) override
    {
        MCStreamer::emitInstruction(instruction, subtarget);
        tap.encode(instruction, subtarget);
    }

    bool hasRawTextSupport() const override { return true; }
    bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
    void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
    void emitZerofill(MCSection *, MCSymbol *, uint64_t, Align, SMLoc) override {}
    void beginCOFFSymbolDef(const MCSymbol *) override {}
    void emitCOFFSymbolStorageClass(int) override {}
    void emitCOFFSymbolType(int) override {}
    void endCOFFSymbolDef() override {}

  protected:
    void emitRawTextImpl(StringRef) override {}
};

MCCodeEmitter *createEmitter(const MCInstrInfo &instructions, MCContext &context)
{
    return new Emitter(instructions, context);
}

MCInstPrinter *createPrinter(const Triple &triple, unsigned variant, const MCAsmInfo &syntax,
                             const MCInstrInfo &instructions, const MCRegisterInfo &registers)
{
    MCInstPrinter *inner =
        original->createMCInstPrinter(triple, variant, syntax, instructions, registers);
    return inner ? new Printer(inner, syntax, instructions, registers) : nullptr;
}

} // namespace

void installTaps(Target &x86, const Target &untouched)
{
    original = &untouched;
    TargetRegistry::RegisterMCCodeEmitter(x86, createEmitter);
    TargetRegistry::RegisterMCInstPrinter(x86, createPrinter);
}

void listen(std::unique_ptr<MCStreamer> &streamer, Listener &listener)
{
    MCContext &context = streamer->getContext();
    if (!newest)
        streamer = std::make_unique<NullStreamer>(context);
    std::exchange(newest, nullptr)->connect(listener, context);
}

} // namespace blockcost
