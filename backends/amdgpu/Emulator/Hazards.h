// Hazards: values that depend on timing, or on nothing at all.
//
// Correct kernels read stray values too, and then mask them away. So a hazard
// is only a suspect at first. After a launch with suspects, the emulator runs
// it again with the stray values replaced. If any result changes, it narrows
// the suspects down by bisection and reports the one that mattered.
#pragma once

#include "backends/amdgpu/Emulator/Instruction.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

#include <optional>
#include <vector>

namespace tilewright::amdgpu::emulator {

enum class HazardKind : uint8_t {
  UnwrittenLds,
  LdsOutOfBounds,
  /// The end of an aligned access lies past the end of a buffer.
  Overhang,
  /// Another wave wrote the bytes since the last barrier.
  ReadAfterWrite,
  /// Another wave overwrites the bytes before the next barrier.
  WriteAfterRead,
  /// Two waves wrote different values with no barrier between.
  WriteAfterWrite,
  /// The bytes come from a write that nobody waited for.
  UnfinishedLdsWrite,
  UseBeforeWait,
  OverwriteBeforeWait,
};

struct Suspect {
  HazardKind kind;
  /// The instruction that meets the stray value.
  const Instruction *at;
  /// The write or load that it conflicts with, if any.
  const Instruction *other;
  /// An address or a register.
  uint64_t place;
  uint64_t program;
  unsigned wave;
};

/// A rerun that replaces the stray bytes of the first few suspects.
struct Experiment {
  size_t suspects = 0;
  uint8_t filler = 0;

  /// Never returns `byte` itself.
  uint8_t replace(uint8_t byte) const { return byte == filler ? 0 : filler; }
};

/// LDS bytes that one wave overwrote after another had read them. By then the
/// read is history, so it is the next run that needs to know.
struct LateWrites {
  struct Write {
    const Instruction *by;
    unsigned wave;
  };
  llvm::DenseMap<uint32_t, Write> byAddress;
};

class HazardLog {
public:
  /// Returns whether the current experiment replaces this suspect's values.
  /// There is one suspect per kind and instruction.
  bool note(const Suspect &suspect);

  llvm::ArrayRef<Suspect> suspects() const { return found; }
  bool isEmpty() const { return found.empty() && late.empty(); }

  /// An experiment on no suspects collects those that late writes make.
  void begin(const Experiment &next) { experiment = next; }
  bool isExperimenting() const { return experiment.has_value(); }
  uint8_t replace(uint8_t byte) const { return current().replace(byte); }

  /// `interval` counts the barriers that the program has passed.
  void noteLateWrite(uint64_t program, uint64_t interval, uint32_t address,
                     LateWrites::Write write);
  /// What the first run saw in this interval; null if nothing.
  const LateWrites *lateWrites(uint64_t program, uint64_t interval) const;
  bool hasLateWrites() const { return !late.empty(); }

private:
  Experiment current() const { return experiment.value_or(Experiment{}); }

  std::vector<Suspect> found;
  llvm::DenseMap<std::pair<const Instruction *, unsigned>, size_t> indices;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, LateWrites> late;
  size_t lateBytes = 0;
  std::optional<Experiment> experiment;
};

} // namespace tilewright::amdgpu::emulator
