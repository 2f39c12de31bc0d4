// The instruction families. Each function returns null for a mnemonic that
// belongs to another family.
#pragma once

#include "backends/amdgpu/Emulator/Instruction.h"

#include <memory>

namespace tilewright::amdgpu::emulator {

class Builder;

/// Branches, waits, barriers and hardware registers.
std::unique_ptr<Instruction> decodeControl(Builder &builder);
std::unique_ptr<Instruction> decodeScalarAlu(Builder &builder);
std::unique_ptr<Instruction> decodeScalarMemory(Builder &builder);
/// `global_`, `flat_`, `scratch_` and `buffer_` instructions.
std::unique_ptr<Instruction> decodeVectorMemory(Builder &builder);
std::unique_ptr<Instruction> decodeLdsAccess(Builder &builder);
/// Instructions that only move data between lanes.
std::unique_ptr<Instruction> decodeCrossLane(Builder &builder);
std::unique_ptr<Instruction> decodeMatrix(Builder &builder);
/// Lane-wise arithmetic, with the scalar float instructions of RDNA 4.
std::unique_ptr<Instruction> decodeVectorAlu(Builder &builder);

/// An instruction that calls `action(wave)`.
template <typename Action>
std::unique_ptr<Instruction> makeInstruction(Action action) {
  struct Closure final : Instruction {
    explicit Closure(Action action) : action(std::move(action)) {}
    void execute(Wave &wave) const override { action(wave); }
    Action action;
  };
  return std::make_unique<Closure>(std::move(action));
}

} // namespace tilewright::amdgpu::emulator
