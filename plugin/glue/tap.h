// Taps on the path from the AsmPrinter to its output, which see each instruction's bytes.
#ifndef PLUGIN_GLUE_TAP_H
#define PLUGIN_GLUE_TAP_H

#include <llvm/ADT/ArrayRef.h>

#include <memory>

namespace llvm
{
class MCInst;
class MCStreamer;
class Target;
} // namespace llvm

namespace blockcost
{

struct Listener {
    virtual ~Listener() = default;
    virtual void encoded(const llvm::MCInst &instruction, llvm::ArrayRef<char> bytes) = 0;
};

// Wraps the code emitters and instruction printers that `x86` makes from now on. `untouched` is a
// copy of it that is never freed.
void installTaps(llvm::Target &x86, const llvm::Target &untouched);

// Sends the instructions of a streamer that this thread has just made to `listener`. A null
// streamer is replaced by one that can be tapped.
void listen(std::unique_ptr<llvm::MCStreamer> &streamer, Listener &listener);

} // namespace blockcost

#endif
