// Rules that code must keep although the hardware does not enforce them. The
// emulator computes the intended result either way, but a chip need not.
#pragma once

#include "backends/amdgpu/Emulator/Instruction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <vector>

namespace tilewright::amdgpu::emulator {

struct BrokenRule {
  /// The instruction that comes too soon, and the one that it has to wait for.
  const Instruction *at;
  const Instruction *earlier;
  /// A format string, in which `{0}` stands for `earlier`.
  std::string message;
};

/// Keeps the first rule that each instruction breaks.
class BrokenRules {
public:
  void note(BrokenRule rule) {
    const Instruction *at = rule.at;
    byInstruction.try_emplace(at, std::move(rule));
  }

  /// In the order of the code.
  std::vector<BrokenRule> list() const {
    std::vector<BrokenRule> rules;
    llvm::append_range(rules, llvm::make_second_range(byInstruction));
    llvm::sort(rules, [](const BrokenRule &left, const BrokenRule &right) {
      return left.at->address < right.at->address;
    });
    return rules;
  }

private:
  llvm::DenseMap<const Instruction *, BrokenRule> byInstruction;
};

} // namespace tilewright::amdgpu::emulator
