// Data-parallel primitives: a modifier that makes each lane take its first
// source from another lane.
#pragma once

#include "backends/amdgpu/Emulator/Registers.h"

#include <optional>

namespace tilewright::amdgpu::emulator {

class Builder;

class Dpp {
public:
  /// Empty if the instruction has no DPP modifier.
  static std::optional<Dpp> decode(Builder &builder);

  /// Permutes `values`, and returns the lanes that are still to be written.
  LaneMask apply(PerLane<uint64_t> &values, LaneMask exec) const;

private:
  /// Negative where the pattern reaches outside the row or wave.
  PerLane<int8_t> sourceLanes = {};
  /// By `row_mask` and `bank_mask`.
  LaneMask enabledLanes = 0;
  /// `bound_ctrl`: a lane without a source reads zero instead of sitting out.
  bool readsZero = false;
  bool fetchesInactive = false;
};

} // namespace tilewright::amdgpu::emulator
