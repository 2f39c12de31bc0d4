// Rules that code must keep although the hardware does not enforce them. The
// emulator computes the intended result either way, but a chip need not.
#pragma once

#include "backends/amdgpu/Emulator/Instruction.h"

#include <map>

namespace tilewright::amdgpu::emulator {

struct BrokenRule {
  /// The instruction that comes too soon, and the one that it has to wait for.
  const Instruction *at;
  const Instruction *earlier;
  /// A format string, in which `{0}` stands for `earlier`.
  std::string message;
};

/// Keeps the first rule that each instruction breaks.
struct BrokenRules {
  void note(const BrokenRule &rule) {
    byAddress.try_emplace(rule.at->address, rule);
  }

  std::map<uint64_t, BrokenRule> byAddress;
};

} // namespace tilewright::amdgpu::emulator
