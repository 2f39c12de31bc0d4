#include "backends/common/gpu/Device.h"

#include "backends/common/gpu/Options.h"
#include "core/support/LaunchError.h"
#include "core/support/ShortageError.h"
#include "runtime/gpu/Copies.h"

using namespace llvm;

namespace tilewright {
namespace {

class RealGpuKernel : public LoadedKernel {
public:
  RealGpuKernel(std::unique_ptr<GpuKernel> kernel, MemoryKind memory)
      : kernel(std::move(kernel)), memory(memory) {}

  Expected<RunReport> launch(const Launch &launch,
                             const RunOptions &options) const override {
    GpuLaunchOptions how{options.values.get(kDynamicLds)};
    if (Error error = toError(memory == MemoryKind::Host
                                  ? launchOnCopies(*kernel, launch, how)
                                  : kernel->launch(launch, how)))
      return error;
    return RunReport{device};
  }

  Error completeResources(KernelResources &resources) const override {
    Expected<GpuKernelResources> found = toExpected(kernel->getResources({}));
    if (!found)
      return found.takeError();
    resources.registersPerLane = found->registers;
    resources.scratchBytesPerLane = found->scratchBytes;
    return Error::success();
  }

private:
  std::unique_ptr<GpuKernel> kernel;
  MemoryKind memory;
  std::string device = describeRealGpu(kernel->driver);
};

} // namespace

std::string describeRealGpu(const GpuDriver &driver) {
  return "this machine's " +
         driver.getProperties().value_or(GpuProperties()).name;
}

Expected<std::unique_ptr<GpuKernel>> loadGpuKernel(GpuDriver &driver,
                                                   KernelImage image) {
  std::optional<uint64_t> limit =
      driver.getProperties().value_or(GpuProperties()).maxSharedBytes;
  if (limit && image.sharedBytes > *limit)
    return makeShortageError(
        {"shared memory", image.sharedBytes, *limit},
        "the kernel needs {0} bytes of shared memory, but this GPU has {1}",
        image.sharedBytes, *limit);
  return toExpected(GpuKernel::load(driver, std::move(image)));
}

Expected<std::unique_ptr<LoadedKernel>>
loadOnGpu(GpuDriver &driver, KernelImage image, MemoryKind memory) {
  auto kernel = loadGpuKernel(driver, std::move(image));
  if (!kernel)
    return kernel.takeError();
  return std::make_unique<RealGpuKernel>(std::move(*kernel), memory);
}

} // namespace tilewright
