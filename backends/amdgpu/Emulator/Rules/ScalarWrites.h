// RDNA 4, "Data Dependency Resolution": once the vector ALU has read a pair of
// scalar registers, a value written to that pair may be read only after an
// `s_wait_alu` for the unit that wrote it.
#pragma once

#include "backends/amdgpu/Emulator/Registers.h"
#include "backends/amdgpu/Emulator/Rules/BrokenRules.h"

#include <bitset>

namespace tilewright::amdgpu::emulator {

/// Follows the instructions of one wave.
class ScalarWriteChecker {
public:
  void observe(const Instruction &instruction, BrokenRules &broken);

private:
  /// M0 and the registers above it are exempt.
  static constexpr unsigned kRegisters = kM0;
  using RegisterSet = std::bitset<kRegisters>;

  void observeAlu(const Instruction &instruction, bool isVector,
                  BrokenRules &broken);
  void finishWrites(AluWaits waits);

  std::bitset<kRegisters / 2> pairsReadByVectorAlu;
  RegisterSet unfinishedByScalarAlu;
  RegisterSet unfinishedByVectorAlu;
  std::array<const Instruction *, kRegisters> writers = {};
};

} // namespace tilewright::amdgpu::emulator
