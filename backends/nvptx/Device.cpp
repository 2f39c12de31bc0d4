#include "backends/nvptx/Device.h"

#include "backends/common/gpu/Device.h"
#include "backends/nvptx/Ptx.h"
#include "core/support/Error.h"
#include "runtime/cuda/Driver.h"

namespace tilewright::nvptx {

/// Our kernels take one pointer after their arguments, and upstream's take two.
constexpr size_t kMostTrailingPointers = 2;

llvm::Expected<KernelImage>
NVPTXDevice::buildImage(const Executable &executable) const {
  llvm::Expected<PtxKernel> kernel = describePtx(executable.getBinary());
  if (!kernel)
    return kernel.takeError();
  KernelImage &image = kernel->image;
  size_t given = executable.parameters.size();
  if (image.parameterCount < given ||
      image.parameterCount > given + kMostTrailingPointers)
    return makeError("the PTX's kernel has {0} parameters, but the launch has "
                     "{1} arguments",
                     image.parameterCount, given);
  image.loader = kCudaLoader;
  image.architecture = chip.name;
  image.code = executable.getBinary();
  return std::move(image);
}

llvm::Expected<KernelResources>
NVPTXDevice::readResources(const Executable &executable) const {
  llvm::Expected<PtxKernel> kernel = describePtx(executable.getBinary());
  if (!kernel)
    return kernel.takeError();
  return KernelResources{.sharedBytes = kernel->image.sharedBytes};
}

std::string NVPTXDevice::findReasonNotToRun() const {
  return getCudaDriver().findReasonNotToRun({.architecture = chip.name.str()});
}

llvm::Expected<std::unique_ptr<LoadedKernel>>
NVPTXDevice::load(const Executable &executable, MemoryKind memory) const {
  if (std::string reason = findReasonNotToRun(); !reason.empty())
    return makeError("cannot run {0} code: {1}; `compile --bundle` packs the "
                     "launch for another machine",
                     chip.name, reason);
  llvm::Expected<KernelImage> image = buildImage(executable);
  if (!image)
    return image.takeError();
  return loadOnGpu(getCudaDriver(), std::move(*image), memory);
}

} // namespace tilewright::nvptx
