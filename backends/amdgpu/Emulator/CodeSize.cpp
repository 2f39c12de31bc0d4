// Measures a kernel's code by following its branches.
#include "backends/amdgpu/Emulator/Decoder.h"
#include "backends/amdgpu/Emulator/Emulator.h"
#include "backends/amdgpu/Emulator/Syntax.h"

#include "llvm/ADT/DenseSet.h"

namespace tilewright::amdgpu {

using emulator::Decoder;
using emulator::Instruction;

/// Goes on until control cannot fall through, and adds where it may branch to
/// `pending`. A far branch is `s_getpc_b64`, the addition of a literal, and
/// `s_setpc_b64`.
static void followRun(Decoder &decoder, uint64_t address,
                      llvm::DenseSet<const Instruction *> &seen,
                      llvm::SmallVectorImpl<uint64_t> &pending) {
  std::optional<uint64_t> origin;
  std::optional<uint64_t> farTarget;
  while (const Instruction *instruction = decoder.at(address)) {
    if (instruction->size == 0 || !seen.insert(instruction).second)
      return;
    llvm::StringRef name = instruction->mnemonic;
    address += instruction->size;

    if (name == "s_getpc_b64") {
      origin = address;
    } else if (origin && (name == "s_add_u32" || name == "s_add_co_u32")) {
      uint64_t literal =
          emulator::parseStatement(instruction->text).operands.back().bits;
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

CodeSize measureCode(const emulator::Kernel &kernel) {
  Decoder decoder(kernel);
  llvm::DenseSet<const Instruction *> seen;
  auto pending = llvm::to_vector(kernel.functions);
  while (!pending.empty())
    followRun(decoder, pending.pop_back_val(), seen, pending);
  CodeSize size{.instructions = seen.size()};
  for (const Instruction *instruction : seen)
    size.bytes += instruction->size;
  return size;
}

} // namespace tilewright::amdgpu
