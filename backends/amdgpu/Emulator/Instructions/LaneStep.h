// One lane-wise operation with its operands. Most vector instructions are one
// step; packed and dual-issue ones are two, which read before either writes.
#pragma once

#include "backends/amdgpu/Emulator/Instructions/Builder.h"
#include "backends/amdgpu/Emulator/Instructions/Dpp.h"
#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

namespace tilewright::amdgpu::emulator {

/// In bits.
unsigned widthOf(LaneType type);

/// The byte or word of a register that an operand means.
struct Field {
  unsigned shift = 0;
  unsigned width = 64;
  bool signExtend = false;
};

struct LaneSource {
  LaneType type = LaneType::B32;
  Value value;
  Field field;
  /// The `abs` and `neg` modifiers: sign bits to clear, and then to flip.
  uint64_t cleared = 0;
  uint64_t flipped = 0;
  /// For `v_fma_mix`: the field is an f16 that the operation wants as fp32.
  bool widensHalf = false;
};

struct LaneDestination {
  RegisterRange registers;
  Field field;
  /// Whether the bits outside the field stay. Otherwise they are cleared.
  bool preserves = true;
};

struct LaneStep {
  /// Returns the lanes to write.
  LaneMask compute(Wave &wave, LaneBatch &batch) const;
  void commit(Wave &wave, const LaneBatch &batch, LaneMask lanes) const;

  const LaneOperation *operation = nullptr;
  llvm::SmallVector<LaneSource, kMostSources> sources;
  LaneDestination destination;
  RegisterRange carry;
  std::optional<Dpp> dpp;
  /// The output modifiers of a float result.
  double outputScale = 1;
  bool clampsToUnit = false;
  /// `v_cmpx` writes EXEC.
  bool writesExec = false;
  /// A scalar instruction: one lane, whatever EXEC holds.
  bool isScalar = false;
  /// `v_cmp_class` sees denormals in every mode.
  bool obeysDenormalMode = true;
  /// The operands that M0 offsets: sources in bits 0 to 2, destination in 3.
  unsigned relativeOperands = 0;
};

} // namespace tilewright::amdgpu::emulator
