#pragma once

#include "core/execute/Device.h"

namespace tilewright {

/// Runs Triton IR in the interpreter. Any target whose last stage gives Triton
/// IR can use it.
class InterpreterDevice : public Device {
public:
  /// `name` is what reports call it.
  explicit InterpreterDevice(std::string name) : name(std::move(name)) {}

  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override;

private:
  std::string name;
};

} // namespace tilewright
