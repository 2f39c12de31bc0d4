#pragma once

#include "core/execute/Device.h"
#include "runtime/gpu/Kernel.h"

namespace tilewright {

/// What reports call the driver's GPU, which must exist.
std::string describeRealGpu(const GpuDriver &driver);

/// Loads an image on a real GPU. A lack of shared memory is a `ShortageError`,
/// so that an autotuner skips the config.
llvm::Expected<std::unique_ptr<GpuKernel>> loadGpuKernel(GpuDriver &driver,
                                                         KernelImage image);

/// That, for `Device::load`. Launches on host memory copy it.
llvm::Expected<std::unique_ptr<LoadedKernel>>
loadOnGpu(GpuDriver &driver, KernelImage image, MemoryKind memory);

} // namespace tilewright
