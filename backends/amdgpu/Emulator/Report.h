// Words the faults and hazards of a launch, and sums up its statistics.
#pragma once

#include "backends/amdgpu/Emulator/Emulator.h"
#include "backends/amdgpu/Emulator/Scheduler.h"

namespace tilewright::amdgpu::emulator {

class Reporter {
public:
  Reporter(llvm::StringRef codeObject, const LaunchSetup &setup)
      : codeObject(codeObject), setup(setup) {}

  llvm::Error report(const Fault &fault) const;
  /// For a suspect whose stray value has been shown to matter.
  llvm::Error report(const Suspect &suspect) const;
  llvm::Error report(const BrokenRule &rule) const;

private:
  llvm::Error locate(const Instruction &at, llvm::StringRef text) const;
  std::string describe(const Suspect &suspect) const;
  std::string describe(const Instruction *instruction) const;
  std::string registerName(unsigned reg) const;

  llvm::StringRef codeObject;
  const LaunchSetup &setup;
};

/// Everything but the timing.
EmulatorStatistics collectStatistics(const Device &device);

} // namespace tilewright::amdgpu::emulator
