// Runs the programs of a grid, or a sample of them, deterministically.
//
// Programs start in order, and one at a time is enough until it waits for
// another: when all resident programs spin, the next one joins them.
#pragma once

#include "backends/amdgpu/Emulator/Abi.h"

namespace tilewright::amdgpu::emulator {

struct Fault {
  std::string message;
  /// Null if the wave had not started.
  const Instruction *at;
  uint64_t program;
  unsigned wave;

  bool operator==(const Fault &) const = default;
};

/// One trace per wave.
using ProgramTrace = std::vector<Trace>;

struct RunOutcome {
  std::optional<Fault> fault;
  /// The most instructions that ran with no program finishing.
  uint64_t longestStretch = 0;
  std::vector<ProgramTrace> traces;
};

/// The launch fails when `instructionLimit` instructions have run since a
/// program last finished. With `isTracing`, the first programs are recorded.
RunOutcome runGrid(LaunchSetup &setup, uint64_t instructionLimit,
                   bool isTracing);

} // namespace tilewright::amdgpu::emulator
