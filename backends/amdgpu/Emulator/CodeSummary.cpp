// Measures a kernel's code by following its branches.
#include "backends/amdgpu/Emulator/Decoder.h"
#include "backends/amdgpu/Emulator/Emulator.h"
#include "backends/amdgpu/Emulator/Syntax.h"
#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/ADT/DenseSet.h"

namespace tilewright::amdgpu {
namespace emulator {
namespace {

class CodeWalker {
public:
  explicit CodeWalker(const Kernel &kernel)
      : decoder(kernel), pending(kernel.functions) {}

  void measure(CodeSummary &summary) {
    while (!pending.empty()) {
      uint64_t start = pending.back();
      pending.pop_back();
      followRun(start, summary);
    }
  }

private:
  void followRun(uint64_t address, CodeSummary &summary);

  Decoder decoder;
  std::vector<uint64_t> pending;
  llvm::DenseSet<const Instruction *> seen;
};

/// Goes on until control cannot fall through. A far branch is `s_getpc_b64`,
/// the addition of a literal, and `s_setpc_b64`.
void CodeWalker::followRun(uint64_t address, CodeSummary &summary) {
  std::optional<uint64_t> origin;
  std::optional<uint64_t> farTarget;
  for (const Instruction *instruction = decoder.at(address);
       instruction && instruction->size != 0 && seen.insert(instruction).second;
       instruction = decoder.at(address)) {
    llvm::StringRef name = instruction->mnemonic;
    address += instruction->size;
    ++summary.instructions;
    summary.codeBytes += instruction->size;

    if (name == "s_getpc_b64") {
      origin = address;
    } else if (origin && (name == "s_add_u32" || name == "s_add_co_u32")) {
      uint64_t literal = parseStatement(instruction->text).operands.back().bits;
      farTarget = *origin + llvm::SignExtend64<32>(literal);
      origin.reset();
    } else if (name == "s_swappc_b64") {
      farTarget.reset();
    }
    if (std::optional<uint64_t> target =
            name == "s_setpc_b64" ? farTarget : instruction->target)
      pending.push_back(*target);
    if (llvm::is_contained(
            {"s_branch", "s_setpc_b64", "s_endpgm", "s_code_end"}, name))
      return;
  }
}

} // namespace
} // namespace emulator

llvm::Expected<CodeSummary> summarizeCode(llvm::StringRef codeObject,
                                          llvm::StringRef kernelName) {
  llvm::Expected<emulator::Kernel> kernel =
      emulator::loadKernel(codeObject, kernelName, emulator::kImageAddress);
  if (!kernel)
    return kernel.takeError();
  CodeSummary summary{.vectorRegisters = kernel->usedVectorRegisters,
                      .scalarRegisters = kernel->usedScalarRegisters,
                      .spilledRegisters = kernel->spilledRegisters,
                      .ldsBytes = kernel->descriptor.group_segment_fixed_size,
                      .scratchBytes =
                          kernel->descriptor.private_segment_fixed_size,
                      .wavesPerProgram = kernel->wavesPerWorkgroup()};
  emulator::CodeWalker(*kernel).measure(summary);
  return summary;
}

} // namespace tilewright::amdgpu
