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
  /// Maps the kernel's image and the launch's buffers. Both must outlive this.
  static llvm::Expected<std::unique_ptr<LaunchSetup>>
  create(Kernel &kernel, const Launch &launch, uint64_t dynamicLdsBytes);

  LaunchSetup(const Kernel &kernel, const Grid &grid)
      : kernel(kernel), grid(grid) {}

  void initialize(Wave &wave) const;

  const Kernel &kernel;
  Grid grid;
  unsigned ldsBytes = 0;
  GlobalMemory memory;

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
