// Runs an AMD GPU code object on the host. docs/reference/emulator.md is the
// manual.
#pragma once

#include "backends/amdgpu/Emulator/CodeObject.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace tilewright {
struct Launch;
} // namespace tilewright

namespace tilewright::amdgpu {

struct EmulatorOptions {
  /// LDS requested at launch, on top of what the code object states.
  uint64_t dynamicLdsBytes = 0;
  /// Whether to fill in `EmulatorStatistics::timing`.
  bool modelTiming = false;
  /// If set, it receives the places where the code breaks a rule of the
  /// hardware, such as a missing wait state. Otherwise the first is an error.
  void (*warnOfBrokenRule)(llvm::Error) = nullptr;
};

/// The output of the timing model: an estimate, never a measurement.
struct ModelledTiming {
  /// Cycles that a fully occupied compute unit spends per program.
  double cyclesPerProgram = 0;
  /// Cycles that a program takes with a compute unit to itself.
  double cyclesAlone = 0;
  /// Of the largest card with this chip.
  unsigned computeUnits = 0;
  /// The share of `cyclesPerProgram` in which each unit works, from 0 to 1.
  std::map<std::string, double> utilization;
};

/// What a launch executed. Instructions are counted once per wave.
struct EmulatorStatistics {
  /// By mnemonic, without an encoding suffix such as `_e32`. A dual-issue
  /// instruction counts once, under the name of its first half.
  std::map<std::string, uint64_t> mnemonics;
  std::map<std::string, uint64_t> classes;
  /// LDS cycles added because lanes needed different words of one bank.
  uint64_t ldsBankConflicts = 0;
  /// Cache lines touched by vector memory instructions, summed over them.
  uint64_t memoryTransactions = 0;
  /// The bytes that one lane moves, summed over the instructions of a class.
  std::map<std::string, uint64_t> bytesPerLane;
  uint64_t matrixMultiplyAdds = 0;
  /// The operations of other vector instructions, counting every lane.
  uint64_t laneOperations = 0;
  std::optional<ModelledTiming> timing;
};

struct CodeSize {
  uint64_t instructions = 0;
  uint64_t bytes = 0;
};

/// Counts only the instructions that a branch can reach.
CodeSize measureCode(const emulator::Kernel &kernel);

/// Runs `launch` on its buffers in place, which keep their changes also when
/// the launch fails midway: a kernel can leave a message in a buffer and then
/// execute `s_trap`.
///
/// The slots fill the explicit arguments of the kernel's metadata in order, and
/// any that are left over are null. A fault or a hazard is a `SourceError`
/// when the code object has a line table.
llvm::Expected<EmulatorStatistics> emulate(llvm::StringRef codeObject,
                                           llvm::StringRef kernelName,
                                           const Launch &launch,
                                           const EmulatorOptions &options);

} // namespace tilewright::amdgpu
