#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// Facts about a target, for kernels, host programs and the plug-in to read.
/// A figure is 0 if the target has no such limit or does not know it.
struct TargetProperties {
  /// These three are Triton's `GPUTarget`, which `tl.target_info` and
  /// `get_current_target()` answer from.
  std::string backend = "cpu";
  /// A chip's name, or its number where the vendor's Triton backend uses one.
  Constant arch = {std::string()};
  unsigned warpSize = 1;

  /// The most that one program may have.
  unsigned maxWarps = 0;
  unsigned sharedMemoryBytes = 0;
  unsigned registersPerLane = 0;
  /// Counting each lane's as one.
  unsigned registersPerUnit = 0;
  unsigned lanesPerUnit = 0;
  /// On the largest card with this chip.
  unsigned computeUnits = 0;
  unsigned l2Bytes = 0;
  uint64_t memoryBytes = 0;
  /// The rate at which the target's model of a launch's cost counts, or 0 if
  /// it has no model.
  unsigned clockMegahertz = 0;

  /// Whether a promise that a buffer is under 2 GiB gives better code.
  bool usesPointerRange = false;
  /// Whether the last stage gives text.
  bool hasTextBinary = false;

  /// Every property, under its name in Python.
  std::vector<std::pair<llvm::StringRef, Constant>> list() const {
    return {{"backend", {backend}},
            {"arch", arch},
            {"warp_size", {int64_t{warpSize}}},
            {"max_warps", {int64_t{maxWarps}}},
            {"shared_memory_bytes", {int64_t{sharedMemoryBytes}}},
            {"registers_per_lane", {int64_t{registersPerLane}}},
            {"registers_per_unit", {int64_t{registersPerUnit}}},
            {"lanes_per_unit", {int64_t{lanesPerUnit}}},
            {"compute_units", {int64_t{computeUnits}}},
            {"l2_bytes", {int64_t{l2Bytes}}},
            {"memory_bytes", {static_cast<int64_t>(memoryBytes)}},
            {"clock_megahertz", {int64_t{clockMegahertz}}},
            {"uses_pointer_range", {usesPointerRange}},
            {"has_text_binary", {hasTextBinary}}};
  }
};

} // namespace tilewright
