// What the runtime and the dispatcher set up before a kernel's first
// instruction: memory, arguments and the initial registers of each wave.
#pragma once

#include "backends/amdgpu/Emulator/Wave.h"

namespace tilewright {
struct KernelCall;
} // namespace tilewright

namespace tilewright::amdgpu::emulator {

using Grid = std::array<uint32_t, 3>;

/// The position in the grid of the program with a linear id.
Grid programCoordinates(const Grid &grid, uint64_t program);

/// Refuses a grid with 2^32 lanes along one axis. A dispatch packet cannot hold
/// that many, and compiled kernels count on it.
llvm::Error checkGrid(const Kernel &kernel, const Grid &grid);

class LaunchSetup {
public:
  /// Maps the kernel's image and the call's buffers. Both must outlive this.
  static llvm::Expected<std::unique_ptr<LaunchSetup>>
  create(Kernel &kernel, KernelCall &call, uint64_t dynamicLdsBytes);

  LaunchSetup(const Kernel &kernel, const Grid &grid)
      : kernel(kernel), grid(grid) {}

  void initialize(Wave &wave) const;

  const Kernel &kernel;
  Grid grid;
  unsigned ldsBytes = 0;
  GlobalMemory memory;

private:
  llvm::Error writeArguments(const KernelCall &call,
                             llvm::ArrayRef<uint64_t> bufferAddresses);
  uint64_t hiddenArgument(llvm::StringRef kind) const;
  void writeDispatchPacket();
  llvm::SmallVector<uint32_t, 32> userRegisters() const;
  void setProgramId(Wave &wave, unsigned firstRegister) const;

  std::vector<uint8_t> arguments;
  std::array<uint8_t, 64> dispatchPacket = {};
};

} // namespace tilewright::amdgpu::emulator
