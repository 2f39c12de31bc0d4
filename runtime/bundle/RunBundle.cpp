#include "runtime/bundle/Bundle.h"
#include "runtime/cpu/Copies.h"
#include "runtime/cuda/Driver.h"
#include "runtime/gpu/Copies.h"
#include "runtime/hip/Driver.h"

namespace tilewright {

/// Moves the value out of `result`, or returns its failure.
template <typename Value, typename Into>
static MaybeFailure moveInto(OrFailure<Value> result, Into &into) {
  if (const auto *failure = std::get_if<LaunchFailure>(&result))
    return *failure;
  into = std::get<Value>(std::move(result));
  return std::nullopt;
}

static OrFailure<BundleReport> runOnCpu(const KernelImage &image,
                                        const Launch &launch, bool isTimed) {
  constexpr unsigned kAllCores = 0;
  std::shared_ptr<const TwKernel> kernel;
  if (MaybeFailure failure = moveInto(loadCpuKernel(image), kernel))
    return *failure;
  BundleReport report{"this machine"};
  // Timed launches print nothing, so a kernel that fails must fail here first.
  AlignedCopies copies(launch);
  if (MaybeFailure failure =
          launchOnPool(*kernel, copies.getLaunch(), kAllCores))
    return *failure;
  if (isTimed)
    if (MaybeFailure failure = moveInto(
            timeOnCopies(*kernel, launch, kAllCores), report.microseconds))
      return *failure;
  copies.copyBack();
  return report;
}

static OrFailure<BundleReport> runOnGpu(GpuDriver &driver,
                                        const KernelImage &image,
                                        const Launch &launch, bool isTimed) {
  std::unique_ptr<GpuKernel> kernel;
  if (MaybeFailure failure = moveInto(GpuKernel::load(driver, image), kernel))
    return *failure;
  BundleReport report{driver.getProperties().value_or(GpuProperties()).name};
  if (isTimed)
    if (MaybeFailure failure =
            moveInto(timeOnCopies(*kernel, launch, {}), report.microseconds))
      return *failure;
  if (MaybeFailure failure = launchOnCopies(*kernel, launch, {}))
    return *failure;
  return report;
}

OrFailure<BundleReport> runBundle(Bundle &bundle, bool isTimed,
                                  const Printer &print) {
  Launch launch = makeLaunch(bundle.call);
  launch.print = print;
  const KernelImage &image = bundle.image;
  if (image.loader == kCpuLoader)
    return runOnCpu(image, launch, isTimed);
  if (image.loader == kCudaLoader)
    return runOnGpu(getCudaDriver(), image, launch, isTimed);
  if (image.loader == kHipLoader)
    return runOnGpu(getHipDriver(), image, launch, isTimed);
  return LaunchFailure{"a bundle for " + bundle.target +
                       " needs the compiler; give it to `tilewright run`"};
}

} // namespace tilewright
