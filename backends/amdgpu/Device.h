#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/amdgpu/Emulator/Emulator.h"
#include "core/execute/Device.h"
#include "dialects/ttg/Analysis/Occupancy.h"

namespace tilewright::amdgpu {

/// Runs a code object on a real GPU if there is one for it, and otherwise in
/// the emulator.
class AMDGPUDevice final : public Device {
public:
  explicit AMDGPUDevice(const Chip &chip) : chip(chip) {}

  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override;

  /// Always uses the emulator, and its timing model.
  llvm::Expected<Profile> profile(const Executable &executable,
                                  const Launch &launch,
                                  const RunOptions &options) const override;

  llvm::Expected<KernelResources>
  readResources(const Executable &executable) const override;

  llvm::Expected<KernelImage>
  buildImage(const Executable &executable) const override;

private:
  std::string describeEmulator() const {
    return ("the " + chip.name + " emulator").str();
  }

  const Chip &chip;
};

ttg::ComputeUnit getComputeUnit(const Chip &chip);

/// Runs an image in the emulator, and passes on what the kernel prints.
llvm::Expected<EmulatorStatistics> emulateImage(const KernelImage &image,
                                                const Launch &launch,
                                                const RunOptions &options);

} // namespace tilewright::amdgpu
