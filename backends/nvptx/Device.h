#pragma once

#include "backends/nvptx/Chip.h"
#include "core/execute/Device.h"

namespace tilewright::nvptx {

/// Runs PTX on this machine's GPU. There is no emulator.
class NVPTXDevice final : public Device {
public:
  explicit NVPTXDevice(const Chip &chip) : chip(chip) {}

  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override;

  std::string findReasonNotToRun() const override;

  /// Times the launch. Without a GPU, gives what the text alone can tell.
  llvm::Expected<Profile> profile(const Executable &executable,
                                  const Launch &launch,
                                  const RunOptions &options) const override;

  llvm::Expected<KernelResources>
  readResources(const Executable &executable) const override;

  llvm::Expected<KernelImage>
  buildImage(const Executable &executable) const override;

private:
  const Chip &chip;
};

} // namespace tilewright::nvptx
