// The pairs of dependent instructions that software must keep apart.
#pragma once

#include "backends/amdgpu/Emulator/Rules/Roles.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilewright::amdgpu::emulator {

/// If the registers of `first` overlap those of a later `second`, at least
/// `waits` wait states must lie between the two.
///
/// On CDNA each instruction is one wait state, and `s_nop N` is N + 1. On RDNA
/// only instructions of the vector ALU count.
struct WaitStateRule {
  struct Side {
    Roles roles;
    OperandGroup operands;
  };

  /// For a first instruction of 2, 4, 8 and 16 passes.
  struct Waits {
    constexpr Waits(uint8_t always)
        : byPasses{always, always, always, always} {}
    constexpr Waits(uint8_t two, uint8_t four, uint8_t eight, uint8_t sixteen)
        : byPasses{two, four, eight, sixteen} {}

    std::array<uint8_t, 4> byPasses;
  };

  enum class Condition : uint8_t {
    Always,
    /// The second matrix instruction is like the first, and its addend is
    /// exactly the first one's result.
    Chained,
    NotChained,
    SameOpcode,
    OtherOpcode,
  };

  /// One bit for each `Manual`.
  uint8_t manuals;
  Side first;
  Side second;
  Waits waits;
  Condition condition = Condition::Always;

  bool appliesTo(const Hardware &hardware) const {
    return ((manuals >> unsigned(hardware.manual)) & 1) != 0;
  }
};

llvm::ArrayRef<WaitStateRule> allWaitStateRules();

} // namespace tilewright::amdgpu::emulator
