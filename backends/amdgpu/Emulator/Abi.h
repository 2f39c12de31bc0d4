// What the runtime and the dispatcher set up before a kernel's first
// instruction: memory, arguments and the initial registers of each wave.
#pragma once

#include "backends/amdgpu/Emulator/Wave.h"
#include "runtime/Launch.h"

namespace tilewright::amdgpu::emulator {

/// The position in the grid of the program with a linear id.
Grid programCoordinates(const Grid &grid, uint64_t program);

class LaunchSetup {
public:
  explicit LaunchSetup(Kernel &kernel) : kernel(kernel) {}

  /// Maps the kernel's image and the launch's buffers. Both must outlive this.
  llvm::Error prepare(const Launch &launch, uint64_t dynamicLdsBytes);
  void initialize(Wave &wave) const;

  Kernel &kernel;
  Device device{kernel};
  Grid grid = {};
  /// Fewer than the grid has; 0 runs them all.
  uint32_t sampleSize = 0;
  uint64_t ldsBytes = 0;

private:
  void writeArguments(llvm::ArrayRef<uint64_t> slots);
  uint64_t hiddenArgument(llvm::StringRef kind) const;
  void writeDispatchPacket();
  llvm::SmallVector<uint32_t, 32> userRegisters() const;
  void setProgramId(Wave &wave, unsigned firstRegister) const;

  std::vector<uint8_t> arguments;
  std::array<uint8_t, 64> dispatchPacket = {};
};

} // namespace tilewright::amdgpu::emulator
