#pragma once

#include "core/execute/Device.h"

namespace tilewright {

/// A device whose binary is an object that follows runtime/KernelAbi.h.
class CpuDevice : public Device {
public:
  /// `architecture` is what `uname -m` says where the code can run.
  explicit CpuDevice(std::string architecture)
      : architecture(std::move(architecture)) {}

  llvm::Expected<KernelImage>
  buildImage(const Executable &executable) const override;

private:
  std::string architecture;
};

/// The one symbol that the object of a CPU kernel exports.
std::string getKernelSymbol(llvm::StringRef kernel);

llvm::Expected<std::string> linkSharedLibrary(const Executable &executable);

} // namespace tilewright
